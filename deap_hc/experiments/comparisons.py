"""The statistical tests of a study, as tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import pandas as pd

from deap_hc.experiments import corrections, statistics
from deap_hc.experiments.results import POOLED, Results
from deap_hc.experiments.tables import NOT_MEASURED, Table, label

_ENOUGH_DATA_SETS = 10  # Demšar's rule of thumb for the chi-squared approximation


@dataclass
class Comparison:
    """The tests that a study allows, and notes on the ones that it does not."""

    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    ranks: pd.Series | None = None
    pairs: pd.DataFrame | None = None


def compare(results: Results) -> Comparison:
    """Test the methods across the data sets, and across the folds of each."""
    found = Comparison()
    scores = results.scores.dropna(axis=1)
    if left_out := [name for name in results.scores if name not in scores]:
        found.notes.append(f"Left out of the tests, because runs failed: {'; '.join(left_out)}.")
    if scores.shape[1] < 2:
        found.notes.append("The tests need two methods whose runs all finished.")
        return found
    control = str(results.control) if results.control in scores else _best(scores)
    if control != results.control:
        found.notes.append(
            f"The control is {control}, which ranks best. Choosing it from these results "
            "flatters it: for a paper, name the control in the study."
        )
    if len(scores) < 2:
        found.notes.append("Friedman's test and its diagram need at least two data sets.")
    else:
        _across_data_sets(scores, control, results.alpha, found)
    _across_folds(results, list(scores), control, found)
    return found


def correlations(results: Results) -> Table | None:
    """Correlate each pair of a method's objectives, over the rules that it learned."""
    rows = {}
    for (data, method), values in results.objectives().items():
        for first, second in combinations(values, 2):
            found = statistics.correlation(values[first], values[second], alpha=results.alpha)
            rows[data, method, f"{first}, {second}"] = {
                "Rules": len(values),
                "Shapiro-Wilk p (1st)": found.normality_x,
                "Shapiro-Wilk p (2nd)": found.normality_y,
                "Test": found.test,
                "Coefficient": found.coefficient,
                "p": found.p_value,
            }
    if not rows:
        return None
    note = (
        "Over the learned rules of all runs. Pearson's test is used where both objectives pass "
        "as normal, else Spearman's. Fewer than three rules, or a constant objective, allow none."
    )
    values = pd.DataFrame(rows.values(), _index(rows, "data", "method", "objectives"))
    return _table("correlations", "Correlation between objectives", note, values)


def _best(scores: pd.DataFrame) -> str:
    """Pick the best-ranked method; means and then names break ties, so order does not."""
    ranks = statistics.mean_ranks(scores) if len(scores) > 1 else -scores.mean()
    return str(min(scores, key=lambda name: (ranks[name], -scores[name].mean(), name)))


def _across_data_sets(scores: pd.DataFrame, control: str, alpha: float, found: Comparison) -> None:
    test = statistics.friedman(scores)
    verdict = "The methods differ" if test.p_value < alpha else "No difference is shown"
    found.notes.append(
        f"{verdict} at the level {alpha:g}, with p = {test.p_value:.3g}: Friedman's chi-squared "
        f"is {test.statistic:.2f} over {len(scores)} data sets and {scores.shape[1]} methods."
    )
    if len(scores) < _ENOUGH_DATA_SETS:
        found.notes.append(
            f"With only {len(scores)} data sets, tests on ranks are rough and have little power."
        )
    values = pd.DataFrame(
        [[len(scores), scores.shape[1], *test]], pd.Index(["Friedman"], name="test")
    )
    values.columns = ["Data sets", "Methods", "Chi-squared", "p"]
    found.tables.append(_table("friedman", "Friedman's test", "Corrected for ties.", values))

    found.ranks = statistics.mean_ranks(scores).sort_index().sort_values(kind="stable")
    order = found.ranks.index
    values = statistics.against_control(scores, control).reindex(order).drop(columns="rank")
    values.insert(0, "Mean rank", found.ranks)
    values["Wilcoxon p"] = pd.Series(
        {m: statistics.wilcoxon(scores[m], scores[control]).p_value for m in order.drop(control)}
    )
    note = (
        "p compares mean ranks; Finner and Li adjust it for the number of methods. Wilcoxon's "
        "test pairs the data sets, and is not adjusted."
    )
    found.tables.append(_table("control", f"Against {control}", note, values))

    found.pairs = statistics.all_pairs(scores[order])
    pairs = {(a, b): found.pairs.at[a, b] for a, b in combinations(order, 2)}
    values = pd.DataFrame({"Adjusted p": pairs.values()}, _index(pairs, "method", "against"))
    note = f"Mean ranks compared, with the {found.pairs.attrs['correction']} adjustment."
    if len(order) > corrections.BERGMANN_HOMMEL_LIMIT:
        note += f" Bergmann-Hommel takes at most {corrections.BERGMANN_HOMMEL_LIMIT} methods."
    found.tables.append(_table("pairs", "All pairs", note, values))


def _across_folds(results: Results, methods: list[str], control: str, found: Comparison) -> None:
    """Seeds are averaged first: runs on one fold are no independent evidence."""
    by_fold = results.runs.groupby(["data", "fold", "method"])[results.metric].mean().unstack()
    others = [method for method in methods if method != control]
    parts, too_few = {}, []
    for data in results.scores.index:
        folds = by_fold.loc[data]
        if 2.0 ** (1 - len(folds)) >= results.alpha:  # the p-value if one method wins every fold
            too_few.append(data)
            continue
        tests = [statistics.wilcoxon(folds[method], folds[control]) for method in others]
        part = pd.DataFrame(tests, pd.Index(others, name="method")).set_axis(["W", "p"], axis=1)
        part.insert(0, "Difference", folds[others].mean() - folds[control].mean())
        parts[data] = part.assign(Finner=corrections.finner(part["p"]))
    if too_few:
        found.notes.append(
            f"Too few folds for Wilcoxon's test to reach {results.alpha:g}: {'; '.join(too_few)}."
        )
    if parts:
        note = (
            f"Wilcoxon's test on {label(results.metric)} per fold, averaged over seeds. Folds "
            "share training rows, so these p-values are optimistic."
        )
        if results.metric in POOLED:
            note += " Each fold is scored alone here, on the classes that it has."
        values = pd.concat(parts, names=["data"])
        found.tables.append(_table("wilcoxon", f"Against {control}, fold by fold", note, values))


def _index(keys: Iterable[tuple[str, ...]], *names: str) -> pd.MultiIndex:
    return pd.MultiIndex.from_tuples(list(keys), names=names)


def _table(name: str, title: str, note: str, values: pd.DataFrame) -> Table:
    values = values.rename_axis(columns=None)
    shown = {heading: [_cell(heading, value) for value in values[heading]] for heading in values}
    return Table(name, title, note, values, pd.DataFrame(shown, values.index))


def _cell(heading: str, value: str | float) -> str:
    if not isinstance(value, float):
        return str(value)
    if pd.isna(value):
        return NOT_MEASURED
    if {"p", "Finner", "Li"} & set(heading.split()):
        return "<0.0001" if value < 0.0001 else f"{value:.4f}"
    return format(value, {"W": ".1f", "Mean rank": ".2f"}.get(heading, "z.3f"))
