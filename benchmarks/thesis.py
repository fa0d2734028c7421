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
SMALL_RULES = "thesis-results/minimum-10"
LEVELS = ["level_1", "level_2", "level_3", "level_4", "leaf_f"]


def main() -> None:
    """Run what is missing on one process, and print the tables."""
    study = replace(load_study(HERE.parent / "examples/thesis.toml"), only_folds=[1])
    means = _means(study)
    published = pd.read_csv(HERE / "thesis_tables.csv")
    published.index = published["method"] + " (" + published["setting"]
    summary = {}
    for data, thesis in published.groupby("data"):
        _print_settings(data.upper(), means.loc[data], thesis)
        summary[data.upper()] = _summary(means.loc[data], thesis)
    table = pd.DataFrame(summary)
    print_table(["", *table], table.itertuples())

    methods = {
        name: clone(method).set_params(min_coverage=10)
        for name, method in study.methods.items()
        if name.rpartition(",")[0] in HEADLINES
    }
    means = _means(replace(study, datasets=study.datasets[:1], methods=methods, output=SMALL_RULES))
    thesis = published[published["data"] == "pgsb"].loc[HEADLINES]
    _print_settings("PGSB, minimum 10", means.loc["pgsb"], thesis)


def _means(study: Study) -> pd.DataFrame:
    results = study.run(n_jobs=1, verbose=True)
    if len(results.failures):
        raise SystemExit(results.failures.to_string())
    return results.mean


def _modes(ours: pd.DataFrame, names: pd.Index) -> list[pd.DataFrame]:
    return [ours.loc[names + f", {mode})"].set_axis(names) for mode in ("first", "nearest")]


def _print_settings(title: str, ours: pd.DataFrame, thesis: pd.DataFrame) -> None:
    first, nearest = _modes(ours, thesis.index)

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
