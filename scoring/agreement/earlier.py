"""Kappa as it stood before the raters first talked, and before a question was rated afresh."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Max, Min, Q

from runs.models import Test
from scoring.adjudication.models import Referral
from scoring.agreement.counting import Agreement, agreements_from
from scoring.agreement.pairing import Tally, asked_by_wording
from scoring.agreement.tallying import tallies_of
from scoring.rating.locks import hidden_ids
from scoring.rating.models import Rating, Round, Slot, Submission
from scoring.rating.sight import story_codes
from tomlab.labs.models import User


def before_discussion(test: Test, reader: User | None = None) -> list[Agreement] | None:
    """From each rater's last independent rating at the time; None if no card was discussed.

    Later ratings are still independent card by card, but the raters have by then compared notes.
    """
    discussions = Referral.objects.filter(card__test=test, third_rater=None)
    start = discussions.aggregate(first=Min("at"))["first"]
    if start is None:
        return None
    counting = Submission.objects.filter(
        assignment__card__test=test,
        action__in=[Submission.Action.RATE, Submission.Action.WITHDRAW],
        independent=True,
        stale=False,
        at__lt=start,
    )
    # Joined here: with stale statistics, PostgreSQL would run a subquery once for each rating.
    last = counting.values_list("assignment", "assignment__rater").annotate(Max("pk"))
    raters = {submission: rater for _, rater, submission in last}
    slots = Slot.objects.filter(card__test=test, card__is_repeat=False)
    slots = slots.exclude(successor__card__round__opened_at__lt=start)
    hidden = hidden_ids(test, reader)
    placed = slots.values_list("pk", "wording", "card")
    wordings = {slot: wording for slot, wording, card in placed if card not in hidden}
    ratings = Rating.objects.filter(slot__card__test=test)
    rows = ratings.values_list("submission", "slot", "criterion", "value")
    given = defaultdict(list)
    by_rater = sorted((raters[sent], sent, *rest) for sent, *rest in rows if sent in raters)
    for rater, sent, slot, name, value in by_rater:
        if slot in wordings:
            given[slot, name].append((rater, value, [sent]))
    asked, scheme = asked_by_wording(test), test.scheme
    seats, by_story = ("First rater", "Second rater"), scheme.card == "story"
    found = {
        (controls, criterion.name): Agreement(criterion, seats, controls, has_story_cards=by_story)
        for controls in (False, True)
        for criterion in scheme.criteria
    }
    for (slot, name), both in given.items():
        if len(both) == 2:
            about, (who, cell, ids) = asked[wordings[slot]], zip(*both, strict=True)
            agreement = found[about.role in scheme.control_roles, name]
            agreement.distinct[cell] += 1
            agreement.tallies.append(Tally(about, name, False, who, cell, 1, 1, ids))
    return [agreement for agreement in found.values() if agreement.distinct]


class Rerating(NamedTuple):
    round: int
    questions: list[str]
    # Both on the main criterion; None while there is no complete pair.
    before: Agreement | None
    after: Agreement | None


def reratings(test: Test, reader: User | None = None) -> list[Rerating]:
    replaced = Slot.objects.filter(card__test=test, successor__isnull=False)
    rounds = Round.objects.filter(pk__in=replaced.values("successor__card__round"))
    found, stories = [], story_codes(test, reader)
    for round in rounds:
        slots = replaced.filter(successor__card__round=round)
        codes = slots.order_by("wording__question").values_list(
            "wording__question__story", "wording__question__code"
        )
        named = (f"{stories[story]}, question {question}" for story, question in codes.distinct())
        before = _main(test, Q(successor__card__round=round), reader)
        after = _main(test, Q(card__round=round), reader)
        found.append(Rerating(round.number, list(dict.fromkeys(named)), before, after))
    return found


def _main(test: Test, where: Q, reader: User | None) -> Agreement | None:
    name = test.scheme.main_criterion.name
    main = [tally for tally in tallies_of(test, where, reader) if tally.criterion == name]
    return next(iter(agreements_from(test, main)), None)
