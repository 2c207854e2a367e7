"""What was taken away, so that restoring an earlier backup does not give it back.

Row ids are given out again after a restore. So a thing is known here by a digest of what never
changes about it, such as the microsecond at which it was made.
"""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime

from django.utils import timezone

from tomlab.keeping.rules import rules
from tomlab.labs.audit import Actor
from tomlab.labs.links import open_links
from tomlab.labs.models import Audit, Link, Membership, Revocation, Token, User

_TOKEN, _INVITATION = "made an API token", "made an invitation"
_NEW_SIGN_IN = ("changed their password", "changed their e-mail address", "used a link (reset)")
_ABOUT_ACCOUNTS = ("closed an account", "reopened an account", "set administrator rights")
_ABOUT_ROLES = ("set a member's roles", "joined the study", "removed a member")


def key_of(*identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()


def _user_key(right: str, user: User, study: str = "") -> str:
    return key_of(right, user.username, user.created_at, study)


class Knowledge:
    """Read from the data that a restore is about to replace, and applied to what it restored."""

    def __init__(self) -> None:
        self._first_entry = list(Audit.objects.order_by("pk").values_list("at", flat=True)[:1])
        self._revoked = _revocations()
        self._open_links = set(open_links().values_list("digest", flat=True))
        self._sign_ins = {_user_key("sign-in", user): user for user in User.objects.all()}
        self._erasers = [read() for read in rules().before_restoring]

    def is_of_this_lab(self) -> bool:
        """Whether the two have any history in common."""
        return Audit.objects.filter(at__in=self._first_entry).exists()

    def apply(self, made_at: datetime, *, by: Actor) -> int:
        """To a backup of that time. Returns how many people were erased again."""
        known = _revocations()
        Revocation.objects.bulk_create(
            (
                Revocation(key=key, at=at)
                for key, at in self._revoked.items()
                if key not in known or known[key] < at
            ),
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["at"],
        )
        for key, _, secret in _secrets_made():
            if secret and key in self._revoked:
                _end(secret)
        if self.is_of_this_lab():  # the other kinds last a day, and the log does not follow them
            for link in open_links().exclude(kind=Link.Kind.INVITATION):
                if link.digest not in self._open_links:
                    _end(link)
        # A right can be granted again, so only what was taken away after the backup counts.
        since = {key for key, at in self._revoked.items() if at > made_at}
        self._restrict_accounts(since)
        _restrict_members(since)
        return sum(erase_again(by) for erase_again in self._erasers)

    def _restrict_accounts(self, revoked: set[str]) -> None:
        for user in User.objects.all():
            user.is_active &= _user_key("account", user) not in revoked
            user.is_admin &= _user_key("admin", user) not in revoked
            if (key := _user_key("sign-in", user)) in revoked and key in self._sign_ins:
                user.password, user.email = self._sign_ins[key].password, self._sign_ins[key].email
            user.save()


def _revocations() -> dict[str, datetime]:
    """Those that are stored, and those that the log tells of."""
    revoked = dict(Revocation.objects.values_list("key", "at"))
    for key, is_held, at in _changes_of_rights():
        if at >= revoked.get(key, at):
            revoked[key] = at
            if is_held:
                del revoked[key]
    return revoked | {key: entry.at for key, entry, secret in _secrets_made() if secret is None}


def _restrict_members(revoked: set[str]) -> None:
    for member in Membership.objects.current().select_related("user", "study"):
        user, study = member.user, member.study.slug
        roles = [role for role in member.roles if _user_key(role, user, study) not in revoked]
        if roles:
            member.is_lead, member.is_rater = "lead" in roles, "rater" in roles
        else:
            member.left_at = timezone.now()
        member.save()


def _changes_of_rights() -> Iterator[tuple[str, bool, datetime]]:
    """From the log, oldest first: a right, whether it was held afterwards, and when."""
    users = User.objects.filter(is_stand_in=False).in_bulk()
    entries = Audit.objects.filter(action__in=(*_NEW_SIGN_IN, *_ABOUT_ACCOUNTS, *_ABOUT_ROLES))
    for entry in entries.select_related("study").order_by("pk"):
        details = entry.details
        whose = details.get("user", entry.user_id)
        if not isinstance(whose, int) or (user := users.get(whose)) is None:
            continue  # the entry came in a study's file
        if entry.action in _ABOUT_ROLES:
            study = entry.study.slug if entry.study else entry.former_study
            for role in ("lead", "rater"):
                yield _user_key(role, user, study), role in details.get("roles", ()), entry.at
        elif entry.action in _NEW_SIGN_IN:
            yield _user_key("sign-in", user), False, entry.at
        elif "is_admin" in details:
            yield _user_key("admin", user), details["is_admin"], entry.at
        else:
            yield _user_key("account", user), entry.action == "reopened an account", entry.at


def _secrets_made() -> Iterator[tuple[str, Audit, Token | Link | None]]:
    """Each token and invitation, known by the log's entry for it; None if it was ended."""
    tokens = Token.objects.in_bulk()
    for entry in Audit.objects.filter(action=_TOKEN, study=None, former_study=""):
        yield key_of(_TOKEN, entry.at), entry, tokens.get(entry.details["token"])
    unspent = Link.objects.filter(kind=Link.Kind.INVITATION, spent_at=None)
    invitations = {(link.study_id, str(link.pk)): link for link in unspent}
    for entry in Audit.objects.filter(action=_INVITATION).select_related("study"):
        study = entry.study.slug if entry.study else entry.former_study
        link = invitations.get((entry.study_id, str(entry.details.get("invitation"))))
        yield key_of(_INVITATION, entry.at, study), entry, link


def _end(secret: Token | Link) -> None:
    if isinstance(secret, Link):  # spent, not deleted: a resent request must not bring it back
        Link.objects.filter(pk=secret.pk).update(spent_at=timezone.now())
    else:
        secret.delete()
