import pytest

from scoring.results.analyses.catalogue import conclude
from scoring.results.analyses.cohorts import verdicts
from scoring.results.dataset import gather
from scoring.results.designs import Design
from tests import making
from tests.scoring.results.scored import scored_run


def test_alpha_is_by_story_where_the_first_right_answer_counts(study):
    test = making.small_test(study, "hinting")
    scored_run(test, "people", {"1": "0000", "2": "0110", "3": "1101"}, kind="people")
    whole, *items = conclude([gather(test)], Design(analysis="reliability")).estimates
    # The stories earn 0, 1, 2 and 0, 2, 1: each one's variance is 1, and the totals' 3.
    assert whole.figures["value"] == pytest.approx(2 * (1 - 2 / 3))
    assert [item.y for item in items] == ["S1", "S2"]


def test_a_denial_holds_for_each_of_its_tests():
    found = [(*said, test) for said in (("M", "did not differ"), ("N", "won")) for test in "AB"]
    assert verdicts(found, "So") == ["So, M did not differ on “A” or “B”. N won on “A” and “B”."]
