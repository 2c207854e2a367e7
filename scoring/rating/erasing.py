"""Taking people's answers out of the rounds and snapshots that hold them."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest

from runs.models import Manual, Sitting, Test
from scoring.blinding.forgetting import forget_masks
from scoring.calibration.models import PracticeCard
from scoring.rating.models import Card, Holding, Slot
from scoring.results.erasing import (
    erase_example_from_snapshots,
    erase_from_snapshots,
    without_example,
)
from tomlab.labs.models import Study


@transaction.atomic
def forget_sittings(
    test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int] = ()
) -> None:
    """Let go of these sittings' responses, and delete the cards that were theirs alone.

    A card goes or stays whole. Its context slots hold nothing, yet show the sitting's text, so they
    go with it; a card that another sitting links to is that one's word for word, context included.
    """
    # The lock under which a round is opened, so that no twin is linked to a card as it goes.
    Study.objects.select_for_update(no_key=True).get(pk=test.study_id)
    erase_from_snapshots(test, sittings, emptied_runs)
    forget_masks(test.study_id, sittings)
    holdings = Holding.objects.filter(response__sitting__in=sittings)
    theirs = _with_earlier(set(holdings.values_list("slot__card", flat=True)))
    list(Card.objects.filter(pk__in=theirs).select_for_update().order_by("pk").values_list("pk"))
    for sitting in set(holdings.values_list("response__sitting", flat=True)):
        own = holdings.filter(response__sitting=sitting)
        _lighten(dict(own.values_list("slot", "round__number")))
    holdings.delete()
    still_held = Holding.objects.filter(slot__card__in=theirs).values_list("slot__card", flat=True)
    unlinked = Card.objects.filter(pk__in=theirs - _with_earlier(set(still_held)))
    firsts = set(unlinked.filter(is_repeat=False).values_list("fingerprint", flat=True))
    _forget_examples(test.pk, unlinked)
    unlinked.delete()
    _promote_repeats(test.pk, firsts)


def _forget_examples(test_id: int, cards: QuerySet[Card]) -> None:
    """A decided answer may have been copied into the manual, and from there to practice cards."""
    decided = Slot.objects.filter(card__in=cards, decisions__isnull=False)
    for question, text in set(decided.values_list("wording__question", "text")):
        manuals = list(Manual.objects.filter(wording__question=question).order_by("pk"))
        holding = [m for m in manuals if any(text in texts for texts in m.examples.values())]
        if not holding or holding[0] == manuals[0]:  # the test's author wrote it first
            continue
        for manual in holding:
            manual.examples = without_example(manual.examples, text)
            manual.save(update_fields=["examples"])
        PracticeCard.objects.filter(wording__question=question, text=text).delete()
        erase_example_from_snapshots(test_id, text)


def _with_earlier(cards: set[int]) -> set[int]:
    """A card that was rated afresh has passed its holdings on, but still shows the answers."""
    return _closure(cards, "successor__card__in", "card")


def _closure(cards: set[int], known_as: str, leads_to: str) -> set[int]:
    found, new = set(cards), cards
    while new:
        slots = Slot.objects.filter(**{known_as: new}).exclude(successor=None)
        new = set(slots.values_list(leads_to, flat=True)) - found
        found |= new
    return found


def _lighten(joined_in: dict[int, int]) -> None:
    """One response fewer on each slot, and on the earlier slots that it was on since that round."""
    while joined_in:
        Slot.objects.filter(pk__in=joined_in).update(weight=Greatest(F("weight") - 1, 0))
        earlier = Slot.objects.filter(successor__in=joined_in)
        rows = earlier.values_list("pk", "successor__pk", "successor__card__round__number")
        joined_in = {pk: joined_in[heir] for pk, heir, round in rows if joined_in[heir] < round}


def _promote_repeats(test_id: int, fingerprints: Collection[str]) -> None:
    """Kappa counts the first of identical cards. Where that one has gone, the next is first."""
    repeats = Card.objects.filter(test=test_id, fingerprint__in=fingerprints).order_by("-pk")
    earliest = set(dict(repeats.values_list("fingerprint", "pk")).values())
    with_copies = _closure(earliest, "card__in", "successor__card")
    Card.objects.filter(pk__in=with_copies).update(is_repeat=False)
