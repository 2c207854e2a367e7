"""Two-sided rank tests, with R's choices where SciPy's defaults differ."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from tomlab.stats.descriptives import Values, differences, present
from tomlab.stats.distributions import chi_squared_p, normal_p
from tomlab.stats.undefined import Undefined

# Below this many values, and without ties, R gives the exact p.
_EXACT_BELOW = 50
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


def wilcoxon_signed_rank(x: Values, y: Values) -> Wilcoxon | Undefined:
    """For values that match by position. Incomplete pairs and zero differences are left out."""
    pairs = differences(x, y)
    nonzero = [difference for difference in pairs if difference]
    if not nonzero:
        return Undefined("No pair differs." if pairs else "There is no complete pair.")
    n = len(nonzero)
    rank, ties = _ranks(map(abs, nonzero))
    v = math.fsum(rank[difference] for difference in nonzero if difference > 0)
    excess, untied = v - n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24
    sd = math.sqrt(untied - ties / 48)
    z, plain_z, p_normal = excess / sd, excess / math.sqrt(untied), _corrected_p(excess, sd)
    exact = n == len(pairs) < _EXACT_BELOW and not ties
    return Wilcoxon(
        v=v,
        n_pairs=len(pairs),
        n_nonzero=n,
        z=z,
        r=abs(z) / math.sqrt(n),
        p=_exact_p(_signed_rank_counts(n), v) if exact else p_normal,
        exact=exact,
        p_normal=p_normal,
        p_uncorrected=normal_p(z),
        z_no_tie_correction=plain_z,
        r_no_tie_correction=abs(plain_z) / math.sqrt(n),
    )


def mann_whitney(x: Values, y: Values) -> MannWhitney | Undefined:
    a, b = present(x), present(y)
    if not a or not b:
        return Undefined("The test needs a value in each group.")
    rank, ties = _ranks(a + b)
    if len(rank) == 1:
        return _ALL_TIED
    n, pairs = len(a) + len(b), len(a) * len(b)
    u = math.fsum(rank[value] for value in a) - len(a) * (len(a) + 1) / 2
    excess, sd = u - pairs / 2, math.sqrt(pairs / 12 * (n + 1 - ties / (n * (n - 1))))
    z, p_normal = excess / sd, _corrected_p(excess, sd)
    exact = max(len(a), len(b)) < _EXACT_BELOW and not ties
    p = _exact_p(_rank_sum_counts(len(a), len(b)), u) if exact else p_normal
    return MannWhitney(u, n, z, abs(z) / math.sqrt(n), p, exact, p_normal)


def kruskal_wallis(groups: Iterable[Values]) -> KruskalWallis | Undefined:
    samples = [sample for sample in map(present, groups) if sample]
    if len(samples) < 2:
        return Undefined("The test needs at least two groups.")
    rank, ties = _ranks(value for sample in samples for value in sample)
    if len(rank) == 1:
        return _ALL_TIED
    n, df = sum(map(len, samples)), len(samples) - 1
    spread = math.fsum(
        math.fsum(rank[value] - (n + 1) / 2 for value in sample) ** 2 / len(sample)
        for sample in samples
    )
    h = 12 * (n - 1) * spread / (n**3 - n - ties)
    return KruskalWallis(h, df, chi_squared_p(h, df), h / (n - 1))


def _ranks(values: Iterable[float]) -> tuple[dict[float, float], int]:
    """Each value's mid-rank, and the sum of t³ - t over the sets of t tied values."""
    rank, below, ties = {}, 0, 0
    for value, count in sorted(Counter(values).items()):
        rank[value] = below + (count + 1) / 2
        below += count
        ties += count**3 - count
    return rank, ties


def _corrected_p(excess: float, sd: float) -> float:
    return normal_p(max(abs(excess) - 0.5, 0) / sd)


def _exact_p(counts: tuple[int, ...], statistic: float) -> float:
    nearer = min(round(statistic), len(counts) - 1 - round(statistic))
    return min(2 * sum(counts[: nearer + 1]) / sum(counts), 1.0)


@lru_cache(maxsize=_EXACT_BELOW)
def _signed_rank_counts(n: int) -> tuple[int, ...]:
    """How many subsets of the ranks 1 to n have each sum."""
    counts = [1]
    for rank in range(1, n + 1):
        counts = [a + b for a, b in zip(counts + [0] * rank, [0] * rank + counts, strict=True)]
    return tuple(counts)


@lru_cache(maxsize=_EXACT_BELOW)
def _rank_sum_counts(m: int, n: int) -> tuple[int, ...]:
    """How many orders give each U: the coefficients of the Gaussian binomial (m + n, m)."""
    counts = [1] + [0] * (m * n)
    for step in range(1, m + 1):
        for u in range(m * n, n + step - 1, -1):
            counts[u] -= counts[u - n - step]
        for u in range(step, m * n + 1):
            counts[u] += counts[u - step]
    return tuple(counts)
