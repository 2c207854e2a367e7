"""Rounds, ratings and decisions for tests, through the functions that the pages call."""

import uuid

from scoring.adjudication.cases import case_of, next_dispute
from scoring.adjudication.decisions import decide, open_card
from scoring.adjudication.referrals import NewPost, post
from scoring.rating.cards import Pick
from scoring.rating.desk import Judgement, Sending, next_cards, submit
from scoring.rating.rounds import RoundOptions, open_round
from scoring.scores.totals import sitting_totals
from tests import making
from tomlab.labs.audit import COMMAND, Actor


def deal(test, raters, **options):
    picks = [Pick(test, list(test.runs.all()))]
    options = RoundOptions(**options)
    return open_round(study=test.study, picks=picks, raters=raters, options=options, by=COMMAND)


def waiting(study, user):
    return next_cards(study.memberships.get(user=user), count=10_000)


def send(study, user, card, *scores, **fields):
    """Submit a card, with a score for each of its first answers."""
    ratings = [Judgement(answer=at, criterion="score", value=v) for at, v in enumerate(scores)]
    sending = Sending(**{"id": uuid.uuid4(), "card": card.id, "ratings": ratings, **fields})
    return submit(study.memberships.get(user=user), sending)


def rate_all(study, user, score_of):
    """Rate a whole queue. `score_of` takes an answer's text; "maybe" in it is a marker."""
    for card in waiting(study, user):
        ratings, said_no = [], False
        for answer in card.face.answers:
            if not answer.criteria or (answer.follows_up and said_no):
                continue
            values = {"score": score_of(answer.text), "uncertainty": int("maybe" in answer.text)}
            said_no |= values["score"] == answer.value_of_no
            ratings += [
                Judgement(answer=answer.position, criterion=name, value=values[name])
                for name in answer.criteria
            ]
        send(study, user, card, ratings=ratings)


def decide_next(study, by, value, reason="The manual says so."):
    card = open_card(next_dispute(study, by.user), by=by)
    case = case_of(card)
    values = [
        Judgement(answer=score.answer, criterion=score.criterion, value=value)
        for score in case.scores
        if score.origin == "disputed"
    ]
    decide(card, values=values, reason=reason, based_on=case.revision, by=by)
    return card


def totals(test, scale="total"):
    """By sitting: points, maximum and whether the total is complete."""
    return {
        sitting.label: (found[scale].points, found[scale].maximum, found[scale].complete)
        for sitting, found in sitting_totals(test)
    }


def one_question(study, answers, scheme="correct"):
    test = making.small_test(study, scheme, kinds=[""], questions=1)
    making.run(test, "a", {str(number): [answer] for number, answer in enumerate(answers)})
    return test


def rate_by_digits(study, first, second):
    """An answer's text starts with the two raters' scores."""
    rate_all(study, first, lambda text: int(text[0]))
    rate_all(study, second, lambda text: int(text[1]))


def score(value):
    return [Judgement(answer=0, criterion="score", value=value)]


def say(study, user, card, kind, *value, proposal=None):
    """Post in a card's discussion; a proposal takes a score."""
    values = score(*value) if value else []
    sent = NewPost(id=uuid.uuid4(), kind=kind, text="Because.", values=values, proposal=proposal)
    post(study.memberships.get(user=user), card.public_id, sent, by=Actor(user))


def dealt_test(study, name, answers, raters):
    test = making.small_test(study, name=name, kinds=[""], questions=1)
    making.run(test, "a", {answer: [answer] for answer in answers})
    deal(test, raters)
    return test
