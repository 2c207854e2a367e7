"""A card as its adjudicator sees it, still without a source; and the cards that raters flagged."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import Field

from scoring.blinding.faces import AnswerFace, CardFace, faces_of
from scoring.blinding.locks import hidden_cards
from scoring.blinding.masks import mask_imported
from scoring.models import Assignment, Card, Decision, Post, Rating, Referral, Submission
from scoring.rating.assignment import former_raters
from scoring.rating.desk import Judgement, judgements_in
from scoring.scores.rules import card_scores, rated_slots
from tomlab.core.queries import written_once
from tomlab.core.schemas import Body
from tomlab.errors import ConflictError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User


class Opinion(Body):
    rater: str
    ratings: list[Judgement]
    flagged: bool
    note: str


class CaseScore(Body):
    answer: int
    criterion: str
    value: int | None
    origin: str


class PastDecision(Body):
    answer: int
    criterion: str
    value: int | None = Field(description="Null where the decision was reopened.")
    reason: str
    way: str
    by: str


class PostFace(Body):
    number: int
    author: str
    username: str
    kind: str
    text: str
    values: list[Judgement]


class Case(Body):
    id: UUID
    face: CardFace
    revision: int = Field(description="Send it back as `based_on`.")
    opinions: list[Opinion]
    scores: list[CaseScore]
    decisions: list[PastDecision]
    state: str
    referred_to: str = Field(description='"discussion", "third rater", or empty.')
    thread: list[PostFace]
    proposal: int | None = Field(description="The number of the post that awaits confirmation.")


class RaterFlag(Body):
    id: UUID
    card: UUID
    face: CardFace
    rater: str
    note: str
    can_be_opened: bool
    is_locked: bool


class Preview(NamedTuple):
    face: CardFace
    answer: AnswerFace  # the first on which the raters differed, or that was decided


def previews(card_ids: Collection[int]) -> dict[int, Preview]:
    """For lists of locked cards. A story's first answer is mostly "yes", and tells none apart."""
    counted = Rating.objects.filter(slot__card__in=card_ids, submission__counted_for__isnull=False)
    where = "slot__card", "slot__position", "slot__successor"
    items = counted.values_list(*where, "criterion")
    differing = items.annotate(levels=Count("value", distinct=True)).filter(levels__gt=1)
    decided = Decision.objects.filter(slot__card__in=card_ids).values_list(*where)
    # An answer that was rated afresh is at issue only if no other is.
    rank = {row[:2]: 1 if row[2] else 0 for row in (*differing, *decided)}
    return {
        card: Preview(face, min(face.answers, key=lambda a: rank.get((card, a.position), 2)))
        for card, face in faces_of(card_ids).items()
    }


def visible_cards(study: Study, user: User | None) -> QuerySet[Card]:
    """All but the cards that this user has yet to rate, and their twins."""
    return visible_in([study.pk], user.pk if user else None)


def visible_in(study_ids: Collection[int], user_id: int | None) -> QuerySet[Card]:
    cards = Card.objects.filter(test__study__in=study_ids)
    if user_id is None:
        return cards
    own = Assignment.objects.filter(
        rater__study__in=study_ids, rater__user=user_id, state=Assignment.State.WAITING
    )
    return cards.exclude(fingerprint__in=own.values("card__fingerprint"))


def last_decisions(study: Study, user: User | None) -> list[tuple[int, int]]:
    """The ids of each visible settled card and of its last decision, the latest first."""
    # Asked card by card, the database would look at every slot.
    cards = visible_cards(study, user).filter(pk=OuterRef("slot__card"), state=Card.State.SETTLED)
    decisions = Decision.objects.filter(Exists(cards)).order_by().values_list("slot__card")
    return list(decisions.annotate(last=Max("pk")).order_by("-last"))


def cards_in_view(study: Study, user: User | None) -> QuerySet[Card]:
    """Those of which a lead may know whether their raters differ."""
    cards = Card.objects.filter(test__study=study)
    return cards.exclude(pk__in=hidden_cards(study.pk, user.pk)) if user else cards


@written_once
def referred_in(study: int) -> QuerySet:
    return under_way().filter(card__test__study=study).values_list("pk")


def under_way() -> QuerySet[Referral]:
    """Open referrals, but none from which a rater has left: that card is for the leads again."""
    gone = former_raters()
    third_left = Exists(gone.filter(pk=OuterRef("third_rater")))
    rated = Assignment.objects.filter(card=OuterRef("card"), state=Assignment.State.RATED)
    partner_left = Q(third_rater=None) & Exists(
        rated.filter(Exists(gone.filter(pk=OuterRef("rater"))))
    )
    return Referral.objects.filter(~third_left, ~partner_left, ended_at=None)


def disputes(study: Study, user: User | None) -> QuerySet[Card]:
    """Those for a lead to decide: story by story, and in random order within a story."""
    disputed = cards_in_view(study, user).filter(state=Card.State.DISPUTED)
    away = under_way().values("card")
    return disputed.exclude(pk__in=away).order_by("story_text", "public_id")


def referred(study: Study, user: User | None) -> QuerySet[Card]:
    away = under_way().values("card")
    return visible_cards(study, user).filter(pk__in=away).order_by("story_text", "public_id")


def next_dispute(study: Study, user: User | None, after: Card | None = None) -> Card | None:
    queue = disputes(study, user)
    if after is None:
        return queue.first()
    later = Q(story_text__gt=after.story_text_id) | Q(
        story_text=after.story_text_id, public_id__gt=after.public_id
    )
    return queue.filter(later).first() or queue.exclude(pk=after.pk).first()


def revision_of(card: Card) -> int:
    decisions = Decision._base_manager.filter(slot__card=card)
    return decisions.aggregate(last=Max("revision"))["last"] or 0


def open_proposal(card: Card) -> Post | None:
    """The last proposal in a discussion that is under way, unless a decision has come since."""
    posts = Post.objects.filter(referral__in=under_way().filter(card=card))
    last = posts.exclude(kind=Post.Kind.COMMENT).last()
    if last is None or last.kind != Post.Kind.PROPOSAL:
        return None
    return None if Decision.objects.filter(slot__card=card, at__gt=last.at).exists() else last


def settled_face(card: Card) -> CardFace:
    """With its follow-ups only once the gate is settled as a "yes": their gaps tell the source."""
    if card.is_verbatim:
        mask_imported([card])
    slots, said_yes = rated_slots(card), None
    gates = [slot for slot in slots if slot.rules.is_gate]
    if gates and any(slot.follows_up for slot in slots):
        score = card_scores(card, slots).get((gates[-1].id, card.test.scheme.main_criterion.name))
        said_yes = score is not None and score.value not in (None, gates[-1].rules.value_of_no)
    return faces_of([card.pk], said_yes=said_yes)[card.pk]


def case_of(card: Card, *, with_notes: bool = True) -> Case:
    """Notes are written for the lead, so raters get the case without them."""
    card.refresh_from_db(fields=["state", "locked_at"])
    assert card.locked_at, "ratings are shown only once they cannot change"
    rated = card.assignments.filter(state=Assignment.State.RATED).order_by("rater")
    assignments = list(rated.select_related("rater__user", "latest"))
    judgements = judgements_in([a.counted_id for a in assignments if a.counted_id])
    face, slots = settled_face(card), rated_slots(card)
    positions = {slot.id: slot.position for slot in slots}
    revision = revision_of(card)  # first, so that it vouches for no decision that is not shown
    decisions = list(Decision.objects.filter(slot__card=card).select_related("by"))
    referral, proposal = under_way().filter(card=card).first(), open_proposal(card)
    return Case(
        state=card.state,
        referred_to=referral.way if referral else "",
        thread=_thread(card),
        proposal=proposal.number if proposal else None,
        id=card.public_id,
        face=face,
        revision=revision,
        opinions=[
            Opinion(
                rater=str(a.rater),
                ratings=judgements[a.counted_id],
                flagged=bool(with_notes and a.latest and a.latest.flagged),
                note=a.latest.note if with_notes and a.latest else "",
            )
            for a in assignments
            if a.counted_id
        ],
        scores=[
            CaseScore(
                answer=positions[slot], criterion=name, value=score.value, origin=score.origin
            )
            for (slot, name), score in card_scores(card, slots).items()
        ],
        decisions=[
            PastDecision(
                answer=positions[decision.slot_id],
                criterion=decision.criterion,
                value=decision.value,
                reason=decision.reason,
                way=decision.way,
                by=str(decision.by or ("A file" if decision.upload_id else "Administrator")),
            )
            for decision in decisions
        ],
    )


def flagged(study: Study, user: User, *, dismissed: bool = False) -> QuerySet[Assignment]:
    ever = Submission.objects.filter(flagged=True).values("assignment")  # these have an index
    own = Exists(study.raters.filter(pk=OuterRef("rater")))
    raised = Assignment.objects.filter(
        own, pk__in=ever, latest__flagged=True, flag_dismissed_at__isnull=not dismissed
    )
    in_view = Exists(cards_in_view(study, user).filter(pk=OuterRef("card")))
    seen = raised.filter(in_view | Q(rater__user=user))
    return seen.select_related("card", "latest", "rater__user").order_by("-latest")


def flags_of(assignments: Sequence[Assignment]) -> list[RaterFlag]:
    faces = faces_of([assignment.card_id for assignment in assignments])
    return [
        RaterFlag(
            id=a.latest.client_id,
            card=a.card.public_id,
            face=faces[a.card_id],
            rater=str(a.rater),
            note=a.latest.note,
            can_be_opened=a.card.state != Card.State.OPEN,
            is_locked=a.card.locked_at is not None,
        )
        for a in assignments
        if a.latest and a.latest.client_id
    ]


@transaction.atomic
def set_dismissed(study: Study, flag: UUID, *, dismissed: bool, by: Actor) -> None:
    """Take a flag off the list, or put it back. The rater's own flag and note stay as they are."""
    seen = get_object_or_404(
        Submission, client_id=flag, flagged=True, assignment__rater__study=study
    )
    assignment = Assignment.objects.select_for_update().get(pk=seen.assignment_id)
    now = assignment.latest
    if now is None or not now.flagged or now.note != seen.note:
        raise ConflictError("Its rater has changed this flag meanwhile. Look at the flags again.")
    if dismissed != bool(assignment.flag_dismissed_at):
        assignment.flag_dismissed_at = timezone.now() if dismissed else None
        assignment.save(update_fields=["flag_dismissed_at"])
        action = "dismissed a flag" if dismissed else "brought a flag back"
        record(by, action, study, card=str(assignment.card.public_id))


def _thread(card: Card) -> list[PostFace]:
    return [
        PostFace(
            number=post.number,
            author=str(post.author),
            username=post.author.label,
            kind=post.kind,
            text=post.text,
            values=post.values if post.kind == Post.Kind.PROPOSAL else [],
        )
        for post in Post.objects.filter(referral__card=card).select_related("author__user")
    ]
