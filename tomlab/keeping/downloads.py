"""The files that pages and the API hand out."""

from django.db.models import QuerySet
from django.http import FileResponse, Http404, QueryDict

from tomlab.keeping import backups, exporting, log
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Audit, Study
from tomlab.tables import FORMATS
from tomlab.web.attachments import attachment

_ZIP = "application/zip"


def study_file(study: Study, query: QueryDict, *, by: Actor) -> FileResponse:
    wanted = query.get("panel_ids") == "yes"
    return attachment(
        lambda out: exporting.export_study(study, out, with_panel_ids=wanted, by=by),
        filename=exporting.filename(study),
        content_type=_ZIP,
    )


def log_file(entries: QuerySet[Audit], study: Study | None, format: str, by: Actor) -> FileResponse:
    return attachment(
        lambda out: log.export_log(entries, study, format=format, out=out, by=by),
        filename=f"{study.slug if study else 'site'}-log.{format}",
        content_type=FORMATS[format],
    )


def find_backup(name: str) -> backups.Stored:
    for backup in backups.stored_backups():
        if backup.name == name:
            return backup
    raise Http404("There is no such backup. Newer ones may have taken its place.")


def backup_file(name: str, *, by: Actor) -> FileResponse:
    file = find_backup(name).path.open("rb")
    record(by, "downloaded a backup", file=name)
    return FileResponse(file, as_attachment=True, filename=name, content_type=_ZIP)
