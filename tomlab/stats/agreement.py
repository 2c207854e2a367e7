"""Two raters' agreement, from a table of counts.

`table[i][j]` counts the items that the first rater put in category i and the second in category j.
It has a row and a column for every category of the scale, used or not, in the scale's order.
Where the same items come in `clusters`, such as story cards, the interval respects those.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from tomlab.stats.posterior import Array, Clusters, Counts, drawn_tables, limits, single_pairs

Weights = Literal["none", "linear", "quadratic"]
Category = TypeVar("Category", bound=Hashable)

Z_95 = 1.959963984540054

NO_PAIRS = "No answer has been rated by two raters."
NO_VARIATION = (
    "Every rating is the same, so there is no way to tell agreement from chance agreement."
)
ONE_CATEGORY = "The scale has only one category."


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
    table: Counts, *, weights: Weights = "none", clusters: Clusters | None = None
) -> Kappa:
    """Cohen's (1960, 1968) kappa, with the standard error of Fleiss, Cohen and Everitt (1969).

    `agreement` is the share of exact matches under any weights.
    """
    n, agreement, first, second = _margins(table)
    if agreement is None:
        return Kappa(None, undefined=NO_PAIRS)
    size = range(len(table))
    credit = credit_table(len(table), weights)
    row_credit = [sum(credit[i][j] * second[j] for j in size) for i in size]
    column_credit = [sum(credit[i][j] * first[i] for i in size) for j in size]
    cells = [(i, j, table[i][j] / n) for i in size for j in size if table[i][j]]
    if len(cells) == 1 and agreement == 1:
        return Kappa(None, n=round(n), agreement=agreement, undefined=NO_VARIATION)
    chance = sum(first[i] * row_credit[i] for i in size)
    missed = sum((1 - credit[i][j]) * share for i, j, share in cells)
    value = 1 - missed / (1 - chance)
    influences = [
        (credit[i][j] - (row_credit[i] + column_credit[j]) * (1 - value), share)
        for i, j, share in cells
    ]
    se = math.sqrt(_variance(influences) / n) / (1 - chance)
    drawn = drawn_kappas(_drawn(table, clusters), weights)
    return with_interval(value, se, n, agreement, drawn)


def gwet_ac1(table: Counts, *, clusters: Clusters | None = None) -> Kappa:
    """Gwet's (2008) AC1, which stays high when raters agree and one category is very common."""
    n, agreement, first, second = _margins(table)
    if agreement is None:
        return Kappa(None, undefined=NO_PAIRS)
    others, size = len(table) - 1, range(len(table))
    if not others:
        return Kappa(None, n=round(n), agreement=agreement, undefined=ONE_CATEGORY)
    use = [(a + b) / 2 for a, b in zip(first, second, strict=True)]
    chance = sum(share * (1 - share) for share in use) / others
    value = (agreement - chance) / (1 - chance)
    if n <= 1:
        return Kappa(value, n=round(n), agreement=agreement)
    influences = [
        ((i == j) - (1 - value) * (2 - use[i] - use[j]) / others, table[i][j] / n)
        for i in size
        for j in size
    ]
    se = math.sqrt(_variance(influences) / (n - 1)) / (1 - chance)
    drawn = drawn_coefficients(_drawn(table, clusters), lambda share: (1 - share) / others)
    return with_interval(value, se, n, agreement, drawn)


def pabak(table: Counts, *, clusters: Clusters | None = None) -> Kappa:
    """Prevalence- and bias-adjusted kappa (Byrt et al. 1993): every category is equally likely."""
    n, agreement, _, _ = _margins(table)
    if agreement is None:
        return Kappa(None, undefined=NO_PAIRS)
    size = len(table)
    if size == 1:
        return Kappa(None, n=round(n), agreement=agreement, undefined=ONE_CATEGORY)
    value = (size * agreement - 1) / (size - 1)
    if n <= 1:
        return Kappa(value, n=round(n), agreement=agreement)
    se = math.sqrt(max(agreement * (1 - agreement), 0) / (n - 1)) * size / (size - 1)
    drawn = drawn_coefficients(_drawn(table, clusters), lambda share: 1 / size)
    return with_interval(value, se, n, agreement, drawn)


def _margins(table: Counts) -> tuple[float, float | None, list[float], list[float]]:
    """The total, the share on the diagonal, and each rater's share per category."""
    if any(len(row) != len(table) or min(row) < 0 for row in table):
        raise ValueError("A table of counts must be square, with no negative count.")
    n = sum(map(sum, table))
    if not n:
        return 0, None, [], []
    agreement = sum(row[index] for index, row in enumerate(table)) / n
    first = [sum(row) / n for row in table]
    second = [sum(column) / n for column in zip(*table, strict=True)]
    return n, agreement, first, second


def credit_table(size: int, weights: Weights) -> list[list[float]]:
    """How much each pair of categories counts as agreement."""
    if weights == "none" or size == 1:
        return [[float(i == j) for j in range(size)] for i in range(size)]
    power = {"linear": 1, "quadratic": 2}[weights]
    return [[1 - (abs(i - j) / (size - 1)) ** power for j in range(size)] for i in range(size)]


def _variance(weighted: list[tuple[float, float]]) -> float:
    mean = sum(value * share for value, share in weighted)
    return sum((value - mean) ** 2 * share for value, share in weighted)


def _drawn(table: Counts, clusters: Clusters | None) -> Array:
    return drawn_tables(clusters or single_pairs(table), len(table))


def drawn_kappas(tables: Array, weights: Weights) -> Array:
    import numpy as np

    loss = 1 - np.array(credit_table(len(tables), weights))
    # einsum, because a matrix product this small is slower for waking BLAS's threads.
    observed = np.einsum("ij,ijd->d", loss, tables)
    expected = np.einsum("ij,id,jd->d", loss, tables.sum(axis=1), tables.sum(axis=0))
    return 1 - observed / expected


def drawn_coefficients(tables: Array, chance_of: Callable[[Array], Array]) -> Array:
    """`chance_of` gives the chance that a rating is matched, from its category's share."""
    shares = (tables.sum(axis=0) + tables.sum(axis=1)) / 2
    chance = (shares * chance_of(shares)).sum(axis=0)
    return 1 - (1 - tables.trace()) / (1 - chance)


def with_interval(value: float, se: float, n: float, agreement: float, drawn: Array) -> Kappa:
    low, high = limits(value, drawn)
    wald_low, wald_high = value - Z_95 * se, value + Z_95 * se
    return Kappa(value, se, low, high, round(n), agreement, wald_low=wald_low, wald_high=wald_high)
