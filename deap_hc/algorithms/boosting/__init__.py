"""Boosting: the outer loop of HC-Boost, where no row is removed and each rule adds a vote."""

from deap_hc.algorithms.boosting.loop import boosting

__all__ = ["boosting"]
