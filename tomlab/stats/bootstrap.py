"""An interval for kappa when ratings come in clusters, such as the answers on one story card."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from tomlab.stats.agreement import NO_PAIRS, Counts, Kappa, Weights, cohen_kappa, credit_table

_DRAWS_AT_ONCE = 1_000_000
# Leaving out more resamples than one tail holds would shift the interval.
_MOST_UNDEFINED = 0.025


def bootstrap_kappa(
    clusters: Iterable[Counts] | Mapping[tuple[tuple[int, ...], ...], int],
    *,
    weights: Weights = "none",
    resamples: int = 2000,
    seed: int = 0,
) -> Kappa:
    """Kappa of the summed count tables, with a percentile interval from resampling whole tables.

    The same clusters, in any order, give the same interval. There is none for a single cluster, or
    when so few ratings differ that many resamples have no kappa. A mapping from tables to how often
    each occurs will do too.
    """
    import numpy as np

    repeats = clusters.items() if isinstance(clusters, Mapping) else ((t, 1) for t in clusters)
    kinds: Counter[tuple[float, ...]] = Counter()
    for table, count in repeats:
        kinds[tuple(chain.from_iterable(table))] += count
    ordered = sorted((cells, count) for cells, count in kinds.items() if any(cells))
    if not ordered:
        return Kappa(None, undefined=NO_PAIRS)
    tables = np.array([cells for cells, _ in ordered], dtype=float)
    counts = np.array([count for _, count in ordered])
    size, total = round(tables.shape[1] ** 0.5), int(counts.sum())
    whole = cohen_kappa((counts @ tables).reshape(size, size).tolist(), weights=weights)
    whole = replace(whole, se=None, low=None, high=None)
    if whole.value is None or total < 2:
        return whole

    random, batch = np.random.default_rng(seed), max(_DRAWS_AT_ONCE // len(counts), 1)
    batches = (
        random.multinomial(total, counts / total, min(batch, resamples - start))
        for start in range(0, resamples, batch)
    )
    # einsum, because a matrix product this small is slower for waking BLAS's threads.
    drawn = np.concatenate([np.einsum("rk,kc->rc", draws, tables) for draws in batches])
    drawn = drawn.reshape(resamples, size, size)
    loss = 1 - np.array(credit_table(size, weights))
    observed = np.einsum("rij,ij,r->r", drawn, loss, drawn.sum(axis=(1, 2)))
    expected = np.einsum("ri,ij,rj->r", drawn.sum(axis=2), loss, drawn.sum(axis=1))
    defined = expected > 0
    if 1 - defined.mean() > _MOST_UNDEFINED:
        return whole
    kappas = 1 - observed[defined] / expected[defined]
    low, high = np.quantile(kappas, [0.025, 0.975])
    return replace(whole, se=float(kappas.std(ddof=1)), low=float(low), high=float(high))
