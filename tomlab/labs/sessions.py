"""Sign-ins in the database, as Django keeps them."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from tomlab.core.prepared import prepared
from tomlab.labs.models import User


@prepared
def _with_key(key: str) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key)


class SessionStore(db.SessionStore):
    """Every request reads one, so the query is built only once."""

    def _get_session_from_db(self) -> Session | None:
        for session in _with_key(self.session_key or ""):
            if session.expire_date > timezone.now():
                return session
        self._session_key = None
        return None


def end_sessions(user_id: int) -> None:
    """Sign a user out in every browser. Django names the user only inside the signed data."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) == str(user_id):
            session.delete()


def prune_sessions() -> None:
    """Django leaves expired ones in the database until told otherwise."""
    SessionStore.clear_expired()


@prepared
def _active(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True).order_by()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active(user_id)), None)
