"""What erasing a person removes from scoring. `runs/erasure.py` has the rest, and calls this.

- Rounds: the cards that only they stood behind, with ratings, notes, discussions and decisions,
  and the masked phrases that only they used. A card that someone else answered identically stays.
- The manual and calibration: examples and practice cards that were made from those cards.
- Exclusions of others: a typed reason that names their id.
- Frozen results: their part, those examples and reasons, and the name of a source that goes with
  them. The results then say how many were erased, and their kappa stays as it was.
- Reports and bundles that are being made or wait for download: all of the study's.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

import yaml
from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Greatest

from runs.erasure import ERASED, names_any
from runs.models import Manual, Response, Sitting, Test
from scoring.blinding.masks import says
from scoring.models import (
    Card,
    FrozenSitting,
    FrozenTest,
    Holding,
    PracticeCard,
    Round,
    Slot,
)
from scoring.models.results import discard_printouts
from scoring.results.snapshots import PackedSitting, PackedTest, pack, unpack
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
    _erase_from_snapshots(test, sittings, emptied_runs)
    _forget_masks(test.study_id, sittings)
    _forget_examples(test.pk, Card._base_manager.filter(response__sitting__in=sittings))
    # An imported card is deleted with its response.
    # Asked for cards without a response, SQLite would begin by walking all of them.
    holdings = Holding.objects.filter(response__sitting__in=sittings)
    holdings = holdings.exclude(slot__card__response__gt=0)
    theirs = _with_earlier(set(holdings.values_list("slot__card", flat=True)))
    list(
        Card._base_manager.filter(pk__in=theirs)
        .select_for_update()
        .order_by("pk")
        .values_list("pk")
    )
    for sitting in set(holdings.values_list("response__sitting", flat=True)):
        own = holdings.filter(response__sitting=sitting)
        _lighten(dict(own.values_list("slot", "round__number")))
    holdings.delete()
    still_held = Holding.objects.filter(slot__card__in=theirs).values_list("slot__card", flat=True)
    unlinked = Card._base_manager.filter(pk__in=theirs - _with_earlier(set(still_held)))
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
            manual.examples = _without_example(manual.examples, text)
            manual.save(update_fields=["examples"])
        PracticeCard._base_manager.filter(wording__question=question, text=text).delete()
        _erase_example_from_snapshots(test_id, text)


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
    dealt = Card._base_manager.filter(test=test_id, response=None)
    repeats = dealt.filter(fingerprint__in=fingerprints).order_by("-pk")
    earliest = set(dict(repeats.values_list("fingerprint", "pk")).values())
    with_copies = _closure(earliest, "card__in", "successor__card")
    Card._base_manager.filter(pk__in=with_copies).update(is_repeat=False)


def _forget_masks(study: int, sittings: QuerySet[Sitting]) -> None:
    """A lead may have masked a name or a turn of phrase. It stays if someone else used it too."""
    own = Response.objects.filter(sitting__in=sittings).values_list("text", flat=True)
    others = Response.objects.filter(sitting__run__test__study=study).exclude(sitting__in=sittings)

    def is_theirs_alone(phrase: str) -> bool:
        texts = others.values_list("text", flat=True)
        is_theirs = any(says(text, phrase) for text in own)
        return is_theirs and not any(says(text, phrase) for text in texts.iterator())

    for round in Round._base_manager.select_for_update(no_key=True).filter(study=study):
        masks = round.settings.get("masks", [])
        # Replaced, not dropped, so that the round still says how many it masked.
        if (left := [ERASED if is_theirs_alone(mask) else mask for mask in masks]) != masks:
            round.settings["masks"] = left
            round.save(update_fields=["settings"])


def _erase_from_snapshots(
    test: Test, sittings: QuerySet[Sitting], emptied_runs: Collection[int]
) -> None:
    """Call it holding the study's row lock, which `freeze` takes as well."""
    held = FrozenSitting.objects.filter(sitting_id__in=sittings.values("pk"))
    for frozen, count in held.order_by().values_list("frozen_test").annotate(Count("pk")):
        FrozenTest.objects.filter(pk=frozen).update(erased=F("erased") + count)
    held.delete()
    _erase_from_reasons(test, sittings)
    if emptied_runs:
        _erase_sources(test, emptied_runs)
    discard_printouts(test.study_id)


def _erase_sources(test: Test, runs: Collection[int]) -> None:
    """An upload's source may be named after its file, and that after a person."""
    for head in _rewritten_heads(test.pk):
        head.account.runs[:] = [
            replace(run, source=ERASED) if run.id in runs else run for run in head.account.runs
        ]


def _erase_from_reasons(test: Test, sittings: QuerySet[Sitting]) -> None:
    """The reason for excluding someone or something else may speak of them."""
    others = test.exclusions.exclude(sitting__in=sittings)
    if not others:
        return
    staying = Sitting.objects.filter(run__test=test).exclude(pk__in=sittings)
    labels = set(
        sittings.exclude(label__in=staying.values("label")).values_list("label", flat=True)
    )
    naming = [one.pk for one in others if names_any(one.reason, labels)]
    test.exclusions.filter(pk__in=naming).update(reason=ERASED)
    for head in _rewritten_heads(test.pk):
        head.dataset.exclusions = [
            (what, ERASED if names_any(why, labels) else why)
            for what, why in head.dataset.exclusions
        ]
    for frozen in FrozenSitting.objects.filter(sitting_id__in=others.values("sitting")):
        content: PackedSitting = unpack(PackedSitting, frozen.packed)
        if names_any(content.record.excluded_for, labels):
            content.record.excluded_for = ERASED
            frozen.packed = pack(content)
            frozen.save(update_fields=["packed"])


def _rewritten_heads(test_id: int) -> Iterator[PackedTest]:
    """Each is stored again with what the loop's body changes in it."""
    for frozen in FrozenTest.objects.filter(test=test_id):
        yield (head := unpack(PackedTest, frozen.packed))
        frozen.packed = pack(head)
        frozen.save(update_fields=["packed"])


def _without_example(examples: dict, text: str) -> dict:
    return {level: [one for one in texts if one != text] for level, texts in examples.items()}


def _erase_example_from_snapshots(test_id: int, text: str) -> None:
    """Frozen results hold the test with its manual."""
    for head in _rewritten_heads(test_id):
        document = yaml.safe_load(head.materials.test_file)
        for question in (q for story in document["stories"] for q in story["questions"]):
            for worded in question["wordings"].values():
                if "examples" in worded:
                    worded["examples"] = _without_example(worded["examples"], text)
        file = yaml.safe_dump(document, allow_unicode=True, sort_keys=False)
        head.materials = replace(head.materials, test_file=file)
