"""What the reference files do not hold, against SciPy, enumeration or hand calculation."""

import json
import math
from dataclasses import asdict
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tomlab.stats import distributions
from tomlab.stats.anova import one_way_anova, two_way_anova
from tomlab.stats.assumptions import levene, shapiro_wilk
from tomlab.stats.comparing import Observation, compare
from tomlab.stats.corrections import holm
from tomlab.stats.descriptives import describe, proportion_interval
from tomlab.stats.kolmogorov import kolmogorov_smirnov
from tomlab.stats.ranks import kruskal_wallis, mann_whitney, wilcoxon_signed_rank
from tomlab.stats.sentences import comparison_sentences
from tomlab.stats.t_tests import one_case_t, paired_t, student_t, welch_t

X, Y, Z = [3, 5, 4, 9, 7, 5], [1, 4, 4, 2, 6, 3], [8, 9, 5, 12]
NORMAL = [stats.norm.ppf((rank + 0.5) / 12) for rank in range(12)]
SKEWED = [0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 9, 30]


def test_descriptives_leave_out_missing_values():
    summary = describe([2, None, 4, math.nan, 9])
    assert (summary.n, summary.mean, summary.median, summary.maximum) == (3, 5, 4, 9)
    assert (summary.low, summary.high) == pytest.approx(
        stats.t.interval(0.95, 2, 5, (13 / 3) ** 0.5)
    )
    assert (describe([]).mean, describe([1]).sd) == (None, None)


def test_values_that_differ_only_by_rounding_count_as_constant():
    same = [0.1 + 0.2, 0.3, 0.3]
    assert (describe(same).sd, describe(same).low) == (0, None)
    assert shapiro_wilk(same).undefined
    assert welch_t(same, [1, 1]).undefined
    assert paired_t([0.3, 0.2, 1.1], [0.2, 0.1, 1.0]).undefined
    assert levene([[0.1, 0.7], [0.2, 1.3]]).undefined


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_a_proportions_interval_is_wilsons(successes):
    expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    assert proportion_interval(successes, 20) == pytest.approx(tuple(expected))


def test_tests_that_scipy_gets_right_equal_scipy():
    paired, anova, ranks = paired_t(X, Y), one_way_anova([X, Y, Z]), kruskal_wallis([X, Y, Z])
    assert (paired.t, paired.p) == pytest.approx(tuple(stats.ttest_rel(X, Y)))
    assert (anova.f, anova.p) == pytest.approx(tuple(stats.f_oneway(X, Y, Z)))
    assert (ranks.h, ranks.p) == pytest.approx(tuple(stats.kruskal(X, Y, Z)))


def test_the_one_case_test_is_students_t_with_a_group_of_one():
    result = one_case_t(1, X)
    assert (result.t, result.p) == pytest.approx(tuple(stats.ttest_ind([1], X)))


def test_effect_sizes_use_the_sd_that_each_test_names():
    # Variances 1 and 8; the differences 1, 2, 6 have a variance of 7.
    assert student_t([1, 2, 3], [4, 8]).d == pytest.approx(-4 / (10 / 3) ** 0.5)
    assert welch_t([1, 2, 3], [4, 8]).d == pytest.approx(-4 / 4.5**0.5)
    assert paired_t([1, 2, 6, None], [0, 0, 0, 5]).d == pytest.approx(3 / 7**0.5)


@pytest.mark.parametrize(("groups", "df"), [(2, 1), (3, 1.4), (4, 9), (12, 3), (40, 2), (40, 5000)])
def test_the_studentized_range_equals_scipys(groups, df):
    critical = distributions.studentized_range_95(groups, df)
    assert stats.studentized_range.sf(critical, groups, df) == pytest.approx(0.05, abs=1e-7)
    expected = stats.studentized_range.sf(3, groups, df)
    assert distributions.studentized_range_p(3, groups, df) == pytest.approx(expected, abs=1e-7)


def test_kolmogorov_smirnov_with_ties_equals_counting_every_split():
    def distance(a, b):
        return max(abs(sum(v <= t for v in a) / 6 - sum(v <= t for v in b) / 4) for t in a + b)

    pooled = X + Z
    splits = [
        distance([pooled[i] for i in chosen], [pooled[i] for i in range(10) if i not in chosen])
        for chosen in combinations(range(10), 6)
    ]
    share = sum(split >= distance(X, Z) - 1e-9 for split in splits) / len(splits)
    assert kolmogorov_smirnov(X, Z).p == pytest.approx(share)


def test_mann_whitney_is_exact_for_groups_of_unequal_size():
    x, y = [1, 4, 6.5], [2, 5, 7, 8, 9, 10, 11]
    assert mann_whitney(x, y).p == pytest.approx(stats.mannwhitneyu(x, y, method="exact").pvalue)


def test_wilcoxon_is_the_same_for_shares_as_for_points():
    shares = wilcoxon_signed_rank([x / 10 for x in X], [y / 10 for y in Y])
    assert shares == wilcoxon_signed_rank(X, Y)


def test_holm_keeps_the_order_and_skips_missing_values():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def test_a_two_way_anova_with_three_levels_equals_the_textbook_sums():
    # Row means 3 and 6, column means 3, 4 and 6.5, each cell's values 1 from its mean.
    means = {"ax": 2, "ay": 3, "az": 4, "bx": 4, "by": 5, "bz": 9}
    rows = [(mean + step, *cell) for cell, mean in means.items() for step in (-1, 1)]
    effects = two_way_anova(*zip(*rows, strict=True))
    assert [e.ss for e in effects] == pytest.approx([27, 26, 6])
    assert [(e.df1, e.df2, e.ss_residual) for e in effects] == [(1, 6, 12), (2, 6, 12), (2, 6, 12)]
    assert "no value for b/z" in two_way_anova(*zip(*rows[:-2], strict=True)).undefined


def compared(groups, paired=False, **options):
    observations = [
        Observation(value, tuple(name), str(index) if paired else None)
        for name, values in groups.items()
        for index, value in enumerate(values)
    ]
    return compare(observations, factors=["f", "g"][: len(next(iter(groups)))], **options)


WIDE = [10 * value for value in NORMAL]


@pytest.mark.parametrize(
    ("groups", "options", "test", "reason"),
    [
        (dict.fromkeys("ab", NORMAL), {}, "student_t", "no difference in variances"),
        (dict.fromkeys("abc", NORMAL), {}, "one_way_anova", "no departure"),
        (dict.fromkeys(["ax", "ay", "bx", "by"], NORMAL), {}, "two_way_anova", "no departure"),
        (dict.fromkeys(["ax", "ay", "bx"], NORMAL), {}, "one_way_anova", "no departure"),
        ({"a": NORMAL, "b": WIDE}, {}, "welch_t", "variances differ"),
        ({"a": NORMAL, "b": WIDE, "c": WIDE}, {}, "welch_anova", "variances differ"),
        ({"a": NORMAL, "b": SKEWED}, {}, "mann_whitney", "normality in b"),
        ({"a": NORMAL, "b": SKEWED}, {"paired": True}, "wilcoxon", "differences between a and b"),
        ({"a": NORMAL, "b": WIDE}, {"paired": True}, "paired_t", "paired"),
        ({"a": NORMAL, "b": WIDE}, {"paired": True, "arbitrary_pairs": True}, "welch_t", "differ"),
        ({"a": NORMAL, "b": [5, 5, 5]}, {}, "mann_whitney", "All values in b are the same"),
        ({"a": NORMAL, "b": [5]}, {}, "one_case_t", "single observation for b"),
        ({"a": [1, 1], "b": [5, 5]}, {}, "", "No group's values vary"),
    ],
)
def test_the_proposal_follows_the_assumption_checks(groups, options, test, reason):
    proposal = compared(groups, **options).proposal
    assert proposal.test == test
    assert reason in proposal.reason


def test_a_single_case_keeps_its_direction_on_either_side_of_a_pair():
    first, second = compared({"a": [20], "b": X, "c": [20]}).pairs[::2]
    assert first.tests["one_case_t"].t == -second.tests["one_case_t"].t > 0


@given(
    st.dictionaries(
        st.sampled_from(["ax", "ay", "bx", "by"]),
        st.lists(st.sampled_from([0, 0.1, 0.3, 1, 1e9, None]), max_size=4),
        min_size=1,
    ),
    st.booleans(),
)
def test_any_small_design_gives_finite_numbers_or_reasons(groups, paired):
    comparison = compared(groups, paired)
    assert json.dumps(asdict(comparison), allow_nan=False)
    for test in (None, *comparison.tests):
        assert comparison_sentences(comparison, test)
