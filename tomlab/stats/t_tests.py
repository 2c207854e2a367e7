"""Two-sided t tests of x - y, each with its 95% interval and effect size."""

import math
from dataclasses import dataclass

from tomlab.stats.descriptives import Values, differences, mean, present, sum_of_squares, variance
from tomlab.stats.distributions import t_95, t_p
from tomlab.stats.undefined import Undefined

_NO_VARIANCE = Undefined("Within both groups all values are the same, so there is no variance.")
_TOO_FEW = Undefined("The test needs at least two values in each group.")


@dataclass(frozen=True)
class TTest:
    """`low` and `high` bound the difference. `d` is Cohen's, by the SD that each test names."""

    difference: float
    se: float
    t: float
    df: float
    p: float
    low: float
    high: float
    d: float


def student_t(x: Values, y: Values) -> TTest | Undefined:
    """For equal variances. `d` uses the pooled SD."""
    a, b = present(x), present(y)
    if min(len(a), len(b)) < 2:
        return _TOO_FEW
    df = len(a) + len(b) - 2
    sd = math.sqrt((sum_of_squares(a) + sum_of_squares(b)) / df)
    if not sd:
        return _NO_VARIANCE
    return _t_test(mean(a) - mean(b), sd * math.sqrt(1 / len(a) + 1 / len(b)), df, sd)


def welch_t(x: Values, y: Values) -> TTest | Undefined:
    """For unequal variances. `d` uses the root of the two variances' average."""
    a, b = present(x), present(y)
    if min(len(a), len(b)) < 2:
        return _TOO_FEW
    spread_a, spread_b = variance(a), variance(b)
    error = spread_a / len(a) + spread_b / len(b)
    if not error:
        return _NO_VARIANCE
    share = spread_a / len(a) / error
    df = 1 / (share**2 / (len(a) - 1) + (1 - share) ** 2 / (len(b) - 1))
    return _t_test(mean(a) - mean(b), math.sqrt(error), df, math.sqrt((spread_a + spread_b) / 2))


def paired_t(x: Values, y: Values) -> TTest | Undefined:
    """For values that match by position. `d` uses the SD of the differences."""
    sample = differences(x, y)
    if len(sample) < 2:
        return Undefined("The test needs at least two complete pairs.")
    sd = math.sqrt(variance(sample))
    if not sd:
        return Undefined("Every pair differs by the same amount, so there is no variance.")
    return _t_test(mean(sample), sd / math.sqrt(len(sample)), len(sample) - 1, sd)


def one_case_t(case: float, group: Values) -> TTest | Undefined:
    """Crawford and Howell's (1998) test of whether one score could be one of the group's.

    `d` is the case's distance from the group's mean in the group's SDs.
    """
    sample = present(group)
    if len(sample) < 2:
        return Undefined("The test needs at least two values in the comparison group.")
    sd = math.sqrt(variance(sample))
    if not sd:
        return Undefined("All values in the comparison group are the same.")
    return _t_test(case - mean(sample), sd * math.sqrt(1 + 1 / len(sample)), len(sample) - 1, sd)


def _t_test(difference: float, se: float, df: float, sd: float) -> TTest:
    t, reach = difference / se, t_95(df) * se
    low, high = difference - reach, difference + reach
    return TTest(difference, se, t, df, t_p(t, df), low, high, difference / sd)
