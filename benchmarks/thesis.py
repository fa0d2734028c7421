"""The thesis's 40 settings on the first fold of PGSB and REPBASE, beside its published figures.

thesis_tables.csv holds the means of Tables 8 to 16 in Pereira 2018. The runs are stored in
thesis-results below the working directory, so the script can be stopped and started again.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from sklearn.base import clone

from benchmarks.common import print_table
from deap_hc.experiments import Study, load_study

HERE = Path(__file__).parent
HEADLINES = ["HC-GA (hF", "HC-WGA (hF/VG, 0.2/0.8", "HC-LGA (hF/PC"]
LEVELS = ["level_1", "level_2", "level_3", "level_4", "leaf_f"]


def plan() -> Study:
    """Give the example study, and three of its settings again with a minimum coverage of 10."""
    study = load_study(HERE.parent / "examples/thesis.toml")
    again = {
        f"{name}, {mode}) 10": clone(study.methods[f"{name}, {mode})"]).set_params(min_coverage=10)
        for name in HEADLINES
        for mode in ("first", "nearest")
    }
    return replace(study, methods={**study.methods, **again}, only_folds=[1])


def main() -> None:
    """Run what is missing on one process, and print the tables."""
    results = plan().run(n_jobs=1, verbose=True)
    if len(results.failures):
        raise SystemExit(results.failures.to_string())
    published = pd.read_csv(HERE / "thesis_tables.csv")
    published.index = published["method"] + " (" + published["setting"]
    summary = {}
    for data, thesis in published.groupby("data"):
        ours = results.mean.loc[data]
        _print_settings(data, ours, thesis)
        _print_settings(f"{data}, minimum 10", ours, thesis.loc[HEADLINES], " 10")
        summary[data] = _summary(ours, thesis)
    table = pd.DataFrame(summary)
    print_table(["", *table], table.itertuples())


def _modes(ours: pd.DataFrame, names: pd.Index, suffix: str = "") -> list[pd.DataFrame]:
    return [ours.loc[names + f", {mode}){suffix}"].set_axis(names) for mode in ("first", "nearest")]


def _print_settings(title: str, ours: pd.DataFrame, thesis: pd.DataFrame, suffix: str = "") -> None:
    first, nearest = _modes(ours, thesis.index, suffix)

    def beside(name: str, column: str, style: str, theirs: str) -> str:
        value = thesis.at[name, column]
        return (
            f"{nearest.at[name, column]:{style}} ({'-' if pd.isna(value) else f'{value:{theirs}}'})"
        )

    header = ["hF first", "hF nearest", "Level 1", "Level 2", "Level 3", "Level 4", "Leaf F"]
    print_table(
        [title, *header, "Rules", "Conditions", "CPU s (min)"],
        (
            [name.replace("(", ""), first.at[name, "hF"], beside(name, "hF", ".3f", ".2f")]
            + [beside(name, level, ".2f", ".2f") for level in LEVELS]
            + [beside(name, size, ".0f", "d") for size in ("rules", "conditions")]
            + [f"{nearest.at[name, 'cpu_seconds']:.1f} ({thesis.at[name, 'minutes']})"]
            for name in thesis.index
        ),
    )


def _summary(ours: pd.DataFrame, thesis: pd.DataFrame) -> dict[str, str]:
    first, nearest = _modes(ours, thesis.index)
    seconds = nearest["cpu_seconds"].sum()

    def agreement(table: pd.DataFrame, column: str) -> str:
        return f"{table[column].corr(thesis[column], method='spearman'):.2f}"

    return {
        "hF of plain nearest neighbour": f"{ours.at['Nearest neighbour', 'hF']:.3f}",
        "Spearman's correlation with the thesis: hF, first": agreement(first, "hF"),
        "The same: hF, nearest": agreement(nearest, "hF"),
        "The same: rules": agreement(nearest, "rules"),
        "The 40 fits of one fold, CPU minutes": f"{seconds / 60:.1f}",
        "Ten folds on two cores, projected hours": f"{seconds * 10 / 2 / 3600:.2f}",
        "Ten folds in the thesis, days": f"{thesis['minutes'].sum() * 10 / 60 / 24:.0f}",
    }


if __name__ == "__main__":
    main()
