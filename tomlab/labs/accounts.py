"""What site administrators do to other people's accounts."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet

from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Link, User


def all_accounts() -> QuerySet[User]:
    """Not the rows that only carry the names of an imported study's raters."""
    return User.objects.filter(is_stand_in=False)


@transaction.atomic
def set_admin(user: User, is_admin: bool, *, by: Actor) -> None:
    _require_another_admin(user, by)
    user.is_admin = is_admin
    user.save(update_fields=["is_admin"])
    if not is_admin:  # a reset link of their making would open someone else's account to them
        Link.objects.filter(kind=Link.Kind.RESET, created_by=user).delete()
    record(by, "set administrator rights", user=user.pk, is_admin=is_admin)


@transaction.atomic
def set_active(user: User, is_active: bool, *, by: Actor) -> None:
    """Close an account in every study at once, or open it again. Its ratings stay."""
    _require_another_admin(user, by)
    user.is_active = is_active
    if not User.objects.filter(pk=user.pk, is_active=not is_active).update(is_active=is_active):
        return
    # On reopening too: whatever outlived the closing would work again.
    end_sessions(user.pk)
    user.tokens.all().delete()
    Link.objects.filter(user=user).delete()
    Link.objects.filter(created_by=user, spent_at=None).delete()
    record(by, "reopened an account" if is_active else "closed an account", user=user.pk)


def _require_another_admin(user: User, by: Actor) -> None:
    # Nobody changes their own rights, so one administrator always remains.
    if not by.is_admin or by.user == user:
        raise InputError("Only another site administrator can do this.")


def end_sessions(user_id: int) -> None:
    """Sign a user out in every browser. Django names the user only inside the signed data."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(user_id):
            session.delete()
