"""What machine raters made of single answers, and which of their verdicts still stand."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import MD5
from pydantic import Field

from runs.models import Response, Sitting, Test
from runs.models.tests import wordings_of
from scoring.blinding.leads import note_shown
from scoring.blinding.locks import hidden_ids
from scoring.machine_help.listings import (
    ListedAnswer,
    Listing,
    about_answer,
    as_shown,
    has_cards_left,
    note_scores_seen,
    revisable_by,
)
from scoring.models import Card, Judge, Proposal, Sighting
from scoring.scores.finals import Finals
from scoring.scores.rules import waiting_rechecks
from scoring.scores.words import gist
from tomlab.errors import InputError
from tomlab.labs.models import User

SHOWS: dict[str, Callable[[int | None, int | None], bool]] = {
    "differing": lambda value, final: final is not None and value not in (None, final),
    "unrated": lambda value, final: value is None,
    "all": lambda value, final: True,
}


class ListedVerdict(ListedAnswer):
    value: int | None = Field(description="Null is no rating.")
    reason: str = Field(description="Without a value: the reply, as it came.")
    problem: str
    final: int | None = Field(description="The final score from people, if there is one.")


def answer_digests(test: Test) -> dict[int, str]:
    """By response."""
    return dict(Response.objects.filter(sitting__run__test=test).values_list("pk", MD5("text")))


def scales_of(test: Test) -> dict[str, str]:
    """By criterion."""
    return {c.name: " ".join(map(str, c.values)) for c in test.scheme.criteria}


def standing_verdicts(test: Test) -> QuerySet[Proposal]:
    """Oldest first."""
    return Proposal.objects.filter(_holds(test), judge__test=test).order_by("pk")


def lapsed_verdicts(test: Test) -> QuerySet[Proposal]:
    return Proposal.objects.filter(~_holds(test), judge__test=test)


def verdicts(rater: Judge, user: User | None, show: str = "all") -> Listing[ListedVerdict]:
    """Question by question, and each distinct one once."""
    if show not in SHOWS:
        raise InputError(f"show: choose one of {', '.join(SHOWS)}.")
    if has_cards_left(test := rater.test, user):
        return Listing(has_cards_left=True)
    wordings, shown = wordings_of(test), as_shown(test)
    finals = Finals(test, hidden_ids(test, user)).by_response()
    revisable, places = revisable_by(test, user), {pk: n for n, pk in enumerate(wordings)}
    to_decide, found, hidden, has_undealt = _to_decide(test, user), {}, set(), False
    own = standing_verdicts(test).filter(judge=rater)
    answer = ("response", "response__wording", "response__text", "response__holding__slot")
    rows = own.values_list(*answer, "card", "criterion", "value", "reason", "problem")
    for response, wording, text, slot, card, name, value, reason, problem in rows:
        final = finals.get((response, name))
        if not SHOWS[show](value, final):
            continue
        key = places[wording], card, name, -1 if final is None else final
        if response in to_decide or (revisable and (wording, gist(text)) in revisable):
            hidden.add(key)
            continue
        has_undealt |= slot is None
        if key in found:
            continue
        found[key] = ListedVerdict(
            **about_answer(wordings[wording], shown(slot, wordings[wording], text), name),
            value=value,
            reason=reason,
            problem=problem,
            final=final,
        )
    listing = Listing([found[key] for key in sorted(found.keys() - hidden)], withheld=len(hidden))
    note_scores_seen(test, user, listing)
    if has_undealt:
        undealt = own.filter(response__holding=None).values("response__sitting")
        note_shown(user, Sitting.objects.filter(pk__in=undealt), Sighting.What.VERDICTS)
    return listing


def machine_ratings(
    test: Test, responses: QuerySet[Response] | None = None
) -> dict[int, list[tuple[str, str, int | None, int]]]:
    """By response: the rater, the criterion, the value and the manual's revision."""
    ratings: dict[int, list[Any]] = defaultdict(list)
    given = standing_verdicts(test).exclude(value=None)
    if responses is not None:
        given = given.filter(response__in=responses)
    for response, label, name, value, revision in given.values_list(
        "response", "judge__label", "criterion", "value", "manual_revision"
    ):
        ratings[response].append((label, name, value, revision))
    return ratings


def _holds(test: Test) -> Q:
    holds = Q(answer_digest=MD5("response__text"))
    for name, scale in scales_of(test).items():
        holds &= ~Q(criterion=name) | Q(scale=scale)
    return holds


def _to_decide(test: Test, user: User | None) -> set[int]:
    """Responses on which a verdict, or the score beside it, could steer a lead's decision.

    That goes for a card on which raters have yet to differ too, or verdicts could be read ahead.
    """
    if user is None:
        return set()
    again = waiting_rechecks().filter(test=test)
    unsettled = test.cards.exclude(state=Card.State.SETTLED)
    waiting = Response.objects.filter(
        Q(holding__slot__card__in=unsettled) | Q(holding__slot__in=again.values("slot")),
        sitting__run__test=test,
    )
    return set(waiting.values_list("pk", flat=True))
