import pytest
from scipy import stats

from tomlab.stats.proportions import proportion_interval


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_a_proportions_interval_is_wilsons(successes):
    expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    assert proportion_interval(successes, 20) == pytest.approx(tuple(expected))
