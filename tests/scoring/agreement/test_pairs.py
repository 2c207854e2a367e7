"""The live pages catch up on what changed, and must say what a full count says."""

import random
from collections import Counter

import pytest
from django.db.models import Max

from runs.erasure import erase_sitting
from runs.models import Question, Sitting
from scoring.agreement import pairs
from scoring.agreement.kappa import agreements_from
from scoring.agreement.pairs import VALUES, live_tallies, paired
from scoring.models import Assignment, Submission
from scoring.rating.desk import rated_cards
from scoring.rating.rounds import rate_afresh
from tests import making
from tests.rating import deal, one_question, rate_all, send, waiting


def live_cells(test):
    return +sum((a.by_response for a in agreements_from(test, live_tallies(test))), Counter())


def joined_cells(test):
    cells = Counter()
    for first, second, weight in paired(test).values_list(*VALUES, "slot__weight"):
        cells[first, second] += weight
    return +cells


@pytest.fixture
def full_counts(monkeypatch):
    made, count = [], pairs.pairs_of
    monkeypatch.setattr(pairs, "pairs_of", lambda test: made.append(test) or count(test))
    return made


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


def test_new_ratings_need_no_full_count(study, rater, partner, full_counts):
    test = one_question(study, ["a", "b"])
    deal(test, [rater, partner])
    assert live_cells(test) == {}
    rate_all(study, rater, lambda text: 1)
    rate_all(study, partner, lambda text: int(text == "a"))
    assert live_cells(test) == {(1, 1): 1, (1, 0): 1}
    assert len(full_counts) == 1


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


def move_to(submission, pk):
    """Give it an id that was drawn earlier."""
    Assignment.objects.filter(counted=submission).update(counted=pk, latest=pk)
    submission.ratings.update(submission=pk)
    Submission.objects.filter(pk=submission.pk).update(id=pk)
