import gzip
import io

import pandas as pd
import pytest

from deap_hc.cli import main
from deap_hc.datasets import make_sequences
from deap_hc.te import read_fasta
from deap_hc.te.aliases import repeatmasker_label

SEQUENCES, LABELS = make_sequences(200)
PROTEIN = "MKVLAEQIPFDSTGRLLE" * 20


def fasta(*records):
    return "".join(f">{header}\n{sequence}\n" for header, sequence in records)


def table(source):
    return pd.read_csv(source, sep="\t", keep_default_na=False, dtype={"code": str})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("te")
    headers = [f"te{i}#{repeatmasker_label(label)}" for i, label in enumerate(LABELS)]
    (folder / "a.fa").write_text(fasta(*zip(headers[:90], SEQUENCES[:90], strict=True)))
    (folder / "b.fa").write_text(fasta(*zip(headers[90:], SEQUENCES[90:], strict=True)))
    paths = [str(folder / name) for name in ("a.fa", "b.fa", "model.json")]
    main(["te", "train", *paths[:2], "-o", paths[2], "--set", "max_rules=40"])
    return paths[2]


@pytest.fixture
def classify(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def classify(text, *args):
        (tmp_path / "in.fa").write_text(text)
        main(["te", "classify", "in.fa", "--model", model, *args])

    return classify


@pytest.mark.compiled
def test_every_record_gives_one_row_in_order(classify, capsys):
    odd = [("twice", SEQUENCES[0]), ("none", ""), ("twice a", SEQUENCES[0].lower()), ("", "AC")]
    odd += [("=1+1", PROTEIN), ("contig", SEQUENCES[0] * 500)]
    classify(fasta(*odd, *((i, SEQUENCES[i % 200][:200]) for i in range(1100))))
    out, err = capsys.readouterr()
    calls = table(io.StringIO(out))
    assert list(calls["id"]) == ["twice", "none", "twice", "", "'=1+1", "contig"] + [
        str(i) for i in range(1100)
    ]
    assert calls.iloc[0].equals(calls.iloc[2])
    assert set(calls["prediction"][[1, 3, 4, 5]]) == {"Unknown"}
    assert "looks like protein" in err
    assert "chromosome" in err


@pytest.mark.compiled
def test_a_chromosome_is_unknown_and_stays_whole_in_the_library(classify, tmp_path):
    sequences = [SEQUENCES[0], "ACGGTCA" * 10**6, SEQUENCES[0]]
    classify(fasta(*zip("abc", sequences, strict=True)), "-o", "o.tsv", "--library", "l.fa")
    calls = table("o.tsv").set_index("id")
    assert list(calls.index) == ["a", "b", "c"]
    assert calls.loc["a"].equals(calls.loc["c"])
    assert "chromosome" in calls.loc["b", "note"]
    records = list(read_fasta("l.fa"))
    assert records[1].header == "b#Unknown"
    assert [record.sequence for record in records] == sequences
    lines = (tmp_path / "l.fa").read_text().split(">")[2].splitlines()
    assert set(map(len, lines[1:-1])) == {60}  # samtools faidx needs lines of one length


@pytest.mark.compiled
def test_calls_are_named_and_mostly_right(classify):
    classify(fasta(*enumerate(SEQUENCES)), "-o", "out.tsv")
    calls = table("out.tsv")
    assert list(calls.columns) == ["id", "prediction", "confidence", "code", "note", "rules"]
    assert (calls["code"] == LABELS).mean() > 0.6
    assert set(calls["prediction"][calls["code"] == "1/1/2"]) == {"Retrotransposon/LTR/Gypsy"}


@pytest.mark.compiled
@pytest.mark.parametrize("only_unknown", [False, True])
def test_the_repeatmasker_library(classify, only_unknown):
    headers = ["a#Unknown ( size = 3 )", "b", "c#Satellite x#y", "DTH_d", "e\tMuDR\tZea", "f#DNA"]
    sequences = [*SEQUENCES[:5], ""]
    flags = ["--only-unknown"] * only_unknown + ["--min-confidence", "0"]
    classify(
        fasta(*zip(headers, sequences, strict=True)), "-o", "o", "--library", "l.fa.gz", *flags
    )
    labels = [repeatmasker_label(code) for code in table("o")["code"]]
    assert labels.index("Unknown") == 5
    if only_unknown:
        labels[2:] = "Satellite", "DNA/PIF-Harbinger", "DNA/MULE-MuDR", "DNA"
    forms = ["a#{} ( size = 3 )", "b#{}", "c#{} x#y", "DTH_d#{}", "e#{}\tMuDR\tZea", "f#{}"]
    expected = map(str.format, forms, labels)
    assert list(read_fasta("l.fa.gz")) == list(zip(expected, sequences, strict=True))


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        (fasta(("p", PROTEIN)), [], "looks like protein"),
        (fasta(("chr1", "ACGT" * 10**6)), [], "a chromosome or contig"),
        ("a,b\n1,2\n", [], "not FASTA"),
        (">a\nACGT\n", ["--library", "in.fa"], "also an input"),
        (">a\nACGT\n", ["--library", "out.tsv"], "different files"),
    ],
    ids=range(5),
)
def test_a_failure_is_one_line_and_keeps_the_old_output(
    classify, capsys, tmp_path, text, args, message
):
    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(SystemExit):
        classify(text, "-o", "out.tsv", "--library", "lib.fa", *args)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (tmp_path / "out.tsv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.fa", "out.tsv"]


@pytest.mark.compiled
def test_only_unknown_needs_a_library(classify, capsys):
    with pytest.raises(SystemExit):
        classify(">a\n", "--only-unknown")
    assert "--library" in capsys.readouterr().err


def test_the_bundled_model_is_the_default_and_gzip_is_read(tmp_path, capsys):
    (tmp_path / "in.gz").write_bytes(gzip.compress(fasta(("a", "CA" * 200)).encode()))
    main(["te", "classify", str(tmp_path / "in.gz")])
    assert "simple repeat" in capsys.readouterr().out


@pytest.mark.compiled
def test_the_rules_print_with_wicker_names(model, capsys):
    main(["rules", model])
    assert "THEN Gypsy" in capsys.readouterr().out
