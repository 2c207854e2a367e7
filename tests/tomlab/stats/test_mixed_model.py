import json
import math
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tomlab.stats.reference import TOLERANCES, cases, rows_of
from tomlab.errors import InputError
from tomlab.stats.mixed_model import fit_mixed_model


def reference_rows(name):
    return [(int(r["correct"]), r["condition"], r["scenario"]) for r in rows_of(f"glmm_{name}.csv")]


def fit(rows, **options):
    return fit_mixed_model(*zip(*rows, strict=True), **options)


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


def test_another_reference_reverses_the_effect():
    rows = reference_rows("large_variance")
    usual, reverse = fit(rows).terms[1], fit(rows, reference="Modified").terms[1]
    assert reverse.name == "original"
    assert (reverse.estimate, reverse.se) == pytest.approx((-usual.estimate, usual.se), abs=1e-6)


def test_a_separated_condition_has_no_estimate_and_leaves_the_others_as_they_are():
    rows = reference_rows("large_variance")
    model = fit(rows + [(1, "told", story) for _, _, story in rows])
    assert model.terms[:2] == fit(rows).terms
    assert (model.terms[2].estimate, model.condition_test) == (None, None)
    assert "560 of 560" in model.terms[2].undefined
    assert "another reference" in fit([*rows, (0, "told", "s01")], reference="told").undefined


def test_repetitions_that_never_differ_give_no_estimate():
    patterns = [(0, 0), (0, 1), (1, 1), (0, 1)] * 3
    rows = [
        (o, c, story)
        for story, pair in enumerate(patterns)
        for o, c in zip(pair, "ab", strict=True)
    ]
    assert "predict every outcome" in fit(rows * 10).undefined


def test_in_a_singular_fit_the_likelihood_ratio_test_is_the_g_test():
    counts = {(1, "a"): 3, (0, "a"): 7, (1, "b"): 7, (0, "b"): 3}
    model = fit(
        [(*key, story) for story in range(6) for key, n in counts.items() for _ in range(n)]
    )
    g = 2 * sum(6 * n * math.log(n / 5) for n in counts.values())
    assert model.singular
    assert model.condition_test.chi_squared == pytest.approx(g)


def test_missing_outcomes_are_left_out_and_others_refused():
    rows = reference_rows("singular")
    assert fit([*rows, (None, "original", "s01"), (math.nan, "other", "s99")]) == fit(rows)
    with pytest.raises(InputError, match="must be 0 or 1"):
        fit([*rows, (2, "original", "s01")])


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("ab"), st.integers(0, 3)), min_size=8))
def test_any_small_data_give_finite_numbers_or_a_reason(rows):
    model = fit(rows)
    assert json.dumps(asdict(model), allow_nan=False)
    assert bool(model.terms) != bool(model.undefined)
