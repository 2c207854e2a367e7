"""What uploads keep of people beside their sittings: files' names, remarks and drafts."""

import re
from collections.abc import Collection

from django.db.models import QuerySet

from runs.responses import Response, Sitting
from runs.uploads.models import DraftTables, Upload
from runs.uploads.parts import unpack

ERASED = "(erased)"


def numbered_files(upload: Upload) -> list[str]:
    """For an upload that held someone who is gone: which file was named after them is unknown."""
    return [f"File {number}" for number, _ in enumerate(upload.filenames, 1)]


def forget_in_uploads(people: QuerySet[Sitting], gone_sources: Collection[str]) -> None:
    """Of one test. A source that goes with them may have been named after their file."""
    uploads = Upload.objects.filter(test__in=people.values("run__test"))
    theirs = set(uploads.filter(arrivals__sitting__in=people).values_list("pk", flat=True))
    sources = set(people.values_list("run__source__label", flat=True))
    labels = set(people.values_list("label", flat=True))
    for upload in uploads.exclude(state=Upload.State.DRAFT):
        if upload.pk in theirs or _may_have_met(upload, sources, labels):
            _forget(upload, gone_sources)


def _may_have_met(upload: Upload, sources: set[str], labels: set[str]) -> bool:
    """An upload that finds someone stored already has no arrival to show for it."""
    report = upload.report
    if not report or (report["already_stored"] and sources & set(report["sources"])):
        return True
    return names_any(" ".join(report["warnings"]), labels)


def names_any(text: str, labels: Collection[str]) -> bool:
    """A bare number or letter is far more likely to be something else."""
    found = (one for one in labels if one in text and len(one) > 1 and not one.isdecimal())
    return any(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text) for label in found)


def _forget(upload: Upload, gone_sources: Collection[str]) -> None:
    upload.filenames = numbered_files(upload)
    upload.choices |= {"source": "", "sheet": "", "parts": {}}
    if upload.report:
        sources = [ERASED if one in gone_sources else one for one in upload.report["sources"]]
        upload.report |= {"sources": sources, "warnings": [], "notes": []}
    upload.save(update_fields=["filenames", "choices", "report"])


def drafts_holding(sitting: Sitting) -> list[Upload]:
    """Those with a cell that is this person's id or an answer that nobody else gave."""
    others = Response.objects.filter(sitting__run__test=sitting.run.test).exclude(sitting=sitting)
    own = sitting.responses.exclude(text__in=others.values("text"))
    theirs = {sitting.label, *own.values_list("text", flat=True)}
    theirs = {text.strip() for text in theirs} - {""}
    found = []
    for tables in DraftTables.objects.filter(upload__test=sitting.run.test_id).iterator(1):
        rows = (row for part in unpack(bytes(tables.packed)) for row in part.table.rows)
        if tables.upload.is_open and any(c.strip() in theirs for row in rows for c in row.cells):
            found.append(tables.upload)
    return found
