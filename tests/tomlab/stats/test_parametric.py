"""What the reference files do not hold, against R 4.2.2, SciPy or hand calculation."""

import pytest
from scipy import stats

from tomlab.stats.descriptives import describe
from tomlab.stats.parametric import (
    levene,
    one_case_t,
    one_way_anova,
    paired_t,
    shapiro_wilk,
    student_t,
    studentized_range_95,
    studentized_range_p,
    two_way_anova,
    welch_t,
)

X, Y, Z = [3, 5, 4, 9, 7, 5], [1, 4, 4, 2, 6, 3], [8, 9, 5, 12]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("test", "x", "y", "expected"),
    [
        (paired_t, X, Y, (2.13718683497, 5, 0.0856216052797)),
        (one_case_t, [1], X, (-1.92172035389, 5, 0.112679856749)),
        (welch_t, X, [2, 2, 2], (3.95452878006, 5, 0.0108017246078)),
        (student_t, X, [2, 2, 2], (2.70145744746, 7, 0.0305744827078)),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-99, 1e99])
def test_t_tests_equal_r_in_any_unit_and_beside_a_constant_group(test, x, y, expected, unit):
    result = test([value * unit for value in x], [value * unit for value in y])
    assert (result.t, result.df, result.p) == pytest.approx(expected)


def test_the_one_way_anova_equals_r_however_far_apart_the_groups_lie():
    result = one_way_anova([X, Y, Z])
    assert (result.f, result.p) == pytest.approx((6.52757832898, 0.0108973980141))
    assert one_way_anova([[0, 0.1], [1e9, 1e9]]).f == pytest.approx(4e20)


def test_values_that_differ_only_by_rounding_count_as_constant():
    same = [0.1 + 0.2, 0.3, 0.3]
    assert (describe(same).sd, describe(same).low) == (0, None)
    assert shapiro_wilk(same).undefined
    assert welch_t(same, [1, 1]).undefined
    assert paired_t([0.3, 0.2, 1.1], [0.2, 0.1, 1.0]).undefined
    assert levene([[0.1, 0.7], [0.2, 1.3]]).undefined


def test_effect_sizes_use_the_sd_that_each_test_names():
    # Variances 1 and 8; the differences 1, 2, 6 have a variance of 7.
    assert student_t([1, 2, 3], [4, 8]).d == pytest.approx(-4 / (10 / 3) ** 0.5)
    assert welch_t([1, 2, 3], [4, 8]).d == pytest.approx(-4 / 4.5**0.5)
    assert paired_t([1, 2, 6, None], [0, 0, 0, 5]).d == pytest.approx(3 / 7**0.5)


@pytest.mark.parametrize(("groups", "df"), [(2, 1), (3, 1.4), (4, 9), (12, 3), (40, 2), (40, 5000)])
def test_the_studentized_range_equals_scipys(groups, df):
    critical = studentized_range_95(groups, df)
    assert stats.studentized_range.sf(critical, groups, df) == pytest.approx(0.05, abs=1e-7)
    expected = stats.studentized_range.sf(3, groups, df)
    assert studentized_range_p(3, groups, df) == pytest.approx(expected, abs=1e-7)


def test_a_two_way_anova_with_three_levels_equals_the_textbook_sums():
    # Row means 3 and 6, column means 3, 4 and 6.5, each cell's values 1 from its mean.
    means = {"ax": 2, "ay": 3, "az": 4, "bx": 4, "by": 5, "bz": 9}
    cells = {tuple(cell): [mean - 1, mean + 1] for cell, mean in means.items()}
    effects = two_way_anova(cells, "fg")
    assert [e.ss for e in effects] == pytest.approx([27, 26, 6])
    assert [(e.df1, e.df2, e.ss_residual) for e in effects] == [(1, 6, 12), (2, 6, 12), (2, 6, 12)]
    del cells["b", "z"]
    assert "no value for b/z" in two_way_anova(cells, "fg").undefined
