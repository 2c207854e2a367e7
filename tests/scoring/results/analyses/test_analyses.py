import pytest
from django.urls import reverse
from scipy import stats

from runs.models import Question
from scoring.report.bundle import report_file
from scoring.report.chapters import freeze
from scoring.results.analyses.catalogue import conclude
from scoring.results.dataset import gather
from scoring.results.designs import Design
from scoring.results.snapshots import Scope
from tests import making
from tests.scoring.results.analyses.battery import battery, join_by_label
from tests.scoring.results.scored import scored_run, with_totals
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND

pytestmark = pytest.mark.usefixtures("quick_figures")

PEOPLE, MODEL = [5, 6, 6, 7, 7, 8, 9], [2, 3, 3, 4, 5]


def concluded(study, analysis, **design):
    return conclude([gather(t) for t in study.tests.all()], Design(analysis=analysis, **design))


def in_other_words(sittings):
    """Repetitions with the same words would count as one."""
    return {label: [f"{score} ({label})" for score in own] for label, own in sittings.items()}


def answered(study, name, people=PEOPLE, model=MODEL, **options):
    test = making.small_test(study, kinds=[""] * 5, name=name, **options)
    scored_run(test, "model", in_other_words(with_totals(model, 10)))
    scored_run(test, "people", with_totals(people, 10), kind="people")
    return test


def test_each_test_gets_its_own_method_and_holm_runs_across_the_battery(study):
    answered(study, "normal")
    answered(study, "ceiling", model=[10] * 5)
    normal, ceiling = concluded(study, "people").estimates[:2]
    assert (normal.method, ceiling.method) == ("welch_t", "mann_whitney")
    p = stats.ttest_ind(MODEL, PEOPLE, equal_var=False).pvalue
    assert p < stats.mannwhitneyu([10] * 5, PEOPLE).pvalue
    assert normal.figures["p_holm"] == pytest.approx(2 * p)
    assert ceiling.figures["effect"] == 1


def test_many_repetitions_that_hardly_vary_do_not_make_a_difference_significant(study):
    people, model = [2, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5, 9, 10, 10, 10], [6] * 59 + [7]
    assert stats.mannwhitneyu(model, people).pvalue < 0.01
    answered(study, "steady", people=people, model=model)
    found = concluded(study, "people").estimates[0]
    expected = stats.ttest_ind(model, people, equal_var=False).pvalue
    assert expected > 0.05 and found.figures["p"] == pytest.approx(expected)


def test_a_difference_that_rests_on_one_story_is_not_said_to_hold_for_others(study):
    test = making.small_test(study, kinds=[""] * 4, questions=1)
    scored_run(test, "model", in_other_words(dict.fromkeys("12345678", "0111")))
    scored_run(test, "people", dict.fromkeys("1234567", "1111") | {"8": "1110"}, kind="people")
    found = concluded(study, "people")
    expected = stats.ttest_rel([0, 100, 100, 100], [100, 100, 100, 87.5]).pvalue
    assert found.estimates[1].figures["p"] == pytest.approx(expected)
    assert "significantly below people" in found.sentences[0]
    assert "these stories only" in found.sentences[-1]


def test_a_model_meets_the_people_of_its_language_and_no_stray_pilot(study):
    test = answered(study, "two languages", languages=("en", "de"))
    scored_run(test, "model", with_totals(MODEL, 10), language="de")
    scored_run(test, "people", with_totals(PEOPLE, 10), kind="people", language="de")
    scored_run(test, "pilot", with_totals([4], 10), kind="people")
    found = concluded(study, "people")
    assert [(e.x, e.y) for e in found.estimates if e.method == "welch_t"] == [
        ("model (English)", "people (English)"),
        ("model (German)", "people (German)"),
    ]
    assert "leaves out pilot (English)" in found.warnings[0]


@pytest.mark.parametrize(
    ("model", "verdict"),
    [([6, 7, 7, 7, 8], "equivalent to"), ([9, 10, 10], "non-inferior to"), (MODEL, "not shown")],
)
def test_equivalence_says_whether_a_model_is_as_good(study, model, verdict):
    answered(study, "test", model=model)
    assert concluded(study, "equivalence", margin=20).sentences[0].count(f"model was {verdict}")


def test_always_saying_yes_to_a_faux_pas_is_not_above_chance(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas", "control"] * 3)
    Question.objects.update(type="yes-no")
    scored_run(test, "model", dict.fromkeys("12", ("1" * 8 + "00000011") * 3))
    (one,) = concluded(study, "chance").estimates
    assert (one.figures["stories"], one.figures["accuracy"], one.figures["p"]) == (6, 0.5, 1)


def test_alpha_is_by_story_under_a_gate_and_within_the_people(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"] * 2)
    stories = {0: "01111111", 3: "11100011", 6: "11111111"}
    people = {"1": (0, 0), "2": (3, 6), "3": (6, 3)}
    scored_run(
        test, "people", {k: stories[a] + stories[b] for k, (a, b) in people.items()}, kind="people"
    )
    scored_run(test, "model", {"1": "1" * 16, "2": "0" * 16})
    whole, *items = concluded(study, "reliability").estimates
    # Each story's variance is 9, and the totals' 27.
    assert whole.figures["value"] == pytest.approx(2 * (1 - 18 / 27))
    assert [(item.x, item.y) for item in items] == [("people", "S1"), ("people", "S2")]


def test_people_at_the_ceiling_get_a_reason_and_no_figures_for_alpha(study):
    answered(study, "test", people=[10, 10, 9])
    (one,) = concluded(study, "reliability").estimates
    assert (one.figures, one.undefined) == ({}, "Fewer than two items have scores that vary.")


def test_tests_are_correlated_by_person_and_never_by_a_models_repetition(study):
    other = [4, 7, 5, 6, 9, 7, 8]
    answered(study, "A")
    test = making.small_test(study, kinds=[""] * 5, name="B")
    scored_run(test, "model", with_totals(MODEL, 10))
    scored_run(test, "people", dict(reversed(with_totals(other, 10).items())), kind="people")
    join_by_label(study)
    (one,) = (e for e in concluded(study, "correlations").estimates if e.test not in "AB")
    assert (one.test, one.figures["r"]) == (
        "people",
        pytest.approx(stats.pearsonr(PEOPLE, other)[0]),
    )


@pytest.mark.parametrize(
    ("analysis", "design", "message"),
    [
        ("magic", {}, 'no analysis "magic"'),
        ("people", {"margin": 5}, "margin: .* does not take this"),
        ("people", {"sources": ("model",)}, "at least two people"),
        ("people", {"scale": "z"}, 'no scale "z"'),
        ("equivalence", {}, "Give the margin"),
        ("chance", {}, "questions with options"),
        ("tags", {"tags": ("z",)}, "several kinds"),
        ("correlations", {"attributes": ("z",)}, 'no numbers for "z"'),
    ],
)
def test_an_analysis_that_does_not_fit_says_why(study, analysis, design, message):
    answered(study, "test")
    with pytest.raises(InputError, match=message):
        concluded(study, analysis, **design)


def test_a_margin_is_added_to_the_report_frozen_and_taken_out(study, lead, client):
    def report(snapshot=None):
        return report_file(Scope(study, snapshot=snapshot), "html", by=COMMAND).decode()

    tests = [answered(study, name) for name in "AB"]
    client.force_login(lead)
    query = "?analysis=equivalence&margin=12.5"
    page = client.post(reverse("save-study-analysis", args=[study.slug]) + query, follow=True)
    assert "Take out" in page.text and "allows for the 2 tests" in page.text
    frozen = freeze(Scope(study), "Submitted", by=COMMAND)
    client.post(reverse("remove-analysis", args=[study.slug, tests[0].pk]) + query)
    assert [test.comparisons.count() for test in tests] == [0, 1]
    assert report(frozen).count("within ±12.5 percentage points") == 1
    assert "Models and people" in report() and "Comparison 1" not in report()


def test_the_page_fits_a_mixed_model_only_when_asked_and_the_api_gives_it(study, lead, client):
    battery(study, tests=1, people=8, repetitions=3)
    client.force_login(lead)
    address = reverse("study-analyses", args=[study.slug]) + "?analysis=generality"
    assert "log odds ratio" not in client.get(address).text
    assert "log odds ratio" in client.get(f"{address}&fit").text
    found = client.get(reverse("api-analysis", args=[study.slug, "generality"])).json()
    assert [(e["x"][:5], e["figures"]["df"]) for e in found["estimates"]] == [
        (name, 7) for name in ("Large", "Mediu", "Small")
    ]


def test_a_model_at_temperature_0_can_be_equivalent_to_people_who_differ_widely(study):
    test, people = making.small_test(study, kinds=[""] * 5), [4, 5, 6, 7, 8] * 4
    scored_run(test, "model", with_totals([6, 6], 10), temperature="0")
    scored_run(test, "people", with_totals(people, 10), kind="people")
    found = concluded(study, "equivalence", margin=10)
    expected = stats.ttest_1samp(people, 5, alternative="greater").pvalue
    assert found.estimates[0].figures["p"] == pytest.approx(expected)
    assert "model was equivalent to people" in found.sentences[0]


def test_a_model_that_missed_a_test_gets_no_verdict_on_every_test(study):
    for name in "ABCD":
        test = answered(study, name)
        if name != "D":
            scored_run(test, "other", in_other_words(with_totals(MODEL, 10)))
    (sentence, *_) = concluded(study, "people").sentences
    assert "model scored significantly below people on every test" in sentence
    assert "other scored significantly below people on “A”, “B”, and “C”" in sentence


def test_chance_leaves_out_a_story_whose_control_question_was_failed(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"] * 3)
    Question.objects.update(type="yes-no")
    scored_run(test, "model", {"1": "1" * 16 + "01111100"})
    assert concluded(study, "chance").estimates[0].figures["stories"] == 3
    study.tests.update(drop_failed_controls=True)
    assert concluded(study, "chance").estimates[0].figures["stories"] == 2
    with pytest.raises(InputError, match="questions with options"):
        concluded(study, "chance", scale="uncertainty")


def test_a_stray_pilot_sways_no_effect_of_a_tag_and_is_named_as_left_out(study):
    (test,) = battery(study, tests=1, people=6, repetitions=3)
    before = [one.figures for one in concluded(study, "tags").estimates]
    scored_run(test, "pilot", {"1": "0011" * 4}, kind="people")
    found = concluded(study, "tags")
    assert [one.figures for one in found.estimates] == before
    assert "leaves out pilot" in found.warnings[0]
    mixed = concluded(study, "generality")
    assert "leaves out pilot" in mixed.warnings[0] and "the first was used" in mixed.method


def test_alpha_says_when_not_everyone_has_every_item(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"] * 3)
    stories = {"6": "11111111", "0": "01111111", "-": "11111100"}
    people = {row: "".join(map(stories.get, row)) for row in ("666", "000", "660", "66-")}
    scored_run(test, "people", people, kind="people")
    assert not concluded(study, "reliability").warnings
    study.tests.update(drop_failed_controls=True)
    assert "α is that of the whole test" in concluded(study, "reliability").warnings[0]
