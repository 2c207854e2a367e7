"""Adding to sittings that are stored already, and taking that back. Nothing is overwritten."""

from runs.responses import NOT_OBTAINED, Response, Sitting
from runs.uploads.comparing import are_held
from runs.uploads.models import Arrival, Upload
from runs.uploads.sittings import Incoming
from tomlab.errors import ConflictError


class Overtaken(Exception):
    """Something was stored, dealt or deleted since the plan was made."""


def amend(upload: Upload, known: Incoming, arrival: Arrival) -> None:
    """Fill the sitting's gaps and add its new attributes; note on `arrival` how to take it back."""
    arrival.filled = list(known.fills.values())
    if arrival.filled and are_held(upload.test, arrival.filled):
        raise Overtaken
    for item, pk in known.fills.items():
        text, status = known.responses[item]
        gap = Response.objects.filter(pk=pk, status__in=NOT_OBTAINED)
        if not gap.update(text=text, status=status):
            raise Overtaken
    if known.new_factors:
        sitting = Sitting.objects.get(pk=arrival.sitting_id)
        arrival.former_factors = {name: sitting.factors.get(name) for name in known.new_factors}
        sitting.factors |= known.new_factors
        sitting.save(update_fields=["factors"])


def take_back_amendments(upload: Upload) -> None:
    """Needs a transaction."""
    for arrival in upload.arrivals.filter(is_first=False).select_related("sitting"):
        later = arrival.sitting.arrivals.filter(pk__gte=arrival.pk)
        if arrival.scores or (arrival.filled and any(other.scores for other in later)):
            raise ConflictError(
                "Scores were added to sittings of an earlier upload, and scores are never deleted "
                "apart from their sittings. First undo the upload that brought those sittings."
            )
        if arrival.filled and are_held(upload.test, arrival.filled):
            raise ConflictError("A round holds responses of this upload, so it cannot be undone.")
        Response.objects.filter(pk__in=arrival.filled).update(
            text="", status=Response.Status.MISSING
        )
        factors = arrival.sitting.factors | arrival.former_factors
        arrival.sitting.factors = {name: value for name, value in factors.items() if value}
        arrival.sitting.save(update_fields=["factors"])
        arrival.delete()
