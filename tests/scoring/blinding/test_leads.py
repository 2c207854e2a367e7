import pytest

from scoring.blinding.leads import blind_among, is_blind, lift_blinding
from scoring.blinding.locks import lock_own_ratings
from tests import making
from tests.rating import deal, dealt_test, decide_next, rate_all
from tomlab.labs.audit import Actor


@pytest.fixture
def test(study):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "secret-source", {"1": ["an answer"]})
    return test


def test_a_lead_is_blind_from_the_deal_to_the_last_decision(test, study, lead, rater, partner, by):
    assert not is_blind(lead, test)
    deal(test, [rater, partner])
    assert is_blind(lead, test)
    rate_all(study, rater, lambda text: 0)
    rate_all(study, partner, lambda text: 1)
    assert is_blind(lead, test)
    decide_next(study, by, 1)
    assert not is_blind(lead, test)


def test_single_rated_cards_blind_only_the_lead_who_rates_them(test, study, lead):
    other = making.member(study, "other-lead", lead=True)
    deal(test, [lead], overlap=0)
    assert (is_blind(lead, test), is_blind(other, test), is_blind(None, test)) == (
        True,
        False,
        False,
    )


def test_other_tests_stay_in_sight(test, study, lead, rater, partner):
    other = making.small_test(study, name="other")
    deal(test, [rater, partner])
    assert not is_blind(lead, other)


def test_one_confirmed_click_lifts_the_blinding_and_is_logged(
    test, study, lead, rater, partner, client_of
):
    deal(test, [rater, partner])
    client, url = client_of(lead), f"{study.url}results/{test.pk}/"
    refused = client.get(url)
    assert refused.status_code == 403 and "Lift my blinding" in refused.text
    for _ in range(2):
        shown = client.post(f"{url}unblind/", {"next": url}, follow=True)
    assert "secret-source" in shown.text and "lifted their blinding" in shown.text
    assert study.audit.filter(action="lifted their blinding", user=lead).count() == 1


def test_a_new_round_makes_the_lead_blind_again(test, lead, rater, partner, by):
    deal(test, [rater, partner])
    lift_blinding(test, by=by)
    making.run(test, "later", {"1": ["another answer"]})
    deal(test, [rater, partner])
    assert is_blind(lead, test)


def test_a_lead_is_blind_test_by_test(study, lead, rater, partner, by):
    pair = [rater, partner]
    settled = dealt_test(study, "Settled", "x", pair)
    for user in pair:
        rate_all(study, user, lambda text: 1)
    under_way, lifted, dealt_again = (dealt_test(study, name, "x", pair) for name in "ABC")
    lift_blinding(lifted, by=by)
    lift_blinding(dealt_again, by=by)
    making.run(dealt_again, "b", {"1": ["y"]})
    deal(dealt_again, pair)
    all_four = [settled, under_way, lifted, dealt_again]
    assert [is_blind(lead, test) for test in all_four] == [False, True, False, True]
    assert blind_among(lead, all_four) == {under_way.pk, dealt_again.pk}
    lock_own_ratings(study, by=Actor(rater))
    assert [is_blind(rater, test) for test in all_four] == [False, True, True, True]
