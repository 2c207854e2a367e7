"""Taking an erased participant's words out of the phrases that rounds masked."""

from runs.models import Response, Sitting
from scoring.blinding.showing import phrase_pattern
from scoring.rating.models import Round

_ERASED = "(erased)"  # in the phrase's place, so that a round still says how many it masked


def forget_masks(sitting: Sitting) -> None:
    """A lead may have masked a name or a turn of phrase. It stays if someone else used it too."""
    study = sitting.run.test.study_id
    own = list(sitting.responses.values_list("text", flat=True))
    others = Response.objects.filter(sitting__run__test__study=study).exclude(sitting=sitting)

    def is_theirs_alone(phrase: str) -> bool:
        says = phrase_pattern(phrase).search
        texts = others.values_list("text", flat=True)
        return any(map(says, own)) and not any(map(says, texts.iterator()))

    for round in Round.objects.select_for_update(no_key=True).filter(study=study):
        masks = round.settings.get("masks", [])
        if (left := [_ERASED if is_theirs_alone(mask) else mask for mask in masks]) != masks:
            round.settings["masks"] = left
            round.save(update_fields=["settings"])
