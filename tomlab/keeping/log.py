"""Reading, filtering and exporting the audit log: a study's, or the site's."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import BinaryIO

from django.db.models import QuerySet

from tomlab.labs.audit import Actor, describe_details, details_of, record
from tomlab.labs.models import Audit, Study, User
from tomlab.tables import write_table

COLUMNS = ("at", "study", "user", "via", "action", "details", "details_json")
LOG_FORMATS = ("csv", "xlsx", "json")
# Who acts without an account, by their `via`. No username has a colon.
NAMELESS = {":command": "Commands", ":participant": "Participants"}


def entries_of(study: Study | None) -> QuerySet[Audit]:
    """The site's log has what concerns no study, and the logs of deleted studies."""
    return Audit.objects.filter(study=study).select_related("user")


def filtered(
    entries: QuerySet[Audit],
    *,
    user: str = "",
    action: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Audit]:
    """`user` is a username, `action` any part of one, and both days count."""
    if user in NAMELESS:
        entries = entries.filter(user=None, via=user[1:])
    elif user:
        entries = entries.filter(user__username=User.normalize_username(user))
    if action:
        entries = entries.filter(action__icontains=action)
    if since:
        entries = entries.filter(at__date__gte=since)
    return entries.filter(at__date__lte=until) if until else entries


def with_details(entries: Iterable[Audit], study: Study | None) -> Iterator[tuple[Audit, str]]:
    people = User.objects.filter(memberships__study=study) if study else User.objects.all()
    names = {"user": dict(people.values_list("pk", "name"))}
    names["users"] = names["user"]
    if study:
        names["test"] = dict(study.tests.values_list("pk", "name"))
    return ((entry, describe_details(entry, names)) for entry in entries)


def export_log(
    entries: QuerySet[Audit], study: Study | None, *, format: str, out: BinaryIO, by: Actor
) -> None:
    """Oldest first."""
    rows = (
        (
            entry.at.isoformat(timespec="seconds"),
            study.slug if study else entry.former_study,
            entry.user.username if entry.user else "",
            *(entry.via, entry.action, details),
            json.dumps(details_of(entry), ensure_ascii=False, sort_keys=True),
        )
        for entry, details in with_details(entries.order_by("pk").iterator(), study)
    )
    write_table(COLUMNS, rows, format=format, out=out, name="log")
    record(by, "exported the log", study, format=format)
