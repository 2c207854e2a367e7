"""Slowing down the guessing of passwords. Counts are in the database, so all processes share them.

A stranger's guesses must not keep the owner out. So a browser that has signed in to an account
carries a signed cookie, and is counted alone: OWASP's "device cookies". A reset link earns it too.
"""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tomlab.errors import InputError
from tomlab.labs.models import Attempt, User

WINDOW = timedelta(minutes=15)
_KNOWN_FOR = timedelta(days=365)


class TooManyAttempts(InputError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, math.ceil(wait.total_seconds()))
        minutes = math.ceil(self.seconds / 60)
        when = "a minute" if minutes == 1 else f"{minutes} minutes"
        super().__init__(f"There have been too many attempts. Try again in {when}.")


@contextmanager
def trying_password(request: HttpRequest, username: str) -> Iterator[None]:
    """Counts as a wrong guess unless the block ends without an exception."""
    name, address = User.normalize_username(username), _address(request)
    salt = _salt(User.objects.filter(username=name).first() or User())
    if browser := request.get_signed_cookie(_cookie(name), None, salt, max_age=_KNOWN_FOR):
        counted = _count({("browser", browser): 10})
    else:
        counted = _count({("both", name, address): 5, ("user", name): 25, ("address", address): 50})
    yield
    Attempt.objects.filter(pk__in=counted).delete()


def count_confirmation(user: User) -> None:
    """Someone who is signed in gives the password again. No stranger's guess counts here."""
    _count({("confirms", user.pk): 10})


def count_reset_request(request: HttpRequest) -> None:
    _count({("asks for resets", _address(request)): 10})


def count_reset_mail(user: User) -> None:
    _count({("gets resets", user.pk): 3})


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    response.set_signed_cookie(
        _cookie(user.username),
        secrets.token_urlsafe(),
        _salt(user),
        max_age=_KNOWN_FOR,
        path="/sign-in/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def prune_attempts() -> None:
    Attempt.objects.filter(at__lte=timezone.now() - WINDOW).delete()


def _count(limits: dict[tuple[object, ...], int]) -> list[int]:
    # Written first and counted afterwards, so that guesses sent at once cannot all slip through.
    most = {_hashed(what): limit for what, limit in limits.items()}
    own = [made.pk for made in Attempt.objects.bulk_create(Attempt(counter=c) for c in most)]
    now = timezone.now()
    others = Attempt.objects.filter(at__gt=now - WINDOW).exclude(pk__in=own).order_by("-at")
    blocking = [
        at
        for counter, limit in most.items()
        for at in others.filter(counter=counter).values_list("at", flat=True)[limit - 1 : limit]
    ]
    if blocking:
        Attempt.objects.filter(pk__in=own).delete()  # knocking does not lengthen the wait
        raise TooManyAttempts(max(blocking) + WINDOW - now)
    return own


def _hashed(what: object) -> str:
    # People type their password into the wrong box, and tomlab stores nobody's address.
    return salted_hmac("tomlab attempts", ascii(what), algorithm="sha256").hexdigest()


def _salt(user: User) -> str:
    """Whoever knew the old password may have collected cookies, so a new one voids them."""
    return f"tomlab known browser {user.get_session_auth_hash()}"


def _cookie(username: str) -> str:
    """The signature covers the cookie's name, so it vouches for this one account."""
    return f"tomlab_known_{_hashed(username)[:24]}"


def _address(request: HttpRequest) -> str:
    address = str(request.META.get("REMOTE_ADDR", ""))
    with suppress(ValueError):
        long = IPv6Address(address)  # one household has a whole network of these
        return str(long.ipv4_mapped or IPv6Network((int(long), 64), strict=False))
    return address
