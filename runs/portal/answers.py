"""Storing a participant's answers, turning their pages, and ending their sittings."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Participant, Portal, Question, Response, Sitting, StoryText, Visit, Wording
from runs.models.portal import Route, Step
from runs.portal import routes
from tomlab.core.queries import instances_in, save_fields, written_once

Move = Literal["next", "leave empty", "back"]
_MOST_EVENTS = 10_000
_NOTED = "stamp", "seconds", "pastes", "absences", "chosen", "passed", "story", "words"


@written_once
def _locked_rows(participant: int) -> QuerySet:
    return Participant.objects.select_for_update().filter(pk=participant)


@written_once
def _answer_rows(participant: int) -> QuerySet:
    return Response.objects.filter(sitting__participant=participant).values_list(
        "wording", "text", "pk"
    )


@written_once
def _visit_rows(participant: int, step: int) -> QuerySet:
    return Visit.objects.filter(participant=participant, step=step)


@written_once
def _wording_rows(*wordings: int) -> QuerySet:
    return Wording.objects.filter(pk__in=wordings).select_related("question", "story_text")


@dataclass
class Page:
    """One step of a route, with the answers so far."""

    route: Route
    number: int
    answers: dict[int, str]  # to all of the route, by wording
    visit: Visit
    responses: dict[int, int] = field(default_factory=dict)  # their ids, by wording

    def __post_init__(self) -> None:
        due = routes.wordings_due(self.step, self.answers)
        found = {}
        for row in _wording_rows(*due) if due else ():
            wording, question, story_text = instances_in(row, Wording, Question, StoryText)
            wording.question, wording.story_text, found[wording.pk] = question, story_text, wording
        self.wordings = [found[pk] for pk in due]
        self.prompts = [
            routes.prompt_of(w, self.answers.get(w.pk, ""), is_gate=w.pk == self.step.gate)
            for w in self.wordings
        ]
        if check := self.step.check:
            answer = "" if self.visit.chosen is None else check.options[self.visit.chosen]
            self.prompts = [routes.Prompt("check", check.text, check.options, answer=answer)]

    @property
    def step(self) -> Step:
        return self.route.steps[self.number]

    @property
    def following(self) -> int | None:
        return routes.step_after(self.route, self.number, self.answers)

    @property
    def preceding(self) -> int:
        return routes.step_before(self.route, self.number, self.answers)

    @property
    def ends_part(self) -> bool:
        return self.following is None or self.route.steps[self.following].part != self.step.part

    @property
    def part_number(self) -> int:
        return self.route.parts.index(self.step.part) + 1

    @property
    def story_count(self) -> int:
        return len(self.route.stories_in(self.step.part))

    @property
    def story_number(self) -> int:
        return self.route.stories_in(self.step.part).index(self.step.story) + 1

    @property
    def is_revisable(self) -> bool:
        return self.route.can_go_back_in(self.step.part)

    @property
    def can_go_back(self) -> bool:
        return self.is_revisable and self.step.kind != "instructions"

    @property
    def continues_story(self) -> bool:
        return self.step.story > 0 and self.route.steps[self.number - 1].story == self.step.story

    @property
    def has_faults(self) -> bool:
        return any(prompt.error for prompt in self.prompts)

    def take(self, posted: Mapping[str, str]) -> None:
        for prompt in self.prompts:
            prompt.take(posted)
        self.answers |= {w.pk: p.answer for w, p in zip(self.wordings, self.prompts, strict=False)}

    def check(self, move: Move) -> None:
        if move != "back":
            routes.mark_faults(self.prompts, self.route, may_be_empty=move == "leave empty")


def stamp_now() -> int:
    return time.time_ns() // 1_000_000


def page_of(participant: Participant, number: int) -> Page | None:
    """None if they may not be on that step now."""
    if participant.state != Participant.State.ANSWERING:
        return None
    route, position = participant.route, participant.position
    if number > position or (
        number < position and not route.can_go_back_in(route.steps[number].part)
    ):
        return None
    if route.steps[number].part != route.steps[position].part:  # a round may hold that sitting
        return None
    rows = _answer_rows(participant.pk)
    answers = {wording: text for wording, text, _ in rows}
    if not routes.is_shown(route.steps[number], answers):
        return None
    stored = _visit_rows(participant.pk, number)
    visit = instances_in(stored[0], Visit)[0] if stored else Visit(step=number)
    visit.participant = participant
    return Page(route, number, answers, visit, {wording: pk for wording, _, pk in rows})


def current_step(participant: Participant) -> int:
    """The furthest step reached or, if a changed answer now skips that, the one before it."""
    return routes.step_before(participant.route, participant.position + 1, _answers(participant))


def keep_place(participant: Participant) -> None:
    """Opening a page is a sign of life. One that follows a sending needs no write of its own."""
    now = timezone.now()
    if participant.seen_at and now - participant.seen_at > timedelta(minutes=1):
        Participant.objects.filter(pk=participant.pk).update(seen_at=now)


@transaction.atomic
def save_draft(participant: Participant, number: int, posted: Mapping[str, str]) -> bool:
    """Store what is on the page so far. False if the page takes no more answers."""
    page = _locked_page(participant, number)
    if page is None:
        return False
    stamp = min(_count(posted.get("stamp")), stamp_now())
    if stamp >= page.visit.stamp:  # otherwise it was overtaken on its way here
        page.visit.stamp = stamp
        _store(page, posted)
        _save_visit(page.visit)
        participant.seen_at = timezone.now()
        save_fields(participant, "seen_at")
    return True


@transaction.atomic
def turn_page(
    participant: Participant, number: int, posted: Mapping[str, str], move: Move
) -> Page | int | None:
    """Store a page. Returns the step to go to; the page, if it has faults; or None, to resume."""
    page = _locked_page(participant, number)
    if page is None:
        return None
    participant, now = page.visit.participant, timezone.now()
    _store(page, posted, move)
    page.visit.stamp = stamp_now()
    page.visit.seconds += (now - (participant.turned_at or now)).total_seconds()
    _save_visit(page.visit)
    participant.turned_at = participant.seen_at = now
    target = _target(participant, page, move)
    if target is not None and target > participant.position:
        participant.position, participant.reached = target, page.route.steps[target].label
    save_fields(participant, "turned_at", "seen_at", "position", "reached")
    if target is None:
        end_participation(participant, Participant.State.FINISHED)
    elif page.route.steps[target].part != page.step.part:
        _end_sitting(participant, page.step.part, is_finished=True)
    return page if page.has_faults else target


def end_participation(participant: Participant, state: Participant.State) -> None:
    """Call it holding the participant's row. Tests that they have finished stay finished."""
    for part in participant.route.parts:
        _end_sitting(participant, part, is_finished=state == Participant.State.FINISHED)
    participant.state, participant.ended_at = state, timezone.now()
    participant.save(update_fields=["state", "ended_at"])


def _end_sitting(participant: Participant, part: int, *, is_finished: bool) -> None:
    still_open = participant.sittings.filter(run__part__position=part, state=Sitting.State.OPEN)
    if (sitting := still_open.first()) is None:
        return
    answers = _answers(participant)
    # Only now: until the end they may go back, say "yes" after all, and find their answers again.
    skipped = [
        wording
        for step in participant.route.steps
        for wording in set(step.wordings) - set(routes.wordings_due(step, answers))
    ]
    sitting.responses.filter(wording__in=skipped).update(text="", status=Response.Status.SKIPPED)
    factors = sitting.factors | {"finished": "yes" if is_finished else "no"}
    still_open.update(state=Sitting.State.ENDED, factors=factors)


@transaction.atomic
def abandon(participants: QuerySet[Participant]) -> int:
    under_way = list(participants.filter(state=Participant.State.ANSWERING).select_for_update())
    for participant in under_way:
        end_participation(participant, Participant.State.ABANDONED)
    return len(under_way)


def idle_since(portal: Portal) -> datetime:
    return timezone.now() - timedelta(minutes=portal.plan.idle_minutes)


def expire_idle(portal: Portal) -> None:
    """Free the places of those who have sent nothing for too long."""
    idle = Participant.objects.filter(
        portal=portal, state=Participant.State.ANSWERING, seen_at__lt=idle_since(portal)
    )
    if idle.exists():  # nearly always not, and then no write lock is needed
        abandon(idle)


def expire_all_idle() -> None:
    under_way = Participant.objects.filter(state=Participant.State.ANSWERING)
    for portal in Portal.objects.filter(
        pk__in=under_way.values("portal"), run__test__study__is_staged=False
    ):
        expire_idle(portal)


def _responses(participant: Participant) -> QuerySet[Response]:
    return Response.objects.filter(sitting__participant=participant)


def _answers(participant: Participant) -> dict[int, str]:
    return {wording: text for wording, text, _ in _answer_rows(participant.pk)}


def _locked_page(participant: Participant, number: int) -> Page | None:
    rows = _locked_rows(participant.pk)
    return page_of(instances_in(rows[0], Participant)[0], number) if rows else None


def _save_visit(visit: Visit) -> None:
    if visit.pk:
        save_fields(visit, *_NOTED)
    else:
        visit.save()


def _target(participant: Participant, page: Page, move: Move) -> int | None:
    if page.has_faults or (move == "back" and not page.can_go_back):
        return page.number
    if move == "back":
        return page.preceding
    gap = _first_gap(participant, page) if page.ends_part else None
    return page.following if gap is None else gap


def _first_gap(participant: Participant, page: Page) -> int | None:
    """Someone who went back and changed a "no" may have jumped over the follow-ups since."""
    gaps = _responses(participant).filter(status=Response.Status.MISSING)
    missing = set(gaps.values_list("wording", flat=True))
    for number, step in enumerate(page.route.steps):
        is_due = missing.intersection(routes.wordings_due(step, page.answers))
        if is_due and step.part == page.step.part:
            return number
    return None


def _store(page: Page, posted: Mapping[str, str], move: Move | None = None) -> None:
    """Faulty answers are stored too: nothing typed is lost. Empty is `blank` once it is final."""
    before = dict(page.answers)
    page.take(posted)
    if move:
        page.check(move)
    is_final = move in ("next", "leave empty") and not page.has_faults
    for wording, prompt in zip(page.wordings, page.prompts, strict=False):
        is_due = prompt.answer != before[wording.pk] or (is_final and prompt.is_empty)
        if is_due and prompt.can_be_stored:
            empty = Response.Status.BLANK if is_final else Response.Status.MISSING
            text, status = (
                ("", empty) if prompt.is_empty else (prompt.answer, Response.Status.ANSWERED)
            )
            response = Response(pk=page.responses[wording.pk], text=text, status=status)
            save_fields(response, "text", "status")
    _note_behaviour(page, posted, is_final)


def _note_behaviour(page: Page, posted: Mapping[str, str], is_final: bool) -> None:
    visit, check = page.visit, page.step.check
    if check and not page.prompts[0].is_empty:
        visit.chosen = check.options.index(page.prompts[0].answer)
    if check and is_final:
        visit.passed = visit.chosen in check.accepted
    if page.wordings and is_final:
        visit.story, visit.words = page.step.story, len(page.wordings[0].story_text.text.split())
    if page.route.record_behaviour and page.wordings:
        # Browsers send running totals, so that a repeated request adds nothing.
        visit.pastes = max(visit.pastes, min(_count(posted.get("pastes")), _MOST_EVENTS))
        visit.absences = max(visit.absences, min(_count(posted.get("absences")), _MOST_EVENTS))


def _count(sent: str | None) -> int:
    return int(sent) if sent and sent.isdecimal() and len(sent) < 18 else 0
