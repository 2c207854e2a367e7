import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from runs.definitions.outlines import outline_of
from runs.models import Question
from tests import making
from tests.experiments import small_experiment

GERMAN = "story_id,language,story,question,key\nS2,de,Zwei.,Wo?,Da\nS1,de,Eins.,Wer?,Mia\n"


@pytest.fixture
def update(client_of, lead):
    def updated(test, content, name="t.csv"):
        """Returns the preview's context."""
        client, url = client_of(lead), reverse("update-test", args=[test.study.slug, test.pk])
        version = client.get(url).context["version"]
        preview, _ = (
            client.post(
                to, {"file": SimpleUploadedFile(name, content.encode()), "version": version}
            )
            for to in (url + "?preview=1", url)
        )
        return preview.context

    return updated


def asked(test, language):
    return [wording.text for wording in test.current_wordings(language)]


def test_a_german_file_adds_german_and_leaves_all_else(study, update):
    test = making.small_test(study, kinds=["first", "second"], questions=1)
    Question.objects.update(tags={"order": "first"}, type="blank")
    before = outline_of(test)
    assert update(test, GERMAN)["changes"][0] == "Added in German: S1, S2."
    assert asked(test, "de") == ["Wer?", "Wo?"]
    after = outline_of(test)
    for story in after.stories:
        del story.text["de"], story.questions[0].wordings["de"]
    assert after.model_dump() == before.model_dump()


def test_a_file_replaces_its_own_language_and_the_preview_names_each_loss(study, update):
    test = making.small_test(study, questions=1, languages=("en", "de"))
    changes = update(test, "story_id,language,story,question\nS1,de,Eins.,Wer?\n")["changes"]
    assert changes[:3] == ["Changed in German: S1.", "Removed in German: S2.", "Keys removed: S1."]
    assert (asked(test, "de"), asked(test, "en")) == (["Wer?"], ["Question 1.1?", "Question 2.1?"])


def test_a_translation_that_lacks_a_question_is_refused_in_the_preview(study, update):
    test = making.small_test(study)
    assert 'question "2"' in update(test, GERMAN)["problems"][0]
    assert (test.languages(), len(asked(test, "en"))) == (["en"], 4)


def test_an_experiment_is_not_replaced_by_its_translation(study, update):
    test = small_experiment(study)
    german = outline_of(test).experiment.model_copy(update={"language": "de"}).model_dump_json()
    assert "one language" in update(test, f'{{"experiment": {german}}}', "t.json")["problems"][0]
    assert test.languages() == ["en"]
