"""Whose sitting a browser holds: one person's at a time, since classrooms share computers.

A browser's history outlasts its user. So a sitting's pages stand under an alias, which opens
nothing without the cookie, and the cookie is replaced as soon as someone else arrives.
"""

import hmac

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.crypto import constant_time_compare

from runs.portal.models import Participant

_COOKIE = "tomlab_sitting"
_NOBODY = "nobody"
_ALIAS_LENGTH = 16  # an own link's key is longer
_SAVE_PREFIX = "save-for-"


class Closed(Exception):
    """This address belongs to a sitting that the browser no longer holds."""


def _derived(key: str, purpose: str, length: int) -> str:
    return hmac.new(key.encode(), purpose.encode(), "sha256").hexdigest()[:length]


def alias_of(key: str) -> str:
    return _derived(key, "alias", _ALIAS_LENGTH)


def save_key_of(participant: Participant) -> str:
    """Lets unsent answers be saved after their owner has left. It reads nothing."""
    return f"{_SAVE_PREFIX}{participant.pk}-{_derived(participant.key, 'save', 32)}"


def find(request: HttpRequest, key: str) -> Participant:
    """By the key of their own link, or by its alias together with the cookie."""
    if len(key) == _ALIAS_LENGTH:
        held = request.COOKIES.get(_COOKIE, "")
        if alias_of(held) != key or "\0" in held:
            raise Closed
        key = held
    return get_object_or_404(Participant.objects.select_related("portal"), key=key)


def find_to_save(request: HttpRequest, key: str) -> Participant:
    if not key.startswith(_SAVE_PREFIX):
        try:
            return find(request, key)
        except Closed:
            raise Http404 from None
    number = key.removeprefix(_SAVE_PREFIX).partition("-")[0]
    if not (number.isdecimal() and len(number) < 18):
        raise Http404
    participant = get_object_or_404(Participant.objects.select_related("portal"), pk=number)
    if not constant_time_compare(key, save_key_of(participant)):
        raise Http404
    return participant


def keeps_cookies(request: HttpRequest) -> bool:
    return _COOKIE in request.COOKIES


def let_in(request: HttpRequest, participant: Participant) -> HttpResponse:
    key = alias_of(participant.key) if keeps_cookies(request) else participant.key
    return hold(redirect("participant-resume", key), participant)


def hold(response: HttpResponse, participant: Participant | None) -> HttpResponse:
    """Until the browser is closed, it holds this person's sitting or nobody's."""
    response.set_cookie(
        _COOKIE,
        participant.key if participant else _NOBODY,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
