import io
import threading
import zipfile

import openpyxl
import pytest
from django.db import connection
from django.utils import timezone

from runs.erasure import erase_sitting
from scoring.models import Printout
from scoring.report import printouts
from scoring.results import exports
from scoring.results.dataset import name_instrument
from scoring.results.figures import Chart
from tests import making
from tests.crowd.installation import wait_until
from tests.rating import deal
from tests.scoring.results.scored import scored_run, with_totals
from tomlab.backups.archive import delete_study
from tomlab.errors import InputError
from tomlab.jobs.leases import call_handler, work
from tomlab.jobs.models import Job


@pytest.fixture
def test(transactional_db, study, monkeypatch, quick_figures):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    test = making.small_test(study)
    scored_run(test, "people", with_totals([1, 3], 4), kind="people")
    return test


@pytest.fixture
def client(lead, client_of):
    return client_of(lead)


@pytest.fixture
def start(client, study, test):
    return lambda **sent: client.post(f"{study.url}results/files/", sent)["Location"]


def finish():
    assert work(Job.objects.get().pk)


def while_drawing(monkeypatch, act):
    draw, seen = Chart.file, []

    def file(chart, format):
        if not seen:
            seen.append(act())
        return draw(chart, format)

    monkeypatch.setattr(Chart, "file", file)
    return seen


def test_a_report_is_made_once_shows_its_progress_and_says_when_it_is_out_of_date(
    client, start, test, by, monkeypatch
):
    page = start()
    assert start() == page and "not ready" in client.get(f"{page}report.html", follow=True).text

    def progress():
        wait_until(lambda: Job.objects.get().details.get("doing", "").startswith("Dr"), "it draws")
        return client.get(page).text

    seen = while_drawing(monkeypatch, progress)
    finish()
    assert "Drawing figure 1 of 3" in seen[0]
    assert "people reached 50.0%" in client.get(f"{page}report.html").text
    assert client.get(f"{page}report.docx").content.startswith(b"PK")
    assert "is ready" in client.get(page).text and "out of date" not in client.get(page).text
    name_instrument(test, "social-stories", by=by)
    assert "out of date" in client.get(page).text
    assert start() != page and "no longer kept" in client.get(page, follow=True).text


def test_a_bundle_leaves_out_what_was_ticked_and_goes_after_an_hour(client, start):
    assert "give stories or answers" in client.get(start(bundle="", without="all")).text
    page = start(bundle="", without="stories")
    finish()
    with zipfile.ZipFile(io.BytesIO(client.get(f"{page}bundle.zip").getvalue())) as bundle:
        assert b"Story 1 in" not in bundle.read("data/questions.csv")
        assert "data/rating-history.csv" not in bundle.namelist()
    printouts.discard_old_printouts()
    assert Job.objects.update(ended_at=timezone.now() - printouts.KEPT_FOR)
    assert client.get(f"{page}bundle.zip").status_code == 302
    assert (path := Printout.objects.get().path).exists()
    printouts.discard_old_printouts()
    assert not Printout.objects.exists() and not path.exists()


def test_a_cancelled_report_leaves_no_file(client, start, monkeypatch):
    page = start()
    while_drawing(monkeypatch, lambda: client.post(page))
    finish()
    assert not Printout.objects.get().path.exists() and "cancelled" in client.get(page).text


def test_an_erasure_takes_the_files_that_are_made_or_being_made(start, test, by, monkeypatch):
    first, second = test.runs.get().sittings.all()
    start(bundle="")
    finish()
    assert (made := Printout.objects.get().path).exists()
    erase_sitting(first, by=by)
    assert not Printout.objects.exists() and not made.exists()
    start(bundle="")
    begun = Printout.objects.get().path
    seen = while_drawing(monkeypatch, lambda: erase_sitting(second, by=by))
    finish()
    assert seen and not Printout.objects.exists() and not begun.exists()


def test_deleting_a_study_takes_its_files(start, study, by):
    start(bundle="")
    finish()
    assert (made := Printout.objects.get().path).exists()
    delete_study(study, confirmation=study.slug, by=by)
    assert not made.exists()


def test_a_round_opened_later_hides_the_file_and_stops_a_waiting_job(
    client, start, test, rater, partner
):
    page = start()
    finish()
    start(bundle="")
    deal(test, [rater, partner], with_scored=True)
    assert client.get(f"{page}report.html").status_code == 403
    job = Job.objects.latest("pk")
    work(job.pk)
    job.refresh_from_db()
    assert job.state == "failed" and "hidden from you" in job.message


def test_without_responses_the_page_says_why_and_the_api_needs_no_job(client, start, study, test):
    report = client.get(f"/api/v1/studies/{study.slug}/report/")
    assert "people reached" in report.text and not Job.objects.exists()
    test.runs.all().delete()
    page = start()
    finish()
    assert "has no responses yet" in client.get(page).text


def test_a_large_table_in_a_slow_format_is_a_job(client, study, test, monkeypatch):
    url = f"{study.url}results/scores.xlsx"
    monkeypatch.setattr(printouts, "MOST_RESPONSES_AT_ONCE", 8)
    assert client.get(url).status_code == 200
    monkeypatch.setattr(printouts, "MOST_RESPONSES_AT_ONCE", 7)
    assert client.get(url.replace("xlsx", "csv")).status_code == 200
    page = client.get(url)["Location"]
    assert client.get(url)["Location"] == page and "Cancel" in client.get(page).text
    finish()
    assert "Download scores.xlsx" in client.get(page).text
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(f"{page}scores.xlsx").getvalue())).active
    assert [cell.value for cell in sheet["L"]] == ["value", 1, 0, 0, 0, 1, 1, 1, 0]
    assert client.get(f"{page}report.html").status_code == 302


@pytest.mark.parametrize(("problem", "said"), [("", "Download responses.xlsx"), ("No room.",) * 2])
def test_a_table_is_written_or_refused_though_others_save_meanwhile(
    client, study, test, monkeypatch, problem, said
):
    making.run(test, "many", {str(number): ["yes"] * 4 for number in range(2000)})
    write = exports.write_table

    def save():
        making.user("meanwhile")
        connection.close()

    def write_slowly(columns, rows, **options):
        first = next(rows)
        (other := threading.Thread(target=save)).start()
        other.join()
        if problem:
            raise InputError(problem)
        write(columns, [first, *rows], **options)

    monkeypatch.setattr(exports, "write_table", write_slowly)
    monkeypatch.setattr("tomlab.jobs.leases._RETRY_SECONDS", ())
    page = client.get(f"{study.url}results/responses.xlsx")["Location"]
    finish()
    assert said in client.get(page).text


@pytest.fixture
def asked(client, study, monkeypatch):
    """Asks the API of a study that counts as large, and keeps the jobs that were done for it."""

    def call(lease):
        ask.jobs.append(lease.job.kind)
        return call_handler(lease)

    def ask(path):
        return client.get(f"/api/v1/studies/{study.slug}/{path}")

    ask.jobs = []
    monkeypatch.setattr(printouts, "MOST_RESPONSES_AT_ONCE", 7)
    monkeypatch.setattr(printouts, "call_handler_in_its_place", call)
    return ask


def test_the_api_answers_with_a_large_studys_files_from_jobs_that_leave_nothing(asked, study, test):
    assert "people reached 50.0%" in asked("report/").text
    with zipfile.ZipFile(io.BytesIO(asked("bundle/?without=stories").getvalue())) as bundle:
        assert b"Story 1 in" not in bundle.read("data/questions.csv")
    table = asked("exports/scores/?format=xlsx")
    assert "scores.xlsx" in table["Content-Disposition"]
    assert openpyxl.load_workbook(io.BytesIO(table.getvalue())).active.max_row == 9
    assert sorted(asked.jobs) == ["printout", "report", "report"] and not Job.objects.exists()
    assert study.audit.get(action="made a bundle").via == "api"


def test_the_api_has_a_large_study_frozen_by_a_job(asked, client, study, test):
    url = f"/api/v1/studies/{study.slug}/snapshots/"
    made = client.post(url, {"name": " First "}, content_type="application/json")
    assert made.status_code == 201, made.text
    assert (made.json()["name"], asked.jobs) == ("First", ["report"])
    assert study.snapshots.get().tests.get().sittings.count() == 2
    assert "already" in client.post(url, {"name": "First"}, content_type="application/json").text


def test_the_api_gives_a_jobs_refusal_its_own_status(asked, test, by, monkeypatch):
    refused = asked("bundle/?detail=age")
    assert refused.status_code == 400 and 'no detail "age"' in refused.json()["problems"][0]
    while_drawing(monkeypatch, lambda: erase_sitting(test.runs.get().sittings.first(), by=by))
    assert asked("bundle/").status_code == 409


def test_a_file_that_a_restore_did_not_bring_back_is_said_to_be_gone(client, start):
    page = start()
    finish()
    Printout.objects.get().path.unlink()
    assert "no longer kept" in client.get(f"{page}report.html", follow=True).text


def test_freezing_a_large_study_is_a_job_that_can_be_cancelled(client, study, test, monkeypatch):
    monkeypatch.setattr(printouts, "MOST_RESPONSES_AT_ONCE", 7)
    url = f"{study.url}results/publish/"
    client.post(client.post(url, {"name": "First"})["Location"])
    assert not work(Job.objects.get().pk) and not study.snapshots.exists()
    page = client.post(url, {"name": "First"})["Location"]
    finish()
    assert "frozen as “First”" in client.get(page).text
    assert study.snapshots.get().tests.get().sittings.count() == 2
    assert "already" in client.post(url, {"name": "First"}).text
