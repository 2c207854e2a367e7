"""What the reference files do not hold, against R 4.2.2 or enumeration."""

from itertools import combinations

import pytest

from tomlab.stats.ranks import (
    kolmogorov_smirnov,
    kruskal_wallis,
    mann_whitney,
    wilcoxon_signed_rank,
)

X, Y, Z = [3, 5, 4, 9, 7, 5], [1, 4, 4, 2, 6, 3], [8, 9, 5, 12]


@pytest.mark.parametrize(
    ("x", "y", "u", "p", "exact"),
    [
        ([1, 4, 6.5], [2, 5, 7, 8, 9, 10, 11], 3, 0.116666666667, True),
        ([1, 2, 2], [2, 3, 4], 1, 0.164159728479, False),
        ([0.5, 9.5], list(range(1, 50)), 9, 0.0470588235294, True),
        ([0.5, 9.5], list(range(1, 51)), 9, 0.0539652557696, False),
    ],
)
def test_mann_whitney_is_exact_where_r_is(x, y, u, p, exact):
    result = mann_whitney(x, y)
    assert (result.u, result.p, result.exact) == (u, pytest.approx(p), exact)


@pytest.mark.parametrize(
    ("differences", "v", "p", "exact"),
    [
        ([1, -2, 3, 4, 5], 13, 0.1875, True),
        ([0, 1, -2, 3, 4, 5], 13, 0.177529852412, False),
        ([1, -1, 3, 4, 5], 13.5, 0.136216869845, False),
        ([*range(-25, 0), *range(26, 50)], 900, 0.00368203208074, True),
        ([*range(-25, 0), *range(26, 51)], 950, 0.0025968401273, False),
    ],
)
def test_wilcoxon_is_exact_where_r_is(differences, v, p, exact):
    result = wilcoxon_signed_rank(differences, [0] * len(differences))
    assert (result.v, result.p, result.exact) == (v, pytest.approx(p), exact)


def test_kruskal_wallis_with_ties_equals_r():
    result = kruskal_wallis([X, Y, Z])
    assert (result.h, result.df, result.p) == pytest.approx((7.34794776119, 2, 0.0253754303896))


def test_wilcoxon_is_the_same_for_shares_as_for_points():
    shares = wilcoxon_signed_rank([x / 10 for x in X], [y / 10 for y in Y])
    assert shares == wilcoxon_signed_rank(X, Y)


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
