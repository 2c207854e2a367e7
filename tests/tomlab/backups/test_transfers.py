"""Backups and imports through the pages, the API and the commands."""

import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests import making
from tests.tomlab.backups import filling
from tomlab.backups import backups, transfers
from tomlab.jobs.leases import Lease, work
from tomlab.jobs.models import Job
from tomlab.labs.models import Audit, Study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def no_queue(monkeypatch, own_folder):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)


def sent(content):
    return {"file": SimpleUploadedFile("pilot.tomlab-study", content)}


def test_an_administrator_makes_downloads_and_deletes_a_backup(study, lead, client_of):
    client = client_of(making.user("admin", is_admin=True))
    page = client.post("/backups/").url
    started = client.post("/api/v1/backups/").json()
    assert page == f"/transfers/{started['id']}/" and "Making a backup" in client.get(page).text
    assert client_of(lead).get(page).status_code == 404
    work(started["id"])
    listed = client.get(page, follow=True).text
    assert "The backup is made" in listed and "Keep a copy of the secret key" in listed
    name = client.get(f"/api/v1/transfers/{started['id']}/").json()["backup"]
    assert [one["name"] for one in client.get("/api/v1/backups/").json()["results"]] == [name]
    for url in (f"/backups/{name}", f"/api/v1/backups/{name}"):
        assert client_of(lead).get(url).status_code == 403
        (held,) = filling.table_in(client.get(url).getvalue(), "labs.study")
        assert held["name"] == "Pilot"
    assert Audit.objects.filter(action="downloaded a backup").count() == 2
    client.post(f"/backups/{name}/delete/")
    assert not list(backups.folder().iterdir())


def test_a_study_goes_out_and_comes_in_through_the_api_and_commands(
    study, lead, outsider, client_of, own_folder
):
    making.run(making.small_test(study), "People", {"P1": ["a", "b", "c", "d"]})
    content = client_of(lead).get(f"/api/v1/studies/{study.slug}/file/").getvalue()
    client = client_of(outsider)
    started = client.post("/api/v1/study-imports/", sent(content) | {"name": "Theirs"}).json()
    work(started["id"])
    ended = client.get(f"/api/v1/transfers/{started['id']}/").json()
    assert (ended["state"], ended["study"]) == ("done", "theirs")
    assert not list((own_folder / "imports").iterdir())
    call_command("export_study", study="theirs", output=own_folder / "again")
    call_command("import_study", own_folder / "again", name="Third")
    assert filling.exports(Study.objects.get(slug="third"))["live/responses"].count(b"P1") == 4


def test_a_failed_or_cancelled_import_leaves_no_study_and_no_file(
    study, lead, client_of, own_folder, monkeypatch
):
    making.small_test(study)
    client, content = client_of(lead), filling.study_file(study)
    assert "not a tomlab study file" in client.post("/import-study/", sent(b"a,b\n")).text
    spoilt = filling.with_cell(content, "runs.story", "test_id", 0)
    page = client.post("/import-study/", sent(spoilt)).url
    work(Job.objects.get().pk)
    assert "runs.story has a row that tomlab cannot use" in client.get(page).text

    page = client.post("/import-study/", sent(content)).url
    with monkeypatch.context() as patch:
        patch.setattr(Lease, "should_stop", lambda lease: True)
        work(Job.objects.latest("pk").pk)
    (waiting,) = (own_folder / "imports").iterdir()
    os.utime(waiting, (0, 0))
    transfers.clear_leftovers()
    assert waiting.exists()
    assert "It was cancelled" in client.post(page, follow=True).text
    transfers.clear_leftovers()
    assert not waiting.exists() and Study.objects.count() == 1
