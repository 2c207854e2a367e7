import gc
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from runs.erasure import erase_sitting
from runs.models import DraftTables, Sitting, Upload
from runs.uploads import uploads
from runs.uploads.parts import checked_choices
from scoring.rating.cards import Pick
from scoring.rating.rounds import RoundOptions, open_round
from tests import making
from tests.runs.uploads.uploading import WIDE, answers, draft, upload
from tomlab.jobs.leases import work
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.tables import read_sheets


@pytest.fixture
def client(client_of, lead):
    return client_of(lead)


def file(content=WIDE, name="adults.csv"):
    return SimpleUploadedFile(name, content.encode())


def choose(client, test, *files, **fields):
    url = reverse("new-upload", args=[test.study.slug])
    return client.post(url, {"test": test.pk, "files": list(files), **fields}, follow=True)


def send(client, preview, **fields):
    shown = re.search(r'name="shown" value="(\w+)"', preview.text)[1]
    return client.post(preview.wsgi_request.path, {"shown": shown, **fields}, follow=True)


def test_nothing_is_stored_until_the_preview_is_confirmed(client, test):
    preview = choose(client, test, file())
    assert "Ready to store 8 responses in 2 sittings from adults." in preview.text
    assert not Sitting.objects.exists()
    assert "Waiting for a worker" in send(client, preview, store="").text
    work(Job.objects.get().pk)
    url = preview.wsgi_request.path
    assert client.get(url, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "Stored 8 responses" in client.get(url).text
    assert answers(test, "adults") == {"P1": list("abcd"), "P2": list("efgh")}


def test_changed_choices_are_previewed_before_they_are_stored(client, test):
    preview = send(client, choose(client, test, file()), store="", source="Teens")
    assert "from Teens." in preview.text
    assert not Job.objects.exists()


def test_a_corrected_mapping_is_remembered_for_the_next_export(client, test):
    preview = choose(client, test, file("id,odd\nP1,a"), source="adults")
    assert "no column is matched" in preview.text
    assert 'name="store"' not in preview.text
    mapping = {preview.context["shapes"][0].columns[1].field: "answer:S2.2", "source": "adults"}
    send(client, send(client, preview, **mapping), store="", **mapping)
    work(Job.objects.get().pk)
    assert answers(test)["P1"][3] == "a"
    later = choose(client, test, file("id,odd\nP1,a\nP2,b"))
    assert "Ready to store 4 responses in 1 sitting" in later.text


def test_one_of_several_files_can_be_renamed_or_left_out(client, test):
    preview = choose(client, test, file(), file("junk,more\n1,2", "notes.csv"))
    assert "notes.csv: no column is matched" in preview.text
    preview = send(client, preview, **{"source-0": "Teens", "leave_out-1": "on"})
    assert "Ready to store 8 responses in 2 sittings from Teens." in preview.text


@pytest.mark.parametrize(
    ("files", "expected"),
    [([], "This field is required"), (["", "%PDF-1.4"], "is a PDF document")],
)
def test_unreadable_files_make_no_draft(client, test, files, expected):
    assert expected in choose(client, test, *map(file, files)).text
    assert not Upload.objects.exists()


def test_discarding_a_draft_deletes_its_files(client, test):
    url = reverse("steer-upload", args=[test.study.slug, draft(test, WIDE).pk])
    client.post(url, {"action": "discard"})
    assert not DraftTables.objects.exists()


def test_a_lead_who_still_rates_sees_no_answer_in_a_preview(client, test, lead):
    upload(test, WIDE.replace("a,b", "stored-marker,b"))
    url = reverse("upload", args=[test.study.slug, draft(test, WIDE + "P3,new-marker,,,").pk])
    assert {"stored-marker", "new-marker"} == set(re.findall(r"\w+-marker", client.get(url).text))
    picks = [Pick(test, test.runs.all())]
    open_round(
        study=test.study, picks=picks, raters=[lead], options=RoundOptions(overlap=0), by=COMMAND
    )
    assert "-marker" not in client.get(url).text


def test_the_blank_workbook_has_a_column_for_each_question(client, test):
    content = client.get(reverse("blank-workbook", args=[test.study.slug, test.pk])).getvalue()
    headers = read_sheets(content, "blank.xlsx")[0].rows[0].cells
    assert headers[:2] == ["respondent", "S1.1: Question 1.1?"]
    assert len(headers) == 5


def test_the_api_previews_corrects_confirms_and_undoes(client, test):
    slug = test.study.slug
    sent = {"test": test.pk, "files": [file("id,odd\nP1,a")], "factors": json.dumps({"wave": "1"})}
    sent["source"] = "Adults"
    made = client.post(reverse("api-uploads", args=[slug]), sent).json()
    assert made["parts"][0]["columns"] == {"id": "respondent", "odd": "ignore"}
    url, confirm = (
        reverse(n, args=[slug, made["id"]]) for n in ("api-upload", "api-confirm-upload")
    )
    assert client.post(confirm).status_code == 400
    corrected = client.patch(url, {"columns": {"odd": "S1.1"}}, "application/json").json()
    assert (corrected["problems"], corrected["report"]["responses"]) == ([], 4)
    assert client.post(confirm).json()["state"] == "storing"
    assert client.patch(url, {"source": "Late"}, "application/json").status_code == 409
    work(Job.objects.get().pk)
    assert client.get(url).json()["state"] == "stored"
    assert test.runs.get().factors == {"wave": "1"}
    assert client.delete(url).status_code == 204
    assert answers(test) == {}


def test_the_preview_of_one_respondent_s_file_asks_for_a_source_or_a_model(client, test):
    preview = choose(client, test, file("id,S1.1\nP1,a", "gpt-4.csv"))
    assert "Name the source" in preview.text
    send(client, preview, store="")
    assert not Job.objects.exists()
    assert "in 1 sitting from gpt-4." in send(client, preview, kind="model").text


def test_the_api_stores_one_respondent_s_file_only_with_a_source(client, test):
    def post(**fields):
        sent = {"test": test.pk, "files": [file("id,S1.1\nP1,a", "Anna_Meier.csv")], **fields}
        return client.post(reverse("api-uploads", args=[test.study.slug]), sent | {"confirm": True})

    assert "Name the source" in post().json()["problems"][0]
    assert not Upload.objects.exists()
    assert post(source="Pupils").json()["state"] == "storing"


@pytest.mark.parametrize("factors", ["{", "[1]", "[" * 5000])
def test_the_api_refuses_factors_that_are_no_dictionary(client, test, factors):
    sent = {"test": test.pk, "files": [file()], "factors": factors}
    reply = client.post(reverse("api-uploads", args=[test.study.slug]), sent)
    assert (reply.status_code, reply.json()["problems"][0][:8]) == (400, "factors:")


def test_the_api_keeps_nothing_of_a_bad_upload_that_was_to_be_stored_at_once(client, test):
    sent = {"test": test.pk, "files": [file("id,odd\nP1,a")], "confirm": True}
    reply = client.post(reverse("api-uploads", args=[test.study.slug]), sent)
    assert "no column is matched" in reply.json()["problems"][0]
    assert not Upload.objects.exists()


def test_only_the_studys_leads_reach_its_uploads(client_of, test, rater, outsider):
    own, elsewhere = test.study.slug, outsider.memberships.get().study.slug
    made = draft(test, WIDE)
    routes = [
        *((name, made.pk) for name in ("upload", "steer-upload", "api-upload")),
        ("api-confirm-upload", made.pk),
        ("blank-workbook", test.pk),
    ]
    for user, slug, status in ((rater, own, 403), (outsider, own, 404), (outsider, elsewhere, 404)):
        client = client_of(user)
        for name, pk in routes:
            send = client.get if name == "api-upload" else client.post
            assert send(reverse(name, args=[slug, pk])).status_code == status, name
    making.small_test(outsider.memberships.get().study)
    sent = {"test": test.pk, "files": [file()]}
    for name in ("new-upload", "api-uploads"):
        client_of(outsider).post(reverse(name, args=[elsewhere]), sent)
    assert Upload.objects.count() == 1


@pytest.fixture
def cut_off(test):
    """The address of a draft whose command was killed."""
    upload(test, WIDE)
    files = [("P1.csv", WIDE.encode())]
    held = uploads.receive(test, files, checked_choices(source="Others"), by=COMMAND)
    assert not DraftTables.objects.exists()
    assert len(uploads.plan_of(Upload.objects.last()).new) == 2
    address = reverse("upload", args=[test.study.slug, held.pk])
    del held
    gc.collect()
    return address


def test_the_draft_of_a_killed_command_can_be_discarded(client, test, cut_off):
    page = client.get(cut_off).text
    assert "run it again" in page and 'value="discard"' in page
    steer = reverse("steer-upload", args=[test.study.slug, Upload.objects.last().pk])
    client.post(steer, {"action": "discard"})
    assert Upload.objects.get().state == "stored"


def test_an_erasure_takes_the_draft_of_a_killed_command_along(cut_off):
    erase_sitting(Sitting.objects.get(label="P1"), by=COMMAND)
    assert Upload.objects.get().state == "stored"
