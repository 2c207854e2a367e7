"""The pages of a table's rows, put together, are its file."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import Response
from scoring.blinding.leads import lift_blinding
from scoring.machine_raters.verdicts import answer_digests, scales_of
from scoring.models import Judge
from scoring.report.chapters import freeze
from scoring.results import table_pages
from scoring.results.snapshots import Scope
from tests import making
from tests.rating import deal, rate_all, send, waiting
from tests.scoring.machine_raters.files import give_scores
from tomlab.jobs.models import Job

FILTERS = {
    "responses": [{}, {"sitting": "b"}, {"question_id": "2"}, {"response": "same"}],
    "scores": [{}, {"criterion": "score", "source": "one"}, {"criterion": "none"}, {"value": "1"}],
    "ratings": [
        {},
        {"rater": "first-rater"},
        {"rater": "coder"},
        {"rater": "judge", "criterion": "score"},
        {"story_id": "S1", "sitting": "a"},
        {"rater_kind": "person"},
    ],
    "rating-history": [{}, {"rater": "first-rater"}, {"action": "skip"}],
}


@pytest.fixture
def mixed(study, rater, partner, by):
    """Twins, a revised and a skipped card, a file's scores that a round took over, a machine's."""
    for name in ("First", "Second"):
        test = making.small_test(study, name=name, kinds=["", ""], questions=2)
        making.run(test, "one", {"a": ["same", "x", "", "y"], "b": ["same", "z", "v", "y"]})
        making.run(test, "two", {"a": ["p", "q", "r", "s"]})
        responses = Response.objects.filter(sitting__run__test=test)
        give_scores(dict.fromkeys(responses.filter(text__in=["p", "x"]), 1))
        deal(test, [rater, partner], with_scored=True)
        revised, skipped, *_ = waiting(study, rater)
        send(study, rater, skipped, action="skip")
        rate_all(study, rater, lambda text: 1)
        assert send(study, rater, revised, 0, based_on=1) == "saved"
        job = Job.objects.create(study=study, kind="machine rater", state="done")
        judge = Judge.objects.create(test=test, job=job, label="judge", settings={"model": "m"})
        given = {"criterion": "score", "value": 0, "scale": scales_of(test)["score"]}
        for pk, digest in list(answer_digests(test).items())[::3]:
            judge.verdicts.create(test=test, response_id=pk, answer_digest=digest, **given)
        rate_all(study, partner, lambda text: 1)
        lift_blinding(test, by=by)


@pytest.mark.parametrize("is_frozen", [False, True])
def test_the_pages_hold_the_rows_of_the_file_that_pass_the_filters(
    mixed, study, lead, by, client_of, monkeypatch, is_frozen
):
    frozen = {"frozen": freeze(Scope(study), "Then", by=by).pk} if is_frozen else {}
    monkeypatch.setattr(table_pages, "_MOST_KEPT", 3)
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}"
    for table, filters in FILTERS.items():
        whole = json.loads(client.get(f"{api}/exports/{table}/?format=json").getvalue())
        for wanted in filters:
            expected = [row for row in whole if all(str(row[c]) == v for c, v in wanted.items())]
            assert expected or wanted == {"criterion": "none"}, (table, wanted)
            page = client.get(f"{api}/tables/{table}/", wanted | frozen | {"page_size": 9}).json()
            assert page["count"] == len(expected), (table, wanted)
            rows = page["results"]
            while page["next"]:
                rows += (page := client.get(page["next"]).json())["results"]
            assert rows == expected, (table, wanted)


def test_a_page_reads_only_its_own_sittings_answers(mixed, study, lead, client_of):
    with CaptureQueriesContext(connection) as queries:
        client_of(lead).get(f"/api/v1/studies/{study.slug}/tables/responses/?page_size=2")
    (reading,) = (one["sql"] for one in queries if '"runs_response"."text"' in one["sql"])
    assert f'"sitting_id" IN ({Response.objects.earliest("pk").sitting_id})' in reading
