import pytest

from scoring.adjudication.cases import disputes
from scoring.adjudication.decisions import decide, open_card
from scoring.models import Card, Decision
from scoring.rating.desk import Judgement
from tests import making
from tests.rating import deal, rate_all, send, totals, waiting
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor


def score(value):
    return [Judgement(answer=0, criterion="score", value=value)]


@pytest.fixture
def test(study):
    test = making.small_test(study, "sct", kinds=[""], questions=1)
    making.run(test, "a", {"agreed": ["11"], "disputed": ["02"]})
    return test


@pytest.fixture
def card(test, study, rater, partner):
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: int(text[0]))
    rate_all(study, partner, lambda text: int(text[1]))
    return disputes(study, None).get()


def test_agreed_ratings_need_no_step_and_a_decision_gives_the_other_score(test, card, by):
    assert totals(test) == {"agreed": (1, 2, True), "disputed": (0, 2, False)}
    decide(open_card(card, by=by), values=score(1), reason="Between the two.", based_on=0, by=by)
    assert totals(test) == {"agreed": (1, 2, True), "disputed": (1, 2, True)}


@pytest.mark.parametrize(
    ("values", "reason", "problem"),
    [
        (score(1), " ", "reason"),
        ([], "Why", "wherever the raters differ"),
        (score(3), "Why", "no 3"),
    ],
)
def test_an_unfit_decision_is_refused(card, by, values, reason, problem):
    with pytest.raises(InputError, match=problem):
        decide(open_card(card, by=by), values=values, reason=reason, based_on=0, by=by)
    assert not Decision.objects.exists()


def test_a_resent_decision_changes_nothing_and_a_rival_one_is_refused(study, card, by):
    rival = Actor(making.member(study, "other-lead", lead=True))
    card = open_card(card, by=by)
    for _ in range(2):
        decide(card, values=score(2), reason="Complete.", based_on=0, by=by)
    with pytest.raises(ConflictError):
        decide(card, values=score(0), reason="Missed.", based_on=0, by=rival)
    assert list(Decision.objects.values_list("value", flat=True)) == [2]


def test_a_changed_decision_keeps_the_first_on_record(test, card, by):
    card = open_card(card, by=by)
    decide(card, values=score(2), reason="Complete.", based_on=0, by=by)
    decide(card, values=score(0), reason="Misread it.", based_on=1, by=by)
    assert list(Decision.objects.values_list("value", flat=True)) == [2, 0]
    assert totals(test)["disputed"] == (0, 2, True)


def test_ratings_are_not_shown_before_the_card_is_locked(study, card, lead, client_of):
    client, url = client_of(lead), f"{study.url}adjudication/{card.public_id}/"
    assert client.get(url).status_code == 302
    card.refresh_from_db()
    assert card.locked_at is None
    page = client.post(f"{study.url}adjudication/next/", follow=True).text
    assert "0 Missed" in page and "2 Complete" in page
    card.refresh_from_db()
    assert card.locked_at


def test_a_card_that_a_rater_has_yet_to_rate_cannot_be_opened(test, study, rater, partner, by):
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    with pytest.raises(ConflictError):
        open_card(Card.objects.first(), by=by)


def test_a_lead_does_not_decide_the_twin_of_a_card_they_have_yet_to_rate(study, lead, partner):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {"1": ["same"], "2": ["same"]})
    deal(test, [lead, partner], merge_identical=False)
    rate_all(study, partner, lambda text: 1)
    send(study, lead, waiting(study, lead)[0], 0)
    assert (disputes(study, None).count(), disputes(study, lead).count()) == (1, 0)


def test_a_lead_reads_the_partners_note_only_once_their_own_rating_is_fixed(
    test, study, lead, partner, by, client_of
):
    deal(test, [lead, partner])
    for card in waiting(study, partner):
        send(study, partner, card, 1, flagged=True, note="Surely a one")
    client, url = client_of(lead), f"{study.url}adjudication/flags/"
    assert "No flags" in client.get(url).text
    rate_all(study, lead, lambda text: 1)
    assert "Surely a one" not in client.get(url).text
    open_card(Card.objects.first(), by=by)
    assert client.get(url).text.count("Surely a one") == 1


def test_the_api_opens_and_decides(test, study, card, lead, client_of):
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/adjudication/"
    case = client.post(f"{api}next/").json()
    assert [opinion["ratings"][0]["value"] for opinion in case["opinions"]] == [0, 2]
    body = {
        "values": [score(2)[0].model_dump()],
        "reason": "Complete.",
        "based_on": case["revision"],
    }
    decided = client.post(f"{api}{case['id']}/decisions/", body, "application/json").json()
    assert decided["scores"][0] == {
        "answer": 0,
        "criterion": "score",
        "value": 2,
        "origin": "decided",
    }
    assert client.post(f"{api}next/").status_code == 204


def test_a_further_change_from_a_second_window_is_not_dropped_as_a_resend(card, by):
    card, how = open_card(card, by=by), {"reason": "Complete.", "based_on": 0, "by": by}
    decide(card, values=score(2), **how)
    marked = Judgement(answer=0, criterion="uncertainty", value=1)
    with pytest.raises(ConflictError):
        decide(card, values=[*score(2), marked], **how)


def test_a_decision_that_changes_nothing_is_not_called_saved(study, card, lead, by, client_of):
    decide(open_card(card, by=by), values=score(2), reason="Complete.", based_on=0, by=by)
    sent = {"value:0:score": 2, "reason": "A better reason.", "based_on": 1}
    page = client_of(lead).post(f"{study.url}adjudication/{card.public_id}/", sent, follow=True)
    assert "nothing was saved" in page.text
