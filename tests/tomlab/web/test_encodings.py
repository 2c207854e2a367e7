"""Wherever a file that is not Unicode comes in, a person sees how it was read."""

import re
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from runs.models import Upload
from scoring.rating.calibration import calibrations
from tests import making
from tests.rating import deal
from tests.runs.uploads.uploading import WIDE, answers, upload
from tests.tomlab.tables.national import ANSWERS
from tomlab.labs.tokens import create_token

POLISH = ANSWERS["Polish"]
RESPONSES = "id;E-mail;S1.1;S1.2;S2.1\nP1;żak@example.org;" + ";".join(POLISH)
TEST = "story;question;answer\n" + ";".join(POLISH)
CARDS = "story_id;question_id;response;score;explanation\nS1;1;{};1;{} {}".format(*POLISH)
NEVER_GUESSED = "mac-latin2"


@pytest.fixture
def client(client_of, lead):
    return client_of(lead)


@pytest.fixture
def test(study, monkeypatch):
    monkeypatch.setattr("tomlab.jobs.leases._WATCH_SECONDS", 600)
    return making.small_test(study)


def file(text, encoding="cp1250"):
    return SimpleUploadedFile("a.csv", text.encode(encoding))


def values(page, *names):
    return {name: re.search(rf'name="{name}" value="(\w+)"', page.text)[1] for name in names}


def upload_preview(client, test, saved="cp1250", **fields):
    sent = {"test": test.pk, "files": [file(RESPONSES, saved)], "source": "Adults", **fields}
    return client.post(reverse("new-upload", args=[test.study.slug]), sent, follow=True)


def test_an_upload_is_stored_only_once_its_letters_are_confirmed(client, test):
    page = upload_preview(client, test)
    assert "Central European (Windows), cp1250" in page.text
    assert f">{POLISH[1]}</li>" in page.text and "example.org" not in page.text
    url, sent = page.wsgi_request.path, {"store": "", "source": "Adults", **values(page, "shown")}
    assert "tick the box" in client.post(url, sent).text
    assert Upload.objects.get().job is None
    client.post(url, sent | values(page, "encoding_confirmed"))
    assert Upload.objects.get().job


def test_the_tick_stays_as_it_was_when_an_uploads_preview_is_updated(client, test):
    page = upload_preview(client, test)
    url, sent = page.wsgi_request.path, {"update": "", "source": "Students"}
    ticked = "checked> The letters read correctly"
    assert ticked not in client.post(url, sent, follow=True).text
    assert ticked in client.post(url, sent | values(page, "encoding_confirmed"), follow=True).text


def test_an_upload_is_read_in_the_chosen_encoding(client, test):
    assert POLISH[1] not in upload_preview(client, test, NEVER_GUESSED).text
    assert POLISH[1] in upload_preview(client, test, NEVER_GUESSED, encoding=NEVER_GUESSED).text


def test_a_blind_lead_confirms_the_letters_without_seeing_an_answer(client, test, lead):
    upload(test, WIDE)
    deal(test, [lead], overlap=0)
    page = upload_preview(client, test)
    assert ">ą ć ę ł ś ż</li>" in page.text
    assert not any(word in page.text for word in ("myśli", "zasłony", "przykro"))


def test_a_test_is_imported_only_as_its_letters_were_confirmed(client, study):
    def post(query="", **fields):
        url = reverse("import-test", args=[study.slug]) + query
        return client.post(url, {"file": file(TEST, NEVER_GUESSED), **fields})

    wrong = values(post("?preview=1"), "encoding_confirmed")
    right = values(post("?preview=1", encoding=NEVER_GUESSED), "encoding_confirmed")
    assert "tick the box" in post().text
    assert "tick the box" in post(encoding=NEVER_GUESSED, **wrong).text
    assert not study.tests.exists()
    post(encoding=NEVER_GUESSED, **right)
    assert [wording.text for wording in study.tests.get().current_wordings()] == [POLISH[1]]


def test_practice_cards_are_stored_only_once_their_letters_are_confirmed(client, test, by):
    draft = calibrations.start_calibration(test, by=by)
    url = reverse("calibration", args=[test.study.slug, draft.pk])

    def sent(**fields):
        return {"file": file(CARDS, NEVER_GUESSED), "encoding": NEVER_GUESSED, **fields}

    preview = client.post(f"{url}?preview=1", sent(), headers={"HX-Request": "true"})
    assert POLISH[0] in preview.text
    assert "tick the box" in client.post(url, sent(upload="")).text
    assert not draft.cards.exists()
    client.post(url, sent(upload="", **values(preview, "encoding_confirmed")))
    assert draft.cards.get().text == POLISH[0]


@pytest.mark.parametrize(
    ("saved", "options"), [("cp1250", []), (NEVER_GUESSED, ["--encoding", NEVER_GUESSED])]
)
def test_commands_print_the_encoding_and_the_lines(test, tmp_path, capsys, saved, options):
    def said(command, text, *arguments):
        (path := tmp_path / "a.csv").write_bytes(text.encode(saved))
        call_command(command, path, *arguments, *options, stdout=StringIO())
        return capsys.readouterr().err

    ratings = "item;A;B\n" + "".join(f"{text};{n % 2};{n % 2}\n" for n, text in enumerate(POLISH))
    study = f"--study={test.study.slug}"
    for text in (
        said("import_responses", RESPONSES, study, f"--test={test.name}", "--source=Adults"),
        said("import_test", TEST, study),
        said("agreement", ratings),
    ):
        assert f", {saved}." in text and POLISH[0] in text
    assert answers(test)["P1"][:3] == POLISH


def test_the_api_takes_an_encoding_and_tells_it(client_of, test, lead, by):
    def post(route, **fields):
        return (
            client_of(lead)
            .post(
                f"/api/v1/studies/{test.study.slug}/{route}",
                {"encoding": NEVER_GUESSED, **fields},
                headers={"Authorization": f"Bearer {create_token(lead, name=route, by=by)}"},
            )
            .json()
        )

    notes = post("tests/import/", file=file(TEST, NEVER_GUESSED), preview=True)["notes"]
    assert POLISH[1] in notes[-1]
    draft = post("uploads/", files=[file(RESPONSES, NEVER_GUESSED)], test=test.pk)
    assert f"not Unicode, and was read as {NEVER_GUESSED}." in draft["report"]["warnings"][-1]
