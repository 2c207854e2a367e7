"""Frozen results outlive their test, at the addresses that they had."""

import io
import re
from html import unescape

import pytest
from django.core.management import call_command

from runs.definitions.tests import delete_test
from runs.erasure import delete_run
from scoring.models import Printout
from scoring.report.chapters import freeze
from scoring.results.snapshots import Scope
from tests import making
from tests.experiments import small_experiment
from tests.scoring.results.scored import scored_run, with_totals
from tests.tomlab.backups.filling import study_file
from tomlab.backups.study_files import import_study
from tomlab.jobs.leases import work


def freeze_and_delete(test, by):
    """Returns the test's id and the query that asks for its frozen results."""
    pk, snapshot = test.pk, freeze(Scope(test.study), "Submission", by=by)
    for run in test.runs.all():
        delete_run(run, by=by)
    delete_test(test, by=by)
    return pk, f"?frozen={snapshot.pk}"


@pytest.fixture
def deleted(study, by):
    test = making.small_test(study, name="Irony")
    scored_run(test, "a", with_totals([1, 2], 4))
    scored_run(making.small_test(study, name="Other"), "b", with_totals([4], 4))
    return freeze_and_delete(test, by)


def links(page):
    return {unescape(url) for url in re.findall(r'(?:href|src)="(/studies/[^"]*)"', page)}


def test_every_link_on_a_deleted_tests_frozen_pages_opens(
    deleted, study, lead, client_of, quick_figures
):
    client, (pk, frozen) = client_of(lead), deleted
    page = f"{study.url}results/{pk}/"
    assert page + frozen in links(client.get(f"{study.url}results/{frozen}").text)
    summary = client.get(page + frozen).text
    assert "<h1>Irony</h1>" in summary and "1.50" in summary
    assert dict.fromkeys(links(summary), 200) == {
        url: client.get(url, follow=True).status_code for url in links(summary)
    }
    assert client.get(page).status_code == 404


def test_the_api_and_commands_still_find_it(deleted, study, lead, client_of, tmp_path):
    client, (pk, frozen), api = client_of(lead), deleted, f"/api/v1/studies/{study.slug}/"
    assert client.get(f"{api}tests/{pk}/results/{frozen}").status_code == 200
    rows = client.get(f"{api}tables/totals/{frozen}&test={pk}").json()["results"]
    assert [row["points"] for row in rows] == [1, 2]
    making.small_test(study, name="Irony")
    named = {"study": study.slug, "test": "Irony", "frozen": "Submission"}
    call_command("export", "totals", **named, output=tmp_path / "totals.csv")
    assert (tmp_path / "totals.csv").read_bytes().count(b"Irony,a,") == 2


def test_its_own_report_can_be_made(
    transactional_db, deleted, study, lead, client_of, quick_figures, monkeypatch
):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    client, (pk, frozen) = client_of(lead), deleted
    page = client.post(f"{study.url}results/{pk}/files/{frozen}", {"report": ""}).url
    assert work(Printout.objects.get().job_id)
    assert "Of “Irony”" in client.get(page).text
    report = client.get(f"{page}report.html").text
    assert "The test “Irony”" in report and "“Other”" not in report


def test_it_keeps_its_pages_in_an_imported_study(deleted, study, lead, by, client_of):
    copy, _ = import_study(io.BytesIO(study_file(study)), "file", name="Copy", by=by)
    client, frozen = client_of(lead), f"?frozen={copy.snapshots.get().pk}"
    overview = client.get(f"{copy.url}results/{frozen}").text
    pages = [url for url in links(overview) if re.search(r"results/\d+/\?", url)]
    assert {re.search("<h1>(.*?)</h1>", client.get(url).text)[1] for url in pages} == {
        *("Irony", "Other")
    }


def test_a_deleted_experiment_keeps_its_modifications_tab(study, lead, by, client_of):
    test = small_experiment(study)
    scored_run(test, "a", {"1": "1" * test.current_wordings().count()})
    _, frozen = freeze_and_delete(test, by)
    overview = client_of(lead).get(f"{study.url}results/{frozen}").text
    tab = re.search(r'href="([^"]*)" aria-label="Modifications', overview)[1]
    assert "Download the numbers" in client_of(lead).get(tab).text
