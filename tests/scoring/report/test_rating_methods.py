from runs.models import Question
from scoring.adjudication.cases import disputes
from scoring.adjudication.decisions import decide, open_card
from scoring.adjudication.referrals import refer
from scoring.blinding.leads import lift_blinding
from scoring.models import Card
from scoring.rating.rounds import rate_afresh
from scoring.report.methods.ratings import rating_sentences
from tests import making
from tests.rating import (
    deal,
    decide_next,
    one_question,
    rate_all,
    rate_by_digits,
    score,
    send,
    waiting,
)
from tomlab.labs.studies import set_roles


def methods(test):
    return " ".join(rating_sentences(test))


def test_overruling_agreed_raters_is_not_called_settling_a_difference(study, rater, partner, by):
    test = one_question(study, ["11", "10"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    decide_next(study, by, 1)
    agreed = open_card(Card.objects.get(slots__text="11"), by=by)
    decide(agreed, values=score(0), reason="Both misread it.", based_on=0, by=by)
    assert "settled by a study lead on 1 card;" in methods(test)
    assert "On 1 card without a difference between raters" in methods(test)
    assert "one of the two raters" not in methods(test)


def test_a_lead_who_settles_her_own_difference_is_not_passed_off_as_a_third(study, partner, by):
    set_roles(study, by.user, lead=True, rater=True, by=by)
    test = one_question(study, ["11", "10"])
    deal(test, [by.user, partner])
    rate_by_digits(study, by.user, partner)
    open_card(Card.objects.get(slots__text="10"), by=by)
    decide_next(study, by, 1)
    assert "On 1 card, the lead who decided was one of the two raters." in methods(test)


def test_only_the_score_has_its_kappa_by_responses_in_words(study, rater, partner):
    test = one_question(study, ["11", "11", "00 maybe", "10"], "sct")
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    score_part, marker_part = methods(test).split("For the uncertainty marker")
    assert "Weighted by responses" in score_part and "Weighted by responses" not in marker_part


def test_ratings_given_after_lifting_the_blinding_are_owned_up_to(study, lead, partner, by):
    test = one_question(study, ["a", "b", "c"])
    deal(test, [by.user, partner])
    send(study, lead, waiting(study, lead)[0], 1)
    lift_blinding(test, by=by)
    rate_all(study, partner, lambda text: 1)
    assert "could look the source up" not in methods(test)
    rate_all(study, lead, lambda text: 1)
    assert "on 2 cards a rating was given by a lead who had lifted" in methods(test)


def test_rating_afresh_after_a_discussion_is_owned_up_to(study, rater, partner, by):
    test = one_question(study, ["11", "10"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    refer(study, disputes(study, None), third_rater=None, by=by)
    assert "shown to both raters" not in methods(test)
    rate_afresh(study, list(Question.objects.all()), raters=[rater, partner], by=by)
    assert "On 1 card rated afresh, the earlier ratings had been shown" in methods(test)


def test_pairs_of_repeats_alone_are_not_called_all_the_same(study, lead, rater, partner, client_of):
    test = one_question(study, ["same", "same"])
    deal(test, [rater, partner], merge_identical=False)
    repeat = Card.objects.get(is_repeat=True).assignments.values_list("public_id", flat=True)
    for user, value in ((rater, 0), (partner, 1)):
        send(study, user, next(c for c in waiting(study, user) if c.id in repeat), value)
    assert "undefined: only repeats were rated twice" in methods(test)
    for page in ("", f"{test.pk}/", f"{test.pk}/further/"):
        assert client_of(lead).get(f"{study.url}agreement/{page}").status_code == 200


def test_answers_repeated_across_story_cards_are_not_called_distinct(study, rater, partner):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "a", {"1": ["11"] * 8, "2": ["11", "00", *["11"] * 6]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    assert "12 answers on distinct cards" in methods(test)
