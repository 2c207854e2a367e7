"""Agreement among any number of raters, some of whom may have skipped an item.

`Ratings` has one row per item and one value per rater, None where there is none. A mapping from
such rows to how often each occurs will do too.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

from tomlab.stats.agreement import (
    NO_PAIRS,
    NO_VARIATION,
    ONE_CATEGORY,
    Kappa,
    drawn_coefficients,
    with_interval,
)
from tomlab.stats.distributions import f_quantile
from tomlab.stats.posterior import Array, Cluster, drawn_tables

Pattern = tuple[float | None, ...]
Ratings = Iterable[Sequence[float | None]] | Mapping[Pattern, int]
Level = Literal["nominal", "ordinal", "interval"]

# The ICC's interval assumes normal errors. With more items rated alike, it is far too narrow.
_MOST_ALIKE = 2 / 3


def complete(ratings: Ratings) -> dict[Pattern, int]:
    """The items that every rater rated."""
    return {row: count for row, count in _patterns(ratings).items() if None not in row}


def fleiss_kappa(ratings: Ratings) -> Kappa:
    """Fleiss' (1971) kappa, extended to missing ratings as by Gwet (2014), with his SE."""
    return _chance_corrected(ratings, lambda share: share)


def multirater_ac1(ratings: Ratings, *, categories: int) -> Kappa:
    """Gwet's (2008) AC1 on a scale with this many categories, used or not."""
    if categories < 2:
        return Kappa(None, undefined=ONE_CATEGORY)
    return _chance_corrected(ratings, lambda share: (1 - share) / (categories - 1), categories)


def multirater_pabak(ratings: Ratings, *, categories: int) -> Kappa:
    """PABAK, which is Brennan and Prediger's (1981) coefficient."""
    if categories < 2:
        return Kappa(None, undefined=ONE_CATEGORY)
    return _chance_corrected(ratings, lambda share: 1 / categories, categories)


def krippendorff_alpha(ratings: Ratings, *, level: Level = "nominal") -> Kappa:
    """Krippendorff's alpha, from the items that have at least two ratings."""
    items = [(values, count) for values, count in _items(ratings) if len(values) > 1]
    if not items:
        return Kappa(None, undefined=NO_PAIRS)
    n, agreement = sum(count for _, count in items), _pairwise_agreement(items)
    totals: Counter[float] = Counter()
    for values, count in items:
        for value in values:
            totals[value] += count
    if len(totals) == 1:
        return Kappa(None, n=n, agreement=agreement, undefined=NO_VARIATION)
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
    down, up = f_quantile(0.975, n - 1, df), f_quantile(0.975, df, n - 1)
    low = n * (items - down * error) / (down * rest + n * items)
    high = n * (up * items - error) / (rest + n * up * items)
    if not low <= value <= high:
        return Kappa(value, n=n)
    icc = Kappa(value, n=n, wald_low=low, wald_high=high)
    if value < -1 or sum(count for row, count in rows if len(set(row)) == 1) > _MOST_ALIKE * n:
        return icc
    return replace(icc, low=max(low, -1), high=high)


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


def _chance_corrected(
    ratings: Ratings, chance_of: Callable[[float], float], categories: int = 0
) -> Kappa:
    """`chance_of` gives the chance that a rating is matched, from its category's share."""
    patterns = _patterns(ratings)
    items = _items(patterns)
    paired = [(values, count) for values, count in items if len(values) > 1]
    if not paired:
        return Kappa(None, undefined=NO_PAIRS)
    rated, n = sum(count for _, count in items), sum(count for _, count in paired)
    agreement = _pairwise_agreement(paired)
    shares: dict[float, float] = {}
    for values, count in items:
        for value in values:
            shares[value] = shares.get(value, 0) + count / len(values) / rated
    chance = math.fsum(share * chance_of(share) for share in shares.values())
    if chance >= 1 - 1e-12:
        return Kappa(None, n=n, agreement=agreement, undefined=NO_VARIATION)
    estimate = (agreement - chance) / (1 - chance)
    if n < 2:
        return Kappa(estimate, n=n, agreement=agreement)
    squares = 0.0
    for values, count in items:
        own = rated / n * (_agreeing_share(values) - chance) if len(values) > 1 else 0
        own_chance = sum(chance_of(shares[value]) for value in values) / len(values)
        influence = (own - 2 * (1 - estimate) * (own_chance - chance)) / (1 - chance)
        squares += count * (influence - estimate) ** 2
    se = math.sqrt(squares / (rated * (rated - 1)))
    tables = _drawn(patterns, sorted(shares), max(categories, len(shares)))
    return with_interval(estimate, se, n, agreement, drawn_coefficients(tables, chance_of))


def _drawn(patterns: Counter[Pattern], values: list[float], size: int) -> Array:
    """Each item is a cluster of the pairs among its ratings, which together count as one."""
    clusters: Counter[Cluster] = Counter()
    for row, count in patterns.items():
        pairs = Counter(combinations([values.index(v) for v in row if v is not None], 2))
        if total := pairs.total():
            clusters[tuple(sorted((i, j, n / total) for (i, j), n in pairs.items()))] += count
    return drawn_tables(clusters, size)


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
