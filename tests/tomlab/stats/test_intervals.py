"""The 95% intervals of agreement, in simulated studies whose true coefficients are known."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import stats

from tomlab.stats import bootstrap_kappa, cohen_kappa, fleiss_kappa, gwet_ac1, icc_2_1, pabak

# Pairs, kappa, the share of the commonest level, and the number of levels.
STUDIES = list(product([30, 60, 150, 500], [0.4, 0.7, 0.9, 0.98], [0.5, 0.7, 0.9], [2, 3]))


def shares(base_rate, levels):
    return np.array([base_rate, *[(1 - base_rate) / (levels - 1)] * (levels - 1)])


def population(kappa, base_rate, levels):
    """Raters agree outright with the chance `kappa` and otherwise rate independently, so that this
    is their kappa under any weights."""
    use = shares(base_rate, levels)
    return kappa * np.diag(use) + (1 - kappa) * np.outer(use, use)


def true_ac1(table):
    chance = (1 - (table.sum(axis=0) ** 2).sum()) / (len(table) - 1)
    return (table.trace() - chance) / (1 - chance)


def true_pabak(table):
    return (table.trace() - 1 / len(table)) / (1 - 1 / len(table))


def coverage(results, truth, times=None):
    """Among the studies that have a value, each of which must have an interval."""
    covered = total = 0
    for result, count in zip(results, [1] * len(results) if times is None else times, strict=True):
        if result.value is not None:
            assert -1 <= result.low <= result.value <= result.high <= 1
            covered += count * (result.low <= truth <= result.high)
            total += count
    return covered / total


def coverages(coefficient, truth=None, *, repeats):
    random, found = np.random.default_rng(1), []
    for pairs, kappa, base_rate, levels in STUDIES:
        table = population(kappa, base_rate, levels)
        drawn = random.multinomial(pairs, table.ravel(), repeats).reshape(-1, levels, levels)
        tables, times = np.unique(drawn, axis=0, return_counts=True)
        results = [coefficient(one) for one in tables.tolist()]
        found.append(coverage(results, truth(table) if truth else kappa, times))
    return found


def test_kappas_interval_covers_the_truth_in_every_kind_of_study():
    found = coverages(cohen_kappa, repeats=500)
    assert 0.94 <= np.mean(found) <= 0.97
    assert min(found) >= 0.88  # 90%, less the error of only 500 repeats


@pytest.mark.parametrize(
    ("coefficient", "truth"),
    [
        (lambda table: cohen_kappa(table, weights="linear"), None),
        (lambda table: cohen_kappa(table, weights="quadratic"), None),
        (gwet_ac1, true_ac1),
        (pabak, true_pabak),
    ],
    ids=["linear", "quadratic", "AC1", "PABAK"],
)
def test_so_do_the_other_coefficients_intervals_on_average(coefficient, truth):
    assert 0.935 <= np.mean(coverages(coefficient, truth, repeats=30)) <= 0.975


@pytest.mark.parametrize("kappa", [0.6, 0.95])
def test_so_does_fleiss_kappas_with_three_raters_and_gaps(kappa):
    random, results = np.random.default_rng(2), []
    for _ in range(200):
        true, own = (random.random((40, raters)) < 0.8 for raters in (1, 3))
        ratings = np.where(random.random((40, 3)) < kappa**0.5, true, own).astype(float)
        ratings[random.random((40, 3)) < 0.15] = np.nan
        results.append(fleiss_kappa(ratings.tolist()))
    assert coverage(results, kappa) >= 0.9


@pytest.mark.parametrize("kappa", [0.6, 0.98])
@pytest.mark.parametrize("alike", [1, 4, 8])
def test_so_does_the_interval_by_card_however_much_its_answers_hang_together(kappa, alike):
    random, cells = np.random.default_rng(3), population(kappa, 0.7, 2).ravel()
    studies = alike * random.multinomial(8 // alike, cells, (150, 30)).reshape(150, 30, 2, 2)
    assert coverage([bootstrap_kappa(cards) for cards in studies.tolist()], kappa) >= 0.9


def test_the_limits_are_the_posteriors_percentiles():
    # With two levels, the share rated alike has the posterior Beta(27 + 1/2, 3 + 1/2).
    result = pabak([[20, 1], [2, 7]])
    at = stats.beta(27.5, 3.5).cdf([(result.low + 1) / 2, (result.high + 1) / 2])
    assert at == pytest.approx([0.025, 0.975], abs=0.006)


def test_raters_who_never_differ_get_an_interval_that_counts_their_cards():
    by_answer = cohen_kappa([[120, 0], [0, 120]])
    by_card = bootstrap_kappa([[[4, 0], [0, 4]]] * 30)
    assert (by_answer.high, by_card.high) == (1, 1)
    # Jeffreys' limit for no difference in n, where chance agreement is a half.
    expected = [1 - 2 * stats.beta(0.5, n + 0.5).ppf(0.975) for n in (240, 30)]
    assert [by_answer.low, by_card.low] == pytest.approx(expected, abs=0.02)


def test_a_table_has_one_interval_in_every_process_and_whoever_is_first():
    script = "from tomlab.stats import cohen_kappa as k; print(k([[20, 1], [4, 7]]).low)"
    elsewhere = float(subprocess.check_output([sys.executable, "-c", script]))
    assert cohen_kappa([[20, 4], [1, 7]]).low == pytest.approx(elsewhere, abs=1e-12)


def test_the_icc_has_no_interval_where_most_items_are_rated_alike():
    mostly_alike = icc_2_1([(n, n + (n == 3)) for n in range(12)])
    assert (mostly_alike.low, mostly_alike.high) == (None, None)
    differing = icc_2_1([(n, n + n % 3 - 1) for n in range(12)])
    assert (differing.low, differing.high) == (differing.wald_low, differing.wald_high)
    assert differing.low < differing.value < differing.high
