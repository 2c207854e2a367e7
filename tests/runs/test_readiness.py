"""What a lead is stopped from, or told, as a test goes to models or people."""

import pytest
from django.urls import reverse

from runs.definitions import revisions
from runs.definitions.outlines import fingerprint, outline_of
from runs.llm.connections import save_connection
from runs.llm.grids import GridPlan, Target, start_grid, warnings
from runs.models import Run, StoryText, Wording
from runs.portal.portals import set_open
from tests import making
from tests.runs.portal.taking import online_run
from tomlab.errors import InputError

LEFT_OUT = "1 of 2 stories is not in German, and so not asked in it: S2."


@pytest.fixture
def test(study):
    return making.small_test(study, languages=("en", "de"))


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        (Wording, {"text": "How did [[the listener]] feel?"}),
        (Wording, {"options": ["Mia", "[[the listener]]"]}),
        (StoryText, {"text": "Mia met [[the listener]]."}),
    ],
)
def test_a_placeholder_goes_to_no_model_and_no_participant(test, by, model, fields):
    set_open(closed := online_run(test), False, by=by)
    model.objects.update(**fields)
    for send in (
        lambda: start_grid(GridPlan(test, [Target("m")], ["en"]), by=making.COMMAND),
        lambda: online_run(test),
        lambda: set_open(closed, True, by=by),
    ):
        with pytest.raises(InputError, match=r"\[\[the listener]].*S1, S2"):
            send()
    assert not Run.objects.exclude(portal__is_open=False).exists()


def test_a_placeholder_in_another_language_stops_nothing(test):
    Wording.objects.filter(story_text__language="de").update(text="Wer ist [[der Hörer]]?")
    assert online_run(test).is_open


def test_no_placeholder_is_added_while_participants_can_start(test, by):
    online_run(test)
    outline = outline_of(test)
    version = fingerprint(outline)
    outline.stories[0].text["en"] = "Mia met [[the listener]]."
    with pytest.raises(InputError, match="close"):
        revisions.replace_test(test, outline, version=version, by=by)
    assert outline_of(test).stories[0].text["en"] == "Story 1 in en."


def test_starting_a_model_run_names_the_stories_that_lack_its_language(test, lead, client_of):
    StoryText.objects.filter(story__code="S2", language="de").delete()
    assert list(warnings(GridPlan(test, [Target("m")], ["en"]))) == []
    assert list(warnings(GridPlan(test, [Target("m")], ["en", "de"]))) == [LEFT_OUT]
    save_connection(name="Mock", address="http://127.0.0.1:9/v1", key="", by=making.COMMAND)
    grid = {"test": test.pk, "models": [{"connection": "Mock", "model": "m"}], "languages": ["de"]}
    url = f"/api/v1/studies/{test.study.slug}/grids/"
    started = client_of(lead).post(url, grid, content_type="application/json")
    assert started.json()["warnings"] == [LEFT_OUT]


def test_an_online_run_names_the_stories_that_lack_its_language(test, lead, client_of):
    StoryText.objects.filter(story__code="S2", language="de").delete()
    run, client = online_run(test, languages=["de"]).run_id, client_of(lead)
    assert LEFT_OUT in client.get(reverse("online-run", args=[test.study.slug, run])).text
    described = client.get(reverse("api-online-run", args=[test.study.slug, run])).json()
    assert described["warnings"] == [LEFT_OUT]
