import numpy as np
import pytest

from deap_hc import Hierarchy
from deap_hc.io import read_dataset, read_hierarchy


@pytest.mark.parametrize("labels", [["1.10", "1.1", "01", "1"], ["NA", "null", "nan", "TRUE"]])
@pytest.mark.parametrize("repeats", [1, 1000])
def test_labels_stay_as_typed(read, labels, repeats):
    labels = labels * repeats
    data = read("x,label\n" + "".join(f"1,{label}\n" for label in labels))
    assert list(data.y) == labels


def test_categories_stay_as_typed(read):
    X = read("area,flag,label\nNA,TRUE,a\nEU,FALSE,a\n,?,b\nNone,TRUE,b\n").X
    assert X["area"].cat.categories.tolist() == ["EU", "NA", "None"]
    assert X["flag"].cat.categories.tolist() == ["FALSE", "TRUE"]
    assert X.isna().sum().tolist() == [1, 1]


def test_a_column_of_mostly_numbers_is_nominal_only_when_declared(read):
    content = "chromosome,label\n01,a\n2,a\nX,b\n"
    with pytest.raises(ValueError, match=r"'X' is not a number.*--nominal"):
        read(content)
    assert read(content, nominal="Chromosome").X["chromosome"].tolist() == ["01", "2", "X"]
    assert read("kind,label\n1,a\nY,a\nX,b\n").X["kind"].tolist() == ["1", "Y", "X"]


def test_one_column_per_level(read):
    content = "kind,band,x\naudio,AC/DC,1\naudio,,2\nvideo,a@b,3\n"
    assert list(read(content, target=["kind", "band"]).y) == [
        r"audio/AC\/DC",
        "audio",
        r"video/a\@b",
    ]
    with pytest.raises(ValueError, match=r"Line 5.*skips a level"):
        read(content + ",Abba,4\n", target=["kind", "band"])


@pytest.mark.parametrize(("sep", "given"), [(" > ", None), ("::", "::"), (".", "."), ("|", "|")])
def test_any_separator(read, sep, given):
    typed = [f"audio{sep}AC/DC", "audio", f"video{sep}film@audio"]
    data = read("x,label\n" + "".join(f"1,{label}\n" for label in typed), sep=given)
    assert list(data.y) == [r"audio/AC\/DC", "audio", "video/film@audio"]
    assert list(data.labels_as_typed()) == typed
    assert data.sep == sep


@pytest.mark.parametrize(
    ("header", "options"),
    [("ID", {}), ("", {}), ("Unnamed: 0", {}), ("gene", {"id_column": "gene"})],
)
def test_ids_are_carried_and_not_learned_from(read, header, options):
    data = read(f"{header},x,label\n007,1,a\nNA,2,b\n", **options)
    assert list(data.X) == ["x"]
    assert data.ids.tolist() == ["007", "NA"]


def test_a_last_column_of_ids_is_not_the_target(read):
    assert list(read("x,label,id\n1,a,7\n").y) == ["a"]


def test_text_that_never_repeats_is_not_learned_from(read):
    rows = "".join(f"g{i},n{i},{i},a\n" for i in range(40))
    with pytest.warns(UserWarning, match="differs in every row"):
        data = read("gene,note,x,label\n" + rows)
    assert (list(data.X), data.ids.name) == (["x"], "gene")


def test_a_measurement_is_not_taken_for_the_target(read):
    with pytest.raises(ValueError, match="'x', differs in every row"):
        read("kind,x\n" + "".join(f"a,{i}.5\n" for i in range(40)))


def test_values_that_differ_in_case_get_one_warning(read):
    with pytest.warns(UserWarning, match="'g' has both 'AA' and 'Aa'") as caught:
        read("g,h,label\nAA,BB,a\nAa,Bb,a\n")
    assert len(caught) == 1


def test_ignored_columns_are_not_checked(read):
    data = read("x,label,note\n1,a,3\n2,b,oops\n", ignore=["note"])
    assert (list(data.X), list(data.y)) == (["x"], ["a", "b"])


def test_repeated_names_are_made_unique(read):
    assert list(read("a,a,a_2,a,label\n1,2,3,4,u\n").X) == ["a", "a_3", "a_2", "a_4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "lable"}, "no column 'lable'. The closest: 'label'"),
        ({"sep": ""}, "separator is empty"),
        ({"decimal": ";"}, "decimal mark"),
        ({"ignore": "x"}, "no column to learn from"),
        ({"hierarchy": Hierarchy({"a": None})}, "Line 3.*'b' is not in the hierarchy"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("x,label\n1,a\n2,b\n", **options)


def test_several_files_share_types_and_categories(write):
    train = write("x,code,label\n1.5,b,u\n2,c,v\n", "train.csv")
    valid = write("code;x;label\n01;3,5;w\n", "valid.csv")
    data = read_dataset([train, valid])
    assert data.X["x"].tolist() == [1.5, 2, 3.5]
    assert data.X["code"].tolist() == ["b", "c", "01"]
    assert [part.tolist() for part in data.parts] == [[0, 1], [2]]
    assert repr(data) == "Dataset('train', 3 rows, 2 columns)"
    np.testing.assert_array_equal(data.y, ["u", "v", "w"])
    with pytest.raises(ValueError, match=r"bad.csv: Line 2.*'oops' is not a number"):
        read_dataset([train, write("x,code,label\noops,b,u\n", "bad.csv")])
    with pytest.raises(ValueError, match=r"bad.csv: .*differ.*'code'"):
        read_dataset([train, write("x,label\n1,u\n", "bad.csv")])


@pytest.mark.parametrize(
    "content",
    [
        "root,a\nroot,p\na,c\np,c\n",
        "a c\np  c\n",
        "Edges\n\nChild;Parent\na;\nc;a\nc;p\nroot;\n",
        "from\tto\na\tc\np\tc\n",
        "name,parent\nc,a\nc,p\n",
    ],
)
def test_edge_lists(write, content):
    assert read_hierarchy(write(content)).to_mapping() == {"a": [], "p": [], "c": ["a", "p"]}


def test_a_hierarchy_file_names_the_nodes(read, write):
    edges = write("parent,child,name\n,01,Animal\n01,NA,Bird\n", "edges.csv")
    data = read("x,label\n1,NA\n2,01/NA\n", hierarchy=edges)
    assert data.hierarchy.names == {"01": "Animal", "NA": "Bird"}


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b\nb,a\n", "cycle: . -> . -> ."), ("a,b\nc\n", "Line 2"), ("parent,child\n", "no edges")],
)
def test_bad_edge_lists(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_hierarchy(write(content))
