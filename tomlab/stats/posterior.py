"""95% intervals for coefficients of agreement, as percentiles of a Dirichlet posterior.

Each of the q² cells of the raters' table gets 1/q² of a pair beyond its count, so the interval
allows for differences that the sample happened not to show. Where pairs come in clusters, whole
clusters are weighted, as in Rubin's (1981) Bayesian bootstrap, and each cell gets 1/q² of a
cluster of average size.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

Array = Any  # NumPy's, which is imported only once there is something to draw
Counts = Sequence[Sequence[float]]
Cluster = tuple[tuple[int, int, float], ...]  # the row, column and count of each cell that it fills
Clusters = Mapping[Cluster, float]  # how often each occurs

DRAWS = 4000


def cluster_of(table: Counts) -> Cluster:
    return tuple((i, j, float(n)) for i, row in enumerate(table) for j, n in enumerate(row) if n)


def single_pairs(table: Counts) -> Clusters:
    """Each pair of ratings as a cluster of its own."""
    return {((i, j, 1.0),): n for i, j, n in cluster_of(table)}


def drawn_tables(clusters: Clusters, size: int, *, draws: int = DRAWS, seed: int = 0) -> Array:
    """Tables of shares, by row, column and draw. For a coefficient that treats both raters alike:
    they may be swapped, so that it makes no difference who is first."""
    swapped = {tuple(sorted((j, i, n) for i, j, n in c)): k for c, k in clusters.items()}
    kinds = min(sorted(clusters.items()), sorted(swapped.items()))
    return _drawn_tables(tuple(kinds), size, draws, seed)


def limits(estimate: float, drawn: Array) -> tuple[float, float]:
    """The middle 95% of the draws, widened to hold the estimate: no draw agrees perfectly."""
    import numpy as np

    ordered, tail = np.sort(drawn), len(drawn) // 40
    return min(float(ordered[tail]), estimate), max(float(ordered[-1 - tail]), estimate)


@lru_cache(maxsize=2)  # several coefficients are read off the same draws
def _drawn_tables(
    kinds: Iterable[tuple[Cluster, float]], size: int, draws: int, seed: int
) -> Array:
    import numpy as np

    counts = Counter(dict(kinds))
    pairs = math.fsum(n * count for cluster, count in counts.items() for _, _, n in cluster)
    average = round(pairs / counts.total(), 9)
    counts.update({((i, j, average),): 1 / size**2 for i in range(size) for j in range(size)})
    tables = np.zeros((size, size, draws))
    for cluster, count in counts.items():
        weights = _weights(cluster, count, draws, seed)
        for i, j, n in cluster:
            tables[i, j] += n * weights
    tables /= tables.sum(axis=(0, 1))
    return tables


@lru_cache(maxsize=512)  # the many small tables of one page have most of their counts in common
def _weights(cluster: Cluster, count: float, draws: int, seed: int) -> Array:
    """Gamma variates, which are Dirichlet once they are divided by their sum."""
    import numpy as np

    random = np.random.default_rng([seed, zlib.crc32(repr(cluster).encode())])
    return random.standard_gamma(count, draws)
