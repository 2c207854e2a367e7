"""Closing a round, so that its results cannot shift under a lead who has seen them."""

from django.db import transaction
from django.utils import timezone

from scoring.rating.models import Card, Round
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record


@transaction.atomic
def close_round(round: Round, *, by: Actor) -> None:
    """Lock the ratings of all its cards. Differences can still be decided."""
    cards = round.cards.select_for_update().order_by("pk")  # as everywhere, or it may deadlock
    if Card.State.OPEN in cards.values_list("state", flat=True):
        raise InputError(f"{round} still has cards to rate. Wait for them, or hand them over.")
    if round.cards.filter(locked_at=None).update(locked_at=timezone.now()):
        record(by, "closed a round", round.study, round=round.number)
