import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.tomlab.stats.reference import cases, check, rows_of
from tomlab.stats.comparisons import Observation, compare, holm
from tomlab.stats.sentences import comparison_sentences

X = [3, 5, 4, 9, 7, 5]
NORMAL = [stats.norm.ppf((rank + 0.5) / 12) for rank in range(12)]
SKEWED = [0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 9, 30]
WIDE = [10 * value for value in NORMAL]

NAMES = {
    "F": "f",
    "D": "d",
    "V": "v",
    "ci_low": "low",
    "ci_high": "high",
    "diff": "difference",
    "eta_sq": "eta_squared",
    "partial_eta_sq": "partial_eta_squared",
    "ss_resid": "ss_residual",
}
RANK_NAMES = NAMES | {"W": "u", "p": "p_normal", "p_r_default": "p"}
PAIR_TESTS = {
    "games_howell": ("games_howell", NAMES),
    "t_student": ("student_t", NAMES),
    "t_welch": ("welch_t", NAMES),
    "ks_two_sample": ("kolmogorov_smirnov", NAMES),
    "wilcoxon_signed_rank": ("wilcoxon", RANK_NAMES),
    "mann_whitney": ("mann_whitney", RANK_NAMES),
}


def look_up(comparison, statistic, args):
    groups = {group["name"]: group for group in comparison["groups"]}
    pairs = {(pair["x"], pair["y"]): pair for pair in comparison["pairs"]}
    match statistic:
        case "descriptives":
            return groups[args["cell"]]["summary"], NAMES
        case "shapiro_wilk" if args["cell"] == "residuals":
            return comparison["shapiro_wilk_residuals"], {"W": "w"}
        case "shapiro_wilk":
            return groups[args["cell"]]["shapiro_wilk"], {"W": "w"}
        case "levene":
            return comparison["levene" if args["center"] == "median" else "levene_mean"], NAMES
        case "welch_anova":
            return comparison["overall"]["welch_anova"], NAMES
        case "anova_two_way":
            key = "two_way_anova" if args["type"] == 3 else "two_way_anova_type_2"
            return next(e for e in comparison["overall"][key] if e["term"] == args["term"]), NAMES
        case "holm":
            return {"p_adjusted": [pair["p_holm"]["welch_t"] for pair in pairs.values()]}, NAMES
    test, names = PAIR_TESTS[statistic]
    return pairs[args["x"], args["y"]]["tests"][test], names


@pytest.mark.parametrize(("case", "shuffled"), cases("comparison", "paper"))
def test_comparisons_equal_r(case, shuffled):
    observations = [
        Observation(float(row["score"]), (row["model"], row["language"]), row["repetition"])
        for row in rows_of(case["file"], shuffled)
    ]
    comparison = asdict(compare(observations, factors=["model", "language"]))
    for expected in case["results"]:
        if expected["statistic"] == "anova_two_way_treatment_coded":
            # The known trap: a simple effect, which our main effects must not equal.
            if ":" not in expected["args"]["term"]:
                ours, _ = look_up(comparison, "anova_two_way", expected["args"])
                assert ours["f"] != pytest.approx(expected["values"]["F"], rel=0.01)
        else:
            check(expected, *look_up(comparison, expected["statistic"], expected["args"]))


def test_holm_keeps_the_order_and_skips_missing_values():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def compared(groups, paired=False, **options):
    observations = [
        Observation(value, tuple(name), str(index) if paired else None)
        for name, values in groups.items()
        for index, value in enumerate(values)
    ]
    return compare(observations, factors=["f", "g"][: len(next(iter(groups)))], **options)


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
