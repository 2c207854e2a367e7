"""A stored test as plain data, as it stands now."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Min

from runs.definitions.models import Manual, Question, Story, Test, Wording, latest_manuals
from runs.definitions.outline import Outline, WordingOutline
from runs.definitions.vocabulary import language_name


@dataclass
class Summary:
    test: Test
    stories: int = 0
    questions: int = 0
    languages: list[str] = field(default_factory=list)

    @property
    def language_names(self) -> list[str]:
        return [language_name(code) for code in self.languages]


def summaries(tests: Iterable[Test]) -> list[Summary]:
    found = {test.pk: Summary(test) for test in tests}
    current = Wording.objects.filter(question__story__test__in=found, is_current=True)
    for test, stories, questions in current.values_list("question__story__test").annotate(
        Count("question__story", distinct=True), Count("question", distinct=True)
    ):
        found[test].stories, found[test].questions = stories, questions
    by_language = current.values_list("question__story__test", "story_text__language")
    for test, language, _ in by_language.annotate(first=Min("story_text")).order_by("first"):
        found[test].languages.append(language)
    return list(found.values())


def outline_of(test: Test) -> Outline:
    manuals = latest_manuals(wording__question__story__test=test, wording__is_current=True)
    stories: dict[int, dict[str, Any]] = {}
    questions: dict[int, dict[str, Any]] = {}
    languages = test.languages()
    for wording in sorted(
        test.current_wordings(),
        key=lambda w: (
            w.question.story.position,
            w.question.position,
            languages.index(w.story_text.language),
        ),
    ):
        question, language = wording.question, wording.story_text.language
        story = stories.setdefault(question.story_id, _story(question.story))
        story["text"][language] = wording.story_text.text
        if question.pk not in questions:
            questions[question.pk] = _question(question)
            story["questions"].append(questions[question.pk])
        questions[question.pk]["wordings"][language] = wording_outline(wording, manuals[wording.pk])
    return Outline(
        name=test.name,
        description=test.description,
        provenance=test.provenance,
        scheme=test.full_scheme,
        optional_criteria=test.optional_criteria,
        drop_failed_controls=test.drop_failed_controls,
        experiment=test.experiment,
        stories=list(stories.values()),  # type: ignore[arg-type]
    )


def wording_outline(wording: Wording, manual: Manual) -> WordingOutline:
    return WordingOutline(
        text=wording.text,
        options=wording.options,
        key=manual.key,
        alternatives=manual.alternatives,
        guidance=manual.guidance,
        examples=dict(sorted(manual.examples.items(), key=lambda level: -int(level[0]))),
    )


def _story(story: Story) -> dict[str, Any]:
    return {"id": story.code, "kind": story.kind, "tags": story.tags, "text": {}, "questions": []}


def _question(question: Question) -> dict[str, Any]:
    return {
        "id": question.code,
        "role": question.role,
        "type": question.type,
        "tags": question.tags,
        "wordings": {},
    }
