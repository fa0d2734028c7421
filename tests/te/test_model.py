import json
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deap_hc import load_model, te
from deap_hc.datasets import make_sequences
from deap_hc.estimators import METHODS, make_estimator
from deap_hc.te.features import END_COLUMNS
from deap_hc.te.kmers import reverse_complement
from deap_hc.te.scoring import score_calls
from deap_hc.te.training import fray_ends, random_dna

SEQUENCES, LABELS = make_sequences(400)
UNSEEN, TRUTH = make_sequences(100, random_state=1)


@pytest.fixture(scope="module")
def model():
    return te.train(
        SEQUENCES, LABELS, make_estimator("hc-boost", max_rules=40, early_stopping=False)
    )


@pytest.fixture(scope="module")
def bundled():
    return te.bundled_model()


@pytest.mark.compiled
def test_it_learns_from_a_library_on_mixed_strands(model):
    mixed = [reverse_complement(s) if i % 2 else s for i, s in enumerate(SEQUENCES)]
    other = te.train(mixed, LABELS, make_estimator("hc-boost", max_rules=40, early_stopping=False))
    assert other.to_json() == model.to_json()
    assert model.score(UNSEEN, TRUTH) > 0.75


@given(st.text("ACGTacgtNRY", min_size=30, max_size=300))
def test_both_strands_get_the_same_row(bundled, sequence):
    calls = bundled.classify([sequence, reverse_complement(sequence)], 0.3)
    assert calls.iloc[0].tolist() == calls.iloc[1].tolist()


@pytest.mark.compiled
@pytest.mark.parametrize("threshold", [0.5, 0.7, 0.95])
def test_a_call_is_the_deepest_confident_node(model, threshold):
    proba = model.predict_node_proba(UNSEEN).drop(columns="Unknown")
    calls = model.classify(UNSEEN, threshold)
    for (_, row), code, confidence in zip(
        proba.iterrows(), calls["code"], calls["confidence"], strict=True
    ):
        assert code == max(row.index[row >= threshold], key=len, default="Unknown")
        assert confidence == pytest.approx(row.get(code, row.max()))
    assert (calls["note"][calls["code"] == "Unknown"] != "").all()


@pytest.mark.compiled
def test_predict_gives_the_codes_of_classify_from_sequences_or_counts(model):
    codes = list(model.classify(UNSEEN)["code"])
    assert list(model.predict(UNSEEN)) == codes
    assert list(model.predict(te.KmerTransformer().transform(UNSEEN))) == codes
    assert "Unknown" not in set(model.classify(UNSEEN, 0)["code"])


@pytest.mark.compiled
def test_the_main_rules_hold_for_the_sequence(model):
    table = te.KmerTransformer(derived=True, either_strand=True).transform(UNSEEN[:5])
    calls = model.classify(UNSEEN[:5])
    assert (calls["rules"] != "").all()
    assert set(model.importances().index) == set(table.columns)
    for row, text in enumerate(calls["rules"]):
        for rule in filter(None, text.split("; ")):
            tests = rule.split("] ", 1)[1].replace("AND", "and")
            tested = table[[name for name in table.columns if name in tests]]
            assert row in tested.query(tests).index


@pytest.mark.compiled
@pytest.mark.parametrize("method", METHODS)
def test_every_method_trains_saves_and_loads(method, tmp_path):
    estimator = make_estimator(method, max_evaluations=2000)
    trained = te.train(SEQUENCES[:80], LABELS[:80], estimator)
    trained.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.classify(UNSEEN).equals(trained.classify(UNSEEN))
    assert str(loaded) == str(trained)
    assert estimator.hierarchy is None


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"GC%"', '"AT%"', "do not read the k-mer features"),
        ('"Unknown"', '"Other"', "not Wicker groups"),
        ('"rules":{"kind":"', '"rules":{"kind":"x', "unknown kind"),
    ],
)
def test_an_altered_file_is_refused(model, tmp_path, old, new, message):
    path = tmp_path / "model.json"
    model.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), separators=",:").replace(old, new))
    with pytest.raises(ValueError, match=message):
        load_model(path)


@pytest.mark.compiled
def test_bad_arguments_are_named(model):
    with pytest.raises(ValueError, match="match no Wicker group: Satellite"):
        te.train(SEQUENCES[:2], ["LTR/Gypsy", "Satellite"])
    with pytest.raises(ValueError, match="2 sequences and 1 labels"):
        te.train(SEQUENCES[:2], ["LTR"])
    with pytest.raises(ValueError, match="ragged"):
        te.train(SEQUENCES, LABELS, ragged=2)
    with pytest.raises(ValueError, match="min_confidence"):
        model.classify(UNSEEN, 70)


def test_fraying_changes_only_the_ends_of_the_chosen_rows():
    before = te.KmerTransformer(derived=True, either_strand=True).transform(SEQUENCES[:20])
    after = before.copy()
    fray_ends(after, np.arange(10), np.random.default_rng(0))
    changed = before != after
    assert list(np.flatnonzero(changed.any(axis=1))) == list(range(10))
    assert set(changed.columns[changed.any()]) <= set(END_COLUMNS)


@pytest.mark.parametrize("gc", [0.1, 0.35, 0.5, 0.65, 0.9])
@pytest.mark.parametrize("length", [200, 2000])
def test_the_bundled_model_leaves_random_dna_unknown(bundled, length, gc):
    rng = np.random.default_rng(7)
    calls = bundled.classify([random_dna(length, gc, rng) for _ in range(200)])
    assert (calls["prediction"] == "Unknown").mean() >= 0.9


def test_the_bundled_model_leaves_simple_repeats_unknown(bundled):
    repeats = [unit * 150 for unit in ("A", "CA", "AAG", "TTAGGG")]
    assert set(bundled.classify(repeats)["prediction"]) == {"Unknown"}


def test_the_bundled_model_is_small():
    assert len((files("deap_hc.te") / "bundled_model.json").read_bytes()) <= 2_000_000


def test_the_bundled_model_on_the_fly_library(bundled, data_dir):
    fly = te.read_library(data_dir / "fasta" / "D_mel_transposon_sequence_set.fa")
    assert bundled.score(fly.X, fly.y) >= 0.88


def test_unknown_costs_recall_only():
    truth, calls = ["LTR/Gypsy", "1/1/1", "LINE"], ["1/1", "1/1/2", "Unknown"]
    assert score_calls(truth, calls) == pytest.approx((4 / 5, 4 / 8, 8 / 13))
    assert score_calls(truth, calls, [1, 0, 1]) == pytest.approx((1, 2 / 5, 4 / 7))
    assert score_calls(truth, ["Unknown"] * 3) == (0, 0, 0)
