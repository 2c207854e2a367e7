"""Cached counts must say what a full count says."""

import random
from collections import Counter

import pytest
from django.db.models import Max

from runs.erasure import erase_sitting
from runs.models import Question, Sitting
from scoring.agreement import pairs
from scoring.agreement.kappa import agreement_of
from scoring.agreement.pairs import VALUES, paired
from scoring.blinding.locks import lock_own_ratings
from scoring.models import Assignment, Submission
from scoring.rating.desk import rated_cards
from scoring.rating.rounds import rate_afresh
from tests import making
from tests.rating import deal, one_question, rate_all, send, waiting
from tomlab.labs.audit import Actor


def live_cells(test):
    return +sum((a.by_response for a in agreement_of(test)), Counter())


def joined_cells(test):
    cells = Counter()
    for first, second, weight in paired([test]).values_list(*VALUES, "slot__weight"):
        cells[first, second] += weight
    return +cells


@pytest.mark.parametrize("seed", range(3))
def test_it_follows_ratings_twins_erasure_and_rating_afresh(study, rater, partner, by, seed):
    chance, team = random.Random(seed), [rater, partner]
    test, other = (
        one_question(study, list("aabbccdefhijklm")),
        one_question(study, list("xy"), "sct"),
    )
    deal(test, team)
    deal(other, team)

    def rate():
        for card in waiting(study, user := chance.choice(team))[:5]:
            rate_one(user, card)

    def rate_one(user, card):
        answer = card.face.answers[0]
        given = [
            {"answer": 0, "criterion": c, "value": chance.randrange(2)} for c in answer.criteria
        ]
        send(study, user, card, ratings=given)

    def revise():
        user = chance.choice(team)
        for card in rated_cards(study.memberships.get(user=user), 1):
            if chance.random() < 0.6:
                rate_one(user, card)
            else:
                send(study, user, card, action="withdraw")

    def twin():
        making.run(test, f"later {test.runs.count()}", {"1": [chance.choice("abg")]})
        deal(test, team)

    def erase():
        erase_sitting(chance.choice(Sitting.objects.filter(run__test=test).order_by("pk")), by=by)

    def afresh():
        rate_afresh(study, Question.objects.filter(story__test=test), raters=team, by=by)

    steps = [rate] * 22 + [revise] * 8 + [twin, twin, erase, erase, afresh]
    seen = set()
    for step in chance.sample(steps, len(steps)):
        step()
        assert live_cells(test) == joined_cells(test)
        seen.add(str(live_cells(test)))
    assert len(seen) > 5


def test_only_a_story_that_changed_is_counted_again(study, rater, partner, monkeypatch):
    test = making.small_test(study, questions=1)
    making.run(test, "model", {"1": ["a", "b"]})
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    counted, count = [], pairs._grouped
    monkeypatch.setattr(pairs, "_grouped", lambda rows: counted.append(len(rows)) or count(rows))
    for done, card in enumerate(waiting(study, partner), 1):
        send(study, partner, card, 0)
        assert live_cells(test) == live_cells(test) == {(1, 0): done}
    assert counted == [1, 1]


def test_what_one_reader_had_counted_does_not_reach_a_rater_who_can_revise(study, rater, partner):
    test = one_question(study, ["a"])
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    rate_all(study, partner, lambda text: 0)
    for _ in range(2):
        assert live_cells(test) == {(1, 0): 1}
        assert agreement_of(test, rater) == []
    lock_own_ratings(study, by=Actor(rater))
    assert agreement_of(test, rater)[0].distinct == {(1, 0): 1}


def test_a_rating_that_is_committed_after_a_later_one_is_not_missed(study, rater, partner):
    test = one_question(study, ["a"])
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    (card,) = waiting(study, partner)
    note = Submission.objects.get()
    note.pk, note.client_id, note.action = note.pk + 1000, card.id, "note"
    note.save()
    assert live_cells(test) == {}
    last = Submission.objects.aggregate(last=Max("pk"))["last"]
    rate_all(study, partner, lambda text: 0)
    move_to(Submission.objects.get(assignment__rater__user=partner), last - 1)
    assert live_cells(test) == {(1, 0): 1}


def test_a_rating_that_arrives_during_a_count_and_is_withdrawn_is_not_kept(
    study, rater, partner, monkeypatch
):
    test = one_question(study, ["a"])
    deal(test, [rater, partner])
    rate_all(study, rater, lambda text: 1)
    (card,) = waiting(study, partner)
    count = pairs._all_of_stories
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(
            pairs,
            "_all_of_stories",
            lambda *texts, tests: send(study, partner, card, 0) and count(*texts, tests=tests),
        )
        assert live_cells(test) == {(1, 0): 1}
    (rated,) = rated_cards(study.memberships.get(user=partner), 1)
    send(study, partner, rated, action="withdraw")
    assert live_cells(test) == {}


def move_to(submission, pk):
    """Give it an id that was drawn earlier."""
    Assignment.objects.filter(counted=submission).update(counted=pk, latest=pk)
    submission.ratings.update(submission=pk)
    Submission.objects.filter(pk=submission.pk).update(id=pk)
