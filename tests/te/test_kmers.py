import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from deap_hc.te import KmerTransformer
from deap_hc.te.kmers import KMERS, OTHER_STRAND, count_kmers, reverse_complement

messy = st.text("ACGTacgtACGTNnRYKMSWé-", max_size=60)
clean = st.text("ACGT", min_size=3, max_size=60)


def naive(sequence):
    upper = sequence.upper()
    return [sum(upper.startswith(word, i) for i in range(len(upper))) for word in KMERS]


def derived(sequence, **options):
    return KmerTransformer(derived=True, **options).transform([sequence]).iloc[0]


@given(st.lists(messy, max_size=5))
@example(["", "A", "ac", "ACG", "NNNN", "ACNGT", "TTTTT"])
def test_counts_equal_a_naive_counter(sequences):
    assert count_kmers(sequences).tolist() == [naive(sequence) for sequence in sequences]


def test_rows_keep_their_order_across_blocks():
    counts = count_kmers(["A" * n for n in range(1, 700)])
    assert counts[:, KMERS.index("AA")].tolist() == list(range(699))


@given(messy)
def test_the_other_strand_permutes_the_columns(sequence):
    forward, backward = count_kmers([sequence, reverse_complement(sequence)])
    assert (forward[OTHER_STRAND] == backward).all()


@pytest.mark.parametrize("is_derived", [False, True])
@given(messy)
@example("ATCCGAT")  # as many A as T
@example("ACGT")
def test_either_strand_gives_one_row(is_derived, sequence):
    transformer = KmerTransformer(derived=is_derived, either_strand=True)
    rows = transformer.transform([sequence, reverse_complement(sequence)]).to_numpy()
    assert np.isfinite(rows).all()
    assert (rows[0] == rows[1]).all()


def test_derived_columns_by_hand():
    row = derived("TGACGACGCA")
    assert row["length"] == 10
    assert row["GC%"] == pytest.approx(100 * 6 / 9)
    assert row["ACG per kb"] == 200
    assert row["ACG obs/exp"] == pytest.approx((2 + 1) / (2 * 2 / 3 + 1))
    assert row["GACG obs/exp"] == pytest.approx((2 + 1) / (2 * 2 / 2 + 1))
    assert row["CG obs/exp"] == pytest.approx((2 + 1) / (3 * 3 / 9 + 1))
    assert row["strands starting TG"] == 2
    assert row["inverted end bases"] == 2
    assert row["4-mers absent"] == 250
    both = derived("TGACGACGCA", either_strand=True)
    assert (both["AC+GT per kb"], both["AC-GT per kb"], both["CG per kb"]) == (200, 200, 200)


@given(clean)
def test_the_ends_are_recovered_from_the_counts(sequence):
    row = derived(sequence)
    marked = {name for name in row.index[row == 1] if re.match("starts|ends", name)}
    starts = {f"starts {sequence[:n]}" for n in (1, 2, 3)}
    assert marked == starts | {f"ends {sequence[-n:]}" for n in (1, 2, 3)}


def test_stretches_between_gaps_share_the_start():
    row = derived("TGAAANNCCCCC")
    assert (row["starts TG"], row["starts CCC"]) == (0.5, 0.5)


def test_counts_are_matched_by_name_and_the_index_is_kept():
    sequences = pd.Series(["ACGTTGCAAT", "GGGATC"], index=["a", "b"])
    counts = KmerTransformer().transform(sequences)
    transformer = KmerTransformer(derived=True)
    expected = transformer.transform(sequences)
    pd.testing.assert_frame_equal(transformer.transform(counts.iloc[:, ::-1] * 1.0), expected)
    pd.testing.assert_frame_equal(transformer.transform(sequences.to_frame()), expected)
    assert list(expected.index) == ["a", "b"]
    assert list(transformer.get_feature_names_out()) == list(expected.columns)


def test_it_runs_in_a_pipeline():
    pipeline = make_pipeline(KmerTransformer(), DecisionTreeClassifier(random_state=0))
    assert list(pipeline.fit(["AAAAA", "CCCCC"], ["a", "c"]).predict(["ccccc"])) == ["c"]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("ACGT", "not one string"),
        (["ACGT", None], "row 1"),
        (pd.DataFrame({"AA": [1], "AC": [1]}), "lacks 334"),
        (pd.DataFrame([[0.5] * 336], columns=list(KMERS)), "whole numbers"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        KmerTransformer().transform(X)


def test_the_taxonomy_imports_without_the_heavy_libraries():
    code = "import sys, deap_hc.te.wicker; sys.exit(bool({'numba', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
