"""Whether agreement falls in the course of rating."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tomlab.stats.agreement import Kappa, cohen_kappa
from tomlab.stats.posterior import Counts

# Strict, because a lead looks again and again while the ratings come in.
_ALPHA = 0.002


@dataclass(frozen=True)
class Drop:
    before: Kappa
    after: Kappa
    p: float  # corrected for the number of cuts that were tried
    shift: float  # how far the first rater moved up the scale, against the second, in categories


def summed(tables: Sequence[Counts]) -> list[list[float]]:
    return [[sum(cell) for cell in zip(*rows, strict=True)] for rows in zip(*tables, strict=True)]


def find_drop(stretches: Sequence[Counts], *, alpha: float = _ALPHA) -> Drop | None:
    """The cut between consecutive count tables after which raters differ more often, if any.

    Each cut gets Fisher's one-sided test, with Bonferroni's correction. It compares the shares of
    differences, not the kappas, which also move with how common each category is.
    """
    cuts = [(summed(stretches[:k]), summed(stretches[k:])) for k in range(1, len(stretches))]
    if not cuts:
        return None
    p, before, after = min((_more_differ(*cut), *cut) for cut in cuts)
    if p * len(cuts) >= alpha:
        return None
    return Drop(
        cohen_kappa(before), cohen_kappa(after), p * len(cuts), _lead(after) - _lead(before)
    )


def _differing(table: Counts) -> tuple[int, int]:
    n = round(sum(map(sum, table)))
    return n - round(sum(row[i] for i, row in enumerate(table))), n


def _lead(table: Counts) -> float:
    gaps = sum((i - j) * count for i, row in enumerate(table) for j, count in enumerate(row))
    return gaps / sum(map(sum, table))


def _more_differ(before: Counts, after: Counts) -> float:
    """The hypergeometric chance of at least this many of all differences coming late."""
    (early, first), (late, second) = _differing(before), _differing(after)
    if late * first <= early * second:
        return 1.0  # no rise at all, so no need for the exact value
    both = early + late
    term = math.exp(
        _log_choose(second, late) + _log_choose(first, early) - _log_choose(first + second, both)
    )
    p = 0.0
    for k in range(late, min(both, second) + 1):
        p += term
        term *= (second - k) * (both - k) / ((k + 1) * (first - both + k + 1))
        if term <= p * 1e-15:
            break
    return p


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
