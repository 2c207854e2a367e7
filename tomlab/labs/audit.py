"""The audit log. Each function that changes something writes its own entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest

from tomlab.ciphers import decrypted, encrypted
from tomlab.labs.models import Audit, Study, User

_PURPOSE = "tomlab log"


@dataclass(frozen=True)
class Actor:
    """Who acts, and through what. Commands have no user and act as the administrator."""

    user: User | None
    via: Literal["page", "api", "command", "participant"] = "page"

    @property
    def is_admin(self) -> bool:
        return self.user is None or self.user.is_admin


COMMAND = Actor(None, "command")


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
