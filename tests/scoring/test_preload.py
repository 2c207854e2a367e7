from django.db import connection
from django.test.utils import CaptureQueriesContext

from scoring.models import Rating
from scoring.preload import preload_results
from tests.rating import deal, one_question, rate_by_digits


def test_preloading_writes_nothing_and_spares_the_first_page_the_ratings(
    study, lead, rater, partner, client_of
):
    test = one_question(study, ["11", "11 too", "00"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    with CaptureQueriesContext(connection) as queries:
        preload_results(study)
    assert {query["sql"].split()[0] for query in queries} - {"DECLARE"} == {"SELECT"}
    client = client_of(lead)
    with CaptureQueriesContext(connection) as queries:
        for page in ("agreement/", f"agreement/{test.pk}/further/"):
            assert client.get(study.url + page).status_code == 200
    assert not [query for query in queries if Rating._meta.db_table in query["sql"]]
