"""Secret links (the first account, invitations, password resets) and their e-mails.

Each function that makes a link returns its path, which cannot be had again.
"""

import logging
import secrets
import threading
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core import mail
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import resolve, reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tomlab.errors import ConflictError, InputError
from tomlab.labs import links, throttles
from tomlab.labs.audit import AUTOMATIC, Actor, record
from tomlab.labs.models import Link, Membership, Study, User
from tomlab.labs.studies import set_roles
from tomlab.labs.tokens import digest_of

_LIFETIMES = {
    Link.Kind.FIRST_ACCOUNT: timedelta(days=1),
    Link.Kind.INVITATION: timedelta(days=14),
    Link.Kind.RESET: timedelta(days=1),
    Link.Kind.DEMO: timedelta(days=1),
}
_MAILBOX = "their mailbox"

_log = logging.getLogger(__name__)


class Made(NamedTuple):
    link: Link
    path: str
    is_new: bool


def _make(kind: Link.Kind, secret: str = "", **fields: object) -> Made:
    secret = secret or secrets.token_urlsafe(24)
    values = {"kind": kind, "expires_at": timezone.now() + _LIFETIMES[kind], **fields}
    link, is_new = Link.objects.get_or_create(digest=digest_of(secret), defaults=values)
    return Made(link, reverse("link", args=[secret]), is_new)


def open_links() -> QuerySet[Link]:
    return Link.objects.filter(spent_at=None, expires_at__gt=timezone.now())


def find_link(secret: str) -> Link | None:
    return open_links().filter(digest=digest_of(secret)).select_related("study", "user").first()


def needs_first_account() -> bool:
    admins = User.objects.filter(is_admin=True, is_active=True)
    return not admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


@transaction.atomic
def first_account_link() -> str:
    Link.objects.filter(kind=Link.Kind.FIRST_ACCOUNT).delete()
    return _make(Link.Kind.FIRST_ACCOUNT).path


@transaction.atomic
def demo_link(user: User, study: Study) -> str:
    """Signs a demo account in. Unlike the others, it works until it expires or is replaced."""
    Link.objects.filter(kind=Link.Kind.DEMO, user=user).delete()
    return _make(Link.Kind.DEMO, user=user, study=study).path


def open_invitations(study: Study) -> QuerySet[Link]:
    return open_links().filter(study=study, kind=Link.Kind.INVITATION).order_by("pk")


def invite(study: Study, *, lead: bool, rater: bool, meant_for: str = "", by: Actor) -> str:
    return invite_once(study, uuid4(), lead=lead, rater=rater, meant_for=meant_for, by=by).path


@transaction.atomic
def invite_once(
    study: Study, key: UUID, *, lead: bool, rater: bool, meant_for: str = "", by: Actor
) -> Made:
    """The same key gives the same link. The key is not stored, so only its sender can do that."""
    if not (lead or rater):
        raise InputError("Choose at least one role for the new member.")
    request = f"{study.pk} {by.user and by.user.pk} {key}"
    made = _make(
        Link.Kind.INVITATION,
        salted_hmac("tomlab invitations", request, algorithm="sha256").hexdigest()[:40],
        study=study,
        as_lead=lead,
        as_rater=rater,
        meant_for=meant_for,
        created_by=by.user,
    )
    link = made.link
    if made.is_new:
        record(by, "made an invitation", study, invitation=link.pk, roles=link.roles)
    elif (link.as_lead, link.as_rater, link.meant_for) != (lead, rater, meant_for):
        raise ConflictError("request_key: it was used for another invitation. Send a new one.")
    return made


@transaction.atomic
def withdraw_invitation(link: Link, *, by: Actor) -> None:
    # Spent, not deleted: a resent request must not bring it back.
    if Link.objects.filter(pk=link.pk, spent_at=None).update(spent_at=timezone.now()):
        record(by, "withdrew an invitation", link.study, invitation=link.pk)


@transaction.atomic
def reset_link(user: User, *, by: Actor) -> str:
    # Not for leads: the link opens the whole account, other studies and a partner's ratings too.
    if not by.is_admin:
        raise InputError("Only a site administrator can make a password-reset link.")
    if not user.is_active:
        raise InputError(f"The account of {user} is closed. Reopen it first, under Users.")
    end_reset_links(user)
    record(by, "made a password-reset link", user=user.pk)
    return _make(Link.Kind.RESET, user=user, created_by=by.user).path


@transaction.atomic
def own_reset_link(user: User) -> str:
    """To be mailed to its owner. Anyone can ask for one, so it leaves their other links alone."""
    record(AUTOMATIC, "made a password-reset link to send by e-mail", user=user.pk)
    return _make(Link.Kind.RESET, user=user, meant_for=_MAILBOX).path


def end_reset_links(user: User) -> None:
    Link.objects.filter(kind=Link.Kind.RESET, user=user, spent_at=None).delete()


@transaction.atomic
def redeem(link: Link, user: User) -> None:
    """Spend a link on `user`, who may be new or carry a new password."""
    if not open_links().filter(pk=link.pk).update(spent_at=timezone.now()):
        raise InputError("This link has just been used or has expired. If you used it, sign in.")
    if link.kind == Link.Kind.FIRST_ACCOUNT:
        # The demo's lead stood in for an administrator, and has a link that needs no password.
        User.objects.filter(password__startswith=UNUSABLE_PASSWORD_PREFIX).update(is_admin=False)
        user.is_admin = True
    user.save()
    if link.kind == Link.Kind.RESET:
        _shut_out_others(user, link)
    by = Actor(user)
    record(by, f"used a link ({link.kind})", link.study, link=link.pk)
    if link.kind == Link.Kind.INVITATION and link.study:
        held = Membership.objects.current().filter(study=link.study, user=user).first()
        roles = link.roles + (held.roles if held else [])
        set_roles(link.study, user, lead="lead" in roles, rater="rater" in roles, by=by)


def _shut_out_others(user: User, reset: Link) -> None:
    """Whoever had the old password may have left themself a way back in."""
    user.tokens.all().delete()
    end_reset_links(user)
    Link.objects.filter(kind=Link.Kind.RESET, created_by=user, spent_at=None).delete()
    if reset.meant_for != _MAILBOX:
        user.email = ""
        user.save(update_fields=["email"])


def can_send() -> bool:
    return bool(settings.MAIL_SERVER)


def send_invitation(study: Study, path: str, *, to: str, roles: list[str], by: Actor) -> None:
    context = {"study": study, "roles": roles, "sender": by.user}
    _send(to, f"Join “{study}” on tomlab", "labs/mail/invitation.txt", path, context)
    Link.objects.filter(digest=digest_of(resolve(path).kwargs["secret"])).update(email=to)
    record(by, "sent an invitation by e-mail", study)


def ask_for_reset(who: str) -> None:
    """In a thread, so that the time which the reply takes does not tell who has an account."""
    threading.Thread(target=_send_resets, args=[who], name="mail").start()


def _send_resets(who: str) -> None:
    named = Q(username=User.normalize_username(who)) | Q(email__iexact=who.strip())
    try:
        for user in User.objects.filter(named, is_active=True).exclude(email=""):
            with suppress(InputError):  # there is nobody to tell; a failure to send is in the log
                throttles.count_reset_mail(user)
                path, context = links.own_reset_link(user), {"user": user}
                _send(user.email, "Your tomlab password", "labs/mail/reset.txt", path, context)
    finally:
        connection.close()


def _send(to: str, subject: str, template: str, path: str, context: dict) -> None:
    if not can_send():
        raise InputError("This site sends no e-mail. Its administrator can set that up.")
    body = render_to_string(template, {**context, "url": settings.PUBLIC_URL + path})
    server = mail.get_connection(**settings.MAIL_SERVER)
    try:
        mail.EmailMessage(" ".join(subject.split()), body, to=[to], connection=server).send()
    except (OSError, ValueError) as error:
        _log.warning("Could not send an e-mail: %s", error)
        raise InputError(
            "The e-mail could not be sent. Your administrator finds the reason in the log."
        ) from error
