import bz2
import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc.io import read_dataset, table, text

CLEAN = """länge,colour,count,label
1.5,red,3,animal/bird
-0.25,grün,14,animal/fish
10.125,dark red,,plant/tree
2.5,red,1500,moss
"""
EXPECTED = pd.DataFrame(
    {
        "länge": [1.5, -0.25, 10.125, 2.5],
        "colour": pd.Categorical(["red", "grün", "dark red", "red"]),
        "count": [3, 14, np.nan, 1500],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "\n".join(
        f'"{row}"'.replace(";", '","') for row in GERMAN.splitlines()
    ),
    "thousands points": GERMAN.replace("1500", "1.500"),
    "thousands commas": CLEAN.replace("1500", '"1,500"'),
    "thousands spaces": GERMAN.replace("1500", "1\u00a0500"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "bzip2": bz2.compress(CLEAN.encode()),
    "gzip": gzip.compress(CLEAN.encode()),
    "spaces": CLEAN.replace(",", " , ").replace("/", " / ").replace("\n", " \n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Field data, 2024\n\n" + CLEAN,
    "padded title": "Field data;;;\nExported;today;;\n;;;\n" + GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": CLEAN.replace("\n", ",\n").replace("label,", "label"),
    "trailing separator in header": CLEAN.replace("label", "label,"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "no final newline": CLEAN.rstrip(),
    "minus sign": CLEAN.replace("-", "\u2212"),
    **{f"missing {gap}": CLEAN.replace(",,", f",{gap},") for gap in ("NA", "?", "NaN", "n/a ")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_data(read, form):
    data = read(FORMS[form])
    pd.testing.assert_frame_equal(data.X, EXPECTED, check_exact=True)
    assert list(data.y) == ["animal/bird", "animal/fish", "plant/tree", "moss"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("-0.25", "O.25"), r"Line 3 \(row 2\), column 'länge': 'O.25' is not a num"),
        ("Title\n\n" + CLEAN.replace("1.5,", "1.5x,"), r"Line 4 \(row 1\), column 'länge'"),
        (CLEAN.replace("14", "TRUE"), "column 'count': 'TRUE' is not a number"),
        (CLEAN.replace("-0.25", '"0,25"'), "'0,25' is not a number with the file's decimal mark"),
        (CLEAN.replace("10.125", '"10,125"'), "'10,125' may have a decimal mark or a thousands"),
        (GERMAN.replace("10,125", "10.125"), "'10.125' may have a decimal mark or a thousands"),
        ('x,label\n"1,500",a\n7,b\n', "Line 2.*--decimal"),
        ("x;label\n1.500;a\n7;b\n", "Line 2.*--decimal"),
        ("x,label\n5%,a\n7%,b\n", "'5%' is not a number"),
        (CLEAN.replace("moss", ""), r"Line 5 \(row 4\), column 'label': the row has no label"),
        (CLEAN.replace("moss", "?"), "has no label"),
        (CLEAN.replace("moss", "/"), "has no label"),
        (CLEAN.replace("grün,", ""), "Line 3 has 3 cells, but the header names 4"),
        (CLEAN.replace("grün,", "a,b,"), "Line 3 has 5 cells"),
        (CLEAN.replace("1.5", "1,5"), "Line 2 has 5 cells"),
        (CLEAN.replace(".", ","), "Line 2 is the first to fill every column, but it holds data"),
        (CLEAN.split("\n", 1)[1], "Line 1 .* holds data"),
        ("5.1,3.5,1.4,rare\n4.9,3.0,1.4,common\n", "Line 1 .* holds data"),
        (CLEAN.replace("colour", ""), "must name each column"),
        (CLEAN.replace("animal/fish", '"animal/fish'), "Line 3.*quote"),
        ("id,x,label\na,1,u\nb,2,v\nTotal,3,u\n", "Line 4.*totals"),
        ("x y label\n1 2 a\n", "no column to learn from"),
        ("x,label\n", "no rows"),
        (" \n", "empty"),
        (b"PK\x03\x04...", "Save the table as CSV"),
        (gzip.compress(CLEAN.encode())[:-12], "compressed file is damaged"),
        (CLEAN + "\0", "NUL.*encoding"),
        ("длина,label\n1,a\n".encode("cp1251"), "Give its encoding"),
        ("メーター,label\n1,a\n".encode("cp932"), "Give its encoding"),
        ("Label,x,notes\na,1,b\nb,2,b\n", "'Label' or the last column, 'notes'.*--target"),
    ],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("1,oops,a", r"Line 5002 \(row 5001\), column 'y'"),
        ("1,2,", "Line 5002.*no label"),
        ("1,a", "Line 5002 has 2 cells"),
        ("1,2,a,b", "Line 5002 has 4 cells"),
        ('1,"' + "x" * 200_000, "Line 5002.*quote"),
    ],
    ids=["typo", "no label", "short", "long", "quote"],
)
def test_a_fault_far_down_is_found(read, last, message):
    with pytest.raises(ValueError, match=message):
        read("x,y,label\n" + "1,2.5,a\n" * 5000 + last)


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_long_file_gives_the_clean_data(read, quote):
    header, rows = GERMAN.replace("grün", f"{quote}grün{quote}").split("\n", 1)
    data = read(header + "\n" + (rows.replace(";;", ";NA;") + ";;;\n") * 1000)
    pd.testing.assert_frame_equal(data.X, pd.concat([EXPECTED] * 1000, ignore_index=True))


def test_a_short_row_is_not_taken_for_a_gap_in_the_last_column(read):
    rows = "label,x,y\n" + "a,1,2\n" * 100
    assert read(rows + "b,1,\n,,\nb,1,\n", target="label").X["y"].isna().sum() == 2
    with pytest.raises(ValueError, match="Line 102 has 2 cells"):
        read(rows + "b,1\n", target="label")


def test_an_unnamed_column_is_not_dropped_when_filled_far_down(read):
    with pytest.raises(ValueError, match="Line 102 fills column 2"):
        read("x,,label\n" + "1,,a\n" * 100 + "1,2,a\n")


def test_the_decimal_mark_may_show_only_far_down(read):
    data = read("x\ty\tlabel\n" + "1\t2\ta\n" * 100 + "1.500\t2,5\ta\n")
    assert data.X.iloc[-1].tolist() == [1500, 2.5]


def test_one_slip_far_down_does_not_turn_points_into_thousands(read):
    with pytest.raises(ValueError, match="decimal mark"):
        read("x\tlabel\n" + "1.234\ta\n" * 100 + "1,5\ta\n")


@pytest.mark.parametrize(("decimal", "value"), [(".", 1500), (",", 1.5)])
def test_the_user_settles_an_ambiguous_mark(read, decimal, value):
    assert read('x,label\n"1,500",a\n7,b\n', decimal=decimal).X["x"].tolist() == [value, 7]


@pytest.mark.parametrize(
    "header", ["0,1,2,label", "400.5,401,401.5,label", "7157,672,1956,label", "0,1,2,3"]
)
def test_column_names_may_be_numbers(read, header):
    data = read(header + "\n0.5,1,2,a\n3,4,5,b\n")
    assert list(data.X) == header.split(",")[:3]
    assert len(data.y) == 2


def test_a_column_called_class_may_be_a_feature(read):
    assert list(read("class,x,label\nfirst,1,a\n").X) == ["class", "x"]
    assert list(read("class,x,lived\nfirst,1,a\n", target="lived").X) == ["class", "x"]


def test_an_accent_far_down_is_seen(read):
    for encoding in ("utf-8", "cp1252"):
        assert (
            read(("x,label\n" + "1.5,plain\n" * 30_000 + "2,été\n").encode(encoding)).y[-1] == "été"
        )


def test_any_encoding_can_be_given(read):
    assert list(read("длина,label\n1,a\n".encode("cp1251"), encoding="cp1251").X) == ["длина"]
    with pytest.raises(ValueError, match="no encoding 'latin-99'"):
        read(CLEAN, encoding="latin-99")


def test_utf8_is_never_taken_for_a_code_page(read):
    assert list(read("49 ℃ ✅ µm,label\n1,a\n").X) == ["49 ℃ ✅ µm"]


def test_limits(read, monkeypatch):
    with pytest.raises(ValueError, match=r"columns, which is the limit"):
        read("x," * (2 * table.MAX_COLUMNS) + "label\n")
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    for content in (b"x" * 2000, gzip.compress(b"x" * 2000)):
        with pytest.raises(ValueError, match="1,000 bytes"):
            read(content)


WORDS = st.sampled_from(["red", "a, b", "x;y", 'say "hi"', "NA", "it's", "two\nlines", "été"])
NUMBERS = st.integers(-(10**6), 10**6).map(lambda n: n / 100)


@given(
    rows=st.lists(st.tuples(NUMBERS, WORDS, NUMBERS), min_size=1, max_size=8),
    dialect=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, rows, dialect, encoding, quoting):
    rows = [(0.5, "blue", 0.25), *rows]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=dialect[0], quoting=quoting)
    writer.writerow(["x", "word", "z", "label"])
    for x, word, z in rows:
        writer.writerow(
            [str(x).replace(".", dialect[1]), word, str(z).replace(".", dialect[1]), "a"]
        )
    (path := tmp_path / "t.csv").write_bytes(out.getvalue().encode(encoding))
    assert list(read_dataset(path).X.itertuples(index=False, name=None)) == rows
