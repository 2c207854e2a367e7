"""A rating is locked before its rater, or anyone, could have a reason to change it."""

import io

import pytest
from django.core.management import call_command
from django.urls import reverse

from scoring.agreement.kappa import agreement_of
from scoring.blinding.leads import is_blind, lift_blinding
from scoring.blinding.locks import lock_own_ratings, revisable
from scoring.rating.assignment import hand_over, raise_overlap, rater_for
from tests import making
from tests.rating import deal, decide_next, one_question, rate_all, send, totals, waiting


def test_after_a_round_is_closed_no_rater_changes_its_results(
    study, lead, rater, partner, client_of
):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {"1": ["answer"]})
    deal(test, [rater, partner])
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}/rounds/1/closing/"
    cards = {user: waiting(study, user)[0] for user in (rater, partner)}
    assert client.post(api).status_code == 400
    assert [send(study, user, card, 1) for user, card in cards.items()] == ["saved", "saved"]
    assert ">closed<" in client.post(f"{study.url}rounds/1/close/", follow=True).text
    assert send(study, rater, cards[rater], 0) == "locked"
    assert totals(test) == {"1": (1, 1, True)}
    assert client.post(api).status_code == 204
    assert study.audit.filter(action="closed a round").count() == 1


def matrices(client, study):
    tests = client.get(f"/api/v1/studies/{study.slug}/agreement/").json()["results"]
    return [criterion["matrix"] for test in tests for criterion in test["criteria"]]


def test_a_lead_sees_agreement_only_over_the_ratings_that_she_has_locked(
    study, lead, partner, client_of
):
    test, client = one_question(study, ["a", "b", "c"]), client_of(lead)
    deal(test, [lead, partner])
    rate_all(study, partner, lambda text: 1)
    first, second, _ = waiting(study, lead)
    send(study, lead, first, 0)
    assert matrices(client, study) == []
    assert client.post(f"/api/v1/studies/{study.slug}/rounds/own-lock/").status_code == 204
    assert send(study, lead, second, 1) == "saved"
    assert matrices(client, study) == [[[0, 1], [0, 0]]]
    assert send(study, lead, first, 1) == "locked"
    assert send(study, lead, first, action="withdraw") == "locked"
    assert send(study, lead, second, 0) == "saved"
    other = client_of(making.member(study, "other-lead", lead=True))
    assert matrices(other, study) == [[[0, 2], [0, 0]]]
    assert study.audit.filter(action="locked their own ratings", user=lead).count() == 1


def test_a_locked_card_stays_hidden_while_its_twin_waits(study, lead, partner, by, client_of):
    test = one_question(study, ["same", "same"])
    deal(test, [lead, partner], merge_identical=False)
    rate_all(study, partner, lambda text: 1)
    send(study, lead, waiting(study, lead)[0], 0)
    lock_own_ratings(study, by=by)
    assert matrices(client_of(lead), study) == []


@pytest.mark.parametrize("partners", [0, 1])
def test_the_end_of_her_blinding_does_not_tell_whether_the_two_agree(
    study, lead, partner, by, partners
):
    test = one_question(study, ["a"])
    deal(test, [lead, partner])
    rate_all(study, lead, lambda text: 1)
    rate_all(study, partner, lambda text: partners)
    assert is_blind(lead, test)
    lock_own_ratings(study, by=by)
    assert is_blind(lead, test) == (partners == 0)


@pytest.mark.parametrize(
    "way",
    [
        "/studies/{study}/results/",
        "/studies/{study}/results/{test}/",
        "/studies/{study}/agreement/{test}/blinding/",
        "/api/v1/studies/{study}/totals/",
        "command",
    ],
)
def test_showing_results_locks_the_ratings_that_were_given(
    study, lead, rater, partner, client_of, way
):
    test = one_question(study, ["a"])
    deal(test, [rater, partner])
    cards = {user: waiting(study, user)[0] for user in (rater, partner)}
    for user, card in cards.items():
        send(study, user, card, 1)
    if way == "command":
        call_command("export", "totals", "--study", study.slug, stdout=io.StringIO())
    else:
        assert client_of(lead).get(way.format(study=study.slug, test=test.pk)).status_code == 200
    assert [send(study, user, card, 0) for user, card in cards.items()] == ["locked", "locked"]
    assert totals(test) == {"0": (1, 1, True)}


def test_results_that_stay_hidden_lock_nothing(study, lead, rater, partner, client_of):
    deal(one_question(study, ["a"]), [rater, partner])
    (card,) = waiting(study, rater)
    send(study, rater, card, 1)
    assert "hidden for now" in client_of(lead).get(f"{study.url}results/").text
    assert send(study, rater, card, 0) == "saved"


def test_ratings_that_are_due_or_asked_for_after_the_results_still_count(
    study, lead, rater, partner, by, client_of
):
    test = one_question(study, ["a", "b"])
    round = deal(test, [rater], overlap=0)
    given, due = waiting(study, rater)
    send(study, rater, given, 1)
    lift_blinding(test, by=by)
    assert client_of(lead).get(f"{study.url}results/{test.pk}/").status_code == 200
    assert [send(study, rater, card, 0) for card in (given, due, due)] == [
        *("locked", "saved", "saved")
    ]
    assert raise_overlap(round, overlap=1, raters=[rater, partner], by=by) == 2
    rate_all(study, partner, lambda text: 1)
    assert agreement_of(test)[0].distinct == {(1, 1): 1, (0, 1): 1}


def test_who_takes_over_the_twin_of_an_opened_card_rates_it_once(study, rater, partner, by):
    round = deal(one_question(study, ["same", "same"]), [rater, partner], merge_identical=False)
    rate_all(study, rater, lambda text: 0)
    send(study, partner, waiting(study, partner)[0], 1)
    decide_next(study, by, 1)
    heir = making.member(study, "heir")
    hand_over(round, leaver=rater_for(study, partner), successors=[heir], by=by)
    (card,) = waiting(study, heir)
    assert [send(study, heir, card, value) for value in (1, 0)] == ["saved", "locked"]


def test_the_first_page_of_results_has_locked_all_ratings_however_many_steps_that_took(
    transactional_db, study, lead, rater, client_of, monkeypatch
):
    monkeypatch.setattr("scoring.blinding.locks._RATINGS_AT_ONCE", 2)
    deal(one_question(study, list("abcde")), [rater], overlap=0)
    rate_all(study, rater, lambda text: 1)
    assert revisable().count() == 5
    assert client_of(lead).get(reverse("results", args=[study.slug])).status_code == 200
    assert not revisable().exists()
    assert study.audit.get(action="locked all ratings, to see results").details["ratings"] == 5
