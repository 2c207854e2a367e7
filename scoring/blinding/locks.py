"""When a rating can no longer change, and what its rater must not learn until then."""

from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from runs.models import Test
from scoring.models import Assignment, Card, Rater, Round
from tomlab.core.database import batches, let_others_write
from tomlab.core.queries import written_once
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User

_RATINGS_AT_ONCE = 20_000


def revisable() -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=Assignment.State.RATED, is_locked=False)


def own_revisable(study: Study, user: User | None) -> QuerySet[Assignment]:
    return revisable().filter(rater__study=study, rater__user=user) if user else revisable().none()


def hidden_cards(study_id: int, user_id: int) -> QuerySet[Card]:
    """Those whose scores could steer a rating that this user has yet to give, or can revise."""
    if not _has_unlocked(study_id, user_id):
        return Card.objects.none()  # which spares a pass over all cards
    own = {"rater__study": study_id, "rater__user": user_id}
    waiting = Assignment.objects.filter(state=Assignment.State.WAITING, **own)
    like_waiting = Q(fingerprint__in=waiting.values("card__fingerprint"))
    like_revisable = Q(fingerprint__in=revisable().filter(**own).values("card__fingerprint"))
    cards = Card.objects.filter(test__study=study_id)
    return cards.filter(like_waiting | like_revisable & Q(locked_at=None))


@written_once
def _has_unlocked(study: int, user: int) -> QuerySet:
    own = Q(rater=OuterRef("pk"))
    waiting = Assignment.objects.filter(own, state=Assignment.State.WAITING)
    raters = Rater.objects.filter(study=study, user=user)
    return raters.filter(Exists(waiting) | Exists(revisable().filter(own))).values_list("pk")


def hidden_ids(test: Test, reader: User | None) -> set[int]:
    """Of the study's `hidden_cards`. Every figure that a blind lead sees leaves them out."""
    if reader is None:
        return set()
    scored = hidden_cards(test.study_id, reader.pk).exclude(state=Card.State.OPEN)
    return set(scored.values_list("pk", flat=True))


def lock_ratings(ratings: QuerySet[Assignment], study: Study, reason: str, *, by: Actor) -> int:
    """Lock those that are `revisable`. Ratings that are still due will count as ever."""
    ratings = revisable().filter(rater__study=study) & ratings
    count = 0
    while ratings.exists():  # usually not, for a page that only reads: take no write lock
        some = ratings.order_by().values("pk")[:_RATINGS_AT_ONCE]
        with transaction.atomic():
            if not count and (due := ratings.count()):  # logged even if the later steps are cut off
                record(by, reason, study, ratings=due)
            count += lock_assignments(revisable().filter(pk__in=some))
        let_others_write()
    return count


def lock_own_ratings(study: Study, *, by: Actor) -> int:
    return lock_ratings(own_revisable(study, by.user), study, "locked their own ratings", by=by)


def lock_cards(cards: Sequence[Card]) -> None:
    """Let their ratings be shown side by side. Call it holding their row locks.

    Who sees a partner's rating must not revise an identical card to suit it, so those ratings are
    locked too: one that is still due, as soon as it is given.
    """
    for batch in batches(cards):
        ids = [card.pk for card in batch]
        Card.objects.filter(pk__in=ids, locked_at=None).update(locked_at=timezone.now())
        twins = Card.objects.filter(
            Q(pk__in=ids) | Q(ratings_due__gt=1),
            test__in={card.test_id for card in batch},
            fingerprint__in={card.fingerprint for card in batch},
        )
        lock_assignments(Assignment.objects.filter(card__in=twins))


@transaction.atomic
def close_round(round: Round, *, by: Actor) -> None:
    """Lock all its ratings. Differences can still be decided."""
    if round.cards.filter(state=Card.State.OPEN).exists():
        raise InputError(f"{round} still has cards to rate. Wait for them, or hand them over.")
    if lock_assignments(revisable().filter(card__round=round)):
        record(by, "closed a round", round.study, round=round.number)


def lock_assignments(assignments: QuerySet[Assignment]) -> int:
    rows = assignments.filter(is_locked=False)
    if connection.features.has_select_for_update:  # in the order of their ids, or two may deadlock
        in_order = rows.select_for_update(of=["self"]).order_by("pk")
        rows = Assignment.objects.filter(pk__in=in_order.values("pk"))
    return rows.update(is_locked=True)
