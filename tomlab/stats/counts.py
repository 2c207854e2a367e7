"""Binomial counts as one array, with a row for each.

A row holds successes, trials, its condition and its level of each factor, all counted from 0.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Counts = NDArray[np.intp]
SUCCESSES, TRIALS, CONDITION, LEVELS = range(4)


def counts_of(outcomes: Sequence[tuple[int, int]], *factors: Sequence[str]) -> Counts:
    """Levels are numbered as their names sort, so the rows' order changes nothing."""
    columns: list[Sequence[int]] = [[one[at] for one in outcomes] for at in (SUCCESSES, TRIALS)]
    for names in factors:
        numbers = {name: number for number, name in enumerate(sorted(set(names)))}
        columns.append(list(map(numbers.__getitem__, names)))
    return np.array(columns, dtype=np.intp).T


def places_in(chosen: list[str], names: list[str]) -> Counts:
    """-1 for a name that is not chosen."""
    return np.array([chosen.index(name) if name in chosen else -1 for name in names], np.intp)


def log_ways(counts: Counts) -> float:
    """The binomial coefficients' part of the log-likelihood."""
    won, trials = counts[:, SUCCESSES], counts[:, TRIALS]
    return math.fsum((gammaln(trials + 1) - gammaln(won + 1) - gammaln(trials - won + 1)).tolist())


def without_conditions(counts: Counts) -> Counts:
    return merged(np.where(np.arange(counts.shape[1]) == CONDITION, 0, counts))


def merged(counts: Counts) -> Counts:
    """One row for all that the model cannot tell apart. No level's number is left unused."""
    counts = counts[np.lexsort(counts[:, CONDITION:].T[::-1])]
    starts = np.flatnonzero(np.diff(counts[:, CONDITION:], axis=0, prepend=-1).any(axis=1))
    levels = (np.unique(own, return_inverse=True)[1] for own in counts[starts, CONDITION:].T)
    return np.column_stack([np.add.reduceat(counts[:, :CONDITION], starts), *levels])


def varies_within_groups(counts: Counts) -> bool:
    """Whether an intercept per group and condition can be told from the group's and from chance."""
    cells = merged(counts[:, : LEVELS + 1])
    return len(cells) > len(np.unique(cells[:, LEVELS])) and bool((cells[:, TRIALS] > 1).any())


def with_group_by_condition(counts: Counts) -> Counts:
    cells = counts[:, LEVELS] * (counts[:, CONDITION].max() + 1) + counts[:, CONDITION]
    return np.column_stack([counts, np.unique(cells, return_inverse=True)[1]])


def is_separated_within_levels(counts: Counts, factor: int) -> bool:
    """Whether the conditions can be ranked so that no level fails an easier one than it passes."""
    places = counts[:, [CONDITION, LEVELS + factor]]
    passed, failed = np.zeros((2, *places.max(axis=0) + 1), bool)
    passed[*places[counts[:, SUCCESSES] > 0].T] = True
    failed[*places[counts[:, SUCCESSES] < counts[:, TRIALS]].T] = True
    easier = {at: row.nonzero()[0].tolist() for at, row in enumerate(failed @ passed.T)}
    try:
        TopologicalSorter(easier).prepare()
    except CycleError:
        return False
    return True


def with_alike_levels_as_one(counts: Counts, factor: int) -> tuple[Counts, Counts]:
    """The fewer rows, and how many of the factor's levels each of its new ones stands for.

    People who were asked the same and have the same total get the same intercept, whichever
    answers were right. So a fit of a thousand people takes little longer than one of a hundred.
    """
    column = LEVELS + factor
    asked = np.delete(counts, [SUCCESSES, column], axis=1)
    order = np.lexsort((*asked.T, counts[:, column]))
    totals, alike = np.bincount(counts[:, column], counts[:, SUCCESSES]), defaultdict(list)
    own_rows = np.split(order, np.bincount(counts[:, column]).cumsum()[:-1])
    for total, own in zip(totals.tolist(), own_rows, strict=True):
        alike[total, asked[own].tobytes()].append(own)
    parts = [counts[members[0]] for members in alike.values()]
    for level, (part, members) in enumerate(zip(parts, alike.values(), strict=True)):
        part[:, :CONDITION], part[:, column] = counts[members, :CONDITION].sum(axis=0), level
    return np.concatenate(parts), np.array(list(map(len, alike.values())))
