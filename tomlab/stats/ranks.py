"""Two-sided rank tests, on samples without missing values.

SciPy does the arithmetic, but R decides when p is exact: below 50 values, without ties or zeros.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from tomlab.stats.descriptives import Undefined, Values, differences

_EXACT_BELOW = 50
_MOST_FOR_EXACT_KOLMOGOROV = 10_000
_ALL_TIED = Undefined("All values are the same, so they cannot be ranked.")


@dataclass(frozen=True)
class Wilcoxon:
    """`v` sums the positive ranks, and `r` is |z| over the root of `n_nonzero`.

    `z` is corrected for ties, and `p_uncorrected` is its p. `p_normal` adds the continuity
    correction. `p` is the one to report: `exact` where R's is, and otherwise `p_normal`.
    """

    v: float
    n_pairs: int
    n_nonzero: int
    z: float
    r: float
    p: float
    exact: bool
    p_normal: float
    p_uncorrected: float
    z_no_tie_correction: float
    r_no_tie_correction: float


@dataclass(frozen=True)
class MannWhitney:
    """`u` is R's W: the pairs in which x is larger, ties counting half. The rest is as Wilcoxon."""

    u: float
    n: int
    z: float
    r: float
    p: float
    exact: bool
    p_normal: float


@dataclass(frozen=True)
class KruskalWallis:
    h: float
    df: int
    p: float
    epsilon_squared: float


@dataclass(frozen=True)
class KolmogorovSmirnov:
    d: float
    p: float
    exact: bool
    p_asymptotic: float


def wilcoxon_signed_rank(x: Values, y: Values) -> Wilcoxon | Undefined:
    """Wilcoxon's (1945) test of values that match by position. Zero differences are left out."""
    from scipy.stats import norm, wilcoxon

    pairs = differences(x, y)
    nonzero = [difference for difference in pairs if difference]
    if not nonzero:
        return Undefined("No pair differs." if pairs else "There is no complete pair.")
    n = len(nonzero)
    # Only the one-sided test gives R's V, and z with its sign.
    upper = wilcoxon(nonzero, alternative="greater", method="asymptotic")
    v, z = float(upper.statistic), float(upper.zstatistic)
    plain_z = (v - n * (n + 1) / 4) / math.sqrt(n * (n + 1) * (2 * n + 1) / 24)
    p_normal = float(wilcoxon(nonzero, correction=True, method="asymptotic").pvalue)
    exact = len(set(map(abs, nonzero))) == len(pairs) < _EXACT_BELOW
    return Wilcoxon(
        v=v,
        n_pairs=len(pairs),
        n_nonzero=n,
        z=z,
        r=abs(z) / math.sqrt(n),
        p=float(wilcoxon(nonzero, method="exact").pvalue) if exact else p_normal,
        exact=exact,
        p_normal=p_normal,
        p_uncorrected=float(2 * norm.sf(abs(z))),
        z_no_tie_correction=plain_z,
        r_no_tie_correction=abs(plain_z) / math.sqrt(n),
    )


def mann_whitney(x: list[float], y: list[float]) -> MannWhitney | Undefined:
    """Mann and Whitney's (1947) test, as R's wilcox.test."""
    from scipy.stats import mannwhitneyu, rankdata, tiecorrect

    n, pairs, distinct = len(x) + len(y), len(x) * len(y), len({*x, *y})
    if distinct == 1:
        return _ALL_TIED
    u, p_normal = map(float, mannwhitneyu(x, y, method="asymptotic"))
    z = (u - pairs / 2) / math.sqrt(pairs * (n + 1) / 12 * tiecorrect(rankdata(x + y)))
    exact = distinct == n and max(len(x), len(y)) < _EXACT_BELOW
    p = float(mannwhitneyu(x, y, method="exact").pvalue) if exact else p_normal
    return MannWhitney(u, n, z, abs(z) / math.sqrt(n), p, exact, p_normal)


def kruskal_wallis(samples: Sequence[list[float]]) -> KruskalWallis | Undefined:
    """Kruskal and Wallis' (1952) test, corrected for ties."""
    from scipy.stats import chi2, kruskal

    if len({value for sample in samples for value in sample}) == 1:
        return _ALL_TIED
    # Where all mean ranks are equal, rounding can leave H below 0.
    h, df = max(float(kruskal(*samples).statistic), 0.0), len(samples) - 1
    return KruskalWallis(h, df, float(chi2.sf(h, df)), h / (sum(map(len, samples)) - 1))


def kolmogorov_smirnov(x: list[float], y: list[float]) -> KolmogorovSmirnov | Undefined:
    """Schröer and Trenkler's (1995) exact p, as R's ks.test(exact = TRUE).

    Test scores are full of ties, and SciPy's p, which ignores them, is too large.
    """
    a, b = sorted((sorted(x), sorted(y)), key=len)
    m, n = len(a), len(b)
    steps = [(bisect_right(a, value), bisect_right(b, value)) for value in set(a + b)]
    if len(steps) == 1:
        return Undefined("All values are the same, so there are no distributions to compare.")
    # D times m times n is a whole number, so comparisons with it are exact.
    gap = max(abs(i * n - j * m) for i, j in steps)
    d = gap / (m * n)
    asymptotic = _asymptotic_p(d * math.sqrt(m * n / (m + n)))
    if m + n > _MOST_FOR_EXACT_KOLMOGOROV:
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
    """Kolmogorov's series, which R cuts off after the first term below 1, and SciPy does not."""
    if x == 0:
        return 1.0
    if x < 1:
        return 1 - math.sqrt(2 * math.pi) / x * math.exp(-(math.pi**2) / (8 * x**2))
    return 2 * math.fsum((-1) ** (k - 1) * math.exp(-2 * (k * x) ** 2) for k in range(1, 6))
