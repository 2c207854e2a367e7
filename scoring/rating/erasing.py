"""Taking one person's answers out of the rounds that hold them."""

from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce

from runs.models import Sitting
from scoring.rating.models import Card, Holding, Slot
from tomlab.bulk import batches
from tomlab.labs.models import Study


@transaction.atomic
def erase_from_rounds(sitting: Sitting) -> None:
    """Let go of a sitting's responses, and delete the cards that were theirs alone.

    A card goes or stays whole. Its context slots hold nothing, yet show the sitting's text, so they
    go with it; a card that another sitting links to is that one's word for word, context included.
    """
    # The lock under which a round is opened, so that no twin is linked to a card as it goes.
    Study.objects.select_for_update(no_key=True).get(pk=sitting.run.test.study_id)
    holdings = Holding.objects.filter(response__sitting=sitting)
    theirs = Card.objects.filter(pk__in=holdings.values("slot__card"))
    card_ids = list(theirs.select_for_update().order_by("pk").values_list("pk", flat=True))
    holdings.delete()
    held = Holding.objects.filter(slot=OuterRef("pk")).values("slot").annotate(count=Count("pk"))
    for batch in batches(card_ids):
        slots = Slot.objects.filter(card__in=batch)
        slots.update(weight=Coalesce(Subquery(held.values("count")), 0))
        unlinked = Card.objects.filter(pk__in=batch).exclude(
            pk__in=slots.filter(weight__gt=0).values("card")
        )
        firsts = list(unlinked.filter(is_repeat=False).values_list("fingerprint", flat=True))
        unlinked.delete()
        _promote_repeats(sitting.run.test_id, firsts)


def _promote_repeats(test_id: int, fingerprints: list[str]) -> None:
    """Kappa counts the first of identical cards. Where that one has gone, the next is first."""
    repeats = Card.objects.filter(test=test_id, fingerprint__in=fingerprints).order_by("-pk")
    earliest = dict(repeats.values_list("fingerprint", "pk"))
    Card.objects.filter(pk__in=earliest.values()).update(is_repeat=False)
