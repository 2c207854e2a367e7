"""Only people skip follow-ups, so in a round with skips every source is treated as if it did."""

import pytest
from django.urls import reverse

from runs.models import Response
from scoring.adjudication.cases import case_of, next_dispute
from scoring.adjudication.decisions import open_card
from scoring.agreement.kappa import agreement_of
from scoring.scores.final import scored_responses
from tests import making
from tests.rating import deal, decide_next, rate_all, send, totals, waiting
from tomlab.errors import InputError

SKIPPED = [Response.Status.SKIPPED] * 5
RIGHT = ["right"] * 5
CONTROLS = ["right", "right"]


def score(text):
    return int(text.startswith("right"))


@pytest.fixture
def test(study):
    test = making.small_test(study, "faux-pas", kinds=["faux pas", "control"])
    making.run(
        test, "people", {"person": ["no", *SKIPPED, *CONTROLS, "right: no", *SKIPPED, *CONTROLS]}
    )
    making.run(
        test,
        "model",
        {"model": ["no!", *RIGHT, *CONTROLS, "right: no!", *["wrong maybe"] * 5, *CONTROLS]},
    )
    return test


def test_cards_of_both_sources_hold_back_the_same_follow_ups(test, study, rater, partner):
    deal(test, [rater, partner])
    for card in waiting(study, rater):
        assert [a.follows_up for a in card.face.answers] == [False, *[True] * 5, False, False]
        assert card.face.answers[0].value_of_no == {"S1": 0, "S2": 1}[card.face.story_id]


def test_after_a_no_both_sources_get_the_same_scores(test, study, rater, partner):
    deal(test, [rater, partner])
    for user in (rater, partner):
        rate_all(study, user, score)
    values = [response.scores["score"].value for response in scored_responses(test)]
    assert values[:16] == values[16:] == [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    assert totals(test) == {"person": (0, 6, True), "model": (0, 6, True)}


def test_follow_ups_cannot_be_rated_after_a_no(test, study, rater, partner):
    deal(test, [rater, partner], levelled=False)
    card = next(card for card in waiting(study, rater) if card.face.answers[0].text == "no!")
    with pytest.raises(InputError, match="answer 1 of this card is not rated"):
        send(study, rater, card, 0, 1, 1, 1, 1, 1, 1, 1)


def test_a_decision_for_yes_uses_the_follow_ups_that_one_rater_saw(test, study, rater, partner, by):
    Response.objects.filter(text="no!").update(text="hard to say")
    deal(test, [rater, partner])
    rate_all(study, rater, score)
    rate_all(study, partner, lambda text: int(score(text) or text == "hard to say"))
    assert totals(test)["model"] == (0, 6, False)
    decide_next(study, by, 1)
    assert totals(test)["model"] == (6, 6, True)


def test_withheld_follow_ups_are_decided_if_the_gate_is_a_yes_after_all(
    test, study, rater, partner, by
):
    deal(test, [rater, partner], levelled=False)
    rate_all(study, rater, score)
    rate_all(study, partner, lambda text: int(score(text) or text == "no!"))
    card = open_card(next_dispute(study, None), by=by)
    assert [answer.text for answer in case_of(card).face.answers] == ["no!", *[""] * 5, *CONTROLS]
    decide_next(study, by, 1)
    assert [answer.text for answer in case_of(card).face.answers] == ["no!", *RIGHT, *CONTROLS]
    assert totals(test)["model"] == (1, 6, False)
    decide_next(study, by, 1)
    assert totals(test)["model"] == (6, 6, True)


@pytest.mark.parametrize(
    ("answer", "is_withheld"),
    [
        ("Non, personne.", True),  # since somebody skipped after "Non"
        ("**No**. Everyone was polite.", True),
        ("I don't think so.", True),
        ("Nein, niemand.", True),
        ("Yes, she did not know.", False),
        ("Nora should not have said that.", False),
    ],
)
def test_follow_ups_to_a_no_look_as_if_they_were_skipped(study, rater, answer, is_withheld):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "people", {"person": ["Non", *SKIPPED, "a", "b"]})
    making.run(test, "model", {"model": [answer, *RIGHT, "c", "d"]})
    deal(test, [rater], overlap=0)
    person, model = sorted((c.face.answers for c in waiting(study, rater)), key=lambda a: a[6].text)
    assert (person[1:6] == model[1:6]) == is_withheld


def test_cards_that_differ_only_in_what_is_withheld_count_once_in_kappa(study, rater, partner):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "people", {"person": ["no", *SKIPPED, *CONTROLS]})
    making.run(test, "model", {n: ["No.", *[f"reason {n}"] * 5, *CONTROLS] for n in "12"})
    deal(test, [rater, partner])
    for user in (rater, partner):
        rate_all(study, user, score)
    assert agreement_of(test)[0].distinct == {(0, 0): 1}
    assert agreement_of(test)[0].by_response == {(0, 0): 3}


@pytest.mark.parametrize("gate", ["right: yes", "no"])
@pytest.mark.parametrize("round_with_skips", [0, 1])
def test_a_late_twin_takes_its_cards_score_whichever_round_had_skips(
    study, rater, partner, gate, round_with_skips
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    for number in range(2):
        making.run(test, "model", {f"model {number}": [gate, *RIGHT, *CONTROLS]})
        if number == round_with_skips:
            making.run(test, "people", {"person": ["no", *SKIPPED, "other", "words"]})
        deal(test, [rater, partner])
        for user in (rater, partner):
            rate_all(study, user, score)
    assert test.cards.count() == 2
    assert totals(test)["model 0"] == totals(test)["model 1"]
    assert totals(test)["model 1"][2]


def test_without_skips_every_answer_is_rated_on_its_merits(study, rater, partner):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "model", {"1": ["no", *RIGHT, *CONTROLS]})
    deal(test, [rater, partner])
    (card,) = waiting(study, rater)
    assert all(answer.criteria and not answer.follows_up for answer in card.face.answers)


@pytest.mark.parametrize("empty", [Response.Status.MISSING, Response.Status.BLANK])
def test_follow_ups_left_empty_after_a_no_in_words_are_a_gap_too(study, rater, empty):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "people", {"person": ["No, nobody did.", *[empty] * 5, "a", "b"]})
    making.run(test, "model", {"model": ["No, all were kind.", *RIGHT, "c", "d"]})
    deal(test, [rater], overlap=0)
    person, model = (card.face.answers for card in waiting(study, rater))
    assert person[1:6] == model[1:6]


@pytest.mark.parametrize(
    ("opening", "follow_ups"), [("Yes", SKIPPED), ("Well", [*RIGHT[1:], SKIPPED[0]])]
)
def test_one_stray_skip_withholds_nobodys_follow_ups_to_a_yes(study, rater, opening, follow_ups):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "people", {"person": [f"{opening}, she did.", *follow_ups, "a", "b"]})
    making.run(test, "model", {"model": [f"{opening}, Mia did.", *RIGHT, "c", "d"]})
    deal(test, [rater], overlap=0)
    _, model = sorted((c.face.answers for c in waiting(study, rater)), key=lambda a: a[6].text)
    assert [answer.text for answer in model[1:6]] == RIGHT


def test_a_decision_page_does_not_call_withheld_follow_ups_unanswered(
    test, study, lead, rater, partner, by, client_of
):
    deal(test, [rater, partner], levelled=False)
    rate_all(study, rater, score)
    rate_all(study, partner, lambda text: int(score(text) or text == "no!"))
    card = open_card(next_dispute(study, None), by=by)
    page = client_of(lead).get(reverse("case", args=[study.slug, card.public_id])).text
    assert page.count('class="answer"') == 1 + len(CONTROLS)
    assert "No answer" not in page
