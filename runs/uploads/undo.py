"""Undoing an upload: all that it added goes, and all that a later one added or scored stays."""

from django.db.models import Exists, OuterRef, Q

from runs.cleanup import clear_staged
from runs.erasure import hide_sittings
from runs.hooks import scoring
from runs.models import Arrival, ImportedTotal, Response, Sitting, Upload
from runs.models.responses import NOT_OBTAINED
from runs.uploads.matches import are_held
from tomlab.backups.databases import note_remnants
from tomlab.errors import ConflictError
from tomlab.labs.audit import Actor, record


def undo_upload(upload: Upload, *, by: Actor) -> None:
    """Delete all that an upload added. Scores that it replaced count again."""
    scoring().count_ratings(upload, lambda: _hide(upload, by), by=by)
    clear_staged(upload)
    note_remnants()


def _hide(upload: Upload, by: Actor) -> None:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    if upload.state == Upload.State.UNDONE:
        return
    if upload.state != Upload.State.STORED:
        raise ConflictError("This upload is not stored, so there is nothing to undo.")
    upload.state, upload.report = Upload.State.UNDONE, {}
    upload.save(update_fields=["state", "report"])
    scoring().refuse_losing_work(upload)
    upload.totals.all().delete()
    _leave_shared_sittings(upload)
    own = upload.arrivals.filter(is_first=True).values("sitting")
    hidden = hide_sittings(Sitting.objects.filter(pk__in=own), "upload")
    record(by, "undid an upload", upload.test.study, upload=upload.pk, sittings=hidden)


def _leave_shared_sittings(upload: Upload) -> None:
    others = Arrival.objects.filter(upload__state=Upload.State.STORED).order_by("pk")
    has_others = Exists(others.filter(sitting=OuterRef("sitting")))
    has_total = Exists(ImportedTotal.objects.filter(sitting=OuterRef("sitting")))
    shared = upload.arrivals.filter(Q(has_others) | Q(has_total) | Q(is_first=False))
    scored = scoring().scored_by_others(upload) if shared.exists() else {}
    for arrival in shared.select_related("sitting"):
        if arrival.is_first or arrival.filled:
            own = others.filter(sitting=arrival.sitting)
            _take_back_answers(arrival, {other.upload_id: other for other in own}, scored)
        if arrival.former_factors:
            factors = arrival.sitting.factors | arrival.former_factors
            arrival.sitting.factors = {name: value for name, value in factors.items() if value}
            arrival.sitting.save(update_fields=["factors"])


def _take_back_answers(
    arrival: Arrival, others: dict[int, Arrival], scored: dict[int, int]
) -> None:
    """`others` are the sitting's by upload. One that scored an answer had it in its file too."""
    sitting, brought = arrival.sitting, set(arrival.filled)
    if arrival.is_first:
        obtained = sitting.responses.exclude(status__in=NOT_OBTAINED)
        brought = set(obtained.values_list("pk", flat=True))
        brought -= {pk for other in others.values() for pk in other.filled}
    for pk in sorted(brought & scored.keys()):
        others[scored[pk]].filled.append(pk)
    Arrival.objects.bulk_update(others.values(), ["filled"])
    if arrival.is_first and not _pass_on(arrival, list(others.values())):
        return
    gone = sorted(brought - scored.keys())
    if gone and are_held(arrival.upload.test, gone):
        raise ConflictError("A round holds responses of this upload, so it cannot be undone.")
    Response.objects.filter(pk__in=gone).update(text="", status=Response.Status.MISSING)


def _pass_on(first: Arrival, others: list[Arrival]) -> bool:
    """Leave the sitting to the next upload that has answers or a total in it, if there is one."""
    heirs = [other.upload_id for other in others if other.filled]
    totals = ImportedTotal.objects.filter(sitting=first.sitting, upload__isnull=False)
    if not (heirs := heirs or list(totals.values_list("upload", flat=True))):
        return False
    Arrival.objects.update_or_create(
        upload_id=heirs[0], sitting=first.sitting, defaults={"is_first": True}
    )
    Arrival.objects.filter(pk=first.pk).update(is_first=False)
    return True
