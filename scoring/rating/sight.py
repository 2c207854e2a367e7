"""Keeping leads blind while it matters."""

from collections.abc import Collection, Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from runs.models import Test
from scoring.adjudication.corrections import waiting_rechecks
from scoring.rating.models import Assignment, Card, Unblinding
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import User
from tomlab.prepared import prepared
from tomlab.together import for_all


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
    return user is not None and test.pk in _blind_among(test, user.pk)


@for_all
def _blind_among(tests: Sequence[Test], user_id: int) -> set[int]:
    return set(_blind_ids([test.pk for test in tests], user_id))


@prepared
def _blind_ids(test_ids: Collection[int], user_id: int) -> QuerySet[Test, int]:
    return blind_tests(user_id).filter(pk__in=test_ids).values_list("pk", flat=True)


def blind_tests(user_id: int) -> QuerySet[Test]:
    """Those of any study for which `is_blind` holds."""
    cards = Card.objects.filter(test=OuterRef("pk"))
    disputed = cards.filter(state=Card.State.DISPUTED)
    due_twice = cards.filter(state=Card.State.OPEN, ratings_due__gt=1)
    to_rate = Assignment.objects.filter(
        rater__user=user_id,
        rater__study=OuterRef("study"),
        state=Assignment.State.WAITING,
        card__test=OuterRef("pk"),
    )
    to_recheck = waiting_rechecks().filter(test=OuterRef("pk"))
    later = Card.objects.filter(test=OuterRef("test"), round__number__gt=OuterRef("up_to_round"))
    lifted = Unblinding.objects.filter(~Exists(later), test=OuterRef("pk"), user=user_id)
    has_work = Exists(disputed) | Exists(due_twice) | Exists(to_rate) | Exists(to_recheck)
    return Test.objects.filter(has_work, ~Exists(lifted))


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
