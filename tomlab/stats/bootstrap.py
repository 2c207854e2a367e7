"""An interval for kappa when ratings come in clusters, such as the answers on one story card."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tomlab.stats.agreement import NO_PAIRS, Kappa, Weights, cohen_kappa, drawn_kappas
from tomlab.stats.posterior import DRAWS, Cluster, Counts, cluster_of, drawn_tables, limits


def bootstrap_kappa(
    clusters: Iterable[Counts] | Mapping[tuple[tuple[int, ...], ...], int],
    *,
    weights: Weights = "none",
    resamples: int = DRAWS,
    seed: int = 0,
) -> Kappa:
    """Kappa of the summed count tables, with the interval and SE of a Bayesian bootstrap of them.

    The same clusters, in any order, give the same interval. A mapping from tables to how often each
    occurs will do too.
    """
    repeats = clusters.items() if isinstance(clusters, Mapping) else ((t, 1) for t in clusters)
    kinds: Counter[Cluster] = Counter()
    for table, count in repeats:
        if cluster := cluster_of(table):
            kinds[cluster] += count
            size = len(table)
    if not kinds.total():
        return Kappa(None, undefined=NO_PAIRS)
    summed = [[0.0] * size for _ in range(size)]
    for cluster, count in kinds.items():
        for i, j, n in cluster:
            summed[i][j] += n * count
    whole = cohen_kappa(summed, weights=weights)
    if whole.value is None:
        return whole
    drawn = drawn_kappas(drawn_tables(kinds, size, draws=resamples, seed=seed), weights)
    low, high = limits(whole.value, drawn)
    return replace(whole, se=float(drawn.std(ddof=1)), low=low, high=high)
