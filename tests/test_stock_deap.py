"""Our rules and operators in DEAP's own loops, and users' parts in ours."""

import pickle
import random
from functools import partial

import numpy as np
import pytest
from deap import algorithms, base, creator
from deap import tools as stock
from sklearn.base import clone
from twins import QUICK, covers, objectives, random_problem

from deap_hc import (
    Evaluator,
    ProcessPool,
    Rule,
    RuleFitness,
    load_model,
    make_toolbox,
    register_objective,
    tools,
)
from deap_hc.algorithms import selRankAndCrowding, sequential_covering
from deap_hc.cli import main
from deap_hc.estimators import make_estimator

X, Y, HIERARCHY = random_problem(0, n_rows=120)
METHODS = ["hc-ga", "hc-wga", "hc-lga", "hc-nsga2", "hc-boost"]
LOOPS = {
    "eaSimple": partial(algorithms.eaSimple),
    "eaMuPlusLambda": partial(algorithms.eaMuPlusLambda, mu=16, lambda_=16),
    "eaMuCommaLambda": partial(algorithms.eaMuCommaLambda, mu=16, lambda_=32),
}
SELECTORS = {
    "selTournament": partial(stock.selTournament, tournsize=3),
    "selNSGA2": stock.selNSGA2,
    "selNSGA2 log": partial(stock.selNSGA2, nd="log"),
    "selSPEA2": stock.selSPEA2,
    "selNSGA3": partial(stock.selNSGA3, ref_points=stock.uniform_reference_points(2, 6)),
    "selLexicographic": partial(tools.selLexicographic, tolerances=(0.05, 0.005)),
    "selWeighted": partial(tools.selWeighted, weights=(0.5, 0.5)),
    "selRankAndCrowding": selRankAndCrowding,
}


@pytest.fixture
def evaluator():
    return Evaluator(X, Y, hierarchy=HIERARCHY, min_coverage=10, max_coverage=60)


@pytest.fixture
def toolbox(evaluator):
    random.seed(0)
    return make_toolbox(evaluator, ("hF", "PC"))


def evolve(toolbox, loop="eaMuPlusLambda", **options):
    rates = {"cxpb": 0.6, "mutpb": 0.3, "ngen": 6, "verbose": False}
    return LOOPS[loop](toolbox.population(n=16), toolbox, **rates, **options)


def true_values(rule, evaluator):
    values = objectives(covers(rule, evaluator.data.X), Y, HIERARCHY)
    return pytest.approx((values["hF"], values["PC"]))


def quick(method, **settings):
    size = {"max_rules": 5, "max_evaluations": 500} if method == "hc-boost" else {}
    return make_estimator(method, **(QUICK | size | settings))


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("loop", LOOPS)
def test_every_loop_and_selector_evolves_rules_with_true_fitness(toolbox, loop, selector):
    toolbox.register("select", SELECTORS[selector])
    best, statistics = stock.HallOfFame(3), stock.Statistics(lambda rule: rule.fitness.values)
    statistics.register("max", np.max, axis=0)
    population, log = evolve(toolbox, loop, stats=statistics, halloffame=best)
    assert len(population) == 16
    assert log.select("gen") == list(range(7))
    assert best[0] != best[1] != best[2]
    assert all(best[0].fitness >= rule.fitness for rule in population)
    assert log[-1]["max"][1] == max(rule.fitness.values[1] for rule in population)
    for rule in [*population[:4], best[0]]:
        assert rule.fitness.values == true_values(rule, toolbox.evaluator)


def test_random_seed_alone_repeats_a_run(toolbox):
    runs = []
    for seed in (1, 1, 2):
        random.seed(seed)
        runs.append(evolve(toolbox)[0])
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("selector", ["selNSGA2", "selSPEA2", "selNSGA3", "selRankAndCrowding"])
def test_archives_and_selectors_respect_the_coverage_minimum(evaluator, selector):
    random.seed(0)
    toolbox = make_toolbox(evaluator, ("hF", "PC"), repair=False, test_probability=0.5)
    rules = toolbox.population(n=80)
    for rule in rules:
        rule.fitness.values = toolbox.evaluate(rule)
    rules = [toolbox.clone(rule) for rule in rules]
    front, best = stock.ParetoFront(), stock.HallOfFame(3)
    front.update(rules)
    best.update(rules)

    def sizes(rules):
        return [covers(rule, evaluator.data.X).sum() for rule in rules]

    assert min(sizes(rule for rule in rules if rule.fitness.values[0] == 1)) < 10
    assert min(sizes([*front, *best, *SELECTORS[selector](rules, 8)])) >= 10
    assert not any(a.fitness.dominates(b.fitness) for a in front for b in front)


@pytest.mark.filterwarnings("ignore:A class named")
@pytest.mark.parametrize("fitness", [base.Fitness, RuleFitness])
def test_a_creator_class_keeps_its_type_in_loops_and_workers(toolbox, fitness):
    creator.create("TwoGoals", fitness, weights=(1.0, 1.0))
    creator.create("MyRule", Rule, fitness=creator.TwoGoals, notes=list)
    seed_rule = toolbox.individual
    toolbox.register("individual", lambda: creator.MyRule(seed_rule()))
    toolbox.register("select", stock.selNSGA2)
    random.seed(0)
    population, _ = evolve(toolbox)
    assert {(type(rule), type(rule.fitness)) for rule in population} == {
        (creator.MyRule, creator.TwoGoals)
    }
    assert population[0].fitness.values == true_values(population[0], toolbox.evaluator)
    assert toolbox.clone(population[0]).notes is not population[0].notes
    with ProcessPool(2) as pool:
        toolbox.register("map", pool.map, min_seconds=0)
        random.seed(0)
        assert evolve(toolbox)[0] == population
        assert pool.map(toolbox.clone, population) == population


@pytest.mark.filterwarnings("ignore:A class named")
def test_our_selectors_take_any_deap_individuals():
    creator.create("CheapAndGood", base.Fitness, weights=(-1.0, 1.0))
    creator.create("Offer", list, fitness=creator.CheapAndGood)
    offers = [creator.Offer([name]) for name in "abc"]
    for offer, values in zip(offers, [(1.0, 1.0), (1.05, 5.0), (3.0, 9.0)], strict=True):
        offer.fitness.values = values
    assert tools.bestLexicographic(offers, (0.0, 0.0)) is offers[0]
    assert tools.bestLexicographic(offers, (0.1, 0.0)) is offers[1]
    assert tools.selEliteWeighted(offers, 3, (1, 1)) == [["c"], ["b"], ["a"]]
    assert tools.selWeighted(offers, 5, (1, 0), tournsize=60) == [["a"]] * 5
    assert selRankAndCrowding(offers, 3)[2] is offers[1]


def test_similarity_pairing_acts_in_a_hand_written_loop(toolbox):
    def mean_distance(vary):
        distances = []

        def mate(first, second):
            a, b = toolbox.evaluator.stats([first, second]).consequents
            distances.append(np.abs(a - b).sum())
            return first, second

        toolbox.register("mate", mate)
        vary(rules, toolbox, 1.0, 0.0)
        return np.mean(distances)

    rules = toolbox.population(n=100)
    assert mean_distance(tools.varSimilar) < 0.6 * mean_distance(algorithms.varAnd)


def test_local_search_acts_in_a_stock_loop(evaluator):
    def n_too_narrow(repair):
        random.seed(0)
        toolbox = make_toolbox(evaluator, ("hF", "PC"), repair=repair, test_probability=0.5)
        children = algorithms.varOr(toolbox.population(n=50), toolbox, 100, 0.5, 0.5)
        return (evaluator.stats(children).n_covered < evaluator.min_coverage).sum()

    assert n_too_narrow(repair=True) == 0
    assert n_too_narrow(repair=False) > 20


def test_a_rule_changed_by_hand_is_scored_anew(toolbox):
    rule = max(toolbox.population(n=20), key=len)
    before, twin = toolbox.evaluate(rule), toolbox.clone(rule)
    del rule[1:]
    assert toolbox.evaluate(rule) == true_values(rule, toolbox.evaluator)
    assert toolbox.evaluate(twin) == before != toolbox.evaluate(rule)


def test_a_stock_loop_feeds_covering_and_becomes_a_model(toolbox, tmp_path):
    model = sequential_covering(toolbox, lambda toolbox, _: toolbox.best(evolve(toolbox)[0]))
    model.save(tmp_path / "model.json")
    assert len(model) > 2
    assert load_model(tmp_path / "model.json").score(X, Y) > 0.6


def purity(stats):
    return stats.label_counts.max(axis=1) / stats.n_covered.clip(min=1)


def purity_from_masks(stats):
    counts = [stats.masks[:, stats.labels == i].sum(axis=1) for i in range(len(stats.classes))]
    return np.max(counts, axis=0) / stats.masks.sum(axis=1).clip(min=1)


def test_an_objective_may_be_a_function_a_name_or_a_module_path(tmp_path, monkeypatch):
    source = "def purity(s): return s.label_counts.max(axis=1) / s.n_covered.clip(min=1)"
    (tmp_path / "my_objectives.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    register_objective("Stock-Purity", purity)
    forms = [purity, purity_from_masks, "stock-purity", "my_objectives:purity"]
    texts = {str(quick("hc-ga", objective=form).fit(X, Y).rules_) for form in forms}
    assert len(texts) == 1
    assert texts != {str(quick("hc-ga", objective="VG").fit(X, Y).rules_)}


def test_the_command_line_takes_an_objective_from_a_module(tmp_path, monkeypatch):
    source = "calls = []\ndef wide(stats):\n    calls.append(1)\n    return stats.n_covered"
    (tmp_path / "wide_objective.py").write_text(source)
    (tmp_path / "data.csv").write_text("x,y\n" + "0,a\n1,b\n" * 20)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")  # restores the path afterwards
    options = ["--method", "hc-nsga2", "--objective", "hF", "--objective", "wide_objective:wide"]
    main(["fit", "data.csv", *options, "--set", "n_generations=3", "-o", "model.json"])
    assert len(__import__("wide_objective").calls) > 1


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda stats: 1.0, "one number per rule"),
        (lambda stats: stats.label_counts, "one number per rule"),
        (lambda stats: np.full(len(stats), np.nan), "NaN"),
    ],
)
def test_a_faulty_objective_fails_before_the_run(objective, message):
    events = []
    with pytest.raises(ValueError, match=f"<lambda>.*{message}"):
        quick("hc-ga", objective=objective, callbacks=[events.append]).fit(X, Y)
    assert events == []


class Counted:
    """A picklable operator that counts its calls."""

    calls = 0

    def __init__(self, name):
        self.name = name

    def __call__(self, *arguments, evaluator, **options):
        Counted.calls += 1
        if self.name == "evaluate":
            return float(evaluator.covers(*arguments).sum() % 7), 0.5
        plain = make_toolbox(evaluator, ("hF", "PC"), repair=False)
        return (getattr(plain, self.name) or plain.mutate)(*arguments, **options)


@pytest.mark.parametrize(
    "name",
    [
        "individual",
        "population",
        "evaluate",
        "select",
        "elite",
        "best",
        "pair",
        "mate",
        "mutate",
        "local_search",
        "improve",
        "map",
    ],
)
@pytest.mark.parametrize("method", ["hc-lga", "hc-nsga2"])
def test_any_entry_can_be_swapped(method, name):
    Counted.calls = 0
    quick(method, operators={name: Counted(name)}, max_evaluations=60).fit(X, Y)
    assert Counted.calls


def drop_last(rule):
    Counted.calls += 1
    del rule[1:]
    return (rule,)


@pytest.mark.parametrize("method", METHODS)
def test_an_estimator_with_swapped_parts_clones_and_pickles(method):
    Counted.calls, select = 0, partial(stock.selTournament, tournsize=2)
    clf = quick(method, operators={"mutate": drop_last, "select": select}).fit(X, Y)
    text = str(clf.rules_)
    assert Counted.calls
    assert str(clone(clf).fit(X, Y).rules_) == text
    restored = pickle.loads(pickle.dumps(clf))
    assert str(restored.rules_) == str(restored.fit(X, Y).rules_) == text


def test_the_logbook_describes_each_generation():
    seen = []

    def note(now):
        if now.event == "generation" and now.n_rules == 0:
            seen.append(list(now.population))

    log = quick("hc-lga", callbacks=[note]).fit(X, Y).logbook_
    assert isinstance(log, stock.Logbook)
    assert "hypervolume" in str(log)
    assert log.select("evals") == np.cumsum(log.select("nevals")).tolist()
    points = []
    for record, rules in zip(log, seen, strict=False):
        assert record["diversity"] == len({frozenset(rule) for rule in rules}) / len(rules)
        points += [rule.fitness.values for rule in rules if not rule.fitness.violation]
        x, y = np.array(sorted(points, reverse=True)).T
        area = (x * np.diff(np.maximum.accumulate(y), prepend=0)).sum()
        assert record["hypervolume"] == pytest.approx(area)
