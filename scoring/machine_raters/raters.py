"""Setting a language model up as an extra rater, steering it, and the job that asks it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, count
from typing import Annotated, Any, Literal, NamedTuple

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from pydantic import Field, StringConstraints

from runs.llm.asker import USUAL_ANSWER_TOKENS, CallOutcome, Errand
from runs.llm.calls import MOST_FAILURES_IN_A_ROW, CallLoop
from runs.llm.client import Endpoint
from runs.llm.connections import endpoint_of
from runs.llm.grids import HIGHEST_CAP, LOCAL_TOKEN_LIMIT, MOST_CALLS
from runs.llm.prompts import PromptItem, prompt_tokens, request_for
from runs.llm.providers import provider_of
from runs.llm.settings import RunSettings, Temperature, TokenLimit, default_phrases
from runs.models import Connection, Response, Test
from scoring.blinding.faces import CardFace
from scoring.machine_raters import prompts
from scoring.machine_raters.prompts import MachineCard, by_models, cards_of, with_faces
from scoring.machine_raters.verdicts import answer_digests, lapsed_verdicts, scales_of
from scoring.models import Card, Holding, Judge, Proposal
from scoring.scores.finals import Finals
from tomlab.core.database import batches
from tomlab.core.schemas import Body
from tomlab.core.text import counted, storable
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import cancel_job, pause_job, resume_job, start_job
from tomlab.jobs.leases import Lease, PauseJob
from tomlab.jobs.models import Job
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

JOB_KIND = "machine rater"
_SAMPLE = 100  # cards whose prompts are measured for an estimate
Action = Literal["pause", "resume", "retry", "cancel"]
_Model = StringConstraints(
    strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$"
)
_NOT_WHOLE: dict[str, str] = {
    Response.Status.TRUNCATED: "The reply was cut off at the token limit.",
    Response.Status.REFUSED: "The model refused, or a filter stopped it.",
}


class MachineRaterSettings(Body):
    model: Annotated[str, _Model]
    temperature: Temperature = Field(default=0, description="Null: the server's own.")
    max_tokens: TokenLimit = None
    only_scored: bool = Field(default=False, description="Only cards with a score from people.")
    with_answers: bool = Field(default=False, description="Send people's own words too.")
    most_cards: int | None = Field(
        default=None, ge=1, le=MOST_CALLS, description="A random sample of this size. Null: all."
    )
    token_cap: int | None = Field(
        default=None, ge=1, le=HIGHEST_CAP, description="It pauses before it would pass this."
    )

    def quotes_people(self, connection: Connection | None) -> bool:
        """A server at this machine's address is not enough: it may pass calls on."""
        return self.with_answers or bool(connection and connection.is_local)


class RatingEstimate(Body):
    calls: int
    left_out: int = Field(description="People's answers that only `with_answers` would send.")
    prompt_tokens: int
    reply_tokens: int = Field(description="A model that reasons first can use many times this.")
    instruction: str
    first_prompt: str


class CallCounts(NamedTuple):
    made: int
    unrated: int  # those that left at least one rating out
    rated: int  # those that gave at least one

    @property
    def retriable(self) -> int:
        return self.made - self.rated


def machine_raters_of(study: Study) -> QuerySet[Judge]:
    return Judge.objects.filter(test__study=study).select_related("job", "test", "connection")


def due_cards(
    test: Test,
    connection: Connection | None,
    settings: MachineRaterSettings,
    rater: Judge | None = None,
) -> tuple[list[MachineCard], int]:
    """With the number of people's answers that are left out."""
    cards = cards_of(test)
    if settings.only_scored:
        scored = set(Finals(test).responses.tolist())
        # Disputed ones too, or the count would tell a lead who rates whether her partner agrees.
        disputed = Holding.objects.filter(
            slot__card__in=test.cards.filter(state=Card.State.DISPUTED)
        )
        scored.update(disputed.values_list("response", flat=True))
        cards = [card for card in cards if card.all_responses & scored]
    asked: set[tuple[int, str]] = set()
    if rater:
        standing = rater.verdicts.exclude(response__in=_lapsed_responses(rater))
        asked = set(standing.values_list("response", "card"))
    done = {response for response, _ in asked}
    cards = [card for card in cards if card.all_responses - done]
    allowed = cards if settings.quotes_people(connection) else by_models(test, cards)
    room = max(0, (settings.most_cards or MOST_CALLS) - len({key for _, key in asked}))
    return allowed[:room], _answers_on(cards) - _answers_on(allowed)


def left_out_text(answers: int) -> str:
    return (
        f"Left out: {counted(answers, 'answer')} that people gave, or a source that is not marked "
        "as a model. If their consent covers it, use “Send people’s own words too” "
        "(--with-answers)."
    )


def calls_left(rater: Judge) -> int:
    cards, _ = due_cards(
        rater.test, rater.connection, MachineRaterSettings(**rater.settings), rater
    )
    return len(cards)


def estimate(
    test: Test, connection: Connection, settings: MachineRaterSettings, rater: Judge | None = None
) -> RatingEstimate:
    """What starting would cost or, given a machine rater, going on. It calls nothing."""
    if connection.is_local and settings.model not in connection.model_names:
        known = ", ".join(connection.model_names)
        raise InputError(f'Model: "{connection}" runs only these: {known}.')
    if problems := list(provider_of(connection).problems(_run_settings(settings, connection))):
        raise InputError(*problems)
    cards, left_out = due_cards(test, connection, settings, rater)
    if not cards:
        kind = "answers with a score from people" if settings.only_scored else "answers"
        if rater:
            kind = f"further {kind}"
        lack = f'"{test}" has no {kind} for a model to rate.'
        raise InputError(f"{lack} {left_out_text(left_out)}" if left_out else lack)
    sample = with_faces(test, cards[:_SAMPLE], quotes_people=settings.quotes_people(connection))
    faces = [face for _, face in sample]
    requests = (request_for(_run_settings(settings, connection), [_item_for(f)]) for f in faces)
    answers = sum(slot.is_rated for card in cards for slot in card.slots)
    replies = answers * USUAL_ANSWER_TOKENS // 2
    return RatingEstimate(
        calls=len(cards),
        left_out=left_out,
        prompt_tokens=sum(map(prompt_tokens, requests)) * len(cards) // len(faces),
        reply_tokens=min(replies, len(cards) * (settings.max_tokens or replies)),
        instruction=prompts.INSTRUCTION,
        first_prompt=prompts.prompt_for(faces[0]),
    )


def unfinished_machine_rater(
    test: Test, connection: Connection, settings: MachineRaterSettings
) -> Judge | None:
    alike = test.judges.filter(connection=connection).select_related("job")
    unfinished = alike.exclude(job__state__in=(Job.State.DONE, Job.State.CANCELLED))
    cap = {"token_cap": settings.token_cap}  # another cap makes no other rater
    return next(
        (j for j in unfinished if MachineRaterSettings(**j.settings | cap) == settings), None
    )


def start_machine_rater(
    test: Test, connection: Connection, settings: MachineRaterSettings, *, by: Actor
) -> Judge:
    """Asked again for one that is unfinished, it goes on with that one."""
    calls = estimate(test, connection, settings).calls
    with transaction.atomic():
        Test.objects.select_for_update(no_key=True).get(pk=test.pk)
        if rater := unfinished_machine_rater(test, connection, settings):
            set_token_cap(rater, settings.token_cap, by=by)
            steer_machine_rater(rater, "resume", by=by)
            return rater
        taken = set(test.judges.values_list("label", flat=True))
        labels = chain([settings.model], (f"{settings.model} ({n})" for n in count(2)))
        lane = f"machine raters on {connection.pk}"
        rater = test.judges.create(
            job=start_job(
                study=test.study, kind=JOB_KIND, arguments={}, total=calls, lane=lane, by=by
            ),
            label=next(label for label in labels if label not in taken),
            connection=connection,
            settings=settings.model_dump(),
        )
        sent = {"calls": calls, "with_answers": settings.with_answers}
        record(by, "added a machine rater", test.study, test=test.pk, judge=rater.pk, **sent)
    return rater


@transaction.atomic
def set_token_cap(rater: Judge, cap: int | None, *, by: Actor) -> None:
    if rater.settings.get("token_cap") != cap:
        rater.settings["token_cap"] = cap
        rater.save(update_fields=["settings"])
        record(by, "changed a cap on tokens", rater.test.study, judge=rater.pk, cap=cap)


@transaction.atomic
def steer_machine_rater(rater: Judge, action: Action, *, by: Actor) -> None:
    """To resume also takes in new answers; to retry asks again wherever there is no rating."""
    if action == "pause":
        pause_job(rater.job, by=by)
    elif action == "cancel":
        cancel_job(rater.job, by=by)
    elif not rater.job.is_active:
        if action == "retry":
            unrated = rater.verdicts.filter(value=None)
            # A call that gave any rating stands: asking again would be choosing among verdicts.
            rated = rater.verdicts.exclude(value=None).values("card")
            unrated.exclude(card__in=rated).delete()
            record(by, "had a machine rater asked again", rater.test.study, judge=rater.pk)
        resume_job(rater.job, by=by)


@transaction.atomic
def remove_machine_rater(rater: Judge, *, by: Actor) -> None:
    job = Job.objects.select_for_update().get(pk=rater.job_id)  # a worker stores under this lock
    if rater.verdicts.exclude(value=None).exists():
        raise ConflictError(f'"{rater}" has given ratings, so it stays on record.')
    record(by, "removed a machine rater", rater.test.study, judge=rater.pk)
    job.delete()


def calls_of(rater: Judge) -> CallCounts:
    counted: Any = rater
    if not hasattr(rater, "unrated"):
        counted = with_calls(Judge.objects.filter(pk=rater.pk)).get()
    return CallCounts(counted.made, counted.unrated, counted.rated)


def with_calls(raters: QuerySet[Judge]) -> QuerySet[Judge]:
    """Each with the fields of `CallCounts`, so that a list needs no query for each."""
    cards = partial(Count, "verdicts__card", distinct=True)
    return raters.annotate(
        made=cards(),
        unrated=cards(filter=Q(verdicts__value=None)),
        rated=cards(filter=Q(verdicts__value__isnull=False)),
    ).order_by("pk")


def problems_of(rater: Judge) -> list[tuple[str, int]]:
    """The commonest reasons for no rating, each with its number of calls."""
    unrated = rater.verdicts.filter(value=None).values_list("problem")
    return list(unrated.annotate(calls=Count("card", distinct=True)).order_by("-calls")[:5])


def ask_machine_rater(lease: Lease) -> None:
    rater = Judge.objects.filter(job=lease.job).select_related("test", "connection").first()
    if rater is None:
        return
    if rater.connection is None:
        raise PauseJob("Its connection has been removed. Add a machine rater with another one.")
    try:
        endpoint = endpoint_of(rater.connection)
    except InputError as error:
        raise PauseJob(str(error)) from None
    settings = MachineRaterSettings(**rater.settings)
    digests = answer_digests(rater.test)  # first: a change meanwhile voids the verdict
    rater.verdicts.filter(response__in=_lapsed_responses(rater)).delete()
    cards, _ = due_cards(rater.test, rater.connection, settings, rater)
    loop = _RatingLoop(lease, rater, _run_settings(settings, rater.connection), endpoint, digests)
    lease.report(loop.done, loop.done + len(cards))
    faces = with_faces(rater.test, cards, quotes_people=settings.quotes_people(rater.connection))
    loop.work_through(Errand([_item_for(face)], about=(card, face)) for card, face in faces)


def _run_settings(settings: MachineRaterSettings, connection: Connection) -> RunSettings:
    phrases = default_phrases("en").model_copy(update={"instruction": prompts.INSTRUCTION})
    return RunSettings(
        model=settings.model,
        temperature=settings.temperature,
        max_tokens=settings.max_tokens or (LOCAL_TOKEN_LIMIT if connection.is_local else None),
        # Not every model on this machine has a template with a system message.
        instruction_role="user" if connection.is_local else "system",
        phrases={"en": phrases},
    )


def _item_for(face: CardFace) -> PromptItem:
    return PromptItem(0, 0, "", "en", story="", question=prompts.prompt_for(face))


def _lapsed_responses(rater: Judge) -> QuerySet:
    return lapsed_verdicts(rater.test).filter(judge=rater).values("response")


def _answers_on(cards: list[MachineCard]) -> int:
    return sum(len(card.all_responses) for card in cards)


class _RatingLoop(CallLoop):
    failing = "gave no rating"

    def __init__(
        self,
        lease: Lease,
        rater: Judge,
        settings: RunSettings,
        endpoint: Endpoint,
        digests: dict[int, str],
    ) -> None:
        super().__init__(
            lease, settings, endpoint, rater.verdicts.values("card").distinct().count()
        )
        self.supply = 2 * endpoint.concurrency + MOST_FAILURES_IN_A_ROW
        self._rater, self._digests, self._scales = rater, digests, scales_of(rater.test)

    def store(self, outcomes: Sequence[CallOutcome]) -> int:
        for batch in batches([v for outcome in outcomes for v in self._verdicts(outcome)]):
            # A participant may have been erased while their card was out.
            still_there = Response.objects.filter(pk__in=[v.response_id for v in batch])
            ids = set(still_there.values_list("pk", flat=True))
            kept = [verdict for verdict in batch if verdict.response_id in ids]
            Proposal.objects.bulk_create(kept, ignore_conflicts=True)
        served = {outcome.reply.served_model for outcome in outcomes if outcome.reply}
        self._rater.served_as = sorted({*self._rater.served_as, *served} - {""})[:20]
        Judge.objects.filter(pk=self._rater.pk).update(
            tokens=F("tokens") + sum(outcome.tokens for outcome in outcomes),
            served_as=self._rater.served_as,
        )
        return len(outcomes)

    def token_allowance(self) -> int | None:
        cap = Judge.objects.get(pk=self._rater.pk).settings.get("token_cap")
        return None if cap is None else cap - self._rater.tokens

    def failure_of(self, outcome: CallOutcome) -> str:
        problems = [reading.problem for reading in _readings(outcome)]
        return problems[0] if problems and all(problems) else ""

    def _verdicts(self, outcome: CallOutcome) -> list[Proposal]:
        card, face = outcome.about
        return [
            Proposal(
                test_id=self._rater.test_id,
                producer=Proposal.Producer.MODEL,
                judge=self._rater,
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
            for reading in _readings(outcome)
            for response in card.responses[reading.position]
        ]


def _readings(outcome: CallOutcome) -> list[prompts.ReadVerdict]:
    _, face = outcome.about
    if outcome.failure or not (reply := outcome.reply):
        return prompts.no_ratings(face, f"The call failed: {outcome.failure}")
    if reply.status in _NOT_WHOLE:
        return prompts.no_ratings(face, _NOT_WHOLE[reply.status], reply.text)
    return prompts.read_verdicts(face, reply.text)
