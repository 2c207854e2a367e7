"""Links that stand in for e-mail: the first account, invitations, password resets, the demo.

Each function that makes a link returns its path, which cannot be had again.
"""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Link, Membership, Study, User
from tomlab.labs.studies import set_roles
from tomlab.labs.tokens import digest_of

_LIFETIMES = {
    Link.Kind.FIRST_ACCOUNT: timedelta(days=1),
    Link.Kind.INVITATION: timedelta(days=14),
    Link.Kind.RESET: timedelta(days=1),
    Link.Kind.DEMO: timedelta(days=1),
}


def _make(kind: Link.Kind, **fields: object) -> tuple[Link, str]:
    secret = secrets.token_urlsafe(24)
    expiry = timezone.now() + _LIFETIMES[kind]
    link = Link.objects.create(kind=kind, digest=digest_of(secret), expires_at=expiry, **fields)
    return link, reverse("link", args=[secret])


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
    return _make(Link.Kind.FIRST_ACCOUNT)[1]


@transaction.atomic
def demo_link(user: User, study: Study) -> str:
    """Signs a demo account in. Unlike the others, it works until it expires or is replaced."""
    Link.objects.filter(kind=Link.Kind.DEMO, user=user).delete()
    return _make(Link.Kind.DEMO, user=user, study=study)[1]


@transaction.atomic
def invite(study: Study, *, lead: bool, rater: bool, meant_for: str = "", by: Actor) -> str:
    if not (lead or rater):
        raise InputError("Choose at least one role for the new member.")
    link, path = _make(
        Link.Kind.INVITATION,
        study=study,
        as_lead=lead,
        as_rater=rater,
        meant_for=meant_for,
        created_by=by.user,
    )
    record(by, "made an invitation", study, invitation=link.pk, roles=link.roles)
    return path


@transaction.atomic
def withdraw_invitation(link: Link, *, by: Actor) -> None:
    record(by, "withdrew an invitation", link.study, invitation=link.pk)
    link.delete()


@transaction.atomic
def reset_link(user: User, *, by: Actor) -> str:
    # Not for leads: the link opens the whole account, other studies and a partner's ratings too.
    if not by.is_admin:
        raise InputError("Only a site administrator can make a password-reset link.")
    Link.objects.filter(kind=Link.Kind.RESET, user=user).delete()
    record(by, "made a password-reset link", user=user.pk)
    return _make(Link.Kind.RESET, user=user, created_by=by.user)[1]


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
        user.tokens.all().delete()  # whoever had the old password may have made one
    by = Actor(user)
    record(by, f"used a link ({link.kind})", link.study, link=link.pk)
    if link.kind == Link.Kind.INVITATION and link.study:
        held = Membership.objects.current().filter(study=link.study, user=user).first()
        roles = link.roles + (held.roles if held else [])
        set_roles(link.study, user, lead="lead" in roles, rater="rater" in roles, by=by)
