"""What a rater learns from a decision must not reach a rating that kappa counts."""

import pytest

from scoring.adjudication.cases import case_of, disputes
from scoring.adjudication.decisions import add_example, open_card
from scoring.adjudication.referrals import refer
from scoring.agreement.kappa import agreement_of
from scoring.models import Assignment
from scoring.rating.desk import rated_cards
from scoring.rating.rounds import rate_afresh
from tests.rating import deal, decide_next, one_question, rate_all, rate_by_digits, send, waiting


@pytest.mark.parametrize("way", ["decision", "discussion"])
def test_on_a_twin_that_awaits_its_second_rater_the_first_cannot_revise(
    study, rater, partner, by, way
):
    test = one_question(study, ["same", "same"])
    deal(test, [rater, partner], merge_identical=False)
    rate_all(study, rater, lambda text: 0)
    send(study, partner, waiting(study, partner)[0], 1)
    if way == "decision":
        open_card(disputes(study, None).get(), by=by)
    else:
        refer(study, disputes(study, None), third_rater=None, by=by)

    for card in rated_cards(study.memberships.get(user=rater), 2):
        assert card.locked
        assert send(study, rater, card, 1) == "locked"
        assert send(study, rater, card, action="withdraw") == "locked"
    (due,) = waiting(study, partner)
    assert not due.locked
    assert send(study, partner, due, 1) == "saved"
    assert send(study, partner, due, 0) == "locked"  # by now they can see the first card
    assert not Assignment.objects.filter(state="waiting").exists()
    assert agreement_of(test)[0].by_response == {(0, 1): 2}


def test_rated_afresh_an_example_does_not_show_its_own_score(study, rater, partner, by):
    test = one_question(study, ["01 an example", "11 another"])
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    add_example(decided := decide_next(study, by, 1), 0, by=by)
    assert case_of(decided).face.answers[0].manual.examples["1"] == ["01 an example"]
    rate_afresh(study, list(test.stories.get().questions.all()), raters=[rater, partner], by=by)
    answers = [card.face.answers[0] for card in waiting(study, rater)]
    shown = {a.text: "01 an example" in a.manual.model_dump_json() for a in answers}
    assert shown == {"01 an example": False, "11 another": True}
