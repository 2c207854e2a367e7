"""Storing a new test."""

from django.db import transaction

from runs.definitions.models import Manual, Question, Story, StoryText, Test, Wording
from runs.definitions.outline import Outline, StoryOutline
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study


@transaction.atomic
def create_test(*, study: Study, outline: Outline, by: Actor) -> Test:
    if study.tests.filter(name=outline.name).exists():
        raise InputError(f'This study already has a test "{outline.name}". Choose another name.')
    test = Test.objects.create(
        study=study,
        name=outline.name,
        description=outline.description,
        provenance=outline.provenance,
        scheme_definition=outline.resolved_scheme().model_dump(mode="json", exclude_defaults=True),
    )
    for position, story in enumerate(outline.stories):
        _store_story(test, story, position, by)
    record(by, "added a test", study, test=test.pk)
    return test


def _store_story(test: Test, outline: StoryOutline, position: int, by: Actor) -> None:
    story = Story.objects.create(
        test=test, code=outline.id, position=position, kind=outline.kind, tags=outline.tags
    )
    texts = {
        language: StoryText.objects.create(story=story, language=language, text=text)
        for language, text in outline.text.items()
    }
    for place, asked in enumerate(outline.questions):
        question = Question.objects.create(
            story=story,
            code=asked.id,
            position=place,
            role=asked.role,
            type=asked.type,
            tags=asked.tags,
        )
        for language, worded in asked.wordings.items():
            wording = Wording.objects.create(
                question=question,
                story_text=texts[language],
                text=worded.text,
                options=worded.options,
            )
            manual = worded.model_dump(mode="json", exclude={"text", "options"})
            Manual.objects.create(wording=wording, created_by=by.user, **manual)


def find_test(study: Study, name: str) -> Test:
    """The test that a command names."""
    if test := study.tests.filter(name=name).first():
        return test
    known = ", ".join(study.tests.values_list("name", flat=True)) or "none yet"
    raise InputError(f'The study "{study}" has no test "{name}". Its tests are: {known}.')
