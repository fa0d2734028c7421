import pytest

from deap_hc.te import WICKER, find_label
from deap_hc.te.aliases import full_name, label_of, repeatmasker_label


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Gypsy", ["LTR/Gypsy", "ltr/gypsy", "LTR/Ty3", "RLG", "Gypsy", "LTR/Gypsy?", "1/1/2"]),
        ("Bel-Pao", ["LTR/Pao", "LTR/Bel-Pao", "BEL", "ClassI/LTR/Bel_Pao"]),
        ("Mutator", ["DNA/MULE-MuDR", "DNAnona/MULE", "MuDR", "MITE/DTM", "TIR/MuDR_Mutator"]),
        ("Tc1-Mariner", ["DNA/TcMar-Tigger", "Mariner/Tc1", "DTT"]),
        ("Transib", ["DNA/CMC-Transib"]),
        ("CACTA", ["DNA/CMC-EnSpm", "EnSpm/CACTA", "DNA/En-Spm"]),
        ("Jockey", ["LINE/I-Jockey"]),
        ("I", ["LINE/I"]),
        ("LINE", ["LINE/unknown", "LINE/CR1", "LINE?", "Non-LTR Retrotransposon/LINE"]),
        ("tRNA", ["SINE/tRNA-RTE", "SINE2/tRNA"]),
        ("DIRS", ["LTR/DIRS"]),
        ("Penelope", ["LINE/Penelope", "Penelope"]),
        ("Helitron", ["RC/Helitron", "DNA/Helitron"]),
        ("DNA transposon", ["DNA", "DNA transposon", "DNA/Unknown"]),
    ],
)
def test_spellings(name, labels):
    assert [WICKER.name(find_label(label)) for label in labels] == [name] * len(labels)


@pytest.mark.parametrize(
    "label",
    ["", "Unknown", "tRNA", "Satellite/5S", "LTR/Gipsy", "DNA/Gypsy", "LINE/Copia", "DNA_virus"],
)
def test_what_matches_nothing_is_not_guessed(label):
    assert find_label(label) is None


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("Os1#SINE/unknown  Cluster_0#LINE/L1 match=NEW", "SINE/unknown"),
        ("family-1 #LTR/Copia", "LTR/Copia"),
        ("RLG_scaffold_7", "RLG"),
        ("RLG_scaffold_7#LTR/Copia", "LTR/Copia"),
        ("BAGGINS1\tLoa\tDrosophila melanogaster", "Loa"),
        ("DNA_sample_1", ""),
        ("clone 7 from plate #3", ""),
    ],
)
def test_labels_in_headers(header, label):
    assert label_of(header) == label


def test_every_name_that_is_written_can_be_read_back():
    for node in WICKER.nodes:
        assert find_label(full_name(node)) == node
        if node != "1":
            back = find_label(repeatmasker_label(node))
            assert back.startswith(node) or node.startswith(back)
    assert full_name("1/1/2") == "Retrotransposon/LTR/Gypsy"
    assert repeatmasker_label("2/1/1/3") == "DNA/MULE-MuDR"
