import math

import pytest
from scipy import stats

from tomlab.stats.descriptives import describe


def test_descriptives_leave_out_missing_values():
    summary = describe([2, None, 4, math.nan, 9])
    assert (summary.n, summary.mean, summary.median, summary.maximum) == (3, 5, 4, 9)
    assert (summary.low, summary.high) == pytest.approx(
        stats.t.interval(0.95, 2, 5, (13 / 3) ** 0.5)
    )
    assert (describe([]).mean, describe([1]).sd) == (None, None)
