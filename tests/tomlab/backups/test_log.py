import csv
import io
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests import making
from tomlab.backups.archive import delete_study
from tomlab.labs.audit import COMMAND, Actor, describe_details, record
from tomlab.labs.models import Audit


@pytest.fixture
def logged(study, by, rater, outsider):
    Audit.objects.all().delete()
    record(by, "removed a member", study, user=rater.pk)
    record(COMMAND, "made a report", study, format="=1+1")
    record(Actor(None, "participant"), "withdrew and was erased", study, participant=4)
    for day, entry in enumerate(Audit.objects.order_by("pk"), 1):
        Audit.objects.filter(pk=entry.pk).update(at=datetime(2020, 1, day, 23, 59, tzinfo=UTC))
    record(Actor(outsider), "made a report", outsider.memberships.get().study)


def rows_in(reply):
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("until=2020-01-03", [1, 2, 3]),
        ("user=lead&until=2020-01-03", [1]),
        ("user=:participant", [3]),
        ("action=report", [2]),
        ("since=2020-01-02&until=2020-01-02", [2]),
        ("user=outsider", []),
    ],
)
def test_the_page_its_download_and_the_api_filter_alike(
    logged, study, lead, client_of, query, days
):
    client = client_of(lead)
    shown = client.get(f"{study.url}log/?{query}").context["entries"]
    assert [entry.at.day for entry, _ in shown] == days[::-1]
    for url in (f"{study.url}log/", f"/api/v1/studies/{study.slug}/log/file/"):
        rows = rows_in(client.get(f"{url}?{query}&format=csv"))
        assert [int(row["at"][8:10]) for row in rows] == days


def test_the_export_names_people_and_is_itself_logged(logged, study, rater, tmp_path):
    call_command("export_log", "--until", "2020-01-01", study="pilot", output=tmp_path / "log.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "log.csv").read_text("utf-8-sig")))
    assert list(row.values()) == [
        *("2020-01-01T23:59:00+00:00", "pilot", "lead", "page", "removed a member"),
        *("user: First rater", f'{{"user": {rater.pk}}}'),
    ]
    assert study.audit.first().action == "exported the log"


def test_a_switch_is_logged_as_yes_or_no(study, by):
    record(by, "made a bundle", study, stories=True, answers=False)
    details = describe_details(study.audit.first(), {})
    assert set(details.split("; ")) == {"stories: yes", "answers: no"}


def test_a_filter_that_cannot_be_read_says_so(study, lead, client_of):
    client = client_of(lead)
    assert "Enter a valid date" in client.get(f"{study.url}log/?since=soon&format=csv").text
    assert client.get(f"/api/v1/studies/{study.slug}/log/file/?user=%00").status_code == 400


def test_the_site_log_shows_a_deleted_study_and_no_living_one(logged, study, by, client_of):
    delete_study(study, confirmation="pilot", by=by)
    rows = rows_in(client_of(making.user("admin", is_admin=True)).get("/log/?format=csv"))
    assert [row["study"] for row in rows] == ["pilot"] * 4
    assert rows[-1]["action"] == "deleted the study"


def test_the_page_s_queries_do_not_grow(study, lead, by, client_of, django_assert_num_queries):
    client = client_of(lead)
    with CaptureQueriesContext(connection) as few:
        client.get(f"{study.url}log/")
    count = len(few)
    for number in range(5):
        record(Actor(making.member(study, f"rater-{number}")), "decided a card", study)
    with django_assert_num_queries(count):
        client.get(f"{study.url}log/")
