"""A sample's mean and spread, and what else all tests share."""

import math
import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

Values = Iterable[float | None]

Z_95 = 1.959963984540054
# Scores that differ by less than this share of their size differ only by binary rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Undefined:
    """Why the data do not allow a test. A template can ask any result for `.undefined`."""

    undefined: str

    def __str__(self) -> str:
        return self.undefined


@dataclass(frozen=True)
class Summary:
    """`low` and `high` bound the mean's 95% interval. What n is too small for is None."""

    n: int
    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    minimum: float | None = None
    maximum: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None


def describe(values: Values) -> Summary:
    """Summarise the values that are not missing. Equal values have an SD of 0 and no interval."""
    sample = present(values)
    if not sample:
        return Summary(0)
    n, centre = len(sample), statistics.fmean(sample)
    sd = math.sqrt(variance(sample)) if n > 1 else None
    se = None if sd is None else sd / math.sqrt(n)
    reach = t_95(n - 1) * se if se else None
    low, high = (None, None) if reach is None else (centre - reach, centre + reach)
    return Summary(n, centre, sd, statistics.median(sample), sample[0], sample[-1], se, low, high)


def t_95(df: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    from scipy.special import stdtrit  # scipy.stats takes three times as long to import

    return float(stdtrit(df, 0.975))


def is_missing(value: float | None) -> bool:
    return value is None or math.isnan(value)


def present(values: Values) -> list[float]:
    """Without None and NaN, and sorted so that no result depends on the order of the rows."""
    return sorted(float(value) for value in values if value is not None and not math.isnan(value))


def differences(x: Values, y: Values) -> list[float]:
    """x - y for each pair that has both, rounded so that 0.3 - 0.2 ties with 0.2 - 0.1."""
    pairs = [
        (float(a), float(b))
        for a, b in zip(x, y, strict=True)
        if a is not None and b is not None and not math.isnan(a + b)
    ]
    size = max((max(abs(a), abs(b)) for a, b in pairs), default=0) or 1
    digits = -math.ceil(math.log10(size * _ROUNDING))
    return sorted(round(a - b, digits) for a, b in pairs)


def is_constant(sample: list[float]) -> bool:
    least, most = min(sample), max(sample)
    return most - least <= _ROUNDING * max(abs(least), abs(most))


def residuals(sample: list[float]) -> list[float]:
    """Each value less the mean, and exactly 0 for values that are all the same."""
    if is_constant(sample):
        return [0.0] * len(sample)
    centre = statistics.fmean(sample)
    return [value - centre for value in sample]


def sum_of_squares(sample: list[float]) -> float:
    return math.fsum(residual**2 for residual in residuals(sample))


def variance(sample: list[float]) -> float:
    return sum_of_squares(sample) / (len(sample) - 1)


def natural_key(name: str) -> tuple[list[str], str]:
    """Sorts "story 2" before "story 10", and ignores case."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(parts)], name


def in_natural_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=natural_key)
