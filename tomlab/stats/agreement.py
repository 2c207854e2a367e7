"""Coefficients of agreement between raters, with their 95% intervals.

Two raters' `table[i][j]` counts the items that the first put in category i and the second in j. It
has a row and a column for every category of the scale, used or not, in the scale's order.
`Ratings` has one row per item and one value per rater, None where there is none. A mapping from
such rows to how often each occurs will do too.

An interval is the middle of a Dirichlet posterior. Each of the table's q² cells gets 1/q² of a pair
beyond its count, which allows for differences that the sample happened not to show. Where pairs
come in `clusters`, such as story cards, whole clusters are weighted, as in Rubin's (1981) Bayesian
bootstrap, and each cell gets 1/q² of a cluster of average size.
"""

import math
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any, Literal, TypeVar

from tomlab.stats.descriptives import Z_95

Array = Any  # NumPy's, which is imported only once there is something to draw
Counts = Sequence[Sequence[float]]
Cluster = tuple[tuple[int, int, float], ...]  # the row, column and count of each cell that it fills
Clusters = Mapping[Cluster, float]  # how often each occurs
Pattern = tuple[float | None, ...]
Ratings = Iterable[Sequence[float | None]] | Mapping[Pattern, int]
Level = Literal["nominal", "ordinal", "interval"]
Weights = Literal["none", "linear", "quadratic"]
Category = TypeVar("Category", bound=Hashable)

_DRAWS = 4000
# The ICC's interval assumes normal errors. With more items rated alike, it is far too narrow.
_MOST_ALIKE = 2 / 3

_NO_PAIRS = "No answer has been rated by two raters."
_NO_VARIATION = (
    "Every rating is the same, so there is no way to tell agreement from chance agreement."
)
_ONE_CATEGORY = "The scale has only one category."


@dataclass(frozen=True)
class Kappa:
    """A coefficient of agreement with its 95% interval, or why these data do not have one."""

    value: float | None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    agreement: float | None = None
    undefined: str = ""
    # As R gives them: the value ± 1.96 SE, or an ICC's F limits. Too narrow at high agreement.
    wald_low: float | None = None
    wald_high: float | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The one to show. A frozen Wald interval can lack width, which passes for certainty."""
        if self.low is None or self.high is None or self.high - self.low < 1e-6:
            return None
        return self.low, self.high

    @property
    def is_low_despite_agreement(self) -> bool:
        """The paradox of skewed scores: chance agreement is so high that little is left to gain."""
        return self.value is not None and self.value < 0.6 and (self.agreement or 0) >= 0.85


def count_table(
    pairs: Iterable[tuple[Category, Category]], categories: Sequence[Category]
) -> list[list[int]]:
    position = {category: index for index, category in enumerate(categories)}
    table = [[0] * len(categories) for _ in categories]
    for first, second in pairs:
        table[position[first]][position[second]] += 1
    return table


def cohen_kappa(
    table: Counts,
    *,
    weights: Weights = "none",
    clusters: Clusters | None = None,
    values: Sequence[float] | None = None,
    interval: bool = True,
) -> Kappa:
    """Cohen's (1960, 1968) kappa, with the standard error of Fleiss, Cohen and Everitt (1969).

    `agreement` is the share of exact matches under any weights. Weights follow the distances
    between the categories' `values`, which by default are evenly spaced.
    """
    n, size = _total(table), range(len(table))
    if not n:
        return Kappa(None, undefined=_NO_PAIRS)
    agreement = sum(table[i][i] for i in size) / n
    cells = [(i, j, count / n) for i, j, count in _cells(table)]
    if len(cells) == 1 and agreement == 1:
        return Kappa(None, n=round(n), agreement=agreement, undefined=_NO_VARIATION)
    first = [sum(row) / n for row in table]
    second = [sum(column) / n for column in zip(*table, strict=True)]
    credit = _credit_table(values or size, weights)
    row_credit = [sum(credit[i][j] * second[j] for j in size) for i in size]
    column_credit = [sum(credit[i][j] * first[i] for i in size) for j in size]
    chance = sum(first[i] * row_credit[i] for i in size)
    missed = sum((1 - credit[i][j]) * share for i, j, share in cells)
    value = 1 - missed / (1 - chance)
    influences = [
        (credit[i][j] - (row_credit[i] + column_credit[j]) * (1 - value), share)
        for i, j, share in cells
    ]
    centre = sum(influence * share for influence, share in influences)
    variance = sum((influence - centre) ** 2 * share for influence, share in influences)
    se = math.sqrt(variance / n) / (1 - chance)
    if not interval:  # which spares a command loading NumPy
        return Kappa(value, se=se, n=round(n), agreement=agreement)
    drawn = _drawn_kappas(drawn_tables(clusters or _single_pairs(table), len(table)), credit)
    return _with_interval(value, se, n, agreement, drawn)


def bootstrap_kappa(
    clusters: Iterable[Counts] | Mapping[tuple[tuple[int, ...], ...], int],
    *,
    weights: Weights = "none",
    resamples: int = _DRAWS,
    seed: int = 0,
) -> Kappa:
    """Kappa of the summed count tables, with the interval and SE of a Bayesian bootstrap of them.

    The same clusters, in any order, give the same interval. A mapping from tables to how often each
    occurs will do too.
    """
    repeats = clusters.items() if isinstance(clusters, Mapping) else ((t, 1) for t in clusters)
    kinds: Counter[Cluster] = Counter()
    for table, count in repeats:
        if cluster := _cells(table):
            kinds[cluster] += count
            size = len(table)
    if not kinds.total():
        return Kappa(None, undefined=_NO_PAIRS)
    summed = [[0.0] * size for _ in range(size)]
    for cluster, count in kinds.items():
        for i, j, n in cluster:
            summed[i][j] += n * count
    whole = cohen_kappa(summed, weights=weights)
    if whole.value is None:
        return whole
    tables = drawn_tables(kinds, size, draws=resamples, seed=seed)
    drawn = _drawn_kappas(tables, _credit_table(range(size), weights))
    low, high = limits(whole.value, drawn)
    return replace(whole, se=float(drawn.std(ddof=1)), low=low, high=high)


def gwet_ac1(table: Counts, *, clusters: Clusters | None = None) -> Kappa:
    """Gwet's (2008) AC1, which stays high when raters agree and one category is very common."""
    return _of_table(table, clusters, lambda share: (1 - share) / (len(table) - 1))


def pabak(table: Counts, *, clusters: Clusters | None = None) -> Kappa:
    """Prevalence- and bias-adjusted kappa (Byrt et al. 1993): every category is equally likely."""
    return _of_table(table, clusters, lambda share: 1 / len(table))


def fleiss_kappa(ratings: Ratings) -> Kappa:
    """Fleiss' (1971) kappa, extended to missing ratings as by Gwet (2014), with his SE."""
    return _chance_corrected(ratings, lambda share: share)


def multirater_ac1(ratings: Ratings, *, categories: int) -> Kappa:
    """Gwet's (2008) AC1 on a scale with this many categories, used or not."""
    if categories < 2:
        return Kappa(None, undefined=_ONE_CATEGORY)
    return _chance_corrected(ratings, lambda share: (1 - share) / (categories - 1), categories)


def multirater_pabak(ratings: Ratings, *, categories: int) -> Kappa:
    """PABAK, which is Brennan and Prediger's (1981) coefficient."""
    if categories < 2:
        return Kappa(None, undefined=_ONE_CATEGORY)
    return _chance_corrected(ratings, lambda share: 1 / categories, categories)


def krippendorff_alpha(ratings: Ratings, *, level: Level = "nominal") -> Kappa:
    """Krippendorff's alpha, from the items that have at least two ratings."""
    items = [(values, count) for values, count in _items(ratings) if len(values) > 1]
    if not items:
        return Kappa(None, undefined=_NO_PAIRS)
    n, agreement = sum(count for _, count in items), _pairwise_agreement(items)
    totals: Counter[float] = Counter()
    for values, count in items:
        for value in values:
            totals[value] += count
    if len(totals) == 1:
        return Kappa(None, n=n, agreement=agreement, undefined=_NO_VARIATION)
    place = _mid_ranks(totals) if level == "ordinal" else {value: value for value in totals}

    def disagreement(counts: Counter[float]) -> float:
        """The distance summed over all pairs of these ratings, per other rating."""
        size = counts.total()
        if level == "nominal":
            return (size**2 - sum(count**2 for count in counts.values())) / (size - 1)
        centre = math.fsum(place[value] * count for value, count in counts.items()) / size
        spread = math.fsum((place[value] - centre) ** 2 * count for value, count in counts.items())
        return size * spread / (size - 1)

    observed = math.fsum(count * disagreement(Counter(values)) for values, count in items)
    return Kappa(1 - observed / disagreement(totals), n=n, agreement=agreement)


def icc_2_1(ratings: Ratings) -> Kappa:
    """Shrout and Fleiss' (1979) ICC(2,1): absolute agreement of one rater, on complete items."""
    from scipy.special import fdtri

    rows = [([v for v in row if v is not None], count) for row, count in complete(ratings).items()]
    n, k = sum(count for _, count in rows), len(rows[0][0]) if rows else 0
    if n < 2 or k < 2:
        return Kappa(None, n=n, undefined="It needs two items that every rater has rated.")
    if len({value for row, _ in rows for value in row}) == 1:
        return Kappa(None, n=n, undefined="Every rating is the same, so there is no variance.")
    items, raters, error = _mean_squares(rows, n, k)
    total = items + (k - 1) * error + k * (raters - error) / n
    if total <= 1e-12 * error:
        return Kappa(None, n=n, undefined="The items do not differ, and neither do the raters.")
    value = (items - error) / total
    if value >= 1 - 1e-12:
        return Kappa(1.0, n=n)
    # McGraw and Wong (1996), with Satterthwaite's degrees of freedom.
    from_raters, from_error = k * value * raters, (n * (1 + (k - 1) * value) - k * value) * error
    spread = from_raters**2 / (k - 1) + from_error**2 / ((n - 1) * (k - 1))
    if not items or not spread:
        return Kappa(value, n=n)
    df, rest = (from_raters + from_error) ** 2 / spread, k * raters + (k * n - k - n) * error
    down, up = float(fdtri(n - 1, df, 0.975)), float(fdtri(df, n - 1, 0.975))
    low = n * (items - down * error) / (down * rest + n * items)
    high = n * (up * items - error) / (rest + n * up * items)
    if not low <= value <= high:
        return Kappa(value, n=n)
    icc = Kappa(value, n=n, wald_low=low, wald_high=high)
    if value < -1 or sum(count for row, count in rows if len(set(row)) == 1) > _MOST_ALIKE * n:
        return icc
    return replace(icc, low=max(low, -1), high=high)


def complete(ratings: Ratings) -> dict[Pattern, int]:
    """The items that every rater rated."""
    return {row: count for row, count in _patterns(ratings).items() if None not in row}


def _mean_squares(rows: list[tuple[list[float], int]], n: int, k: int) -> tuple[float, ...]:
    """Of items, of raters, and of what is left."""
    by_rater = [math.fsum(row[j] * count for row, count in rows) / n for j in range(k)]
    grand = math.fsum(by_rater) / k
    centred = [(row, math.fsum(row) / k - grand, count) for row, count in rows]
    items = k * math.fsum(offset**2 * count for _, offset, count in centred)
    raters = n * math.fsum((average - grand) ** 2 for average in by_rater)
    error = math.fsum(
        (row[j] - offset - by_rater[j]) ** 2 * count
        for row, offset, count in centred
        for j in range(k)
    )
    return items / (n - 1), raters / (k - 1), error / ((n - 1) * (k - 1))


def _of_table(
    table: Counts, clusters: Clusters | None, chance_of: Callable[[float], float]
) -> Kappa:
    n = _total(table)
    if n and len(table) == 1:
        return Kappa(None, n=round(n), agreement=1.0, undefined=_ONE_CATEGORY)
    ratings: dict[Pattern, Any] = {(i, j): count for i, j, count in _cells(table)}
    return _chance_corrected(ratings, chance_of, len(table), clusters or _single_pairs(table))


def _chance_corrected(
    ratings: Ratings,
    chance_of: Callable[[float], float],
    categories: int = 0,
    clusters: Clusters | None = None,
) -> Kappa:
    """`chance_of` gives the chance that a rating is matched, from its category's share."""
    patterns = _patterns(ratings)
    items = _items(patterns)
    paired = [(values, count) for values, count in items if len(values) > 1]
    if not paired:
        return Kappa(None, undefined=_NO_PAIRS)
    rated, n = sum(count for _, count in items), sum(count for _, count in paired)
    agreement = _pairwise_agreement(paired)
    shares: dict[float, float] = {}
    for values, count in items:
        for value in values:
            shares[value] = shares.get(value, 0) + count / len(values) / rated
    chance = math.fsum(share * chance_of(share) for share in shares.values())
    if chance >= 1 - 1e-12:
        return Kappa(None, n=n, agreement=agreement, undefined=_NO_VARIATION)
    estimate = (agreement - chance) / (1 - chance)
    if n < 2:
        return Kappa(estimate, n=round(n), agreement=agreement)
    squares = 0.0
    for values, count in items:
        own = rated / n * (_agreeing_share(values) - chance) if len(values) > 1 else 0
        own_chance = sum(chance_of(shares[value]) for value in values) / len(values)
        influence = (own - 2 * (1 - estimate) * (own_chance - chance)) / (1 - chance)
        squares += count * (influence - estimate) ** 2
    se = math.sqrt(squares / (rated * (rated - 1)))
    clusters = clusters or _item_clusters(patterns, sorted(shares))
    tables = drawn_tables(clusters, max(categories, len(shares)))
    return _with_interval(estimate, se, n, agreement, drawn_coefficients(tables, chance_of))


def _item_clusters(patterns: Counter[Pattern], values: list[float]) -> Clusters:
    """Each item is a cluster of the pairs among its ratings, which together count as one."""
    clusters: Counter[Cluster] = Counter()
    for row, count in patterns.items():
        pairs = Counter(combinations([values.index(v) for v in row if v is not None], 2))
        if total := pairs.total():
            clusters[tuple(sorted((i, j, n / total) for (i, j), n in pairs.items()))] += count
    return clusters


def _patterns(ratings: Ratings) -> Counter[Pattern]:
    counted = ratings if isinstance(ratings, Mapping) else Counter(map(tuple, ratings))
    patterns: Counter[Pattern] = Counter()
    for row, count in counted.items():
        patterns[tuple(None if v is None or math.isnan(v) else v for v in row)] += count
    return +patterns


def _items(ratings: Ratings) -> list[tuple[tuple[float, ...], int]]:
    """The ratings of each kind of item, whoever gave them, in an order that no shuffle changes."""
    items: Counter[tuple[float, ...]] = Counter()
    for row, count in _patterns(ratings).items():
        if values := tuple(sorted(value for value in row if value is not None)):
            items[values] += count
    return sorted(items.items())


def _agreeing_share(values: tuple[float, ...]) -> float:
    return sum(a == b for a, b in combinations(values, 2)) / math.comb(len(values), 2)


def _pairwise_agreement(items: list[tuple[tuple[float, ...], int]]) -> float:
    agreeing = math.fsum(_agreeing_share(values) * count for values, count in items)
    return agreeing / sum(count for _, count in items)


def _mid_ranks(totals: Counter[float]) -> dict[float, float]:
    ranks, below = {}, 0
    for value, count in sorted(totals.items()):
        ranks[value] = below + count / 2
        below += count
    return ranks


def _total(table: Counts) -> float:
    if any(len(row) != len(table) or min(row) < 0 for row in table):
        raise ValueError("A table of counts must be square, with no negative count.")
    return sum(map(sum, table))


def _cells(table: Counts) -> Cluster:
    return tuple((i, j, float(n)) for i, row in enumerate(table) for j, n in enumerate(row) if n)


def _single_pairs(table: Counts) -> Clusters:
    """Each pair of ratings as a cluster of its own."""
    return {((i, j, 1.0),): n for i, j, n in _cells(table)}


def _credit_table(values: Sequence[float], weights: Weights) -> list[list[float]]:
    """How much each pair of categories counts as agreement."""
    if weights == "none" or len(values) == 1:
        return [[float(a == b) for b in values] for a in values]
    power, span = {"linear": 1, "quadratic": 2}[weights], max(values) - min(values)
    return [[1 - (abs(a - b) / span) ** power for b in values] for a in values]


def _with_interval(value: float, se: float, n: float, agreement: float, drawn: Array) -> Kappa:
    low, high = limits(value, drawn)
    wald_low, wald_high = value - Z_95 * se, value + Z_95 * se
    return Kappa(value, se, low, high, round(n), agreement, wald_low=wald_low, wald_high=wald_high)


def limits(estimate: float, drawn: Array) -> tuple[float, float]:
    """The middle 95% of the draws, widened to hold the estimate: no draw agrees perfectly."""
    import numpy as np

    ordered, tail = np.sort(drawn), len(drawn) // 40
    return min(float(ordered[tail]), estimate), max(float(ordered[-1 - tail]), estimate)


def _drawn_kappas(tables: Array, credit: list[list[float]]) -> Array:
    import numpy as np

    loss = 1 - np.array(credit)
    # einsum, because a matrix product this small is slower for waking BLAS's threads.
    observed = np.einsum("ij,ijd->d", loss, tables)
    expected = np.einsum("ij,id,jd->d", loss, tables.sum(axis=1), tables.sum(axis=0))
    return 1 - observed / expected


def drawn_coefficients(tables: Array, chance_of: Callable[[Array], Array]) -> Array:
    """`chance_of` gives the chance that a rating is matched, from its category's share."""
    shares = (tables.sum(axis=0) + tables.sum(axis=1)) / 2
    chance = (shares * chance_of(shares)).sum(axis=0)
    return 1 - (1 - tables.trace()) / (1 - chance)


def drawn_tables(clusters: Clusters, size: int, *, draws: int = _DRAWS, seed: int = 0) -> Array:
    """Tables of shares, by row, column and draw. For a coefficient that treats both raters alike:
    they may be swapped, so that it makes no difference who is first."""
    swapped = {tuple(sorted((j, i, n) for i, j, n in c)): k for c, k in clusters.items()}
    kinds = min(sorted(clusters.items()), sorted(swapped.items()))
    return _drawn_tables(tuple(kinds), size, draws, seed)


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
