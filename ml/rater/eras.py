"""Separates the year of production from the standard that a title is rated by.

Setting the era to today assumes today's pictures as well as today's board. But a film made under
the Production Code (until 1968) shows little that is rated R in any era: those that have a
certificate got it on re-release, and few of them are R. So such a film takes its probability of
R from its own era, and today's standard decides between G, PG and PG-13.
"""

from dataclasses import replace

import numpy as np

from ml.types import Facts

# The weight of the film's own era falls from 1 to 0 between these years, as the Code lapsed.
CODE_DECLINE_YEARS = (1959, 1968)


def get_production_weight(facts: Facts) -> float:
    if facts.year is None or facts.as_issued_in:
        return 0
    start, end = CODE_DECLINE_YEARS
    return min(max((end - facts.year) / (end - start), 0), 1)


def set_own_era(facts: Facts) -> Facts:
    return replace(facts, as_issued_in=facts.year)


def apply_production_era(today: np.ndarray, own_era: np.ndarray, weight: float) -> np.ndarray:
    """Move the excess probability of R in `today` over `own_era` to PG-13, times `weight`."""
    excess = weight * max(today[-1] - own_era[-1], 0)
    return today + excess * np.array([0, 0, 1, -1])
