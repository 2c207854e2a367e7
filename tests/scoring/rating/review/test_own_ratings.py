import pytest

from runs.models import Response, Wording
from scoring.rating.desk import rated_cards
from scoring.rating.review.ratings import RatingChange, revise
from tests import making
from tests.rating import deal, rate_all, waiting
from tomlab.errors import InputError


def test_a_no_becomes_a_yes_with_its_follow_ups_and_the_card_stays_rated_meanwhile(
    study, rater, partner, client_of
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    skipped = [Response.Status.SKIPPED] * 5
    making.run(test, "a", {"1": ["hardly", *["x"] * 7], "2": ["no", *skipped, "x", "x"]})
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 0)
    member = study.memberships.get(user=rater)
    card = next(card for card in rated_cards(member, 5) if card.face.answers[1].text == "x")
    change = {"card": card.id, "answer": 0, "criterion": "score", "based_on": card.revision}
    with pytest.raises(InputError, match="outside the scale"):
        revise(member, RatingChange(**change, value=7))
    client, gate = client_of(rater), Wording.objects.order_by("question__position").first()

    def move(value, **follow_ups):
        sent = {"change": f"{card.id} 0 {now().revision} {value}", "criterion": "score"}
        return client.post(f"{study.url}desk/review/{gate.pk}/", sent | follow_ups, follow=True)

    def now():
        return next(rated for rated in rated_cards(member, 5) if rated.id == card.id)

    def scores():
        return {r.answer: r.value for r in now().ratings if r.criterion == "score"}

    assert "Rate them to save it" in move(1).text
    assert "it is missing" in move(1, **{"value-1-score": 1}).text
    assert scores() == {0: 0, 6: 0, 7: 0} and not waiting(study, rater)
    move(1, **{f"value-{answer}-score": 1 for answer in range(1, 7)})
    assert scores() == {**dict.fromkeys(range(6), 1), 6: 0, 7: 0}
    move(0)
    assert scores() == {0: 0, 6: 0, 7: 0}
    assert move(1).text.count('value="1" required checked') == 5  # as they were last time
