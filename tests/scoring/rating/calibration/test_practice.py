import pytest

from runs.models import Wording
from scoring.agreement.kappa import agreement_of
from scoring.rating.assignment import hand_over, raise_overlap, rater_for
from scoring.rating.calibration import calibrations, practice
from scoring.report.methods.ratings import rating_sentences
from tests import making
from tests.rating import deal, one_question, rate_by_digits, score, waiting


def test_a_pass_mark_holds_cards_back_and_practice_stays_out_of_kappa(study, rater, partner, by):
    test = one_question(study, ["11", "00"])
    deal(test, [rater, partner])
    calibration = calibrations.start_calibration(test, by=by)
    card = {"text": "practice", "reference": {"score": 1}, "explanation": "It is right."}
    calibrations.add_card(calibration, wording=Wording.objects.get(), **card)
    calibrations.open_calibration(calibration, raters=[rater], pass_mark=100, by=by)
    member, card_id = study.memberships.get(user=rater), calibration.cards.get().public_id
    trainee = practice.find_trainee(member, calibration.pk)
    for value in (0, 1):  # the second comes after the reference was shown
        assert not practice.rate(member, trainee, card_id, score(value)).matches
    assert not waiting(study, rater)
    practice.try_again(member, trainee)
    assert practice.rate(member, trainee, card_id, score(1)).matches
    rate_by_digits(study, rater, partner)
    assert agreement_of(test)[0].matrix == [[1, 0], [0, 1]]
    methods = " ".join(rating_sentences(test))
    assert "1 of the 2 raters" in methods and "0% of 1 practice rating" in methods


@pytest.mark.parametrize("replaces", [True, False])
def test_whoever_joins_an_open_round_has_to_reach_the_pass_mark(
    study, rater, partner, by, client_of, replaces
):
    test = one_question(study, ["one", "two"])
    calibration = calibrations.start_calibration(test, by=by)
    card = {"text": "practice", "reference": {"score": 1}, "explanation": "It is right."}
    calibrations.add_card(calibration, wording=Wording.objects.get(), **card)
    calibrations.open_calibration(calibration, raters=[rater], pass_mark=100, by=by)
    round = deal(test, [rater], overlap=0)
    if replaces:
        hand_over(round, leaver=rater_for(study, rater), successors=[partner], by=by)
    else:
        raise_overlap(round, overlap=1, raters=[partner], by=by)
    assert waiting(study, partner) == []
    assert client_of(by.user).get(f"{study.url}rounds/").text.count(">practising<") == 2
    member = study.memberships.get(user=partner)
    trainee = practice.find_trainee(member, calibration.pk)
    practice.rate(member, trainee, calibration.cards.get().public_id, score(1))
    assert len(waiting(study, partner)) == 2


def test_whoever_joins_in_a_later_round_has_to_reach_the_pass_mark(study, rater, partner, by):
    test = one_question(study, ["one"])
    calibration = calibrations.start_calibration(test, by=by)
    card = {"text": "practice", "reference": {"score": 1}, "explanation": "It is right."}
    calibrations.add_card(calibration, wording=Wording.objects.get(), **card)
    calibrations.open_calibration(calibration, raters=[rater], pass_mark=100, by=by)
    deal(test, [rater], overlap=0)
    making.run(test, "later", {"1": ["two"]})
    deal(test, [partner], overlap=0)
    assert waiting(study, partner) == []
