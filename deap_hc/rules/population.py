"""Many rules as a few arrays: the form that the operators' kernels work on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from deap_hc._jit import inline, kernel
from deap_hc._random import scramble
from deap_hc._types import Floats, Ints
from deap_hc.rules.fitness import Scores
from deap_hc.rules.grid import Grid
from deap_hc.rules.rule import Rule

_NO_GENES = np.empty((0, 3), dtype=np.int64)


@dataclass(slots=True)
class ScoreTable:
    """The fitness of many rules: ``values`` is rules x objectives. It iterates as ``Scores``."""

    values: Floats
    violation: Floats

    @classmethod
    def of(cls, scores: Sequence[Sequence[float]], violation: Any) -> "ScoreTable":
        """Gather the values of single rules."""
        values = np.array(scores, dtype=float).reshape(len(scores), -1 if len(scores) else 0)
        if np.isnan(values).any():
            raise ValueError("A fitness cannot be NaN.")
        return cls(values, np.array(violation, dtype=float))

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Scores]:
        return map(Scores, self.values.tolist(), self.violation.tolist())


@dataclass(slots=True, eq=False)
class Population:
    """Rules that share a grid. Operators give new populations and never change the arrays.

    Attributes
    ----------
    genes : ndarray
        Genes x 3. Rule ``r`` has ``genes[starts[r]:starts[r + 1]]``, sorted by attribute.
    seeds : ndarray
        Each rule's seed row.
    scores : ScoreTable or None
        ``None`` until the rules are evaluated.
    """

    grid: Grid
    genes: Ints
    starts: Ints
    seeds: Ints
    scores: ScoreTable | None = None

    @classmethod
    def of(cls, rules: Iterable[Rule], grid: Grid, *, scored: bool = False) -> "Population":
        """Pack rules; with ``scored``, their fitness too."""
        if isinstance(rules, Population) and rules.grid is grid:
            return rules
        rules = list(rules)
        if strays := [rule for rule in rules if not isinstance(rule, Rule)]:
            raise TypeError(f"Expected a Rule, but got {strays[0]!r}.")
        genes = [rule.genes(grid) for rule in rules]
        packed = cls(
            grid,
            genes[0] if len(genes) == 1 else np.concatenate(genes or [_NO_GENES]),
            np.array([0, *accumulate(map(len, genes))]),
            np.array([rule.seed for rule in rules], dtype=np.int64),
        )
        if scored:
            violation = [getattr(rule.fitness, "violation", 0.0) for rule in rules]
            packed.scores = ScoreTable.of([rule.fitness.values for rule in rules], violation)
        return packed

    def __len__(self) -> int:
        return len(self.seeds)

    def __iter__(self) -> Iterator[Rule]:
        rules = self.write_to([Rule() for _ in range(len(self))])
        for rule, scores in zip(rules, self.scores or (), strict=False):
            rule.fitness.values = scores
        return iter(rules)

    def __add__(self, other: "Population") -> "Population":
        if not len(self) or not len(other):
            return self if len(self) else other
        joined = Population(
            self.grid,
            np.concatenate((self.genes, other.genes)),
            np.concatenate((self.starts[:-1], other.starts + len(self.genes))),
            np.concatenate((self.seeds, other.seeds)),
        )
        if self.scores and other.scores:
            joined.scores = ScoreTable(
                np.concatenate((self.scores.values, other.scores.values)),
                np.concatenate((self.scores.violation, other.scores.violation)),
            )
        return joined

    @property
    def n_conditions(self) -> Ints:
        """Each rule's number of conditions."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def fitness(self) -> ScoreTable:
        """The scores, which must be there."""
        if self.scores is None:
            raise ValueError("The rules have not been evaluated.")
        return self.scores

    def take(self, chosen: Ints) -> "Population":
        """Give the rules at some positions, with their scores."""
        seeds, scores = self.seeds[chosen], self.scores
        if scores:
            scores = ScoreTable(scores.values.take(chosen, axis=0), scores.violation[chosen])
        return Population(self.grid, *_gather(self.genes, self.starts, chosen), seeds, scores)

    def empty(self) -> "Population":
        """Give a population without rules."""
        return self.take(self.seeds[:0])

    def with_genes(self, genes: Ints, starts: Ints) -> "Population":
        """Give the same number of rules, with the same seeds, other genes and no scores."""
        return Population(self.grid, genes, starts, self.seeds)

    def write_to(self, rules: Sequence[Rule]) -> Sequence[Rule]:
        """Store each rule's genes and seed in a DEAP individual."""
        starts = self.starts.tolist()
        for i, (rule, seed) in enumerate(zip(rules, self.seeds.tolist(), strict=True)):
            rule.set_genes(self.genes[starts[i] : starts[i + 1]], self.grid)
            rule.seed = seed
        return rules

    def keys(self) -> Ints:
        """Give a 63-bit hash of each rule's conditions."""
        return _keys(self.genes, self.starts)


@inline
def copy_genes(source: Ints, first: int, last: int, target: Ints, at: int) -> int:
    """Copy ``source[first:last]`` to ``target[at:]``, and give the position after them."""
    for i in range(last - first):
        for field in range(3):
            target[at + i, field] = source[first + i, field]
    return at + last - first


@inline
def rule_key(genes: Ints, first: int, last: int) -> int:
    """Hash the genes of one rule to a positive number."""
    key = 1
    for i in range(first, last):
        key ^= scramble(genes[i, 1] ^ scramble(((genes[i, 0] + 1) << 16) + genes[i, 2]))
    return key | 1


@kernel
def _keys(genes: Ints, starts: Ints) -> Ints:
    keys = np.empty(len(starts) - 1, np.int64)
    for rule in range(len(keys)):
        keys[rule] = rule_key(genes, starts[rule], starts[rule + 1])
    return keys


@kernel
def _gather(genes: Ints, starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    new_starts = np.empty(len(chosen) + 1, np.int64)
    new_starts[0] = 0
    for i in range(len(chosen)):
        rule = chosen[i] % (len(starts) - 1)
        new_starts[i + 1] = new_starts[i] + starts[rule + 1] - starts[rule]
    new_genes = np.empty((new_starts[-1], 3), np.int64)
    for i in range(len(chosen)):
        rule = chosen[i] % (len(starts) - 1)
        copy_genes(genes, starts[rule], starts[rule + 1], new_genes, new_starts[i])
    return new_genes, new_starts
