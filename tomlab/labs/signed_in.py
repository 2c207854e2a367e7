"""Django's own check of passwords, with a quicker way to find the user of each request."""

from django.contrib.auth.backends import ModelBackend
from django.db.models import QuerySet

from tomlab.labs.models import User
from tomlab.prepared import prepared


@prepared
def _active(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True).order_by()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active(user_id)), None)
