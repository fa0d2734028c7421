import bz2
import gzip
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc.te import fasta, read_fasta, read_library

DNA = "ACGGTCATTG" * 6
TEXT = f">é#LTR/Copia one\n{DNA[:25]}\n{DNA[25:]}\n>empty\n>b\n{DNA}\n"
RECORDS = [("é#LTR/Copia one", DNA), ("empty", ""), ("b", DNA)]


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "sequences.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        f"; a comment\n{TEXT}",
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n" + TEXT.replace("\n", " \n\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        bz2.compress(TEXT.encode()),
    ],
    ids=range(10),
)
def test_files_as_people_save_them(write, content):
    assert list(read_fasta(write(content))) == RECORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not FASTA: it holds no sequence"),
        ("id,sequence\n1,ACGT\n", "not FASTA: line 1"),
        ("@read\nACGT\n+\nIIII\n", "not FASTA: line 1"),
        (bytes(range(256)), "not FASTA"),
        (">a\nACGT>b\nACGT\n", "'a' holds '>'"),
        (gzip.compress(TEXT.encode())[:-12], "damaged"),
    ],
    ids=range(6),
)
def test_what_is_wrong_is_named(write, content, message):
    with pytest.raises(ValueError, match=rf"sequences\.txt: .*{message}"):
        list(read_fasta(write(content)))


@given(lengths=st.lists(st.integers(0, 40), min_size=1, max_size=4), width=st.integers(1, 50))
def test_long_records_come_in_bounded_pieces(write, monkeypatch, lengths, width):
    monkeypatch.setattr(fasta, "PIECE", 10)
    records = [(f"r{i}", DNA[:length]) for i, length in enumerate(lengths)]
    path = write("".join(f">{name}\n{textwrap.fill(dna, width)}\n" for name, dna in records))
    assert list(read_fasta(path)) == records
    sizes = [min(n - start, 10) for n in lengths for start in range(0, max(n, 1), 10)]
    assert [len(piece.sequence) for piece in fasta.read_pieces(path)] == sizes


def test_content_tells_the_compression(tmp_path):
    (path := tmp_path / "unpacked by a browser.fa.gz").write_bytes(TEXT.encode())
    assert list(read_fasta(path)) == RECORDS


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(read_fasta(tmp_path / "none.fa"))


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        (DNA.replace("T", "U"), (DNA, "")),
        (f"1 {DNA[:30]} --{DNA[30:]}*", (DNA, "")),
        (DNA + "RYKMSWBDHVNX" * 9, (DNA + "RYKMSWBDHVNX" * 9, "")),
        ("MKVLAEQIPFDSTGRLLE" * 9, ("", fasta.PROTEIN)),
        (DNA * 2000, ("", fasta.TOO_LONG)),
        (DNA.ljust(fasta.PIECE, "-"), ("", fasta.TOO_LONG)),
        ("N" * 500 + "ACGT", ("", fasta.TOO_SHORT)),
        ("", ("", fasta.TOO_SHORT)),
    ],
    ids=range(8),
)
def test_screening(sequence, expected):
    assert fasta.screen(sequence) == expected


def test_batches_are_bounded_in_records_and_in_bases():
    records = [fasta.Record("a", "A" * n) for n in (1, 1, 1, 5000, 1)]
    assert [len(batch) for batch in fasta.batches(records, 2)] == [2, 2, 1]
    assert [len(batch) for batch in fasta.batches(records[3:], 2)] == [1, 1]


def test_a_library_lists_what_it_leaves_out(write):
    headers = ["a#LTR/Ty3", "b#Satellite", "DTA_c", "d", "e#Satellite"]
    path = write("".join(f">{header}\n{DNA}\n" for header in headers) + ">f#LINE\nACGT\n")
    with pytest.warns(UserWarning, match=r"4 of 6.*'Satellite' \(2\); no label \(1\); has fewer"):
        data = read_library(path)
    assert list(data.y) == ["1/1/2", "2/1/1/2"]
    assert list(data.ids) == ["a#LTR/Ty3", "DTA_c"]
    assert list(data.X["ACGG"]) == [6, 6]
    assert data.hierarchy.name("1/1/2") == "Gypsy"


def test_a_library_without_labels_is_refused(write):
    with pytest.raises(ValueError, match="No record is DNA with a known label"):
        read_library([write(f">a\n{DNA}\n")])


def test_every_label_of_the_fly_and_rice_libraries_is_known(data_dir):
    files = [path for path in (data_dir / "fasta").iterdir() if path.name[:2] in ("D_", "ri")]
    assert len(read_library(files).y) == sum(path.read_text().count(">") for path in files)
