"""What may still be done in an archived study. Anything else that could change it is refused."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from tomlab.errors import ConflictError
from tomlab.labs.models import Study

OPEN_ROUTES = {
    *(
        "archive-study",
        "unarchive-study",
        "api-study-archive",
        "delete-study",
        "api-study-deletion",
    ),
    # Who may read it, and what they see.
    *("members", "change-member", "withdraw-invitation"),
    *("api-member", "api-invitations", "api-invitation"),
    *("lift-blinding", "api-unblinding"),
    # Making a report or a bundle, or cancelling that, changes nothing.
    *("start-printout", "start-test-printout", "printout"),
    # A participant's right to be erased does not end.
    *("erase-participant", "erase-sitting"),
}
OPEN_TO_DELETE = {"api-participant", "api-sitting"}
OPEN_COMMANDS = {
    *("export", "export_test", "export_log", "export_study", "report"),
    *("archive_study", "delete_study"),
}


class Archived(PermissionDenied):
    template_name = "keeping/archived.html"

    def __init__(self, study: Study) -> None:
        super().__init__(_refusal(study))
        self.context = {"study": study}


def _refusal(study: Study) -> str:
    return f'"{study}" is archived, so it cannot be changed. A lead can take it out of the archive.'


def guard_request(request: HttpRequest, study: Study) -> None:
    if study.archived_at is None or request.method in ("GET", "HEAD", "OPTIONS"):
        return
    route = request.resolver_match.url_name if request.resolver_match else None
    if route in OPEN_ROUTES or (request.method == "DELETE" and route in OPEN_TO_DELETE):
        return
    raise ConflictError(_refusal(study)) if request.path.startswith("/api/") else Archived(study)


def guard_command(command: str, study: Study | None) -> None:
    if study and study.archived_at and command not in OPEN_COMMANDS:
        undo = f"tomlab archive-study --study {study.slug} --undo"
        raise ConflictError(f'"{study}" is archived, so it cannot be changed. Run `{undo}` first.')
