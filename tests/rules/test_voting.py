import re

import numpy as np
import pytest

from deap_hc.labels import encode_labels
from deap_hc.rules import Condition, Conjunction, Schema, VotingRules

NAMES = list("abcdefghijkl")


def random_model(multilabel, n_rows=150):
    """Votes are quarters, so that sums are exact and ties are common."""
    rng = np.random.default_rng(0)
    X = rng.integers(10, size=(n_rows, 3)).astype(float)
    codec = encode_labels([{name} for name in NAMES] if multilabel else NAMES).codec
    rules = [Conjunction((Condition(i % 3, upper=float(i % 9)),)) for i in range(20)]
    start, *votes = rng.integers(-3, 4, (21, len(NAMES))) / 4
    model = VotingRules(Schema.infer(X), codec, rules, start, np.array(votes), np.arange(20), 0.9)
    return model, X


@pytest.mark.parametrize("top", [None, 1, 3, 10**12])
@pytest.mark.parametrize("multilabel", [False, True])
def test_explain_equals_its_twin(multilabel, top):
    model, X = random_model(multilabel)
    votes, table = np.vstack([model.start, model.votes.toarray()]), model.explain(X, top)
    fired = np.array([np.ones(len(X), bool), *(rule.covers(X) for rule in model.antecedents)]).T
    for row, (label, proba) in enumerate(
        zip(model.predict(X), model.predict_proba(X), strict=True)
    ):
        ours = np.array([name in label for name in NAMES])
        effects = votes[:, ours].mean(axis=1)
        if not multilabel:
            effects -= np.average(votes[:, ~ours], axis=1, weights=proba[~ours])
        lines = table[table["row"] == row]
        assert lines["rule"].is_unique
        assert fired[row, lines["rule"]].all()
        expected = np.sort(effects[fired[row]])[::-1][:top]
        np.testing.assert_allclose(lines["effect"], expected, atol=1e-12)
        np.testing.assert_allclose(effects[lines["rule"]], expected, atol=1e-12)


@pytest.mark.parametrize("top", [0, -1])
def test_explain_needs_a_line_a_row(top):
    model, X = random_model(False)
    with pytest.raises(ValueError, match="top must be at least 1"):
        model.explain(X, top)


def test_a_long_vote_leads_with_its_largest_terms_and_loses_none():
    model, _ = random_model(True)
    *entries, _ = re.split(r"\n(?! )", str(model))
    for entry, votes in zip(entries, [model.start, *model.votes.toarray()], strict=True):
        printed = dict(re.findall(r"\b([a-l]) ([+-][\d.]+)", entry))
        assert [float(printed.get(name, 0)) for name in NAMES] == votes.tolist()
        if not entry.startswith("START"):
            assert [abs(float(v)) for v in printed.values()] == sorted(abs(votes[votes != 0]))[::-1]
        assert f", and {len(printed) - 5} more" in entry.splitlines()[0]
    heads = [entry.splitlines()[0] for entry in entries]
    assert model.text(2).splitlines()[:4] == [*heads[:3], "... and 18 more"]
