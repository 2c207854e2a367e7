import pytest
from playwright.sync_api import expect

from tests import making
from tomlab.jobs.leases import work
from tomlab.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_lead_exports_archives_and_deletes_a_study_then_brings_it_back(
    study, lead, page_of, monkeypatch, settings, tmp_path
):
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    making.run(making.small_test(study), "People", {"P1": ["a", "b", "c", "d"]})
    page = page_of(lead)
    page.get_by_role("link", name="Pilot").click()
    page.get_by_role("link", name="Settings").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the study file").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.get_by_role("button", name="Archive the study").click()
    page.get_by_role("link", name="Take it out of the archive").click()
    page.get_by_role("link", name="Delete the study").click()
    page.get_by_label("To confirm, type pilot").fill("pilot")
    page.get_by_role("button", name="Delete the study").click()
    expect(page.get_by_text("You are not in a study yet")).to_be_visible()

    page.get_by_role("link", name="Import a study").click()
    page.get_by_label("Study file").set_input_files(file)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    work(Job.objects.get().pk)
    expect(page.get_by_text("The study is imported")).to_be_visible()
    page.get_by_role("link", name="Log", exact=True).click()
    page.get_by_label("What").select_option(label="Added a test")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("Download 1 entry")).to_be_visible()
