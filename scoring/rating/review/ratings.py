"""A rater's own ratings side by side, and where a decision went against them."""

import uuid
from collections import defaultdict
from functools import cache
from operator import itemgetter
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery

from runs.models import Story, Wording
from runs.models.schemes import Criterion
from scoring.blinding.faces import CardFace, faces_of
from scoring.models import Assignment, Card, Decision, Rating
from scoring.rating.desk import Judgement, Outcome, Sending, own_assignments, submit
from scoring.scores.rules import rated_slots
from tomlab.core.schemas import Body
from tomlab.errors import ConflictError, InputError
from tomlab.labs.models import Membership


class OwnRating(Body):
    card: UUID
    answer: int
    text: str
    value: int
    revision: int
    locked: bool


class RatingChange(Body):
    card: UUID
    answer: int
    criterion: str
    value: int
    based_on: int
    follow_ups: list[Judgement] = []


class DueFollowUps(NamedTuple):
    """What has to be rated before a change can count."""

    face: CardFace  # on which only these have criteria
    earlier: list[Judgement]  # from when the rater last rated them, if they did


class RatedQuestion(NamedTuple):
    wording: int
    test: str
    story_id: str
    question_id: str
    language: str
    text: str
    answers: int


class Overruling(Body):
    test: str
    story_id: str
    story: str
    question: str
    text: str
    criterion: str
    rated: str
    decided: str
    reason: str
    way: str


def rated_questions(member: Membership) -> list[RatedQuestion]:
    answers = Count("slot", distinct=True)
    counts = dict(_own_ratings(member).values_list("slot__wording").annotate(answers))
    stories = Story.objects.filter(test__study=member.study_id).in_bulk()
    rows = _wordings(member).values_list(
        "pk",
        "question__story__test__name",
        "question__story",
        "question__code",
        "story_text__language",
        "text",
    )
    return [
        RatedQuestion(pk, test, stories[story].blind_code, question, language, text, counts[pk])
        for pk, test, story, question, language, text in rows
        if pk in counts
    ]


def rated_wordings(member: Membership) -> list[int]:
    """Those of `rated_questions`, without counting."""
    rated = _wordings(member).filter(Exists(_own_to(member, OuterRef("pk"))))
    return list(rated.values_list("pk", flat=True))


def piles(member: Membership, wording: Wording, criterion: Criterion) -> dict[int, list[OwnRating]]:
    """By value, and in alphabetical order, which puts like beside like."""
    ratings = _own_to(member, wording).filter(criterion=criterion.name)
    found = defaultdict(list)
    for row in ratings.values(
        "value",
        card=F("submission__counted_for__public_id"),
        answer=F("slot__position"),
        text=F("slot__text"),
        revision=F("submission__counted_for__revision"),
        locked=F("submission__counted_for__is_locked"),
    ):
        found[row["value"]].append(OwnRating(**row))
    return {
        v: sorted(found[v], key=lambda r: (r.text.casefold(), r.card)) for v in criterion.values
    }


@transaction.atomic
def revise(member: Membership, change: RatingChange) -> Outcome | DueFollowUps:
    """Change one value and keep the card's others.

    Where a "no" becomes a "yes", the change needs the follow-ups' values too. Until it has them,
    the earlier rating stands.
    """
    mine = own_assignments(member).select_related("card__test", "latest")
    assignment = mine.filter(public_id=change.card, counted__isnull=False).first()
    if assignment is None or assignment.latest is None:
        raise InputError("You have no rating of this card to change.")
    before = Rating.objects.filter(submission=assignment.counted_id).select_related(
        "slot", "manual"
    )
    values = {(rating.slot.position, rating.criterion): rating.value for rating in before}
    if (change.answer, change.criterion) not in values:
        raise InputError("You have no rating of this answer to change.")
    criterion = assignment.card.test.scheme.criterion(change.criterion)
    if criterion is None or change.value not in criterion.values:
        raise InputError(f'value: {change.value} is outside the scale of "{change.criterion}".')
    if values[change.answer, change.criterion] == change.value:
        return "saved"
    values[change.answer, change.criterion] = change.value
    due = _due(assignment.card, values)
    fields = {"id": uuid.uuid4(), "card": change.card, "based_on": change.based_on}
    fields |= {"flagged": assignment.latest.flagged, "note": assignment.latest.note}
    if unrated := due - {answer for answer, _ in values}:
        if assignment.is_locked:
            return "locked"
        if not change.follow_ups:
            return _follow_ups(assignment, unrated)
        values |= {
            (r.answer, r.criterion): r.value for r in change.follow_ups if r.answer in unrated
        }
    fields["ratings"] = [
        Judgement(answer=answer, criterion=name, value=value)
        for (answer, name), value in values.items()
        if answer in due
    ]
    fields["manuals"] = {
        r.slot.position: r.manual.revision for r in before if r.slot.position != change.answer
    }
    return submit(member, Sending.model_validate(fields))


def overrulings(member: Membership) -> list[Overruling]:
    """Refused while cards wait: the decisions would steer the ratings that are still to come."""
    if own_assignments(member).filter(state=Assignment.State.WAITING).exists():
        raise ConflictError("You can see the decisions once no card is waiting for you.")
    decisions = Decision.objects.filter(
        slot__card__test__study=member.study_id,
        slot__card__locked_at__isnull=False,
        slot__successor=None,
    )
    is_own = Exists(own_assignments(member).filter(counted=OuterRef("submission")))
    own = Rating.objects.filter(is_own, slot=OuterRef("slot"), criterion=OuterRef("criterion"))
    decisions = decisions.annotate(mine=Subquery(own.values("value")[:1]))
    fields = "slot", "criterion", "slot__wording", "value", "mine", "slot__text", "reason", "way"
    rows = sorted(decisions.order_by().values_list("pk", *fields))  # SQLite would copy the texts
    last = {row[1:3]: row[2:] for row in rows}
    tests = member.study.tests.in_bulk()
    asked = Wording.objects.filter(question__story__test__study=member.study_id)
    wordings = {one.pk: one for one in asked.select_related("story_text", "question__story")}

    @cache
    def described(name: str, pk: int, decided: int | None, mine: int | None) -> dict[str, str]:
        wording = wordings[pk]
        test = tests[wording.question.story.test_id]
        criterion = test.scheme.criterion(name)
        if not criterion or mine is None or decided is None or decided == mine:
            return {}
        labels = {level.value: f"{level.value} {level.label}" for level in criterion.levels}
        return {
            "test": test.name,
            "story_id": wording.question.story.blind_code,
            "story": wording.story_text.text,
            "question": wording.text,
            "criterion": criterion.label,
            "rated": labels[mine],
            "decided": labels[decided],
        }

    return [
        Overruling(**shared, text=text, reason=reason, way=way)
        for *case, text, reason, way in sorted(last.values(), key=itemgetter(1))
        if (shared := described(*case))
    ]


def _wordings(member: Membership) -> QuerySet[Wording]:
    return Wording.objects.filter(question__story__test__study=member.study_id).order_by(
        "question__story__test", "question__story__position", "question__position", "pk"
    )


def _own_to(member: Membership, wording: Wording | OuterRef) -> QuerySet[Rating]:
    """Given the rater as well, SQLite would go through all their ratings, not the question's."""
    is_own = Exists(_own_ratings(member).filter(pk=OuterRef("pk")))
    return Rating.objects.filter(is_own, Q(slot__wording=wording))


def _own_ratings(member: Membership) -> QuerySet[Rating]:
    """Without those of a question that is rated afresh: the rater is to start from nothing."""
    return Rating.objects.filter(
        submission__counted_for__rater__study=member.study_id,
        submission__counted_for__rater__user=member.user_id,
        slot__successor=None,
    )


def _follow_ups(assignment: Assignment, positions: set[int]) -> DueFollowUps:
    face = faces_of([assignment.card_id])[assignment.card_id]
    answers = [
        a if a.position in positions else a.model_copy(update={"criteria": []})
        for a in face.answers
    ]
    given = Rating.objects.filter(submission__assignment=assignment, slot__position__in=positions)
    rows = given.order_by("pk").values_list("slot__position", "criterion", "value")
    last = {(answer, name): value for answer, name, value in rows}
    earlier = [Judgement(answer=a, criterion=name, value=v) for (a, name), v in last.items()]
    return DueFollowUps(face.model_copy(update={"answers": answers}), earlier)


def _due(card: Card, values: dict[tuple[int, str], int]) -> set[int]:
    """The positions of the answers that a card with these values must rate."""
    slots, main = rated_slots(card), card.test.scheme.main_criterion.name
    said_no = any(
        s.rules.is_gate and values[s.position, main] == s.rules.value_of_no for s in slots
    )
    return {s.position for s in slots if not (s.is_withheld or (s.follows_up and said_no))}
