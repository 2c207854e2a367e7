"""Setting up a generation, and asking models for its stories."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from runs.definitions.storing import create_test
from runs.llm.configuring import GENERATION, Manner, checked, phrases_with
from runs.llm.planning import Plan, Target
from runs.llm.starting import start_grid
from runs.models import Run
from scoring.generation.briefing import Brief, outline_for
from scoring.generation.headings import KINDS
from scoring.generation.models import Generation
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

SETTINGS = ("temperature", "max_tokens", "top_p", "seed", "reasoning_effort", "form")
MOST_REPLIES = 100
TOKENS_A_PAIR = 400


def generations_of(study: Study) -> QuerySet[Generation]:
    return Generation.objects.filter(test__study=study).select_related("test").order_by("pk")


def brief_of(generation: Generation) -> Brief:
    return Brief.model_validate(generation.brief)


@transaction.atomic
def create_generation(*, study: Study, name: str, brief: Brief, by: Actor) -> Generation:
    """If the study has this very generation already, return that."""
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    name = " ".join(name.split())
    if namesake := study.tests.filter(name=name).first():
        if (twin := generations_of(study).filter(test=namesake).first()) and brief_of(
            twin
        ) == brief:
            return twin
        raise InputError(f'This study already has a different test "{name}". Choose another name.')
    test = create_test(study=study, outline=outline_for(name, brief), by=by)
    record(by, "set up a story generation", study, test=test.pk)
    return Generation.objects.create(test=test, brief=brief.model_dump())


def ask_models(
    generation: Generation,
    *,
    targets: Sequence[Target],
    replies: int = 1,
    settings: Mapping[str, Any] | None = None,
    token_cap: int | None = None,
    request_key: UUID | None = None,
    by: Actor,
) -> list[Run]:
    """Start a run for each model. Each of its sittings is one call, for all the stories."""
    test, brief = generation.test, brief_of(generation)
    if not 1 <= replies <= MOST_REPLIES:
        raise InputError(f"Replies from each model: give a number from 1 to {MOST_REPLIES}.")
    roles = test.current_wordings(brief.language).values_list("question__role", flat=True)
    if tuple(roles) != KINDS * brief.pairs:
        raise InputError(
            f'The pairs of "{test}" were changed in the editor, and no longer fit its prompt. '
            "Start a new generation from this one."
        )
    given = {name: value for name, value in (settings or {}).items() if value not in (None, "")}
    is_local = any(target.connection and target.connection.is_local for target in targets)
    if is_local or given.get("form") == "completion":  # their own limits end within one story
        given.setdefault("max_tokens", TOKENS_A_PAIR * brief.pairs)
    plan = Plan(
        test=test,
        targets=targets,
        languages=[brief.language],
        repetitions=replies,
        manner=checked(Manner, given | {"asking": GENERATION}),
        phrases={brief.language: phrases_with(brief.language, {"instruction": brief.prompt})},
        token_cap=token_cap,
    )
    return start_grid(plan, request_key=request_key, by=by)
