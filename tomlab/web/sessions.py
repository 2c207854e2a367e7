"""Django leaves expired sign-ins in the database until told otherwise."""

from django.contrib.sessions.backends.db import SessionStore


def prune_sessions() -> None:
    SessionStore.clear_expired()
