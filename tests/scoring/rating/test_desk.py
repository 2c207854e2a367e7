import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import Manual
from scoring.adjudication.decisions import open_card
from scoring.models import Card, Rating, Submission
from scoring.rating.desk import rated_cards
from tests import making
from tests.rating import deal, send, totals, waiting
from tomlab.errors import ConflictError, InputError


@pytest.fixture
def test(study, rater, partner):
    test = making.small_test(study, "sct", kinds=[""], questions=1)
    making.run(test, "a", {"1": ["first"], "2": ["second"], "3": ["third"]})
    deal(test, [rater, partner])
    return test


def card_saying(study, user, text):
    return next(card for card in waiting(study, user) if card.face.answers[0].text == text)


def post(client, study, card, value=2, **fields):
    ratings = [{"answer": 0, "criterion": "score", "value": value}]
    body = {"id": str(uuid.uuid4()), "card": str(card.id), "ratings": ratings, **fields}
    return client.post(f"/api/v1/studies/{study.slug}/desk/submissions/", body, "application/json")


def test_one_request_saves_a_rating_and_brings_the_next_card(test, study, rater, client_of):
    first, second, third = waiting(study, rater)
    reply = post(client_of(rater), study, first, have=[str(second.id)]).json()
    assert reply["outcome"] == "saved"
    assert [card["id"] for card in reply["cards"]] == [str(third.id)]
    assert dict(Rating.objects.values_list("criterion", "value")) == {"score": 2, "uncertainty": 0}


@pytest.mark.parametrize("value", [3, -1, 1.5, "1", True, None, 10**30])
def test_a_value_outside_the_scale_is_refused_and_nothing_is_stored(
    test, study, rater, client_of, value
):
    reply = post(client_of(rater), study, waiting(study, rater)[0], value)
    assert reply.status_code == 400
    assert "ratings" in reply.json()["problems"][0]
    assert not Submission.objects.exists()


def test_a_card_is_rated_whole_and_on_its_own_answers_only(test, study, rater):
    card = waiting(study, rater)[0]
    with pytest.raises(InputError, match="missing"):
        send(study, rater, card)
    with pytest.raises(InputError, match="answer 1 of this card is not rated"):
        send(study, rater, card, 1, 1)


def test_nobody_rates_a_card_of_someone_else(test, study, rater, partner):
    with pytest.raises(InputError, match="not one of yours"):
        send(study, rater, waiting(study, partner)[0], 1)


def test_a_rating_kept_for_one_user_is_not_refused_for_good_under_another(
    test, study, rater, partner, client_of
):
    reply = post(client_of(partner), study, waiting(study, rater)[0], user=rater.username)
    assert reply.status_code == 403


def test_a_resent_rating_does_not_undo_a_later_one(test, study, rater):
    card, other, _ = waiting(study, rater)
    first = uuid.uuid4()
    send(study, rater, card, 0, id=first)
    send(study, rater, card, 2)
    assert send(study, rater, card, 0, id=first) == "saved"
    (rated,) = rated_cards(study.memberships.get(user=rater), 10)
    assert rated.ratings[0].value == 2
    assert list(
        Rating.objects.filter(criterion="score").order_by("pk").values_list("value", flat=True)
    ) == [0, 2]
    with pytest.raises(ConflictError):
        send(study, rater, other, 0, id=first)


@pytest.mark.django_db(transaction=True)
def test_simultaneous_and_doubled_ratings_are_stored_once_and_settle_their_cards(
    test, study, rater, partner
):
    sendings = [
        (user, card, uuid.uuid4()) for user in (rater, partner) for card in waiting(study, user)
    ]

    def sent(sending):
        user, card, id = sending
        try:
            return send(study, user, card, 1, id=id)
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(sent, sendings * 2)) == {"saved"}
    assert Submission.objects.count() == 6
    assert set(Card.objects.values_list("state", flat=True)) == {"settled"}


def test_an_old_rating_from_another_window_is_kept_but_does_not_count(test, study, rater, partner):
    card = card_saying(study, rater, "first")
    send(study, rater, card, 2, based_on=0)
    assert send(study, rater, card, 0, based_on=0) == "stale"
    send(study, partner, card_saying(study, partner, "first"), 2)
    assert totals(test)["1"] == (2, 2, True)
    assert Submission.objects.count() == 3


def test_a_skipped_card_comes_back_last_with_its_note(test, study, rater):
    first, second, third = waiting(study, rater)
    send(study, rater, first, action="skip", flagged=True, note="Key?")
    queue = waiting(study, rater)
    assert [card.id for card in queue] == [second.id, third.id, first.id]
    assert (queue[2].flagged, queue[2].note) == (True, "Key?")


def test_a_withdrawn_rating_no_longer_gives_a_score(test, study, rater, partner):
    cards = {user: card_saying(study, user, "first") for user in (rater, partner)}
    for user, card in cards.items():
        send(study, user, card, 1)
    assert totals(test)["1"] == (1, 2, True)
    send(study, rater, cards[rater], action="withdraw")
    assert totals(test)["1"] == (0, 2, False)
    assert len(waiting(study, rater)) == 3


def test_after_the_lock_a_rating_is_kept_as_not_independent(test, study, rater, partner, by):
    card = card_saying(study, rater, "first")
    send(study, rater, card, 0)
    send(study, partner, card_saying(study, partner, "first"), 2)
    open_card(Card.objects.get(state="disputed"), by=by)
    assert send(study, rater, card, 2) == "locked"
    assert send(study, rater, card, action="withdraw") == "locked"
    assert Card.objects.filter(state="disputed").count() == 1
    assert Submission.objects.filter(independent=False).count() == 2


def test_a_rating_records_the_manual_that_was_on_the_screen(test, study, rater):
    card = waiting(study, rater)[0]
    Manual.objects.create(wording=test.current_wordings().get(), revision=2, key="New key")
    send(study, rater, card, 1, manuals={0: card.face.answers[0].manual.revision})
    assert set(Rating.objects.values_list("manual__revision", flat=True)) == {1}
    assert waiting(study, rater)[0].face.answers[0].manual.key == "New key"


def test_queries_for_a_rating_do_not_grow_with_the_study(test, study, rater, partner, client_of):
    client = client_of(rater)

    def queries():
        card = waiting(study, rater)[0]
        with CaptureQueriesContext(connection) as captured:
            assert post(client, study, card).status_code == 200
        return len(captured)

    small = queries()
    making.run(test, "b", {str(number): [f"answer {number}"] for number in range(60)})
    deal(test, [rater, partner])
    assert queries() == small <= 18


def test_a_correction_of_a_rating_that_did_not_count_does_not_count_either(test, study, rater):
    card, first, second = waiting(study, rater)[0], uuid.uuid4(), uuid.uuid4()
    send(study, rater, card, 2, id=first, based_on=0)
    assert send(study, rater, card, 0, id=second, based_on=0) == "stale"
    assert send(study, rater, card, 1, based_on=1, follows=second) == "stale"
    assert send(study, rater, card, 1, based_on=1, follows=first) == "saved"


def test_a_card_with_more_than_2000_values_is_saved_and_decided(
    study, lead, rater, partner, client_of
):
    test = making.small_test(study, "sct", kinds=[""], questions=1001)
    test.scheme_definition["card"] = "story"
    test.save()
    making.run(test, "a", {"1": ["an answer"] * 1001})
    deal(test, [rater, partner])
    api = f"/api/v1/studies/{study.slug}/adjudication/"

    def values(value):
        names = ("score", "uncertainty")
        return [{"answer": at, "criterion": n, "value": value} for at in range(1001) for n in names]

    for user, value in ((rater, 0), (partner, 1)):
        (card,) = waiting(study, user)
        assert post(client_of(user), study, card, ratings=values(value)).status_code == 200
    case = client_of(lead).post(f"{api}next/").json()
    decision = {"values": values(1), "reason": "Half.", "based_on": 0}
    client_of(lead).post(f"{api}{case['id']}/decisions/", decision, "application/json")
    assert totals(test)["1"] == (1001, 2002, True)
