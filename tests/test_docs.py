"""The examples, the code in the docs, and the examples in docstrings all run."""

import doctest
import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import deap_hc

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run(script, folder):
    environment = {name: value for name, value in os.environ.items() if name != "DEAP_HC_DATA"}
    done = subprocess.run(
        [sys.executable, script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.compiled
@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_example(script, tmp_path):
    assert run(script, tmp_path).strip()


@pytest.mark.compiled
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda path: path.name
)
def test_page(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    run(script, tmp_path)


@pytest.mark.compiled
def test_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [module.name for module in pkgutil.walk_packages(deap_hc.__path__, "deap_hc.")]
    results = [doctest.testmod(import_module(name)) for name in names if "__main__" not in name]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
