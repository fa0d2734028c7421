"""The figures of docs/transposons.md.

Run as ``python -m benchmarks.transposons [PART]``, with a part of ``PARTS``. ``rice`` needs BLAST+
on the path.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold

from benchmarks.common import data_dir, print_table, run, timed
from deap_hc import HCBoostClassifier, te
from deap_hc.datasets import load_dataset, load_pgsb, load_repbase
from deap_hc.te.aliases import UNKNOWN, label_of
from deap_hc.te.kmers import KMERS, reverse_complement
from deap_hc.te.scoring import score_calls
from deap_hc.te.training import fray_ends, random_dna
from scripts import build_te_model

LIBRARIES = {"fly": "D_mel*", "rice": "rice*", "human": "Homo*"}
SCORES = ["hP", "hR", "hF", UNKNOWN]
QUIETLY = {"check": True, "capture_output": True, "text": True}


def library(name):
    """Give a library's sequences, and their Wicker nodes or None."""
    files = sorted((data_dir() / "fasta").glob(LIBRARIES[name]))
    records = [record for path in files for record in te.read_fasta(path)]
    labels = [te.find_label(label_of(record.header)) for record in records]
    return np.array([record.sequence for record in records], object), np.array(labels, object)


def scores(y, predicted):
    return *score_calls(y, predicted), float(np.mean(np.asarray(predicted) == UNKNOWN))


def counting():
    def rows():
        rice = list(library("rice")[0])
        for name, sequences in (("rice", rice), ("its first 150 bases", [s[:150] for s in rice])):
            peer = CountVectorizer(
                analyzer="char", ngram_range=(2, 4), vocabulary=[word.lower() for word in KMERS]
            )
            theirs, slow = timed(peer.transform, sequences)
            ours, fast = timed(te.KmerTransformer().transform, sequences)
            yield name, bool((theirs.toarray() == ours).all(axis=None)), fast, slow, slow / fast

    print_table(["Sequences", "Same counts", "Ours, s", "CountVectorizer, s", "Ratio"], rows())


def fold_score(data, fold):
    train, test = data.folds[fold]
    X = te.KmerTransformer(derived=True).transform(data.X)
    model = HCBoostClassifier(max_rules=2000, hierarchy=data.hierarchy, random_state=0)
    return model.fit(X.iloc[train], data.y[train]).score(X.iloc[test], data.y[test])


def folds(*names):
    def rows():
        for data in map(load_dataset, names or ["pgsb", "repbase"]):
            results = [fold_score(data, fold) for fold in range(len(data.folds))]
            yield data.name, np.mean(results), min(results), max(results)

    print_table(["Data", "Ten-fold hF", "Lowest fold", "Highest"], rows())


def heldout():
    """The bundled model's recipe, with the second fold of both sets held out."""
    sets = load_pgsb(), load_repbase()
    X = pd.concat([data.X.iloc[data.folds[1][0]] for data in sets])
    model = build_te_model.fit(X, np.concatenate([data.y[data.folds[1][0]] for data in sets]))

    def rows():
        for data in sets:
            test = data.folds[1][1]
            table = te.KmerTransformer(derived=True, either_strand=True).transform(
                data.X.iloc[test]
            )
            for ends in "exact", "random":
                if ends == "random":
                    fray_ends(table, np.arange(len(table)), np.random.default_rng(0))
                outputs = model.rules.predict_proba(table)
                for confidence in 0.5, 0.6, 0.7:
                    predicted = model.codec.decode(model.choose(outputs, confidence))
                    yield data.name, ends, str(confidence), *scores(data.y[test], predicted)

    print_table(["Held-out rows", "Ends", "Confidence", *SCORES], rows())


def bundled():
    """The bundled model on curated libraries."""
    model = te.bundled_model()
    print(f"\n{len(model):,} rules in {build_te_model.TARGET.stat().st_size / 1e6:.1f} MB.")

    def rows():
        for name in LIBRARIES:
            sequences, y = library(name)
            calls = model.classify(sequences)["code"].to_numpy()
            flipped = model.classify([reverse_complement(sequence) for sequence in sequences])
            assert (calls == flipped["code"]).all()
            cut = model.classify([sequence[10:-10] for sequence in sequences])["code"].to_numpy()
            is_te = pd.notna(y)
            known = np.array([label in model.hierarchy for label in y])
            for part, chosen, predicted in (
                ("all elements", is_te, calls),
                ("all elements, confidence 0.5", is_te, model.classify(sequences, 0.5)["code"]),
                ("known groups", known, calls),
                ("known groups, 10 bases off each end", known, cut),
            ):
                yield name, part, chosen.sum(), *scores(y[chosen], predicted[chosen])
            for node in sorted(set(y[is_te & ~known])):
                chosen = y == node
                yield name, te.WICKER.name(node), chosen.sum(), *scores(y[chosen], calls[chosen])
            if not is_te.all():
                unknown = float(np.mean(calls[~is_te] == UNKNOWN))
                yield name, "no element, or unlabelled", (~is_te).sum(), "", "", "", unknown

    print_table(["Library", "Entries", "n", *SCORES], rows())


def noise():
    """The share of random DNA that the bundled model calls Unknown."""
    model = te.bundled_model()
    rng, shares = np.random.default_rng(1), np.arange(1, 10) / 10

    def unknown(length, gc):
        calls = model.classify([random_dna(length, gc, rng) for _ in range(500)])
        return float((calls["code"] == UNKNOWN).mean())

    print_table(
        ["Random bases", *(f"{gc:.0%} GC" for gc in shares)],
        ([n, *(unknown(n, gc) for gc in shares)] for n in (50, 100, 200, 300, 500, 1000, 5000)),
    )


def best_hits(known, labels, queries):
    """Give the label of each query's best BLASTn hit with an E-value below 1e-5."""
    with tempfile.TemporaryDirectory() as folder:
        for name, sequences in ("db", known), ("query", queries):
            Path(folder, name).write_text("".join(f">s{i}\n{s}\n" for i, s in enumerate(sequences)))
        subprocess.run(["makeblastdb", "-in", "db", "-dbtype", "nucl"], cwd=folder, **QUIETLY)
        search = ["blastn", "-task", "blastn", "-db", "db", "-query", "query", "-evalue", "1e-5"]
        search += ["-outfmt", "6 qseqid sseqid bitscore"]
        found = subprocess.run(search, cwd=folder, **QUIETLY).stdout
    calls = np.full(len(queries), UNKNOWN, dtype=object)
    for query, hit, _ in sorted(map(str.split, found.splitlines()), key=lambda row: float(row[2])):
        calls[int(query[1:])] = labels[int(hit[1:])]
    return calls


def rice():
    sequences, y = library("rice")
    counts = te.KmerTransformer().transform(sequences)
    calls = {}
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(counts, y):
        model = te.train(sequences[train], y[train], random_state=0)
        forest = RandomForestClassifier(100, random_state=0).fit(counts.iloc[train], y[train])
        for name, predicted in {
            "HC-Boost": model.classify(sequences[test])["code"],
            "HC-Boost, confidence 0.5": model.classify(sequences[test], 0.5)["code"],
            "Forest of 100 on the counts": forest.predict(counts.iloc[test]),
            "BLASTn's best hit": best_hits(sequences[train], y[train], sequences[test]),
        }.items():
            calls.setdefault(name, np.empty(len(y), dtype=object))[test] = predicted
    print_table(["Rice, five folds", *SCORES], ((name, *scores(y, calls[name])) for name in calls))


def memory():
    rice = [sequence[:1000] for sequence in library("rice")[0]]
    # VmHWM is the process's own peak; getrusage would also count its parent's.
    code = "from deap_hc.cli import main; main(); print(open('/proc/self/status').read())"

    def rows():
        for n_records in 20_000, 200_000:
            with tempfile.TemporaryDirectory() as folder:
                with Path(folder, "in.fa").open("w") as file:
                    file.writelines(f">s{i}\n{rice[i % len(rice)]}\n" for i in range(n_records))
                command = [sys.executable, "-c", code, "te", "classify", "in.fa", "-o", "out.tsv"]
                done = subprocess.run(command, cwd=folder, **QUIETLY)
            yield n_records, int(done.stdout.split("VmHWM:")[1].split()[0]) // 1024

    print_table(["Sequences", "Peak memory, MB"], rows())


PARTS = counting, bundled, noise, memory, heldout, folds, rice


def main():
    for part in PARTS:
        part()


if __name__ == "__main__":
    run(main, *PARTS)
