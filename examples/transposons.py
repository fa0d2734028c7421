"""Learn rules from labelled DNA sequences, then classify others with reasons."""

from deap_hc import HCBoostClassifier, te
from deap_hc.datasets import make_sequences

# Simulated. For real libraries: data = te.read_library("lib.fa"); te.train(data.X, data.y)
sequences, labels = make_sequences(500)
model = te.train(sequences, labels, HCBoostClassifier(max_rules=60))
print(model.text(max_rules=3))

unseen, truth = make_sequences(200, random_state=1)
print(f"hF on unseen sequences: {model.score(unseen, truth):.3f}")
for call in model.classify([*unseen[:3], "CA" * 200]).itertuples():
    print(f"\n{call.prediction} ({call.confidence:.2f}) {call.note}\n  {call.rules}")
