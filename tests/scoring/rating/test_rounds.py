from collections import Counter
from itertools import groupby

import pytest

from runs.models import Question, Response, Wording
from scoring.models import Assignment, Card, Holding, Round
from scoring.rating.assignment import hand_over, rater_for
from scoring.rating.cards import Pick, draft_round
from scoring.rating.rounds import open_round
from tests import making
from tests.rating import deal, rate_all, totals, waiting
from tomlab.errors import InputError

Status = Response.Status


def distinct_answers(test, source, sittings):
    count = test.current_wordings().count()
    answers = {str(s): [f"{source} {s}.{q}" for q in range(count)] for s in range(sittings)}
    return making.run(test, source, answers)


def texts(cards):
    return [card.face.answers[0].text for card in cards]


def test_identical_answers_to_one_question_share_a_card_and_its_score(study, rater, partner):
    test = making.small_test(study, kinds=[""])
    making.run(test, "a", {"1": ["box", "box"], "2": [" box\n", "Box"]})
    deal(test, [rater, partner])
    assert sorted(texts(waiting(study, rater))) == ["Box", "box", "box"]
    for user in (rater, partner):
        rate_all(study, user, lambda text: int(text == "box"))
    assert totals(test) == {"1": (2, 2, True), "2": (1, 2, True)}


def test_identical_answers_can_be_rated_each_on_its_own(study, rater, partner):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {"1": ["box"], "2": ["box"]})
    deal(test, [rater, partner], merge_identical=False)
    assert texts(waiting(study, rater)) == ["box", "box"]


def test_a_later_twin_takes_the_score_of_the_card_that_exists(study, rater, partner):
    test = making.small_test(study, kinds=[""], questions=1)
    making.run(test, "a", {"early": ["box"]})
    deal(test, [rater, partner])
    for user in (rater, partner):
        rate_all(study, user, lambda text: 1)
    making.run(test, "b", {"twin": ["box"], "new": ["bag"]})
    deal(test, [rater, partner])
    assert texts(waiting(study, rater)) == ["bag"]
    assert totals(test) == {"early": (1, 1, True), "twin": (1, 1, True), "new": (0, 1, False)}
    assert Card.objects.get(slots__text="box").slots.get().weight == 2


def test_opening_the_same_round_again_deals_nothing(study, rater, partner):
    test = making.small_test(study)
    distinct_answers(test, "a", 1)
    deal(test, [rater, partner])
    with pytest.raises(InputError, match="nothing to rate"):
        deal(test, [rater, partner])
    assert (Round.objects.count(), Assignment.objects.count()) == (1, 8)


def test_answers_without_text_and_open_sittings_reach_no_rater(study, rater, partner):
    test = making.small_test(study)
    making.run(test, "a", {"1": ["text", Status.BLANK, Status.MISSING, Status.FAILED]})
    distinct_answers(test, "b", 1).sittings.update(state="open")
    distinct_answers(test, "c", 1).sittings.update(state="staged")
    round = deal(test, [rater, partner])
    assert texts(waiting(study, rater)) == ["text"]
    assert any("still being collected" in warning for warning in round.settings["warnings"])


def test_each_rater_reads_a_story_once_and_has_an_order_of_their_own(study, rater, partner):
    test = making.small_test(study, kinds=[""] * 4)
    for source in "ab":
        distinct_answers(test, source, 5)
    deal(test, [rater, partner])
    first, second = waiting(study, rater), waiting(study, partner)
    assert len(list(groupby(card.face.story_id for card in first))) == 4
    assert sorted(texts(first)) == sorted(texts(second))
    assert texts(first) != texts(second)
    assert not {card.id for card in first} & {card.id for card in second}
    # Unshuffled, the source would change 7 times; shuffled, about 40.
    assert len(list(groupby(text[0] for text in texts(first)))) > 15


def test_the_share_rated_twice_is_exact_and_spread_over_sources(study, rater, partner):
    test = making.small_test(study)
    for source in "ab":
        distinct_answers(test, source, 10)
    deal(test, [rater, partner], overlap=0.25)
    first, second = set(texts(waiting(study, rater))), set(texts(waiting(study, partner)))
    assert Counter(text[0] for text in first & second) == {"a": 10, "b": 10}
    assert (len(first), len(second), len(first | second)) == (50, 50, 80)


def test_a_round_takes_only_the_picked_runs_kinds_and_questions(study, rater, partner, by):
    test = making.small_test(study, "faux-pas", kinds=["faux pas", "control"])
    picked = distinct_answers(test, "a", 1)
    distinct_answers(test, "b", 1)
    pick = Pick(test, [picked], kinds=["control"], questions=["detection", "belief"])
    open_round(study=study, picks=[pick], raters=[rater, partner], by=by)
    (card,) = waiting(study, rater)
    assert [answer.text for answer in card.face.answers] == ["a 0.8", "a 0.12"]

    deal(test, [rater, partner])
    assert Holding.objects.count() == 32
    rest = next(c for c in waiting(study, rater)[1:] if c.face.answers[0].text == "a 0.8")
    assert [bool(a.criteria) for a in rest.face.answers] == [False, *[True] * 3, False, *[True] * 3]


def test_a_round_of_one_source_carries_a_warning(study):
    test = making.small_test(study)
    runs = [distinct_answers(test, source, 1) for source in "ab"]
    assert "one source" in draft_round([Pick(test, runs[:1])]).warnings[0]
    assert draft_round([Pick(test, runs)]).warnings == []


def test_an_unfit_team_is_refused_and_nothing_is_stored(study, rater, outsider):
    test = making.small_test(study)
    distinct_answers(test, "a", 1)
    with pytest.raises(InputError, match="takes two raters"):
        deal(test, [rater, rater])
    with pytest.raises(InputError, match="Outsider is not a rater"):
        deal(test, [rater, outsider])
    assert not Round.objects.exists()


def test_a_leavers_cards_never_go_to_the_partner_who_has_them(study, rater, partner, lead, by):
    test = making.small_test(study)
    distinct_answers(test, "a", 1)
    round, leaver = deal(test, [rater, partner]), rater_for(study, partner)
    assert hand_over(round, leaver=leaver, successors=[rater], by=by) == 0
    assert hand_over(round, leaver=leaver, successors=[lead], by=by) == 4
    assert (len(waiting(study, partner)), len(waiting(study, lead))) == (0, 4)


def test_without_a_successor_the_partners_rating_stands_alone(study, rater, partner, by):
    test = making.small_test(study)
    distinct_answers(test, "a", 1)
    round = deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    assert totals(test) == {"0": (0, 4, False)}
    hand_over(round, leaver=rater_for(study, partner), successors=[], by=by)
    assert totals(test) == {"0": (4, 4, True)}


def test_the_round_form_previews_without_storing_and_then_opens(
    study, rater, partner, lead, client_of
):
    test = making.small_test(study)
    run = distinct_answers(test, "a", 2)
    form = {f"runs-{test.pk}": run.pk, f"questions-{test.pk}": "2", "percent_twice": 100}
    form["raters"] = [rater.pk, partner.pk]
    url, client = f"{study.url}rounds/new/", client_of(lead)
    preview = client.post(url, form, headers={"HX-Request": "true"}).text
    assert "4 cards" in preview and "one source" in preview
    assert not Round.objects.exists()
    assert client.post(url, form).status_code == 302
    assert {card.face.answers[0].question_id for card in waiting(study, rater)} == {"2"}


def test_the_api_opens_a_round_and_names_what_it_does_not_know(
    study, rater, partner, lead, client_of
):
    distinct_answers(making.small_test(study), "a", 2)
    url, client = f"/api/v1/studies/{study.slug}/rounds/", client_of(lead)
    body = {"raters": [rater.username, partner.username]}
    refused = client.post(url, {**body, "kinds": ["fable"]}, "application/json")
    assert refused.status_code == 400 and "fable" in refused.json()["problems"][0]
    opened = client.post(url, {**body, "overlap": 0.5}, "application/json").json()
    assert (opened["cards"], opened["rated_twice"]) == (8, 4)
    assert [entry["waiting"] for entry in opened["raters"]] == [6, 6]


def test_a_wording_that_only_one_source_answered_carries_a_warning(study):
    test = making.small_test(study)
    early = distinct_answers(test, "a", 1)
    edited = test.current_wordings().last()
    Wording.objects.filter(pk=edited.pk).update(is_current=False)
    Wording.objects.create(question=edited.question, story_text=edited.story_text, text="New?")
    (warning,) = draft_round([Pick(test, [early, distinct_answers(test, "b", 1)])]).warnings
    assert "different revisions of S2." in warning


def test_a_multiple_choice_card_shows_the_letters_that_models_answer_by(study, rater):
    test = making.small_test(study, kinds=[""], questions=1)
    Question.objects.update(type="choice")
    Wording.objects.update(options=["Bag", "Box"])
    making.run(test, "a", {"1": ["B"]})
    deal(test, [rater], overlap=0)
    assert waiting(study, rater)[0].face.answers[0].options == ["A. Bag", "B. Box"]
