"""``deap-hc evaluate``."""

from typing import Annotated, Any

import typer

from deap_hc.cli import options
from deap_hc.cli.study import OnlyFolds, Output, run_and_print


def evaluate(
    data: options.Data,
    methods: options.Methods = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help="Stratified folds. [default: the published folds, else 10]"),
    ] = None,
    only_folds: OnlyFolds = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Train on all of DATA and test on this file.")
    ] = None,
    repeats: Annotated[
        int, typer.Option(min=1, max=1000, help="Run each fold with this many seeds.")
    ] = 1,
    output: Output = None,
    target: options.Target = None,
    id_column: options.Id = None,
    sep: options.Sep = None,
    hierarchy: options.HierarchyFile = None,
    nominal: options.Nominal = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    objective: options.Objective = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    quiet: options.Quiet = False,
) -> None:
    """Cross-validate methods, and print their scores, sizes and times.

    A method may also be a scikit-learn classifier, such as sklearn.tree.DecisionTreeClassifier.
    --set and --objective apply to the methods that are not.
    """
    if test and folds:
        raise ValueError("Give either --test or --folds, not both.")

    from deap_hc.experiments import Study, with_folds, with_test_file

    estimators = _estimators(methods or [options.DEFAULT_METHOD], objective, settings)
    files = [*data, test] if test else data
    dataset = options.load_data(
        files, target, id_column, sep, hierarchy, nominal, decimal, encoding, ignore
    )
    if test:
        dataset = with_test_file(dataset)
    elif folds:
        dataset = with_folds(dataset, folds)
    seeds = range(seed, seed + repeats)
    study = Study(
        [dataset], estimators, only_folds=only_folds, seeds=seeds, name=dataset.name, output=output
    )
    run_and_print(study, jobs, quiet)


def _estimators(
    methods: list[str], objective: list[str] | None, settings: list[str] | None
) -> dict[str, Any]:
    from deap_hc.experiments.methods import is_import_path, make_method

    if (objective or settings) and all(map(is_import_path, methods)):
        raise ValueError("--set and --objective are for deap-hc's methods. Write a study file.")
    estimators = {}
    for method in methods:
        params = (
            {} if is_import_path(method) else options.estimator_params(method, objective, settings)
        )
        if "random_state" in params:
            raise ValueError("random_state is set by --seed.")
        estimators[method.rpartition(".")[2]] = make_method(method, params)
    return estimators
