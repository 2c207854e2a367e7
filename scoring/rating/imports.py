"""Ratings from files: a card for each scored response, in the test's one imported round.

An upload's ratings are staged in short transactions. Those of new sittings, which nobody sees yet,
are counted as they are written. The others are counted in further transactions once it is stored,
and results wait for those. A rater's later score of a response is a further submission, so undoing
it brings the earlier back.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from operator import itemgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, F, Func, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from runs.hooks import COUNTING, FINAL, FileScores, ScoredAnswer
from runs.models import Arrival, Manual, Sitting, Test, Upload, Wording
from scoring.models import (
    Assignment,
    Card,
    Decision,
    Holding,
    Rater,
    Rating,
    Referral,
    Round,
    Slot,
    Submission,
    Way,
)
from scoring.rating.fingerprints import fingerprint_of_answer
from scoring.scores.rules import decided_values
from tomlab.backups.databases import reserve_ids
from tomlab.core.database import batches, insert_rows, let_others_write
from tomlab.errors import ConflictError
from tomlab.jobs.leases import Lease
from tomlab.jobs.steps import backed_by_job, write_in_steps
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study

_REASON = "The final score in the file."
_CARDS_PER_TRANSACTION = 200  # to delete

_ByResponse = dict[int, int]
_Hand = tuple[int, int]  # the ids of a card and of a rater


def stored_scores(sittings: Collection[int]) -> dict[int, FileScores]:
    """What files have said of these sittings' responses, by response."""
    found: dict[int, FileScores] = defaultdict(dict)
    own = Q(slot__card__response__sitting__in=sittings)
    ratings = Rating.objects.filter(own, submission__counted_for__rater__kind=Rater.Kind.IMPORTED)
    for response, rater, criterion, value in ratings.values_list(
        "slot__card__response", "submission__counted_for__rater__label", "criterion", "value"
    ):
        found[response][rater, criterion] = value
    finals = Decision.objects.filter(own, upload__isnull=False)
    for response, criterion, final in finals.values_list(
        "slot__card__response", "criterion", "value"
    ):
        found[response][FINAL, criterion] = final or 0
    return found


def scored_by_others(upload: Upload) -> dict[int, int]:
    """In its sittings, the responses that another upload has scored, with one such upload's id."""
    sittings = Sitting.objects.filter(arrivals__upload=upload)
    others = Upload.objects.filter(state=Upload.State.STORED).exclude(pk=upload.pk)
    cards = Card.objects.filter(response__sitting__in=sittings)
    sent = Submission.objects.filter(upload__in=others, assignment__card__in=cards)
    finals = Decision.objects.filter(upload__in=others, slot__card__in=cards)
    return {
        **dict(finals.values_list("slot__card__response", "upload")),
        **dict(sent.values_list("assignment__card__response", "upload")),
    }


def worked_on() -> Q:
    """Of imported cards, those that somebody was dealt or has decided in tomlab."""
    dealt = Assignment.objects.filter(card=OuterRef("pk"), rater__kind=Rater.Kind.PERSON)
    # Asked card by card, SQLite would walk all decisions for each.
    decided = Decision.objects.filter(upload=None).values("slot__card")
    return Q(Exists(dealt)) | Q(pk__in=decided)


def stage_ratings(
    upload: Upload, answers: Sequence[ScoredAnswer], *, are_new: bool = False
) -> list[int]:
    """Needs a transaction. Returns the cards that `count_ratings` may have to change."""
    round, answers = _round_of(upload.test), sorted(answers, key=itemgetter(0))
    distinct = {id(scores): scores for *_, scores in answers}  # a file's rows share a few
    given = _by_rater(round, distinct)
    # A batch's ids lie together, and listing them for the ORM costs more than storing the rows.
    cards, slots, dealt = _stored_cards(answers[0][0], answers[-1][0])
    if new := [answer for answer in answers if answer[0] not in cards]:
        new_cards, new_slots = _new_cards(round, new, [len(given[id(own[3])]) for own in new])
        cards, slots = cards | new_cards, slots | new_slots
    if any(name == FINAL for scores in distinct.values() for name, _ in scores):
        finals = ((r, *key, v) for r, _, _, scores in answers for key, v in scores.items())
        _decide(upload, [(cards[r], slots[r], *rest) for r, name, *rest in finals if name == FINAL])
    manuals = Manual.objects.filter(wording__in=set(map(itemgetter(1), answers)))
    in_force = dict(manuals.order_by("revision").values_list("wording", "pk"))
    # Card by card, so that each index grows at its end.
    rated = [
        (cards[response], rater, slots[response], in_force[wording], values)
        for response, wording, _, scores in answers
        for rater, values in given[id(scores)]
    ]
    sent = _submit(upload, [own[:2] for own in rated], dealt, counts=are_new)
    rows = [
        (submission, slot, manual, criterion, value)
        for submission, (_, _, slot, manual, values) in zip(sent, rated, strict=True)
        for criterion, value in values
    ]
    insert_rows(Rating, ["submission", "slot", "manual", "criterion", "value"], rows)
    alike = {key for key, scores in distinct.items() if are_new and len({*scores.values()}) < 2}
    return [cards[response] for response, _, _, scores in answers if id(scores) not in alike]


def count_ratings(
    upload: Upload,
    change: Callable[[], object],
    cards: Iterable[int] | None = None,
    *,
    are_new: bool = False,
    by: Actor,
) -> None:
    """`change` stores or undoes it. From then on, each rater's last stored scores count."""
    ids = sorted(_cards_of(upload).values_list("pk", flat=True) if cards is None else cards)

    @transaction.atomic
    def begin() -> Study:
        change()
        return upload.test.study

    if not ids:
        begin()
        return
    with backed_by_job(COUNTING, begin, by=by) as lease:
        if are_new:
            write_in_steps(lease, ids, lambda batch: _note_disputes(_locked(batch)), size=5000)
        else:
            _count(lease, ids)


def finish_counting(lease: Lease) -> None:
    """The job behind `count_ratings`. Counting a card again does no harm."""
    cards = Card.objects.filter(test__study=lease.job.study, response__isnull=False)
    staging = Arrival.objects.filter(upload__state=Upload.State.DRAFT, is_first=True)
    cards = cards.exclude(response__sitting__in=staging.values("sitting"))
    _count(lease, sorted(cards.values_list("pk", flat=True)))


def refuse_losing_work(upload: Upload) -> None:
    _lock(cards := _cards_of(upload))
    others = Submission.objects.filter(
        assignment__card=OuterRef("pk"), assignment__rater__kind=Rater.Kind.IMPORTED
    ).exclude(upload=upload)
    if cards.filter(worked_on(), ~Exists(others)).exists():
        raise ConflictError(
            "Answers that this upload scored have since gone to a rater or been decided, so it "
            "cannot be undone. To correct its scores, upload the right ones under the same names."
        )


def clear_ratings(upload: Upload) -> None:
    """Delete those of an upload that is not stored, and the cards that nothing else is on."""
    unstored = Upload.objects.filter(pk=upload.pk).exclude(state=Upload.State.STORED)
    ids = list(_cards_of(upload).values_list("pk", flat=True)) if unstored.exists() else []
    # Adding 0 keeps SQLite from walking all of the upload's rows for each batch.
    uploads = unstored.values("pk")
    decided = Decision._base_manager.alias(whose=F("upload") + 0).filter(whose__in=uploads)
    sent = Submission.objects.alias(whose=F("upload") + 0).filter(whose__in=uploads)
    for batch in batches(ids, _CARDS_PER_TRANSACTION):
        with transaction.atomic():
            Test.objects.select_for_update(no_key=True).only("pk").get(pk=upload.test_id)
            decided.filter(slot__card__in=batch).delete()
            sent.filter(assignment__card__in=batch).delete()
            imported = Assignment.objects.filter(card__in=batch, rater__kind=Rater.Kind.IMPORTED)
            imported.filter(submissions=None).delete()
            unrated = Card.objects.filter(pk__in=batch, assignments=None)
            unrated.exclude(slots__decisions__isnull=False).delete()
        let_others_write()


def remove_empty_round(test: Test) -> None:
    """And the imported raters who have no rating left."""
    Round.objects.filter(
        ~Exists(Card.objects.filter(round=OuterRef("pk"))),
        ~Exists(Holding.objects.filter(round=OuterRef("pk"))),
        imported_test=test,
    ).delete()
    rated = Assignment.objects.filter(rater=OuterRef("pk"))
    test.study.raters.filter(~Exists(rated), kind=Rater.Kind.IMPORTED).delete()


def _round_of(test: Test) -> Round:
    # The lock under which rounds are opened, so that none takes these responses meanwhile.
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=test.study_id)
    new = {"number": lambda: Round.next_number(test.study), "settings": {"warnings": []}}
    return Round.objects.get_or_create(study=test.study, imported_test=test, defaults=new)[0]


def _by_rater(round: Round, distinct: dict[int, FileScores]) -> dict[int, list[tuple[int, Any]]]:
    """For each of these, the raters' ids with their criteria and values. They join the round."""
    ids: dict[str, int] = {}
    given, raters = {}, round.study.raters
    for key, scores in distinct.items():
        own = defaultdict(list)
        for (name, criterion), value in scores.items():
            if name == FINAL:
                continue
            if name not in ids:
                ids[name] = raters.get_or_create(kind=Rater.Kind.IMPORTED, label=name)[0].pk
            own[ids[name]].append((criterion, value))
        given[key] = list(own.items())
    round.raters.add(*ids.values())
    return given


def _stored_cards(first: int, last: int) -> tuple[_ByResponse, _ByResponse, dict[_Hand, int]]:
    """Of these responses and those between them: cards, slots and assignments."""
    own = Slot.objects.filter(card__response__pk__range=(first, last), is_rated=True).order_by()
    cards, slots, dealt = {}, {}, {}
    for response, card, slot, rater, assignment in own.values_list(
        "card__response", "card", "pk", "card__assignments__rater", "card__assignments"
    ):
        cards[response], slots[response], dealt[card, rater] = card, slot, assignment
    return cards, slots, dealt


def _new_cards(
    round: Round, answers: Sequence[ScoredAnswer], due: Sequence[int]
) -> tuple[_ByResponse, _ByResponse]:
    """Returns the ids of the cards, and of their slots."""
    responses, wordings, texts, _ = zip(*answers, strict=True)
    asked = Wording.objects.filter(pk__in=set(wordings))
    about = list(asked.values_list("pk", "story_text", "question__position"))
    stories, positions = ({row[0]: row[at] for row in about} for at in (1, 2))
    holdings = Holding.objects.filter(response__pk__range=(min(responses), max(responses)))
    held = dict(holdings.values_list("response", "slot"))  # there, a round's raters give the score
    cards, slots = reserve_ids(Card, len(answers)), reserve_ids(Slot, len(answers))
    same: dict[str, object] = {"round": round.pk, "test": round.imported_test_id}
    same |= {"state": Card.State.SETTLED.value, "is_repeat": False, "is_verbatim": True}
    columns: dict[str, Iterable[object]] = {
        "id": cards,
        "public_id": os.urandom(16 * len(answers)).hex(" ", 16).split(),
        "response": responses,
        "story_text": map(stories.get, wordings),
        "fingerprint": map(fingerprint_of_answer, wordings, texts),
        "ratings_due": due,
    }
    insert_rows(Card, list(columns), zip(*columns.values(), strict=True), same)
    same = {"is_rated": True, "follows_up": False, "is_withheld": False, "weight": 1}
    columns = {"id": slots, "card": cards, "wording": wordings, "text": texts}
    columns["position"] = map(positions.get, wordings)
    if held:
        columns["successor"] = map(held.get, responses)
    insert_rows(Slot, list(columns), zip(*columns.values(), strict=True), same)
    slot_of = dict(zip(responses, slots, strict=True))
    unheld = [pair for pair in slot_of.items() if pair[0] not in held]
    insert_rows(Holding, ["response", "slot"], unheld, same={"round": round.pk})
    return dict(zip(responses, cards, strict=True)), slot_of


def _submit(
    upload: Upload, hands: list[_Hand], dealt: dict[_Hand, int], *, counts: bool
) -> Sequence[int]:
    """Returns a submission for each. `dealt` has the assignments that there are already."""
    undealt = [hand for hand in hands if hand not in dealt] if dealt else hands
    new, sent = reserve_ids(Assignment, len(undealt)), reserve_ids(Submission, len(hands))
    own = map((dealt | dict(zip(undealt, new, strict=True))).get, hands) if dealt else new
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    same: dict[str, object] = {"upload": upload.pk, "action": Submission.Action.RATE.value}
    same |= {"at": now, "independent": True, "stale": False, "flagged": False, "note": ""}
    insert_rows(Submission, ["id", "assignment"], zip(sent, own, strict=True), same)
    same = {"state": Assignment.State.RATED.value, "position": 0, "is_locked": True, "revision": 1}
    columns: dict[str, Iterable[int]] = {"id": new, **({"counted": sent} if counts else {})}
    columns |= {"card": map(itemgetter(0), undealt), "rater": map(itemgetter(1), undealt)}
    insert_rows(Assignment, list(columns), zip(*columns.values(), strict=True), same)
    return sent


def _decide(upload: Upload, finals: list[tuple[Any, ...]]) -> None:
    shared = {"reason": _REASON, "way": Way.IMPORTED, "upload": upload}
    for batch in batches(finals):
        earlier = Decision._base_manager.filter(slot__in=[slot for _, slot, *_ in batch])
        last = dict(earlier.order_by().values_list("slot").annotate(Max("revision")))
        Decision.objects.bulk_create(
            Decision(
                slot_id=slot, criterion=name, value=v, revision=last.get(slot, 0) + 1, **shared
            )
            for _, slot, name, v in batch
        )
        unlocked = Card.objects.filter(pk__in=[card for card, *_ in batch], locked_at=None)
        unlocked.update(locked_at=timezone.now())


def _cards_of(upload: Upload) -> QuerySet[Card]:
    rated = Submission.objects.filter(upload=upload).values("assignment__card")
    decided = Decision._base_manager.filter(upload=upload).values("slot__card")
    return Card.objects.filter(Q(pk__in=rated) | Q(pk__in=decided))


def _lock(cards: QuerySet[Card]) -> None:
    if connection.features.has_select_for_update:
        list(cards.select_for_update(of=["self"]).order_by("pk").values_list("pk"))


def _locked(ids: list[int]) -> QuerySet[Card]:
    is_gapless = ids[-1] - ids[0] < len(ids)  # then the ORM need not list them
    own = Q(pk__range=(ids[0], ids[-1])) if is_gapless else Q(pk__in=ids)
    _lock(cards := Card._base_manager.filter(own))
    return cards


def _count(lease: Lease, ids: Sequence[int]) -> None:
    """For the imported cards with these rising ids."""
    study = lease.job.study
    raters = Rater.objects.filter(study=study, kind=Rater.Kind.IMPORTED).values_list("pk")
    unstored = Upload.objects.filter(test__study=study).exclude(state=Upload.State.STORED)
    sent = Submission.objects.filter(assignment=OuterRef("pk")).exclude(upload__in=unstored)
    # Given the plain id, PostgreSQL would walk all submissions backwards for each assignment.
    last = Subquery(sent.values(last=Func(F("pk") + 0, function="MAX")))
    undone = Decision._base_manager.filter(upload__in=unstored.filter(state=Upload.State.UNDONE))
    # Adding 0 keeps SQLite from walking all the rows of a rater.
    dealt = Assignment.objects.alias(whose=F("rater") + 0).filter(whose__in=raters)

    def write(batch: list[int]) -> None:
        cards = _locked(batch)
        dealt.filter(card__in=cards).update(counted=last)
        if undone.exists():  # on a card that goes as a whole, they lead `clear_ratings` to it
            undone.filter(slot__card__in=cards, slot__card__assignments__isnull=False).delete()
        _restate(cards)

    write_in_steps(lease, ids, write, size=2000)


def _restate(cards: QuerySet[Card]) -> None:
    """What `rules.restate` does, for many imported cards. Each has one answer, and no gate."""
    dealt = Assignment.objects.filter(card=OuterRef("pk"))
    due = dealt.filter(Q(counted__isnull=False) | Q(state=Assignment.State.WAITING))
    count = Subquery(due.values(count=Func("pk", function="COUNT")))
    cards.exclude(ratings_due=count).update(ratings_due=count)
    waiting = Exists(dealt.filter(state=Assignment.State.WAITING))
    cards.exclude(state=Card.State.SETTLED).filter(~waiting).update(state=Card.State.SETTLED)
    _note_disputes(cards)
    away = Referral.objects.filter(card__round__imported_test__isnull=False, ended_at=None)
    away.exclude(card__state=Card.State.DISPUTED).update(ended_at=timezone.now())


def _note_disputes(cards: QuerySet[Card]) -> None:
    ratings = Rating.objects.filter(
        slot__card__in=cards, slot__successor=None, submission__counted_for__isnull=False
    )
    items = ratings.values_list("slot__card", "slot", "criterion")
    differing = (
        items.annotate(low=Min("value")).annotate(high=Max("value")).filter(low__lt=F("high"))
    )
    decided = decided_values(Q(slot__card__in=cards))
    for batch in batches({row[0] for row in differing if row[1:3] not in decided}, 5000):
        settled = Card._base_manager.filter(pk__in=batch, state=Card.State.SETTLED)
        settled.update(state=Card.State.DISPUTED)
