"""The checks that decide between parametric and rank tests."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tomlab.stats.anova import Anova, one_way_anova
from tomlab.stats.descriptives import Values, is_constant, mean, present
from tomlab.stats.undefined import Undefined

MOST_FOR_SHAPIRO_WILK = 5000


@dataclass(frozen=True)
class ShapiroWilk:
    w: float
    p: float


def shapiro_wilk(values: Values) -> ShapiroWilk | Undefined:
    """Shapiro and Wilk's test of normality, by Royston's (1995) algorithm, as in R."""
    from scipy.stats import shapiro

    sample = present(values)
    if not 3 <= len(sample) <= MOST_FOR_SHAPIRO_WILK:
        return Undefined(f"The test needs from 3 to {MOST_FOR_SHAPIRO_WILK:,} values.")
    # SciPy would call these perfectly normal.
    if is_constant(sample):
        return Undefined("All values are the same.")
    result = shapiro([(value - sample[0]) / (sample[-1] - sample[0]) for value in sample])
    return ShapiroWilk(float(result.statistic), float(result.pvalue))


def residuals(groups: Iterable[Values]) -> list[float]:
    """Each value's distance from its group's mean."""
    distances = []
    for sample in filter(None, map(present, groups)):
        centre = mean(sample)
        distances += [0.0] * len(sample) if is_constant(sample) else [v - centre for v in sample]
    return distances


def levene(
    groups: Iterable[Values], *, center: Literal["median", "mean"] = "median"
) -> Anova | Undefined:
    """Levene's test of equal variances: around medians as in R's car, or means as in SPSS."""
    samples = [sample for sample in map(present, groups) if sample]
    if len(samples) < 2 or min(map(len, samples)) < 2:
        return Undefined("The test needs two or more groups, each with at least two values.")
    centres = [mean(s) if center == "mean" else statistics.median(s) for s in samples]
    result = one_way_anova(
        [0.0] * len(sample) if is_constant(sample) else [abs(value - centre) for value in sample]
        for sample, centre in zip(samples, centres, strict=True)
    )
    if isinstance(result, Undefined):
        return Undefined("Within each group, all values are equally far from its centre.")
    return result
