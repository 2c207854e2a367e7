"""Changing an experiment, in its pages and through the API."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.definitions.files import scheme_as_yaml
from runs.definitions.outlines import WordingOutline, fingerprint, outline_of
from runs.definitions.revisions import change_manual, move_story, replace_test
from runs.experiments import revisions
from runs.models import Response, Test
from runs.models.experiments import Modification
from runs.models.schemes import built_in_scheme
from tests import making
from tests.experiments import LOOKS, PLAIN, answered, small_experiment
from tests.runs.portal.taking import Form
from tomlab.errors import ConflictError, InputError


@pytest.fixture
def test(study):
    return small_experiment(study)


@pytest.fixture
def submit(lead, client_of):
    """Open a page, change some of its fields, and send its form."""
    client = client_of(lead)

    def sent(path, changes):
        url = f"/studies/pilot/tests/{path}"
        page = re.sub("<template.*?</template>", "", client.get(url).text, flags=re.DOTALL)
        return client.post(url, Form(page).fields | changes)

    return sent


def stored(test):
    return Test.objects.get(pk=test.pk).experiment


def test_an_experiment_is_written_from_nothing(study, submit):
    first = {"name": "Tins", "text": "A tin of [a], marked [b].", "slots": "a: figs\r\nb: rice"}
    asked = {"question": "It holds ____", "options": "[a]\r\n[b]", "key": "[a]", "swap": "a, b"}
    refused = submit("new-experiment/", first | asked | {"key": "figs"})
    assert "would not follow the swap" in refused.text and "A tin of [a]" in refused.text
    submit("new-experiment/", first | asked)
    test = Test.objects.get()
    submit(f"{test.pk}/scenario/", {"text": "A bag of [a], marked [b].", "slots": "a: x\nb: y"})
    assert [scenario.id for scenario in stored(test).scenarios] == ["S1", "S2"]
    assert test.current_wordings().count() == 8
    submit(f"{test.pk}/questions/", {"swap-1": "", "swap-2": "", "q0-text": "Inside is ____"})
    assert [wording.text for wording in test.current_wordings()] == ["Inside is ____"] * 4


def test_saving_a_page_as_it_was_opened_changes_nothing(test, submit, by):
    by_hand = Modification(**LOOKS, by_hand={"S1": "Two\nlines of [label]."}, left_out=["S2"])
    revisions.save_modification(test, by_hand, by=by)
    before = stored(test)
    for path in ("scenario/?id=S1", "modification/?name=looks", "questions/"):
        assert submit(f"{test.pk}/{path}", {}).status_code == 302
    assert stored(test) == before


def test_a_follow_up_leaves_every_answered_wording_and_its_manual_as_they_were(test, by):
    answered(test, "model", lambda wording, repetition: "nuts 1")
    before = list(test.current_wordings())
    accepted = WordingOutline(text="-", key="nuts 1", alternatives=["some nuts"])
    change_manual(before[0], accepted, revision=1, by=by)
    for _ in range(2):
        revisions.save_modification(test, Modification(**LOOKS), by=by)
    after = list(test.current_wordings())
    assert (after[:16], len(after)) == (before, 24)
    assert after[0].manuals.latest("revision").alternatives == ["some nuts"]


def test_an_answered_modification_keeps_its_name_and_its_responses(test, by):
    answered(test, "model", lambda wording, repetition: "nuts 1")
    version = fingerprint(test.experiment.modifications[0])
    renamed = Modification(**PLAIN | {"name": "simple"})
    with pytest.raises(InputError, match="keeps it"):
        revisions.save_modification(test, renamed, former="plain", version=version, by=by)
    revisions.remove_modification(test, "plain", by=by)
    assert (test.current_wordings().count(), Response.objects.count()) == (8, 16)


def test_a_renamed_scenario_stays_left_out_and_a_stale_edit_is_refused(study, by):
    test = small_experiment(study, 2, [PLAIN | {"left_out": ["S1"]}])
    first = test.experiment.scenarios[0]
    renamed = first.model_copy(update={"id": "Jar"})
    with pytest.raises(ConflictError):
        revisions.save_scenario(test, renamed, former="S1", version="old", by=by)
    revisions.save_scenario(test, renamed, former="S1", version=fingerprint(first), by=by)
    assert stored(test).modifications[0].left_out == ["Jar"]


def test_a_version_cannot_be_edited_apart_from_its_templates(test, study, by):
    with pytest.raises(InputError, match="made from its templates"):
        move_story(test.stories.first(), 3, by=by)
    plain = outline_of(making.small_test(study)).model_copy(update={"name": "Jars"})
    with pytest.raises(InputError, match="cannot replace each other"):
        replace_test(test, plain, version=fingerprint(outline_of(test)), by=by)


def test_the_api_adds_a_modification_names_its_misfits_and_settles_them(test, lead, client_of):
    client, url = client_of(lead), f"/api/v1/studies/pilot/tests/{test.pk}/experiment/"
    new = {"name": "tin", "find": "can", "text": "tin"}
    first, again = (
        client.post(f"{url}modifications/", {"definition": new}, "application/json")
        for _ in range(2)
    )
    assert (first.status_code, again.status_code) == (201, 200)
    assert [fit["state"] for fit in first.json()["scenarios"]] == ["misfit", "misfit"]
    new |= {"by_hand": {"S1": test.experiment.scenarios[0].text + " Oh."}, "left_out": ["S2"]}
    body = {"definition": new, "version": first.json()["version"]}
    assert client.put(f"{url}modifications/tin/", body, "application/json").status_code == 200
    by_hand, left_out = client.get(url).json()["modifications"][1]["scenarios"]
    assert by_hand["differences"][-1] == {"kind": "added", "text": " Oh."}
    assert left_out["state"] == "left out"
    assert client.delete(f"{url}modifications/tin/").status_code == 204
    assert stored(test) == test.experiment


def test_the_import_page_takes_a_scheme_from_a_file_or_from_another_test(study, lead, client_of):
    own = built_in_scheme("correct").model_copy(update={"title": "Ours"})

    def imported(name, **fields):
        file = SimpleUploadedFile(f"{name}.csv", b"story,question\nA.,B?\n")
        client_of(lead).post("/studies/pilot/tests/import/", {"file": file, **fields})
        return Test.objects.get(name=name)

    first = imported("a", scheme_file=SimpleUploadedFile("s.yaml", scheme_as_yaml(own).encode()))
    assert first.scheme.title == imported("b", scheme=first.pk).scheme.title == "Ours"
