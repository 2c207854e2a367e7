"""Tail probabilities and quantiles. SciPy is loaded on first use, not when the server starts."""

import math


def normal_p(z: float) -> float:
    """Two-sided."""
    return math.erfc(abs(z) / math.sqrt(2))


def t_p(t: float, df: float) -> float:
    """Two-sided."""
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(t)))


def t_95(df: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(df, 0.975))


def f_p(f: float, df1: float, df2: float) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(df1, df2, f))


def f_quantile(probability: float, df1: float, df2: float) -> float:
    from scipy.special import fdtri

    return float(fdtri(df1, df2, probability))


def chi_squared_p(statistic: float, df: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, max(statistic, 0)))


def studentized_range_p(q: float, groups: int, df: float) -> float:
    """The upper tail of Tukey's distribution.

    SciPy's adaptive integration takes too long for a page that compares many pairs. Both
    integrands are smooth and vanish at their ends, where the trapezoid rule is as exact.
    """
    import numpy as np
    from scipy.special import ndtr

    spread = 1 / math.sqrt(2 * df)
    log_sd = np.arange(-36 / df - 9 * spread, min(9 * spread, 2.5), min(0.06, 0.5 * spread))
    sd_weights = np.exp(df * (log_sd - np.expm1(2 * log_sd) / 2))
    largest = np.arange(-8.5, 8.5, 0.2)
    below = ndtr(largest)
    within = below - ndtr(largest - q * np.exp(log_sd)[:, None])
    normal_weights = np.exp(-(largest**2) / 2)
    tails = (below ** (groups - 1) - within ** (groups - 1)) @ normal_weights
    tail = groups * (tails @ sd_weights) / normal_weights.sum() / sd_weights.sum()
    return min(max(float(tail), 0.0), 1.0)


def studentized_range_95(groups: int, df: float) -> float:
    from scipy.optimize import brentq

    # Between the value for one pair and Bonferroni's for all pairs, with room to spare.
    least = math.sqrt(2) * t_95(df)
    return float(
        brentq(
            lambda q: math.log(max(studentized_range_p(q, groups, df), 1e-300) / 0.05),
            0.99 * least,
            least * (1.01 + math.log(groups - 1)),
            xtol=1e-10,
        )
    )
