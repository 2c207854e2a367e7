"""Lists of single answers with what a machine made of them: no source, and nothing that sways."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import Field

from runs.models import Response, Sitting, Test, Wording
from scoring.blinding.leads import note_shown
from scoring.blinding.locks import own_revisable
from scoring.blinding.masks import masker_of
from scoring.models import Assignment, Sighting, Slot
from scoring.rating.assistance import under_way
from scoring.scores.words import gist
from tomlab.core.schemas import Body
from tomlab.labs.models import User

_Row = TypeVar("_Row")


class ListedAnswer(Body):
    story_id: str
    question_id: str
    question: str
    text: str = Field(description="As raters saw it.")
    criterion: str


@dataclass
class Listing(Generic[_Row]):
    rows: Sequence[_Row] = field(default_factory=list)
    has_cards_left: bool = False  # so nothing is listed
    withheld: int = 0  # left out, because the reader has yet to decide them, or can still revise


def has_cards_left(test: Test, user: User | None) -> bool:
    """Also between an assisted round's deals: any of its cards may yet come to its raters."""
    own = Assignment.objects.filter(card__test=test, rater__user=user)
    assisted = under_way().filter(test=test, round__raters__user=user)
    return bool(user) and (own.filter(state=Assignment.State.WAITING).exists() or assisted.exists())


def revisable_by(test: Test, user: User | None) -> set[tuple[int, str]]:
    """The answers whose rating a reader could still revise: each one's wording and `gist`."""
    own = own_revisable(test.study, user).filter(card__test=test)
    held = Response.objects.filter(holding__slot__card__in=own.values("card"))
    return {(w, gist(text)) for w, text in held.values_list("wording", "text")} if user else set()


def as_shown(
    test: Test, slots: Collection[int] | None = None, responses: Collection[int] | None = None
) -> Callable[[int | None, Wording, str], str]:
    """An answer's text, given its slot, if it has one. For a few, name their slots or both."""
    own = (
        Slot.objects.filter(card__test=test) if slots is None else Slot.objects.filter(pk__in=slots)
    )
    texts = dict(own.filter(card__is_verbatim=False, is_rated=True).values_list("pk", "text"))
    among = None if responses is None else Response.objects.filter(pk__in=responses)
    masker = cache(lambda: masker_of(test, among))
    return lambda slot, wording, text: texts[slot] if slot in texts else masker()(wording, text)


def about_answer(wording: Wording, text: str, criterion: str) -> dict[str, Any]:
    question = wording.question
    codes = {"story_id": question.story.blind_code, "question_id": question.code}
    return {**codes, "question": wording.text, "text": text.strip(), "criterion": criterion}


def note_scores_seen(test: Test, user: User | None, listing: Listing) -> None:
    if listing.rows:
        note_shown(user, Sitting.objects.filter(run__test=test), Sighting.What.SCORES)
