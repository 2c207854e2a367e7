"""A changed manual reaches the answers that were given before a typo was fixed."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from runs.definitions import revisions
from runs.definitions.outlines import fingerprint, outline_of, wording_outline
from runs.models import Response
from scoring.blinding.faces import faces_of
from scoring.models import Card
from tests import making
from tests.rating import deal


@pytest.fixture
def change(by):
    def changed(test, **fields):
        outline = outline_of(test)
        version = fingerprint(outline)
        for name, value in fields.items():
            setattr(outline.stories[0].questions[0].wordings["en"], name, value)
        return revisions.replace_test(test, outline, version=version, by=by)

    return changed


@pytest.fixture
def test(study, change):
    """Answered, and then reworded."""
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "people", {"p1": ["In the jar"]})
    change(test, text="Where?")
    return test


def stored():
    return Response.objects.get().wording.manuals.latest("revision")


def by_editor(client, test, **more):
    url = reverse("edit-story", args=[test.study.slug, test.pk, test.stories.get().pk])
    sent = {"id": "S1", "language": "en", "text-en": "Story 1 in en.", "question": "q"}
    sent |= {"q-id": "1", "q-en-text": "Where?", "q-en-key": "Jar"}
    version = client.get(url).context["form"]["version"].value
    client.post(url, {**sent, **more, "version": version})


def by_file(client, test, **more):
    url = reverse("update-test", args=[test.study.slug, test.pk])
    file = SimpleUploadedFile("t.csv", b"story_id,story,question,key\nS1,Story 1 in en.,Where?,Jar")
    client.post(url, {"file": file, "version": client.get(url).context["version"], **more})


def by_api(client, test, **more):
    url = f"/api/v1/studies/{test.study.slug}/tests/{test.pk}/"
    got = client.get(url).json()
    got["definition"]["stories"][0]["questions"][0]["wordings"]["en"]["key"] = "Jar"
    client.put(url, got | more, content_type="application/json")


@pytest.mark.parametrize("way", [by_editor, by_file, by_api])
def test_a_new_key_reaches_the_cards_of_earlier_answers(test, client_of, lead, rater, partner, way):
    deal(test, [rater, partner])
    way(client_of(lead), test)
    [face] = faces_of([Card.objects.get().pk]).values()
    assert (face.answers[0].question, face.answers[0].manual.key) == ("Question 1.1?", "Jar")
    assert stored().revision == test.current_wordings().get().manuals.latest("revision").revision


@pytest.mark.parametrize("way", [by_editor, by_file, by_api])
def test_the_lead_can_keep_a_new_key_from_earlier_answers(test, client_of, lead, way):
    way(client_of(lead), test, current_wording_only=True)
    assert outline_of(test).stories[0].questions[0].wordings["en"].key == "Jar"
    assert stored().key == "Key 1.1"


def test_guidance_and_examples_follow_and_a_wordings_own_examples_stay(test, change, by):
    old = Response.objects.get().wording
    own = wording_outline(old, stored()).model_copy(update={"examples": {0: ["Own"]}})
    revisions.change_manual(old, own, revision=1, by=by, this_wording_only=True)
    change(test, guidance="Be kind.", alternatives=["Pot"], examples={0: ["Box"], 1: ["Jar"]})
    assert (stored().guidance, stored().alternatives) == ("Be kind.", ["Pot"])
    assert stored().examples == {"0": ["Own", "Box"], "1": ["Jar"]}
    change(test, examples={})
    assert stored().examples == {"0": ["Own"]}


def test_an_example_from_an_earlier_answer_reaches_the_current_wording(test, by):
    old = Response.objects.get().wording
    worded = wording_outline(old, stored()).model_copy(update={"examples": {1: ["In the jar"]}})
    revisions.change_manual(old, worded, revision=1, by=by)
    assert outline_of(test).stories[0].questions[0].wordings["en"].examples == {1: ["In the jar"]}


def test_a_question_that_was_rewritten_with_its_key_keeps_apart_and_says_so(test, change):
    for fields in ({"text": "Who?", "key": "Mia"}, {"key": "Tom"}):
        assert "keep their key and guidance in: S1.1" in " ".join(change(test, **fields).notes)
    assert stored().key == "Key 1.1"


def test_answers_get_no_key_that_was_none_of_their_options(study, change):
    test = making.small_test(study, kinds=[""], questions=1)
    outline = outline_of(test)
    version, asked = fingerprint(outline), outline.stories[0].questions[0]
    asked.type, asked.wordings["en"].options = "choice", ["Key 1.1", "Box"]
    revisions.replace_test(test, outline, version=version, by=making.COMMAND)
    making.run(test, "people", {"p1": ["Box"]})
    change(test, options=["Key 1.1", "Box", "Jar"])
    assert change(test, key="Jar").notes
    assert stored().key == "Key 1.1"
