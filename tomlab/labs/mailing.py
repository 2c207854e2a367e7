"""Invitations and password resets by e-mail, where the lab has named a mail server."""

import logging
import threading
from contextlib import suppress

from django.conf import settings
from django.core import mail
from django.db import connection
from django.db.models import Q
from django.template.loader import render_to_string

from tomlab.errors import InputError
from tomlab.labs import links, throttling
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_log = logging.getLogger(__name__)


def can_send() -> bool:
    return bool(settings.MAIL_SERVER)


def send_invitation(study: Study, path: str, *, to: str, roles: list[str], by: Actor) -> None:
    context = {"study": study, "roles": roles, "sender": by.user}
    _send(to, f"Join “{study}” on tomlab", "labs/mail/invitation.txt", path, context)
    record(by, "sent an invitation by e-mail", study)


def ask_for_reset(who: str) -> None:
    """In a thread, so that the time which the reply takes does not tell who has an account."""
    threading.Thread(target=_send_resets, args=[who], name="mail").start()


def _send_resets(who: str) -> None:
    named = Q(username=User.normalize_username(who)) | Q(email__iexact=who.strip())
    try:
        for user in User.objects.filter(named, is_active=True).exclude(email=""):
            with suppress(InputError):  # there is nobody to tell; a failure to send is in the log
                throttling.count_reset_mail(user)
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
