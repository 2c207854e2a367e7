"""Paging and filters."""

import pytest

from tests import making
from tests.rating import deal, decide_next, one_question, rate_by_digits

API = "/api/v1/studies/pilot"


@pytest.fixture
def get(lead, client_of):
    client = client_of(lead)
    return lambda path: client.get(path if path.startswith("http") else f"{API}/{path}").json()


def column(page, name):
    return [row[name] for row in page["results"]]


def test_runs_sittings_and_responses_can_be_narrowed(study, get):
    test, other = making.small_test(study), making.small_test(study, name="Other")
    run = making.run(test, "people", {"P1": "abcd", "P2": "efgh", "P3": "ijkl"})
    making.run(other, "model", {"1": "mnop"})
    assert column(get(f"runs/?test={other.pk}"), "source") == ["model"]
    assert column(get("runs/?source=people&method=upload"), "id") == [run.pk]
    assert column(get("tests/?name=Other"), "id") == [other.pk]
    assert column(get(f"runs/{run.pk}/sittings/?label=P2"), "label") == ["P2"]
    narrowed = get(f"runs/{run.pk}/responses/?sitting=P1&sitting=P3&story_id=S2&question_id=1")
    assert column(narrowed, "response") == ["c", "k"]


def test_ratings_decisions_and_totals_come_in_pages_and_by_any_column(
    study, rater, partner, by, get
):
    deal(one_question(study, ["11 a", "10 b", "00 c"]), [rater, partner])
    rate_by_digits(study, rater, partner)
    decide_next(study, by, 1, reason="It names the belief.")
    first = get("tables/ratings/?rater=second-rater&page_size=2")
    last = get(first["next"])
    assert (first["count"], last["next"]) == (3, None)
    assert column(first, "value") + column(last, "value") == [1, 0, 0]
    assert column(get("tables/decisions/"), "reason") == ["It names the belief."]
    assert column(get("tables/scores/?origin=decided&excluded=false"), "response") == ["10 b"]
    assert column(get("totals/?scale=total&points=1&complete=true"), "sitting") == ["0", "1"]
    assert {"ratings", "decisions", "scores"} <= set(column(get("tables/"), "table"))


@pytest.mark.parametrize(
    "path, named",
    [
        ("runs/?sorce=a", "sorce: there is no such filter here. The filters are: test, source"),
        ("runs/?test=first", "test: give a whole number"),
        ("runs/?method=post", "method: give one of"),
        ("totals/?group=a", "group: there is no such filter"),
        ("tables/nothing/", "The tables are: totals"),
    ],
)
def test_a_mistyped_filter_is_refused_and_not_ignored(study, get, path, named):
    assert named in get(path)["problems"][0]
