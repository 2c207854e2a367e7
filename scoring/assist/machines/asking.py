"""The job that asks a judge. It finds what is due in the database, so it can be run again."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from django.db import transaction
from django.db.models import F

from runs.llm.asking import Errand, Outcome
from runs.llm.collecting import MOST_FAILURES_IN_A_ROW
from runs.llm.connections import endpoint_of
from runs.llm.dispatching import Dispatcher
from runs.llm.faults import Fault
from runs.llm.pacing import OverCap
from runs.llm.storing import turn_to_write
from runs.models import Response
from scoring.assist.machines import briefing, judging, lapsing
from scoring.assist.machines.cards import JudgeCard, with_faces
from scoring.assist.machines.models import Judge, Verdict
from scoring.rating.faces import CardFace
from tomlab.bulk import batches
from tomlab.characters import storable
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.jobs.working import Lease, PauseJob, shutting_down

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_NOT_WHOLE: dict[str, str] = {
    Response.Status.TRUNCATED: "The reply was cut off at the token limit.",
    Response.Status.REFUSED: "The model refused, or a filter stopped it.",
}


def ask_judge(lease: Lease) -> None:
    judge = Judge.objects.filter(job=lease.job).select_related("test", "connection").first()
    if judge is None:
        return
    if judge.connection is None:
        raise PauseJob("Its connection has been removed. Add a machine rater with another one.")
    try:
        endpoint = endpoint_of(judge.connection)
    except InputError as error:
        raise PauseJob(str(error)) from None
    settings = judging.JudgeSettings(**judge.settings)
    digests = lapsing.answer_digests(judge.test)  # first: a change meanwhile voids the verdict
    judge.verdicts.filter(response__in=judging.lapsed_responses(judge)).delete()
    cards, _ = judging.due_cards(judge.test, judge.connection, settings, judge)
    done = judge.verdicts.values("card").distinct().count()
    lease.report(done, done + len(cards))
    faces = with_faces(judge.test, cards, quotes_people=settings.quotes_people(judge.connection))
    with closing(Dispatcher(judging.run_settings(settings, judge.connection), endpoint)) as calls:
        _Hearing(lease, judge, calls, digests).work_through(faces)


class _Hearing:
    def __init__(
        self, lease: Lease, judge: Judge, dispatcher: Dispatcher, digests: dict[int, str]
    ) -> None:
        self._lease, self._judge, self._dispatcher = lease, judge, dispatcher
        self._digests, self._scales = digests, lapsing.scales_of(judge.test)
        self._out: dict[int, tuple[JudgeCard, CardFace]] = {}
        self._useless_in_a_row, self._last_problem = 0, ""

    def work_through(self, cards: Iterator[tuple[JudgeCard, CardFace]]) -> None:
        dispatcher, numbered = self._dispatcher, enumerate(cards)
        self._heed_cap()
        supply = 2 * dispatcher.pacer.limit + MOST_FAILURES_IN_A_ROW
        while not (self._lease.should_stop() or dispatcher.obstacle or self._is_futile):
            due = dict(islice(numbered, supply - len(self._out)))
            self._out |= due
            if not self._out:
                return
            dispatcher.give(
                Errand([judging.item_for(face)], sitting_id=n) for n, (_, face) in due.items()
            )
            time.sleep(_TICK_SECONDS)
            self._store()
        was_futile = self._is_futile
        self._let_calls_land()
        if isinstance(dispatcher.obstacle, Fault):
            raise PauseJob(str(dispatcher.obstacle))
        if isinstance(dispatcher.obstacle, OverCap):
            raise PauseJob("The next call could pass the cap on tokens. Raise the cap to go on.")
        if dispatcher.obstacle:
            raise dispatcher.obstacle
        if was_futile and self._lease.job.done < self._lease.job.total:
            raise PauseJob(
                f"{MOST_FAILURES_IN_A_ROW} calls in a row gave no rating. The last: "
                f"{self._last_problem}"
            )

    def _heed_cap(self) -> None:
        """Read anew each time, as it can change while the job runs."""
        for settings in Judge.objects.filter(pk=self._judge.pk).values_list("settings", flat=True):
            cap, spent_before = settings.get("token_cap"), self._judge.tokens
            self._dispatcher.pacer.token_allowance = None if cap is None else cap - spent_before

    @property
    def _is_futile(self) -> bool:
        return self._useless_in_a_row >= MOST_FAILURES_IN_A_ROW

    def _let_calls_land(self) -> None:
        """Calls in flight are paid for: wait for them, unless the job or the process is ending."""
        self._dispatcher.halt()
        grace = _GRACE_SECONDS
        while True:
            time.sleep(_TICK_SECONDS)
            grace -= _TICK_SECONDS if shutting_down.is_set() else 0
            have_landed = not self._dispatcher.pacer.in_flight
            self._store()
            if have_landed or grace <= 0 or self._lease.state() in (Job.State.CANCELLED, None):
                return

    def _store(self) -> None:
        outcomes: list[Outcome] = []
        self._dispatcher.take_into(outcomes)
        if not outcomes:
            return
        verdicts = [verdict for outcome in outcomes for verdict in self._verdicts(outcome)]
        served = {outcome.reply.served_model for outcome in outcomes if outcome.reply}
        self._judge.served_as = sorted({*self._judge.served_as, *served} - {""})[:20]
        with turn_to_write(), transaction.atomic():
            if self._lease.state() is None:
                return
            for batch in batches(verdicts):
                # A participant may have been erased while their card was out.
                still_there = Response.objects.filter(pk__in=[v.response_id for v in batch])
                ids = set(still_there.values_list("pk", flat=True))
                kept = [verdict for verdict in batch if verdict.response_id in ids]
                Verdict.objects.bulk_create(kept, ignore_conflicts=True)
            Judge.objects.filter(pk=self._judge.pk).update(
                tokens=F("tokens") + sum(outcome.tokens for outcome in outcomes),
                served_as=self._judge.served_as,
            )
            self._lease.report(self._lease.job.done + len(outcomes))
        self._heed_cap()

    def _verdicts(self, outcome: Outcome) -> list[Verdict]:
        card, face = self._out.pop(outcome.sitting_id)
        if not (reply := outcome.reply):
            readings = briefing.no_ratings(face, f"The call failed: {outcome.failure}")
        elif reply.status in _NOT_WHOLE:
            readings = briefing.no_ratings(face, _NOT_WHOLE[reply.status], reply.text)
        else:
            readings = briefing.read_verdicts(face, reply.text)
        if any(reading.value is not None for reading in readings):
            self._useless_in_a_row = 0
        elif readings:
            self._useless_in_a_row += 1
            self._last_problem = readings[0].problem
        return [
            Verdict(
                judge=self._judge,
                response_id=response,
                card=card.key,
                answer_digest=self._digests.get(response, ""),
                scale=self._scales.get(reading.criterion, ""),
                criterion=reading.criterion,
                value=reading.value,
                reason=storable(reading.reason),
                problem=reading.problem,
                manual_revision=face.answers[reading.position].manual.revision,
            )
            for reading in readings
            for response in card.responses[reading.position]
        ]
