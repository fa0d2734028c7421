import gzip

import pandas as pd

from deap_hc.io import write_table


def test_formulas_stay_text_and_numbers_stay_numbers(capsys):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =x", "-1", "+1", "a=b", "01"]
    write_table(pd.DataFrame({"=head": cells, "n": -1.5}))
    escaped = ["'" + cell for cell in cells[:5]] + cells[5:]
    assert capsys.readouterr().out.splitlines() == ["'=head,n", *(f"{c},-1.5" for c in escaped)]


def test_the_name_picks_the_format(tmp_path):
    frame = pd.DataFrame({"a": pd.Categorical(["é", "=x"]), "b": [1, 2]})
    write_table(iter([frame[:1], frame[1:]]), tmp_path / "out.TSV.gz")
    assert (
        gzip.decompress((tmp_path / "out.TSV.gz").read_bytes()).decode() == "a\tb\né\t1\n'=x\t2\n"
    )
    write_table(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == "a,b\né,1\n'=x,2\n"
