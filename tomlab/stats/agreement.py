"""Two raters' agreement, from a table of counts. Pure Python: a live page calls it often.

`table[i][j]` counts the items that the first rater put in category i and the second in category j.
It has a row and a column for every category of the scale, used or not, in the scale's order.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

Counts = Sequence[Sequence[float]]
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

    @property
    def interval(self) -> tuple[float, float] | None:
        """The one to show. If raters never differ, or one never varies, the formula gives it no
        width, which would pass for certainty."""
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


def cohen_kappa(table: Counts, *, weights: Weights = "none") -> Kappa:
    """Cohen's (1960, 1968) kappa, with the standard error of Fleiss, Cohen and Everitt (1969).

    The interval is not clipped to 1. `agreement` is the share of exact matches under any weights.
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
    return _with_interval(value, se, n, agreement)


def gwet_ac1(table: Counts) -> Kappa:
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
    return _with_interval(value, se, n, agreement)


def pabak(table: Counts) -> Kappa:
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
    return _with_interval(value, se, n, agreement)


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


def _with_interval(value: float, se: float, n: float, agreement: float) -> Kappa:
    return Kappa(value, se, value - Z_95 * se, value + Z_95 * se, round(n), agreement)
