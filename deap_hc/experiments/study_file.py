"""Reading a study from TOML."""

import glob
import inspect
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sklearn.pipeline import make_pipeline

from deap_hc.datasets import LOADERS, load_dataset, make_transposons
from deap_hc.experiments.folds import DEFAULT_FOLDS, with_folds, with_test_file
from deap_hc.experiments.methods import make_method
from deap_hc.experiments.study import Study, check_distinct
from deap_hc.io import Dataset, read_dataset, read_text

MAX_SETTINGS = 2000
_SIMULATED = "simulated"


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Data(_Section):
    source: str | Annotated[list[str], Field(min_length=1)]
    test: str | None = None
    name: str | None = None
    folds: int | None = None
    options: dict[str, Any] = {}


class _Method(_Section):
    method: str
    name: str | None = None
    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    preprocess: list[str] = []


class _File(_Section):
    data: list[_Data]
    methods: list[_Method]
    name: str | None = None
    output: str | None = None
    folds: int = DEFAULT_FOLDS
    only_folds: list[int] | None = None
    seeds: list[int] = [0]
    metric: str = "hF"
    control: str | None = None
    alpha: float = 0.05


def load_study(path: str | os.PathLike[str]) -> Study:
    """Read and check a study file, and load its data.

    Data files and modules are looked for beside the study file. The output folder is below the
    working directory. Like a script, a study file runs the code that it names.
    """
    path = Path(path)
    folder = path.resolve().parent
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a stray file cannot hide an installed module
    with _located(str(path)):
        file = _File.model_validate(tomllib.loads(read_text(path)))
        methods: list[tuple[str, Any]] = []
        datasets: list[Dataset] = []
        for number, method in enumerate(file.methods, 1):
            with _located(f"methods {number}"):
                methods += _expand(method)
        check_distinct("method", [name for name, _ in methods])
        for number, data in enumerate(file.data, 1):
            with _located(f"data {number}"):
                datasets += _load(data, folder)
        options = {"name": path.stem, "output": f"{path.stem}-results"}
        options |= file.model_dump(exclude={"data", "methods"}, exclude_none=True)
        return Study(datasets, dict(methods), code=folder, **options)  # type: ignore[arg-type]


def _expand(section: _Method) -> Iterator[tuple[str, Any]]:
    """Give a named estimator for each combination in the grid."""
    if (count := prod(map(len, section.grid.values()))) > MAX_SETTINGS:
        raise ValueError(f"The grid has {count:,} settings; the limit is {MAX_SETTINGS:,}.")
    if both := section.params.keys() & section.grid.keys():
        raise ValueError(f"{min(both)} is in both params and grid.")
    if "random_state" in section.params | section.grid:
        raise ValueError("random_state is set by the study's seeds.")
    for values in product(*section.grid.values()):
        params = section.params | dict(zip(section.grid, values, strict=True))
        estimator = make_method(section.method, {k: _value(v) for k, v in params.items()})
        if section.preprocess:
            steps = [make_method(step, {}) for step in section.preprocess]
            estimator = make_pipeline(*steps, estimator)
        name = section.name or section.method.rpartition(".")[2]
        setting = ", ".join(map(_label, section.grid, values))
        yield (f"{name} ({setting})" if setting else name), estimator


def _value(value: Any) -> Any:
    """TOML has neither tuples nor None."""
    if isinstance(value, list):
        return tuple(map(_value, value))
    return None if value == "None" else value


def _label(name: str, value: Any) -> str:
    if isinstance(value, list):
        return "/".join(map(str, value))
    return value if isinstance(value, str) and value != "None" else f"{name}={value}"


def _load(section: _Data, folder: Path) -> Iterator[Dataset]:
    options = dict(section.options)
    if section.source == _SIMULATED and not section.test:
        _check_options(make_transposons, options)
        datasets = [make_transposons(**options)]
    else:
        _check_options(read_dataset, options)
        if isinstance(options.get("hierarchy"), str):
            options["hierarchy"] = _find(options["hierarchy"], folder)
        datasets = [load_dataset(source, **options) for source in _sources(section, folder)]
    if section.test and section.folds:
        raise ValueError("Give either test or folds, not both.")
    for data in datasets:
        if section.name:
            data = replace(data, name=section.name + f" {data.name}" * (len(datasets) > 1))
        if section.test:
            data = with_test_file(data)
        yield data if section.folds is None else with_folds(data, section.folds)


def _sources(section: _Data, folder: Path) -> list[Any]:
    """List what to load, one item per data set: a name, a file, or files to read as one."""
    source = section.source
    if section.test or isinstance(source, list):
        names = [source] if isinstance(source, str) else source
        files = [_find(name, folder) for name in filter(None, [*names, section.test])]
        check_distinct("file", [str(file.resolve()) for file in files])
        return [files]
    if source.lower() in LOADERS:
        return [source]
    if "*" not in source:
        return [_find(source, folder)]
    matches = sorted(glob.glob(str(_find(source, Path())), root_dir=folder))
    if not matches:
        raise ValueError(f"No file matches {_find(source, folder)}.")
    return [folder / match for match in matches]


def _find(name: str, folder: Path) -> Path:
    expanded = os.path.expandvars(name)
    if expanded.startswith("$") and not (folder / expanded).exists():
        raise ValueError(f"{name} needs an environment variable that is not set.")
    return folder / Path(expanded).expanduser()


def _check_options(loader: Any, options: dict[str, Any]) -> None:
    known = [name for name in inspect.signature(loader).parameters if name != "path"]
    if unknown := options.keys() - set(known):
        raise ValueError(f"There is no option {min(unknown)!r}. Choose from {', '.join(known)}.")


@contextmanager
def _located(place: str) -> Iterator[None]:
    """Say where in the file a mistake is."""
    try:
        yield
    except ValidationError as error:
        raise ValueError(f"{place}: {'; '.join(map(_explain, error.errors()))}.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def _explain(problem: Any) -> str:
    where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    plainly = {"extra_forbidden": "unknown key", "missing": "missing"}
    return f"{where}: {plainly.get(problem['type'], problem['msg'])}"
