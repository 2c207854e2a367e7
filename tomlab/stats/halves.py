"""A share against one half, as for guesses or for which of two raters gave less. Pure Python."""

import math
from dataclasses import dataclass

from tomlab.stats.agreement import Z_95


@dataclass(frozen=True)
class Share:
    hits: int
    n: int
    value: float
    low: float
    high: float
    p: float


def against_a_half(hits: int, n: int) -> Share | None:
    """With Wilson's 95% interval and the exact two-sided binomial test. None for no trials."""
    if not n:
        return None
    share, pull = hits / n, Z_95**2 / n
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    whole = math.lgamma(n + 1) - n * math.log(2)
    tail = math.fsum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(n - k + 1))
        for k in range(min(hits, n - hits) + 1)
    )
    return Share(hits, n, share, max(centre - margin, 0), min(centre + margin, 1), min(2 * tail, 1))
