"""Storing a round in short steps, and showing it all at once: see `tomlab.jobs.steps`.

Until it is shown, all that a round has done can be taken back. What cannot comes afterwards.
"""

import random
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from runs.hooks import COUNTING
from runs.models import Sitting, StoryText
from scoring.models import Assignment, Card, Holding, Referral, Round, Slot
from scoring.rating.assignment import Queues, Team, choose_raters
from scoring.rating.cards import DraftCard
from scoring.scores.rules import restate
from tomlab.backups.databases import reserve_ids
from tomlab.backups.format import update_column
from tomlab.core.database import insert_rows
from tomlab.core.memory import empty_in_steps
from tomlab.errors import ConflictError
from tomlab.jobs.leases import Lease, LeaseLost
from tomlab.jobs.models import ACTIVE, Job
from tomlab.jobs.steps import backed_by_job, write_in_steps
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study, User

JOB_KIND = "deal"
OVERTAKEN = "Some responses have just been deleted or scored. Try again."
_CARD_FIELDS = ["id", "public_id", "test", "story_text", "fingerprint", "is_repeat"]
_CARD_FIELDS += ["ratings_due", "route", "is_pending", "original"]
_SLOT_FIELDS = ["id", "card", "position", "wording", "text", "is_rated", "follows_up"]
_SLOT_FIELDS += ["is_withheld", "weight"]


class HalfDealt(ConflictError, PermissionDenied):
    template_name = "rating/being_opened.html"

    def __init__(self, study: Study) -> None:
        super().__init__(
            "A round is being opened, or scores imported, which changes the results. Try again "
            "shortly. If tomlab was stopped meanwhile, `tomlab serve` finishes that."
        )
        self.context = {"study": study}


def require_whole_rounds(study: Study) -> None:
    """Call it before live results are read: a staged round's responses have no sound scores."""
    held = Holding.objects.filter(round=OuterRef("pk"))
    succeeded = Slot.objects.filter(successor__card__round=OuterRef("pk"))
    half_dealt = Q(Exists(held) | Exists(succeeded), is_staged=True)
    unfinished = *ACTIVE, Job.State.FAILED
    half_counted = Exists(Job.objects.filter(study=study, kind=COUNTING, state__in=unfinished))
    if Round._base_manager.filter(half_dealt | half_counted, study=study):
        raise HalfDealt(study)


class Deal:
    """A new round's cards with their ids and their raters."""

    round: Round  # these two while it is staged
    lease: Lease

    def __init__(
        self, study: Study, drafts: list[DraftCard], raters: Sequence[User], overlap: float
    ) -> None:
        self._study, self._team = study, Team(study, raters)
        # Shuffled, so that not even the order of rows follows the source.
        drafts = random.SystemRandom().sample(drafts, len(drafts))
        texts = StoryText.objects.filter(story__test__study=study).values_list("pk", "language")
        hands = choose_raters(drafts, self._team, overlap, dict(texts))
        self.drafts = dict(zip(reserve_ids(Card, len(drafts)), drafts, strict=True))
        slots = iter(reserve_ids(Slot, sum(len(draft.slots) for draft in drafts)))
        self.slots = {pk: [next(slots) for _ in draft.slots] for pk, draft in self.drafts.items()}
        self._hands = dict(zip(self.drafts, hands, strict=True))
        self._queues = Queues(self._team, self.drafts, self._hands)

    @contextmanager
    def staged(self, settings: dict[str, object], rounds_before: int, by: Actor) -> Iterator[None]:
        """Store the cards. The block gives them their responses, and ends with `shown`."""
        number = Round.next_number(self._study)

        def begin() -> Study:
            study = Study.objects.select_for_update(no_key=True).get(pk=self._study.pk)
            if Round._base_manager.filter(study=study, is_staged=True).exists():
                raise ConflictError("Another round is being opened. Wait for it, then try again.")
            if (study.rounds.count(), Round.next_number(study)) != (rounds_before, number):
                raise ConflictError(
                    "Another round has just been opened. Look at it, then try again."
                )
            self.round = Round.objects.create(
                study=study, number=number, settings=settings, is_staged=True
            )
            self.round.raters.set(self._team.raters)
            return study

        try:
            with backed_by_job(JOB_KIND, begin, by=by, round=number) as self.lease:
                write_in_steps(self.lease, self.drafts, self._store)
                yield
                _settle(self.round, self.lease)
        except IntegrityError:
            raise ConflictError(OVERTAKEN) from None
        for draft in self.drafts.values():  # others hold the drafts too
            draft.slots, draft.responses = [], []
        empty_in_steps(self.drafts, self.slots, self._hands, self._queues.places)

    @contextmanager
    def shown(self) -> Iterator[None]:
        """The one transaction that anybody sees. Keep it short."""
        with transaction.atomic():
            Study.objects.select_for_update(no_key=True).get(pk=self._study.pk)
            if not self.lease.is_held():
                raise LeaseLost
            self.round.is_staged, self.round.opened_at = False, timezone.now()
            self.round.save(update_fields=["is_staged", "opened_at"])
            self._queues.enrol_newcomers()
            yield

    def _store(self, ids: list[int]) -> None:
        cards, slots = [], []
        for pk in ids:
            draft, due = self.drafts[pk], len(self._hands[pk])
            what = draft.test_id, draft.story_text_id, draft.fingerprint, draft.is_repeat
            how = due, str(draft.route), draft.is_pending, draft.original_id
            cards.append((pk, uuid.uuid4().hex, *what, *how))
            for position, slot in enumerate(draft.slots):
                weight = len(draft.responses[position])
                slots.append((self.slots[pk][position], pk, position, *slot, weight))
        same = {"round": self.round.pk, "state": Card.State.OPEN.value, "is_verbatim": False}
        insert_rows(Card, _CARD_FIELDS, cards, same)
        insert_rows(Slot, _SLOT_FIELDS, slots)
        self._queues.add(ids)

    def hold(self, slots: dict[int, int], *, with_scored: bool) -> None:
        """Tie each response to its slot. A slot with ratings from a file hands its response on."""

        def write(responses: list[int]) -> None:
            if with_scored:
                scored = Holding.objects.filter(
                    response__in=responses, slot__card__response__isnull=False
                )
                old = [
                    (slots[response], pk) for response, pk in scored.values_list("response", "slot")
                ]
                update_column(Slot, "successor_id", old)
                scored.delete()
            rows = ((response, slots[response]) for response in responses)
            insert_rows(Holding, ["response", "slot"], rows, same={"round": self.round.pk})

        write_in_steps(self.lease, sorted(slots), write, size=500)

    def succeed(self, successors: dict[int, int]) -> None:
        """Have each of these earlier slots hand its responses on to a new one."""

        def write(old: list[int]) -> None:
            update_column(Slot, "successor_id", ((successors[pk], pk) for pk in old))
            successor = Slot.objects.filter(pk=OuterRef("slot")).values("successor")
            Holding.objects.filter(slot__in=old).update(slot=Subquery(successor))

        write_in_steps(self.lease, sorted(successors), write, size=500)

    def require_all_held(self, twins: Iterable[DraftCard] = ()) -> None:
        """An erasure could not reach a card that had no holding yet. From now on, it can."""
        held = Holding.objects.filter(Q(round=self.round) | Q(slot__card__round=self.round))
        held = held.filter(response__sitting__state=Sitting.State.ENDED)
        drafts = (*self.drafts.values(), *twins)
        if held.count() != sum(len(ids) for draft in drafts for ids in draft.responses):
            raise ConflictError(OVERTAKEN)


def finish_deal(lease: Lease) -> None:
    """The job behind a deal that was cut off."""
    own = Round._base_manager.filter(study=lease.job.study, number=lease.job.arguments["round"])
    round = own.filter(imported_test=None).first()
    if round and round.is_staged:
        _take_back(round, lease)
    elif round:
        _settle(round, lease)


def _replaced_by(round: Round) -> list[QuerySet[Slot]]:
    """The slots that were rated afresh, and those with ratings from a file."""
    replaced = Slot.objects.filter(successor__isnull=False).order_by()
    return [
        replaced.filter(successor__card__round=round),
        replaced.filter(card__response__holding__round=round),
    ]


def _take_back(round: Round, lease: Lease) -> None:
    def give_back(rows: list[Any]) -> None:
        for slot, successor, response, its_round in rows:
            if response:
                Holding.objects.filter(response=response).update(slot=slot, round=its_round)
            else:
                Holding.objects.filter(slot=successor).update(slot=slot)
        Slot.objects.filter(pk__in=[row[0] for row in rows]).update(successor=None)

    def delete(rows: QuerySet[Any], ids: list[int]) -> None:
        rows.model._base_manager.filter(pk__in=ids).delete()

    for slots in _replaced_by(round):
        rows = slots.values_list("pk", "successor", "card__response", "card__round")
        write_in_steps(lease, list(rows), give_back)
    for own in (round.holdings.all(), Card._base_manager.filter(round=round)):
        write_in_steps(lease, list(own.values_list("pk", flat=True)), partial(delete, own))
    round.delete()


def _settle(round: Round, lease: Lease) -> None:
    """What a round changes on earlier cards."""
    joined = round.holdings.exclude(slot__card__round=round).values_list("slot", flat=True)
    write_in_steps(lease, sorted(set(joined)), _weigh)
    cards = {pk for slots in _replaced_by(round) for pk in slots.values_list("card", flat=True)}
    write_in_steps(lease, sorted(cards), _retire)


def _weigh(slots: list[int]) -> None:
    held = Holding.objects.filter(slot=OuterRef("pk")).values("slot").annotate(count=Count("pk"))
    Slot.objects.filter(Exists(held), pk__in=slots).update(weight=Subquery(held.values("count")))


def _retire(ids: list[int]) -> None:
    """Cards that give no score after this round leave the queues, and their ratings are fixed."""
    cards = Card.objects.filter(pk__in=ids)
    # Disputes end with their slots. Other cards keep their state, unless a rating was due.
    locked = cards.select_for_update().order_by("pk").values_list("pk", "state")
    unsettled = [pk for pk, state in locked if state != Card.State.SETTLED]
    in_force = Slot.objects.filter(card=OuterRef("pk"), is_rated=True, successor=None)
    spent = cards.filter(~Exists(in_force))
    assignments = Assignment.objects.filter(card__in=spent)
    # All at once and in the order of their ids, as everywhere, or two requests may deadlock.
    rows = assignments.select_for_update(of=["self"]).order_by("pk")
    Assignment.objects.filter(pk__in=rows.values("pk")).update(is_locked=True)
    assignments.filter(state=Assignment.State.WAITING).update(state=Assignment.State.RELEASED)
    spent.filter(locked_at=None).update(locked_at=timezone.now())
    for card in Card.objects.filter(pk__in=unsettled).prefetch_related("test"):
        restate(card)
    referrals = Referral.objects.filter(card__in=ids, ended_at=None)
    referrals.exclude(card__state=Card.State.DISPUTED).update(ended_at=timezone.now())
