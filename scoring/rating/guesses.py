"""Asking raters, after their round, whether a person or a model wrote a card."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import Field

from runs.models import Source
from scoring.blinding.faces import CardFace, faces_of
from scoring.blinding.leads import blind_tests
from scoring.models import Assignment, Assistance, Guess, Holding, Rater, Round
from scoring.models.samples import UNDER_WAY
from scoring.rating.desk import own_assignments, user_behind
from tomlab.core.schemas import Body
from tomlab.errors import InputError
from tomlab.labs.models import Membership

LARGEST_SAMPLE = 200
KINDS = (Source.Kind.MODEL, Source.Kind.PEOPLE)

_chance = random.SystemRandom()


class GuessCard(Body):
    id: UUID = Field(description="The card's id at your desk.")
    face: CardFace
    left: int = Field(description="How many wait, with this one.")


class NewGuess(Body):
    card: UUID
    author: Literal["person", "model"]


def draw_samples(round: Round, raters: Iterable[Rater]) -> None:
    """For each rater and test, as many cards of models as of people, so that chance is a half.

    Responses are drawn, not cards: leaving out the cards that both kinds share would keep only
    those that are easier to tell. No card is drawn twice, so the guesses can be pooled.
    """
    half = round.settings.get("guesses", 0) // 2
    held = Holding.objects.filter(
        slot__card__round=round, response__sitting__run__source__kind__in=KINDS
    )
    fields = ("slot__card__test", "response__sitting__run__source__kind", "slot__card", "response")
    pools: dict[int, dict[str, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for test, kind, card, response in held.values_list(*fields) if half else ():
        pools[test][kind].append((card, response))
    earlier = Guess.objects.filter(assignment__card__round=round)
    taken = set(earlier.values_list("assignment__card", flat=True))
    served = set(earlier.values_list("assignment__rater", flat=True))
    team = [rater for rater in raters if rater.pk not in served]
    mixed = [by_kind for by_kind in pools.values() if len(by_kind) == len(KINDS)]
    if not mixed:
        return
    hands = [
        dict(rater.assignments.filter(card__round=round).values_list("card", "pk"))
        for rater in team
    ]
    for by_kind in mixed:
        for pool in by_kind.values():
            _chance.shuffle(pool)
        # In turns, so that a small round is shared among its raters.
        drawn = [g for _ in range(half) for hand in hands for g in _one_each(by_kind, hand, taken)]
        _chance.shuffle(drawn)
        Guess.objects.bulk_create(drawn)


def guesses_by_study(members: Sequence[Membership]) -> Counter[int]:
    """How many are open."""
    return Counter(_open_guesses(*members).values_list("assignment__rater__study", flat=True))


def next_to_guess(member: Membership) -> GuessCard | None:
    waiting = list(_open_guesses(member).values_list("assignment__public_id", "assignment__card"))
    if not waiting:
        return None
    public_id, card = waiting[0]
    assert public_id, "only an imported rater's assignments have none"
    return GuessCard(id=public_id, face=faces_of([card])[card], left=len(waiting))


def guess(member: Membership, sent: NewGuess) -> None:
    """The first guess stands, and the rater is never told whether it was right."""
    this = {"assignment__public_id": sent.card}
    if Guess.objects.filter(pk__in=_open_guesses(member).filter(**this), says_model=None).update(
        says_model=sent.author == "model", at=timezone.now()
    ):
        return
    made = Guess.objects.filter(assignment__in=own_assignments(member), says_model__isnull=False)
    if not made.filter(**this).exists():
        raise InputError("You are not asked to guess about this card.")


def _one_each(
    by_kind: dict[str, list[tuple[int, int]]], hand: dict[int, int], taken: set[int]
) -> list[Guess]:
    cards: dict[int, int] = {}
    for kind in _chance.sample(KINDS, len(KINDS)):
        free = (row for row in by_kind[kind] if row[0] in hand and row[0] not in taken)
        if (row := next((row for row in free if row[0] not in cards), None)) is None:
            return []
        cards[row[0]] = row[1]
    taken.update(cards)
    return [Guess(assignment_id=hand[card], response_id=cards[card]) for card in cards]


def _open_guesses(*members: Membership) -> QuerySet[Guess]:
    """None while the rater has cards of the test to rate: hunting for style would colour those."""
    own = own_assignments(*members)
    unfinished = own.filter(state=Assignment.State.WAITING).values("card__test")
    guesses = Guess.objects.filter(
        assignment__in=own.filter(state=Assignment.State.RATED), says_model=None
    ).exclude(assignment__card__test__in=unfinished)
    assisted = Assistance.objects.filter(stage__in=UNDER_WAY)
    guesses = guesses.exclude(assignment__card__test__in=assisted.values("test"))
    if led := [member.study_id for member in members if member.is_lead]:
        # Who can look the answer up is not asked.
        blind = blind_tests(user_behind(members)).filter(study__in=led)
        guesses = guesses.filter(
            ~Q(assignment__rater__study__in=led) | Q(assignment__card__test__in=blind)
        )
    return guesses.order_by("pk")
