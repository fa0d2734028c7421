"""What a run depends on, as JSON: when that changes, the run is done again."""

import dis
import functools
import hashlib
import inspect
import json
import pkgutil
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from deap_hc.io import Dataset
from deap_hc.labels import encode_labels

_NO_EFFECT = {"n_jobs", "verbose"}
_FUNCTION_NAME = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")


def digest(*parts: Any) -> str:
    """Hash arrays and anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        raw = part.tobytes() if is_array else json.dumps(part, sort_keys=True).encode()
        total.update(hashlib.sha256(raw).digest())
    return total.hexdigest()[:24]


def data_fingerprint(data: Dataset) -> str:
    """Hash the values, columns, labels and hierarchy of a data set, but not its name."""
    columns = [
        repr([name, kind.categories.tolist(), kind.ordered])
        if isinstance(kind, pd.CategoricalDtype)
        else repr(name)
        for name, kind in data.X.dtypes.items()
    ]
    rows = pd.util.hash_pandas_object(data.X, index=False).to_numpy()
    targets = encode_labels(data.y, data.hierarchy)
    tree, labels = targets.codec.hierarchy, np.array(targets.nodes.sorted_indices().nonzero(), "i8")
    return digest(columns, rows, tree.nodes, tree.parents, labels)


def describe(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Turn settings into JSON. The user's own functions and classes count by their code."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str) and _FUNCTION_NAME.fullmatch(value):
        return _describe_name(value)
    if value is None or isinstance(value, str | int | float):
        return repr(value) if isinstance(value, float) and not np.isfinite(value) else value
    if id(value) in within:
        return "..."
    inner = functools.partial(describe, within=(*within, id(value)))
    if isinstance(value, Mapping):
        return {str(key): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [inner(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(inner, value), key=repr)
    return inner(_parts(value, inner))


def is_users(module: str) -> bool:
    """Tell the user's own modules from installed ones, whose version stands for their code."""
    package = module.partition(".")[0]
    if package == "deap_hc" or package in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return not {"site-packages", "dist-packages"} & set(Path(file).parts)


def _describe_name(name: str) -> Any:
    try:
        return {name: describe(pkgutil.resolve_name(name))}
    except (ImportError, AttributeError):  # plain text that holds a colon
        return name


def _parts(value: Any, inner: Callable[[Any], Any]) -> Any:
    """Take an object apart, one step towards plain data."""
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.ismodule(value):
        return digest(inspect.getsource(value)) if is_users(value.__name__) else value.__name__
    if hasattr(value, "__qualname__"):
        module = getattr(value, "__module__", None) or "builtins"
        name = f"{module}.{value.__qualname__}"
        if is_users(module):
            return {"name": name, "code": digest(inner(_ingredients(value)))}
        version = getattr(sys.modules.get(module.partition(".")[0]), "__version__", None)
        return {"name": name, "version": version, "holds": _enclosed(value)}
    if hasattr(value, "get_params"):
        params = value.get_params(deep=False).items()
        return {"class": type(value), "params": {k: v for k, v in params if k not in _NO_EFFECT}}
    if is_users(type(value).__module__) and hasattr(value, "__dict__"):
        return [type(value), vars(value)]
    try:
        return joblib.hash(value)
    except Exception:  # a lock or an open file is no setting
        return type(value).__name__


def _ingredients(value: Any) -> Any:
    """List what decides how a function or class behaves."""
    if isinstance(value, type):
        members = {name: getattr(item, "fget", item) for name, item in vars(value).items()}
        return [value.__bases__, {k: v for k, v in members.items() if callable(v) or k[0] != "_"}]
    if not inspect.isfunction(value):  # compiled or cached
        return getattr(value, "__wrapped__", None)
    used = {name: value.__globals__.get(name) for name in _globals_used(value.__code__)}
    return [value.__code__, value.__defaults__, value.__kwdefaults__, _enclosed(value), used]


def _enclosed(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]


def _globals_used(code: CodeType) -> set[str]:
    nested = (_globals_used(part) for part in code.co_consts if isinstance(part, CodeType))
    loads = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return loads.union(*nested)
