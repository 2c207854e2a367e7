"""Kappa as it stood before the raters first talked, and before a question was rated afresh."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Max, Min, Q

from runs.models import Test
from scoring.adjudication.models import Referral
from scoring.agreement.counting import Agreement, agreements_from
from scoring.agreement.pairing import asked_by_wording
from scoring.agreement.tallying import tallies_of
from scoring.rating.models import Rating, Round, Slot, Submission


def before_discussion(test: Test) -> list[Agreement] | None:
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
    wordings = dict(slots.values_list("pk", "wording"))
    ratings = Rating.objects.filter(slot__card__test=test)
    rows = ratings.values_list("submission", "slot", "criterion", "value")
    given = defaultdict(list)
    for _, slot, name, value in sorted((raters[s], *rest) for s, *rest in rows if s in raters):
        if slot in wordings:
            given[slot, wordings[slot], name].append(value)
    asked, scheme = asked_by_wording(test), test.scheme
    found = {
        (controls, criterion.name): Agreement(criterion, ("First rater", "Second rater"), controls)
        for controls in (False, True)
        for criterion in scheme.criteria
    }
    for (_, wording, name), values in given.items():
        if len(values) == 2:
            found[asked[wording].role in scheme.control_roles, name].distinct[
                values[0], values[1]
            ] += 1
    return [agreement for agreement in found.values() if agreement.distinct]


class Rerating(NamedTuple):
    round: int
    questions: list[str]
    # Both on the main criterion; None while there is no complete pair.
    before: Agreement | None
    after: Agreement | None


def reratings(test: Test) -> list[Rerating]:
    replaced = Slot.objects.filter(card__test=test, successor__isnull=False)
    rounds = Round.objects.filter(pk__in=replaced.values("successor__card__round"))
    found = []
    for round in rounds:
        slots = replaced.filter(successor__card__round=round)
        codes = slots.order_by("wording__question").values_list(
            "wording__question__story__code", "wording__question__code"
        )
        questions = [f"{story}, question {question}" for story, question in codes.distinct()]
        before = _main(test, Q(successor__card__round=round))
        found.append(Rerating(round.number, questions, before, _main(test, Q(card__round=round))))
    return found


def _main(test: Test, where: Q) -> Agreement | None:
    main = [t for t in tallies_of(test, where) if t.criterion == test.scheme.main_criterion.name]
    return next(iter(agreements_from(test, main)), None)
