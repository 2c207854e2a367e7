from dataclasses import asdict

import pytest

from tests.tomlab.stats.reference import TOLERANCES, cases, check, rows_of
from tomlab.stats.comparing import Observation, compare
from tomlab.stats.mixed_model import fit_mixed_model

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


@pytest.mark.parametrize(("case", "shuffled"), cases("glmm"))
def test_mixed_models_equal_glmer(case, shuffled):
    rows = rows_of(case["file"], shuffled)
    for expected in case["results"]:
        model = fit_mixed_model(
            [int(row["correct"]) for row in rows],
            [row["condition"] for row in rows],
            [row["scenario"] for row in rows],
            quadrature_points=expected["args"]["nAGQ"],
        )
        if expected["status"] == "not_identified":
            assert 'Every outcome in "modified" is 1' in model.undefined
            assert (model.terms, model.random_sd) == ([], None)
            continue
        values, within = expected["values"], TOLERANCES[f"glmm_logit_{expected['args']['control']}"]
        assert [term.name for term in model.terms] == values["terms"]
        for name in ("estimate", "z", "p"):
            found = [getattr(term, name) for term in model.terms]
            assert found == pytest.approx(values[name], abs=within[name])
        assert [t.se for t in model.terms] == pytest.approx(values["se"], rel=within["se_relative"])
        assert model.random_sd == pytest.approx(values["random_sd"], abs=within["random_sd"])
        assert model.log_likelihood == pytest.approx(values["logLik"], abs=within["logLik"])
        assert model.singular == values["singular"] == ("Singular" in "".join(model.warnings))
