"""The audit log. Each function that changes something writes its own entry."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, BinaryIO, Literal, get_args

from django.db.models import QuerySet
from django.http import HttpRequest

from tomlab.core.ciphers import decrypted, encrypted
from tomlab.labs.models import Audit, Study, User
from tomlab.tables import write_table

_PURPOSE = "tomlab log"

COLUMNS = ("at", "study", "user", "via", "action", "details", "details_json")
LogFormat = Literal["csv", "xlsx", "json"]
LOG_FORMATS = get_args(LogFormat)
# Who acts without an account, by their `via`. No username has a colon.
NAMELESS = {":command": "Commands", ":participant": "Participants", ":automatic": "tomlab"}


@dataclass(frozen=True)
class Actor:
    """Who acts, and through what. Commands have no user and act as the administrator."""

    user: User | None
    via: Literal["page", "api", "command", "participant", "automatic"] = "page"

    @property
    def is_admin(self) -> bool:
        return self.user is None or self.user.is_admin


COMMAND = Actor(None, "command")
AUTOMATIC = Actor(None, "automatic")  # tomlab itself


def user_of(request: HttpRequest) -> User:
    """The user of a request that is known to be signed in."""
    assert isinstance(request.user, User)
    return request.user


def actor_of(request: HttpRequest) -> Actor:
    return Actor(user_of(request), "api" if request.path.startswith("/api/") else "page")


def record(by: Actor, action: str, study: Study | None = None, /, **details: object) -> None:
    """Log `action`, a phrase in the past tense such as "opened a round"."""
    Audit.objects.create(study=study, user=by.user, via=by.via, action=action, details=details)


def sealed(text: str) -> dict[str, str]:
    """A detail that only this installation can read, and no holder of a backup or study file."""
    return {"sealed": encrypted(text, purpose=_PURPOSE)}


def details_of(entry: Audit) -> dict[str, Any]:
    return {name: _unsealed(value) for name, value in entry.details.items()}


def _unsealed(value: object) -> object:
    if isinstance(value, dict) and "sealed" in value:
        return decrypted(str(value["sealed"]), purpose=_PURPOSE) or "(needs the secret key)"
    return value


def describe_details(entry: Audit, names: Mapping[str, Mapping[int, str]]) -> str:
    """An entry's details in words. `names` has, by a detail's last word, the names of its ids."""
    parts = []
    for detail, value in details_of(entry).items():
        known = names.get(detail.rsplit("_", 1)[-1], {})
        values = value if isinstance(value, list) else [value]
        shown = ", ".join(_in_words(one, known) for one in values)
        parts.append(f"{detail.replace('_', ' ')}: {shown}")
    return "; ".join(parts)


def _in_words(value: object, names: Mapping[int, str]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(names.get(value, value) if isinstance(value, int) else value)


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
