import pytest

from runs.models import Response
from scoring.rating.queueing import rated_cards
from scoring.reviewing.own_ratings import Revision, revise
from tests import making
from tests.rating import deal, rate_all, waiting
from tomlab.errors import InputError


def test_a_no_returns_to_the_desk_as_a_yes_but_not_as_a_value_outside_the_scale(
    study, rater, partner
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    skipped = [Response.Status.SKIPPED] * 5
    making.run(test, "a", {"1": ["no", *["x"] * 7], "2": ["no", *skipped, "x", "x"]})
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 0)
    member = study.memberships.get(user=rater)
    card = next(card for card in rated_cards(member, 5) if card.face.answers[1].text == "x")
    change = {"card": card.id, "answer": 0, "criterion": "score", "based_on": card.revision}
    with pytest.raises(InputError, match="outside the scale"):
        revise(member, Revision(**change, value=7))
    assert not waiting(study, rater)
    assert revise(member, Revision(**change, value=1)) == "reopened"
    assert [due.id for due in waiting(study, rater)] == [card.id]
