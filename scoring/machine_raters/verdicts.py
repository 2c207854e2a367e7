"""Single answers with what a machine made of them: never with a source, nor to sway a rating."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import MD5
from pydantic import Field

from runs.models import Response, Sitting, Test, Wording
from runs.models.tests import wordings_of
from scoring.adjudication import rechecks
from scoring.adjudication.rechecks import Doubted
from scoring.blinding.leads import note_sighting
from scoring.blinding.locks import hidden_ids, own_revisable
from scoring.blinding.masks import masker_of
from scoring.models import Assignment, Card, Holding, Judge, Sighting, Slot, Verdict
from scoring.scores.final import Final, finals_of
from scoring.scores.rules import waiting_rechecks
from scoring.second_look.classifier import gist
from scoring.second_look.looks import Doubt, Finals, doubts_of
from tomlab.core.schemas import Body
from tomlab.errors import InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import User

MOST_SENT = 500
_Row = TypeVar("_Row")


def answer_digests(test: Test) -> dict[int, str]:
    """By response."""
    return dict(Response.objects.filter(sitting__run__test=test).values_list("pk", MD5("text")))


def scales_of(test: Test) -> dict[str, str]:
    """By criterion."""
    return {c.name: " ".join(map(str, c.values)) for c in test.scheme.criteria}


def _holds(test: Test) -> Q:
    holds = Q(answer_digest=MD5("response__text"))
    for name, scale in scales_of(test).items():
        holds &= ~Q(criterion=name) | Q(scale=scale)
    return holds


def standing_verdicts(test: Test) -> QuerySet[Verdict]:
    """Oldest first."""
    return Verdict.objects.filter(_holds(test), judge__test=test).order_by("pk")


def lapsed_verdicts(test: Test) -> QuerySet[Verdict]:
    return Verdict.objects.filter(~_holds(test), judge__test=test)


class ListedAnswer(Body):
    story_id: str
    question_id: str
    question: str
    text: str = Field(description="As raters saw it.")
    criterion: str


class DoubtfulScore(ListedAnswer):
    value: int
    suggested: int
    doubt: float = Field(description="The classifier's chance for all other levels together.")


class ListedVerdict(ListedAnswer):
    value: int | None = Field(description="Null is no rating.")
    reason: str = Field(description="Without a value: the reply, as it came.")
    problem: str
    final: int | None = Field(description="The final score from people, if there is one.")


class Outcome(ListedAnswer):
    id: UUID
    before: int
    blind_value: int
    value: int
    reason: str


@dataclass
class Listing(Generic[_Row]):
    rows: list[_Row] = field(default_factory=list)
    has_cards_left: bool = False  # so nothing is listed
    withheld: int = 0  # left out, because the reader has yet to decide them, or can still revise


def has_cards_left(test: Test, user: User | None) -> bool:
    own = Assignment.objects.filter(card__test=test, rater__user=user)
    return bool(user) and own.filter(state=Assignment.State.WAITING).exists()


def _is_revisable(test: Test, user: User | None) -> Callable[[Wording, str], bool]:
    """Whether a reader could still revise their rating of this answer, or of one just like it."""
    own = own_revisable(test.study, user).filter(card__test=test)
    held = Response.objects.filter(holding__slot__card__in=own.values("card"))
    theirs = {(w, gist(text)) for w, text in held.values_list("wording", "text")} if user else ()
    return lambda wording, text: bool(theirs) and (wording.pk, gist(text)) in theirs


def _to_decide(test: Test, user: User | None) -> set[int]:
    """Responses on which a verdict, or the score beside it, would steer a lead's decision."""
    if user is None:
        return set()
    again = waiting_rechecks().filter(test=test)
    waiting = Response.objects.filter(
        Q(holding__slot__card__state=Card.State.DISPUTED)
        | Q(holding__slot__in=again.values("slot"))
        | Q(pk__in=again.values("response")),
        sitting__run__test=test,
    )
    return set(waiting.values_list("pk", flat=True))


def _as_shown(test: Test) -> Callable[[int | None, Wording, str], str]:
    """An answer's text, given its slot, if it has one."""
    texts = dict(Slot.objects.filter(card__test=test, is_rated=True).values_list("pk", "text"))
    masked = masker_of(test)
    return lambda slot, wording, text: texts[slot] if slot in texts else masked(wording, text)


def _about(wording: Wording, text: str, criterion: str) -> dict[str, Any]:
    question = wording.question
    codes = {"story_id": question.story.blind_code, "question_id": question.code}
    return {**codes, "question": wording.text, "text": text.strip(), "criterion": criterion}


def _unexamined(test: Test, finals: Finals) -> Iterator[list[Doubt]]:
    """Most doubtful first, with those together that one judgement would settle."""
    sent = set(test.rechecks.values_list("slot", "response", "criterion"))
    unsettled = Holding.objects.filter(slot__card__test=test).exclude(
        slot__card__state=Card.State.SETTLED
    )
    with_people = set(unsettled.values_list("response", flat=True))
    groups: dict[Hashable, list[Doubt]] = {}
    for doubt in doubts_of(test, finals):
        final = doubt.final
        whose = (final.slot, None) if final.slot else (None, final.response.id)
        if (*whose, final.criterion) not in sent and final.response.id not in with_people:
            # On a story's card, the same words can rightly score differently.
            key = final.act if test.scheme.card == "story" else final.answer
            groups.setdefault(key, []).append(doubt)
    return iter(groups.values())


def doubtful_scores(
    test: Test, user: User | None, finals: Finals | None = None
) -> Listing[DoubtfulScore]:
    """Where the classifier would give another score, and nobody has had a second look yet."""
    if has_cards_left(test, user):
        return Listing(has_cards_left=True)
    listing: Listing[DoubtfulScore] = Listing()
    is_revisable, shown = _is_revisable(test, user), _as_shown(test)
    for (final, suggested, doubt), *_ in _unexamined(
        test, finals or finals_of(test, hidden_ids(test, user))
    ):
        scored = final.response
        if suggested == final.value:
            continue
        if is_revisable(scored.wording, scored.text):
            listing.withheld += 1
            continue
        text = shown(final.slot, scored.wording, scored.text)
        about = _about(scored.wording, text, final.criterion)
        listing.rows.append(
            DoubtfulScore(**about, value=final.value, suggested=suggested, doubt=doubt)
        )
    _note_scores_seen(test, user, listing)
    return listing


def _note_scores_seen(test: Test, user: User | None, listing: Listing) -> None:
    if listing.rows:
        note_sighting(user, Sitting.objects.filter(run__test=test), Sighting.What.SCORES)


def send_most_doubtful(test: Test, count: int, *, by: Actor) -> int:
    """Make this many wait for a second look, counting those that do. Returns how many it sent."""
    if not 1 <= count <= MOST_SENT:
        raise InputError(f"Send from 1 to {MOST_SENT} answers at a time.")
    groups = list(_unexamined(test, finals_of(test, hidden_ids(test, by.user))))
    waiting = rechecks.count_of(rechecks.queue_of(test.study, None).filter(test=test))
    if not groups and not waiting:
        raise InputError("No score is left to send. Run a second look on the current scores.")
    return rechecks.send_back(test, _doubted(groups[: max(0, count - waiting)]), by=by)


def _doubted(groups: Sequence[list[Doubt]]) -> list[Doubted]:
    finals = ([doubt.final for doubt in group] for group in groups)
    return [Doubted(f[0].criterion, f[0].slot, [one.response.id for one in f]) for f in finals]


def outcomes(test: Test, user: User | None) -> list[Outcome]:
    """Of the second looks that are over, the latest first."""
    if has_cards_left(test, user):
        return []
    wordings, masked, found = wordings_of(test), masker_of(test), {}
    done = test.rechecks.exclude(value=None).order_by("-at", "-pk")
    fields = ("before", "blind_value", "value", "reason")
    where = ("slot__wording", "slot__text", "response__wording", "response__text")
    for row in done.values("public_id", "criterion", *fields, *where):
        wording, text = (row[name] for name in (where[:2] if row[where[0]] else where[2:]))
        text = text if row[where[0]] else masked(wordings[wording], text)
        about = _about(wordings[wording], text, row["criterion"])
        own = {name: row[name] for name in fields}
        found[row["public_id"]] = Outcome(id=row["public_id"], **about, **own)
    return list(found.values())


SHOWS: dict[str, Callable[[int | None, Final | None], bool]] = {
    "differing": lambda value, final: bool(final and value not in (None, final.value)),
    "unrated": lambda value, final: value is None,
    "all": lambda value, final: True,
}


def verdicts(judge: Judge, user: User | None, show: str = "all") -> Listing[ListedVerdict]:
    """Question by question, and each distinct one once."""
    if show not in SHOWS:
        raise InputError(f"show: choose one of {', '.join(SHOWS)}.")
    if has_cards_left(test := judge.test, user):
        return Listing(has_cards_left=True)
    wordings, finals, shown = (
        wordings_of(test),
        finals_of(test, hidden_ids(test, user)),
        _as_shown(test),
    )
    is_revisable, places = _is_revisable(test, user), {pk: n for n, pk in enumerate(wordings)}
    to_decide, found, hidden = _to_decide(test, user), {}, set()
    own = standing_verdicts(test).filter(judge=judge)
    for response, wording, text, slot, card, name, value, reason, problem in own.values_list(
        *("response", "response__wording", "response__text", "response__holding__slot"),
        *("card", "criterion", "value", "reason", "problem"),
    ):
        final = finals.get((response, name))
        if not SHOWS[show](value, final):
            continue
        key = places[wording], card, name, final.value if final else -1
        if response in to_decide or is_revisable(wordings[wording], text):
            hidden.add(key)
            continue
        if key in found:
            continue
        found[key] = ListedVerdict(
            **_about(wordings[wording], shown(slot, wordings[wording], text), name),
            value=value,
            reason=reason,
            problem=problem,
            final=final.value if final else None,
        )
    listing = Listing([found[key] for key in sorted(found.keys() - hidden)], withheld=len(hidden))
    _note_scores_seen(test, user, listing)
    return listing


def machine_ratings(test: Test) -> dict[int, list[tuple[str, str, int | None, int]]]:
    """By response: the rater, the criterion, the value and the manual's revision."""
    ratings = defaultdict(list)
    given = standing_verdicts(test).exclude(value=None)
    for response, label, name, value, revision in given.values_list(
        "response", "judge__label", "criterion", "value", "manual_revision"
    ):
        ratings[response].append((label, name, value, revision))
    return ratings
