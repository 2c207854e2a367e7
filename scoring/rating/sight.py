"""Keeping leads blind while it matters."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, Q

from runs.models import Test
from scoring.adjudication.corrections import waiting_rechecks
from scoring.rating.models import Assignment, Card, Unblinding
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User


class StillBlind(PermissionDenied):
    template_name = "rating/still_blind.html"

    def __init__(self, test: Test) -> None:
        super().__init__(
            f'You still have cards of "{test}" to rate or decide, so its sources are hidden from '
            "you. Finish those, or lift the blinding on the study's Results page."
        )
        self.context = {"study": test.study, "test": test}


def is_blind(user: User | None, test: Test) -> bool:
    """Whether a lead has cards of this test to rate or decide, and has not lifted the blinding.

    A card that two raters are still to rate counts: it may yet come to the lead for a decision.
    Commands have no user and are never blind.
    """
    if user is None:
        return False
    to_decide = Q(state=Card.State.DISPUTED) | Q(state=Card.State.OPEN, ratings_due__gt=1)
    to_rate = Assignment.objects.filter(
        rater__user=user,
        rater__study=test.study_id,
        state=Assignment.State.WAITING,
        card__test=test,
    )
    to_recheck = waiting_rechecks().filter(test=test)
    if not (test.cards.filter(to_decide).exists() or to_rate.exists() or to_recheck.exists()):
        return False
    return not test.unblindings.filter(user=user, up_to_round__gte=_last_round(test)).exists()


def require_sight(user: User | None, test: Test) -> None:
    if is_blind(user, test):
        raise StillBlind(test)


@transaction.atomic
def lift_blinding(test: Test, *, by: Actor) -> None:
    if by.user and is_blind(by.user, test):
        Unblinding.objects.get_or_create(test=test, user=by.user, up_to_round=_last_round(test))
        record(by, "lifted their blinding", test.study, test=test.pk)


def _last_round(test: Test) -> int:
    return test.cards.aggregate(last=Max("round__number"))["last"] or 0
