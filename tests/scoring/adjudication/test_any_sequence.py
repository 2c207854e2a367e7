"""Random sequences of rating, revising, leaving, discussing and deciding."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from scoring.adjudication import decisions, referrals
from scoring.adjudication.cases import case_of, disputes, next_dispute, referred, revision_of
from scoring.agreement.kappa import agreement_of
from scoring.models import Assignment, Card
from scoring.rating.assignment import hand_over, rater_for
from scoring.rating.desk import rated_cards
from tests import making
from tests.rating import deal, decide_next, one_question, say, score, send, waiting
from tomlab.errors import InputError


@pytest.mark.parametrize("seed", range(6))
def test_each_card_ends_with_its_raters_and_no_step_after_a_lock_changes_kappa(study, by, seed):
    chance = random.Random(seed)
    team = [making.member(study, f"rater-{number}") for number in range(4)]
    test = one_question(study, [f"answer {number}" for number in range(8)])
    round = deal(test, team, overlap=0.75)
    due = dict(Card.objects.values_list("pk", "ratings_due"))
    standing = {text: {} for text in Card.objects.values_list("slots__text", flat=True)}
    locked = set()  # with `standing`, this test's own record of what must count

    def rate(user, cards, value):
        for card in chance.sample(cards, min(len(cards), 1)):
            text, action = card.face.answers[0].text, "withdraw" if value is None else "rate"
            send(study, user, card, *[value] * (value is not None), action=action)
            if text not in locked:
                standing[text][user.pk] = value

    def revise(user):
        own = rated_cards(study.memberships.get(user=user), 10)
        rate(user, own, chance.choice([0, 1, 0, 1, None]))

    def leave(user):
        others = [other for other in team if other != user]
        hand_over(round, leaver=rater_for(study, user), successors=others, by=by)

    def refer(user):
        cards = disputes(study, None)
        locked.update(cards.values_list("slots__text", flat=True))
        referrals.refer(study, cards, third_rater=None, by=by)

    def discuss(user):
        for card in referred(study, None):
            proposal = case_of(card).proposal
            if proposal and chance.random() < 0.7:
                say(study, user, card, "confirmation", proposal=proposal)
            else:
                say(study, user, card, "proposal", chance.randrange(2), proposal=proposal)

    def decide(user):
        card = chance.choice(Card.objects.order_by("slots__text"))
        decisions.open_card(card, by=by)
        locked.add(card.slots.get().text)
        how = {"reason": "Why", "based_on": revision_of(card), "by": by}
        if chance.random() < 0.3:
            decisions.reopen(card, **how)
        else:
            decisions.decide(card, values=score(chance.randrange(2)), **how)

    def next_card(user):
        rate(user, waiting(study, user), chance.randrange(2))

    def check():
        pairs = [[v for _, v in sorted(r.items()) if v is not None] for r in standing.values()]
        counted = +sum((found.distinct for found in agreement_of(test)), Counter())
        assert counted == Counter(tuple(pair) for pair in pairs if len(pair) == 2)

    for step in chance.choices(
        [next_card, revise, leave, refer, discuss, decide], [7, 5, 1, 2, 4, 2], k=60
    ):
        with suppress(InputError):
            step(chance.choice(team))
        check()
    for user in team:
        while waiting(study, user):
            next_card(user)
    referrals.take_back(study, referred(study, None), by=by)
    while next_dispute(study, None):
        decide_next(study, by, 1)
    check()
    rated = Assignment.objects.filter(state="rated").values_list("card", "rater__user")
    assert Counter(card for card, _ in set(rated)) == due
    assert set(Card.objects.values_list("state", flat=True)) == {"settled"}
