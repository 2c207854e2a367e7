"""Storing, finding and deleting a test."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from runs.definitions.models import Manual, Question, Story, StoryText, Test, Wording
from runs.definitions.outline import Outline, QuestionOutline, StoryOutline, WordingOutline
from runs.definitions.outlining import outline_of
from runs.definitions.validation import validated
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study


def create_test(*, study: Study, outline: Outline, by: Actor) -> Test:
    """Validate and store a test. If the study has this very test already, return that."""
    outline = validated(outline)
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if twin := find_twin(study, outline):
            return twin
        test = Test.objects.create(study=study, **test_fields(outline))
        store_stories(test, list(enumerate(outline.stories)), by)
        record(by, "added a test", study, test=test.pk)
    return test


def find_twin(study: Study, outline: Outline) -> Test | None:
    """The test that equals this validated outline. Another one under its name is an error."""
    namesake = study.tests.filter(name=outline.name).first()
    if namesake and outline_of(namesake).model_dump() != outline.model_dump():
        raise InputError(
            f'This study already has a different test "{outline.name}". Choose another name.'
        )
    return namesake


def test_fields(outline: Outline) -> dict[str, Any]:
    return {
        "name": outline.name,
        "description": outline.description,
        "provenance": outline.provenance,
        "scheme_definition": outline.resolved_scheme().model_dump(
            mode="json", exclude_defaults=True
        ),
        "optional_criteria": outline.optional_criteria,
        "drop_failed_controls": outline.drop_failed_controls,
        "experiment_definition": outline.experiment and outline.experiment.model_dump(mode="json"),
    }


def story_fields(story: StoryOutline, position: int) -> dict[str, Any]:
    return {"code": story.id, "position": position, "kind": story.kind, "tags": story.tags}


def question_fields(asked: QuestionOutline, position: int) -> dict[str, Any]:
    return {
        "code": asked.id,
        "position": position,
        "role": asked.role,
        "type": asked.type,
        "tags": asked.tags,
    }


def manual_fields(worded: WordingOutline) -> dict[str, Any]:
    return worded.model_dump(mode="json", exclude={"text", "options"})


def store_stories(test: Test, placed: Sequence[tuple[int, StoryOutline]], by: Actor) -> None:
    """Add new stories, each at its position."""
    rows: dict[Any, list[Any]] = {m: [] for m in (Story, StoryText, Question, Wording, Manual)}

    def add(model: Any, **fields: Any) -> Any:
        rows[model].append(model(**fields))
        return rows[model][-1]

    for position, outline in placed:
        story = add(Story, test=test, **story_fields(outline, position))
        texts = {
            language: add(StoryText, story=story, language=language, text=text)
            for language, text in outline.text.items()
        }
        for place, asked in enumerate(outline.questions):
            question = add(Question, story=story, **question_fields(asked, place))
            for language, worded in asked.wordings.items():
                shown = {"text": worded.text, "options": worded.options}
                wording = add(Wording, question=question, story_text=texts[language], **shown)
                add(Manual, wording=wording, created_by=by.user, **manual_fields(worded))
    for model, instances in rows.items():
        model.objects.bulk_create(instances, batch_size=500)


def find_test(study: Study, name: str) -> Test:
    """The test that a command names."""
    if test := study.tests.filter(name=name).first():
        return test
    known = ", ".join(study.tests.values_list("name", flat=True)) or "none yet"
    raise InputError(f'The study "{study}" has no test "{name}". Its tests are: {known}.')


@transaction.atomic
def delete_test(test: Test, *, by: Actor) -> None:
    if Test.objects.select_for_update().filter(pk=test.pk).first() is None:
        return
    if test.runs.exists():
        raise InputError(
            f'"{test}" has responses, so it cannot be deleted. Delete its runs first, under '
            "Responses."
        )
    record(by, "deleted a test", test.study, test=test.pk)
    test.delete()
