"""Taking an erased participant's words out of the phrases that rounds masked."""

from django.db.models import QuerySet

from runs.models import Response, Sitting
from runs.uploads.traces import ERASED
from scoring.blinding.showing import phrase_pattern
from scoring.rating.models import Round


def forget_masks(study: int, sittings: QuerySet[Sitting]) -> None:
    """A lead may have masked a name or a turn of phrase. It stays if someone else used it too."""
    own = Response.objects.filter(sitting__in=sittings).values_list("text", flat=True)
    others = Response.objects.filter(sitting__run__test__study=study).exclude(sitting__in=sittings)

    def is_theirs_alone(phrase: str) -> bool:
        says = phrase_pattern(phrase).search
        texts = others.values_list("text", flat=True)
        return any(map(says, own)) and not any(map(says, texts.iterator()))

    for round in Round.objects.select_for_update(no_key=True).filter(study=study):
        masks = round.settings.get("masks", [])
        # Replaced, not dropped, so that the round still says how many it masked.
        if (left := [ERASED if is_theirs_alone(mask) else mask for mask in masks]) != masks:
            round.settings["masks"] = left
            round.save(update_fields=["settings"])
