from pathlib import Path

import pytest

from deap_hc.cli import main

QUICK = Path(__file__).parents[2] / "examples/quick.toml"


@pytest.mark.compiled
def test_the_quick_example_writes_below_the_working_directory(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["study", str(QUICK), "--fold", "1", "-j0"])
    out = capsys.readouterr().out
    assert "Decision tree (max_leaf_nodes=7)" in out
    assert "Runs: 15, of which 0 already stored" in out
    assert [path.name for path in tmp_path.iterdir()] == ["quick-results"]
    assert "Critical-difference" in (tmp_path / "quick-results/report.html").read_text("utf-8")


def test_a_mistake_is_reported_before_anything_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("typo.toml").write_text(QUICK.read_text().replace("max_leaf_nodes", "max_leaves"))
    with pytest.raises(SystemExit):
        main(["study", "typo.toml"])
    assert capsys.readouterr().err.startswith("Error: typo.toml: methods 4: ")
    assert [path.name for path in tmp_path.iterdir()] == ["typo.toml"]
