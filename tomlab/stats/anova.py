"""Analyses of variance, and the pairwise comparisons that follow them."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from tomlab.stats.descriptives import Values, mean, present, sum_of_squares, variance
from tomlab.stats.distributions import f_p, studentized_range_95, studentized_range_p
from tomlab.stats.t_tests import welch_t
from tomlab.stats.undefined import Undefined

_NO_VARIANCE = Undefined(
    "Within each group all values are the same, so there is no error variance."
)
_TOO_FEW_GROUPS = Undefined("The test needs at least two groups.")


@dataclass(frozen=True)
class Anova:
    f: float
    df1: int
    df2: float
    p: float
    eta_squared: float


@dataclass(frozen=True)
class Effect:
    """One line of a two-way ANOVA. An interaction's term is "first:second"."""

    term: str
    ss: float
    ss_residual: float
    f: float
    df1: int
    df2: int
    p: float
    partial_eta_squared: float
    eta_squared: float


@dataclass(frozen=True)
class GamesHowell:
    """`p` and the interval already allow for the number of pairs."""

    difference: float
    se: float
    t: float
    df: float
    p: float
    low: float
    high: float


def one_way_anova(groups: Iterable[Values]) -> Anova | Undefined:
    """Fisher's ANOVA, which takes the variances to be equal."""
    samples = [sample for sample in map(present, groups) if sample]
    if len(samples) < 2:
        return _TOO_FEW_GROUPS
    between, within = _between_and_within(samples)
    if not within:
        return _NO_VARIANCE
    df1, df2 = len(samples) - 1, sum(map(len, samples)) - len(samples)
    f = (between / df1) / (within / df2)
    return Anova(f, df1, df2, f_p(f, df1, df2), between / (between + within))


def welch_anova(groups: Iterable[Values]) -> Anova | Undefined:
    """Welch's (1951) ANOVA for unequal variances, as R's oneway.test."""
    samples = [sample for sample in map(present, groups) if sample]
    if len(samples) < 2:
        return _TOO_FEW_GROUPS
    if min(map(len, samples)) < 2:
        return Undefined("A group has only one value, so its variance is unknown.")
    if not all(map(sum_of_squares, samples)):
        return Undefined(
            "In one group all values are the same, and the test divides by its variance."
        )
    k = len(samples)
    weighted = [(len(s) / variance(s), mean(s), len(s)) for s in samples]
    total = math.fsum(weight for weight, _, _ in weighted)
    centre = math.fsum(weight * average for weight, average, _ in weighted) / total
    spread = math.fsum(weight * (average - centre) ** 2 for weight, average, _ in weighted)
    imbalance = math.fsum((1 - weight / total) ** 2 / (n - 1) for weight, _, n in weighted)
    f = spread / (k - 1) / (1 + 2 * (k - 2) * imbalance / (k**2 - 1))
    df2 = (k**2 - 1) / (3 * imbalance)
    between, within = _between_and_within(samples)
    return Anova(f, k - 1, df2, f_p(f, k - 1, df2), between / (between + within))


def games_howell(groups: Mapping[str, Values]) -> dict[tuple[str, str], GamesHowell | Undefined]:
    """Games and Howell's (1976) comparison of each group x with each later group y, as x - y."""
    samples = {name: present(values) for name, values in groups.items()}
    k = sum(1 for sample in samples.values() if sample)
    return {(x, y): _games_howell(samples[x], samples[y], k) for x, y in combinations(samples, 2)}


def _games_howell(x: list[float], y: list[float], k: int) -> GamesHowell | Undefined:
    welch = welch_t(x, y)
    if isinstance(welch, Undefined):
        return welch
    p = studentized_range_p(abs(welch.t) * math.sqrt(2), k, welch.df)
    reach = studentized_range_95(k, welch.df) * welch.se / math.sqrt(2)
    low, high = welch.difference - reach, welch.difference + reach
    return GamesHowell(welch.difference, welch.se, welch.t, welch.df, p, low, high)


def two_way_anova(
    values: Values,
    first: Iterable[Hashable],
    second: Iterable[Hashable],
    *,
    names: tuple[str, str] = ("first", "second"),
    type: Literal[2, 3] = 3,
) -> list[Effect] | Undefined:
    """Both main effects and the interaction, as R's car::Anova gives them under contr.sum.

    Type III needs sum contrasts: under R's default treatment coding, each "main effect" would be
    the simple effect at the other factor's first level.
    """
    grouped: dict[tuple[str, str], list[float | None]] = defaultdict(list)
    for value, a, b in zip(values, first, second, strict=True):
        grouped[str(a), str(b)].append(value)
    cells = {key: sample for key in sorted(grouped) if (sample := present(grouped[key]))}
    levels = [sorted({key[axis] for key in cells}) for axis in (0, 1)]
    if problem := _design_problem(cells, levels, names):
        return Undefined(problem)
    between, within = _between_and_within(list(cells.values()))
    if not within:
        return _NO_VARIANCE
    df2 = sum(map(len, cells.values())) - len(cells)
    dfs = [len(levels[0]) - 1, len(levels[1]) - 1]
    sums = _sums_of_squares(list(cells.values()), dfs, type)
    effects = []
    for term, ss, df1 in zip((*names, ":".join(names)), sums, (*dfs, math.prod(dfs)), strict=True):
        f = (ss / df1) / (within / df2)
        sizes = ss / (ss + within), ss / (between + within)
        effects.append(Effect(term, ss, within, f, df1, df2, f_p(f, df1, df2), *sizes))
    return effects


def _design_problem(
    cells: Mapping[tuple[str, str], list[float]], levels: list[list[str]], names: tuple[str, str]
) -> str:
    for name, own in zip(names, levels, strict=True):
        if len(own) < 2:
            return f'The factor "{name}" needs at least two levels.'
    for a in levels[0]:
        for b in levels[1]:
            if (a, b) not in cells:
                return f"There is no value for {a}/{b}, and the test needs every combination."
    if max(map(len, cells.values())) < 2:
        return "Each combination has only one value, so there is no error variance."
    return ""


def _sums_of_squares(cells: list[list[float]], dfs: list[int], type: int) -> list[float]:
    """What each term explains, from fits to the cell means weighted by the cell sizes."""
    import numpy as np

    a, b = (np.vstack([np.eye(df), -np.ones(df)]) for df in dfs)
    terms = [np.kron(a, np.ones((len(b), 1))), np.kron(np.ones((len(a), 1)), b), np.kron(a, b)]
    roots = np.sqrt([len(cell) for cell in cells])
    means = np.array([mean(cell) for cell in cells])
    target = (means - means.mean()) * roots

    def fitted(*included: int) -> np.ndarray:
        design = np.hstack([np.ones((len(cells), 1)), *(terms[index] for index in included)])
        design *= roots[:, None]
        return np.asarray(design @ np.linalg.lstsq(design, target)[0])

    additive = fitted(0, 1)
    if type == 2:
        gains = [additive - fitted(1), additive - fitted(0), target - additive]
    else:
        gains = [target - fitted(1, 2), target - fitted(0, 2), target - additive]
    return [float(gain @ gain) for gain in gains]


def _between_and_within(samples: list[list[float]]) -> tuple[float, float]:
    centre = mean([value for sample in samples for value in sample])
    between = math.fsum(len(sample) * (mean(sample) - centre) ** 2 for sample in samples)
    return between, math.fsum(map(sum_of_squares, samples))
