"""The two-sample Kolmogorov-Smirnov test, exact in the presence of ties."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from tomlab.stats.descriptives import Values, present
from tomlab.stats.undefined import Undefined

_MOST_EXACT_VALUES = 10_000


@dataclass(frozen=True)
class KolmogorovSmirnov:
    d: float
    p: float
    exact: bool
    p_asymptotic: float


def kolmogorov_smirnov(x: Values, y: Values) -> KolmogorovSmirnov | Undefined:
    """Schröer and Trenkler's (1995) exact p, as R's ks.test(exact = TRUE).

    Test scores are full of ties, and SciPy's p, which ignores them, is too large.
    """
    a, b = sorted((present(x), present(y)), key=len)
    if not a:
        return Undefined("The test needs a value in each group.")
    m, n = len(a), len(b)
    steps = [(bisect_right(a, value), bisect_right(b, value)) for value in set(a + b)]
    if len(steps) == 1:
        return Undefined("All values are the same, so there are no distributions to compare.")
    # D times m times n is a whole number, so comparisons with it are exact.
    gap = max(abs(i * n - j * m) for i, j in steps)
    d = gap / (m * n)
    asymptotic = _asymptotic_p(d * math.sqrt(m * n / (m + n)))
    if m + n > _MOST_EXACT_VALUES:
        return KolmogorovSmirnov(d, asymptotic, False, asymptotic)
    return KolmogorovSmirnov(d, _exact_p(m, n, gap, {i + j for i, j in steps}), True, asymptotic)


def _exact_p(m: int, n: int, gap: int, tie_ends: set[int]) -> float:
    """Deal the sorted values to the groups at random, and add up the deals that reach the gap."""
    import numpy as np

    to_first = np.arange(m + 1)
    chance = np.zeros(m + 1)
    chance[0], reached = 1.0, 0.0
    for dealt in range(1, m + n + 1):
        moving = chance * ((m - to_first) / (m + n - dealt + 1))
        chance -= moving
        chance[1:] += moving[:-1]
        if dealt in tie_ends:
            beyond = np.abs(to_first * n - (dealt - to_first) * m) >= gap
            reached += float(chance[beyond].sum())
            chance[beyond] = 0
    return min(reached, 1.0)


def _asymptotic_p(x: float) -> float:
    """Kolmogorov's series, cut off where R cuts it: below 1, after the first term."""
    if x == 0:
        return 1.0
    if x < 1:
        return 1 - math.sqrt(2 * math.pi) / x * math.exp(-(math.pi**2) / (8 * x**2))
    return 2 * math.fsum((-1) ** (k - 1) * math.exp(-2 * (k * x) ** 2) for k in range(1, 6))
