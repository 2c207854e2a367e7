"""The story editor's form: any number of questions, in any number of languages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from django.http import QueryDict

from runs.definitions.findings import Place
from runs.definitions.models import Question
from runs.definitions.outline import QuestionOutline, StoryOutline, WordingOutline
from runs.definitions.pages.posted import as_lines, as_tags, lines_of, tags_of
from runs.definitions.schemes import Scheme
from runs.definitions.vocabulary import language_code, language_name
from tomlab.errors import InputError

_NEW = "__question__"  # the script puts a fresh key in its place


@dataclass
class StoryForm:
    """`values` holds each field's text as typed, so that a refused form loses nothing."""

    scheme: Scheme
    languages: list[str]
    keys: list[str]  # one for each question, in order; it prefixes that question's fields
    values: dict[str, str]
    invalid: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, story: StoryOutline, scheme: Scheme, languages: Sequence[str]) -> Self:
        values = {"id": story.id, "kind": story.kind, "tags": as_lines(as_tags(story.tags))}
        values |= {f"text-{language}": text for language, text in story.text.items()}
        keys = [f"q{number}" for number, _ in enumerate(story.questions, 1)]
        for key, asked in zip(keys, story.questions, strict=True):
            own = {"id": asked.id, "role": asked.role, "type": asked.type}
            own["tags"] = as_lines(as_tags(asked.tags))
            own["former"] = asked.id if asked.wordings else ""
            values |= {f"{key}-{name}": text for name, text in own.items()}
            for language, worded in asked.wordings.items():
                values |= wording_values(worded, f"{key}-{language}-")
        return cls(scheme, list(languages), keys, values)

    @classmethod
    def blank(cls, code: str, scheme: Scheme, languages: Sequence[str]) -> Self:
        questions = [
            QuestionOutline.model_construct(id=str(number), role=role, wordings={})
            for number, role in enumerate(scheme.roles or [""], 1)
        ]
        story = StoryOutline.model_construct(id=code, text={}, questions=questions)
        return cls.of(story, scheme, languages)

    @classmethod
    def posted(cls, data: QueryDict, scheme: Scheme) -> Self:
        languages, keys = (list(dict.fromkeys(data.getlist(n))) for n in ("language", "question"))
        return cls(scheme, languages, keys, {name: str(data[name]) for name in data})

    def add_language(self) -> None:
        code = language_code(self._text("new-language"))
        if code is None:
            self.invalid.add("new-language")
            raise InputError("To add a language, give its name or code, such as German or de.")
        self.languages = list(dict.fromkeys([*self.languages, code]))
        self.values["new-language"] = ""

    def outline(self) -> StoryOutline:
        """Unchecked. A language whose fields are all empty is left out."""
        languages = [code for code in self.languages if self._is_used(code)] or self.languages[:1]
        return StoryOutline.model_construct(
            id=self._text("id"),
            kind=self._text("kind"),
            tags=tags_of(lines_of(self._text("tags")), "The story's tags"),
            text={language: self._text(f"text-{language}") for language in languages},
            questions=[self._question(key, languages) for key in self.keys],
        )

    def former_ids(self) -> dict[int, str]:
        ids = {at: self._text(f"{key}-former") for at, key in enumerate(self.keys)}
        return {at: code for at, code in ids.items() if code}

    def mark(self, places: Sequence[Place]) -> None:
        for place in places:
            name = place.field.replace(" ", "-")
            if place.question is None:
                parts = [name, place.language]
            else:
                parts = [*self.keys[place.question : place.question + 1], place.language, name]
            self.invalid.add("-".join(filter(None, parts)))

    def context(self) -> dict[str, Any]:
        return {
            **self._fields("", ("id", "kind", "tags", "version")),
            "new_language": self._field("new-language"),
            "sides": [
                self._side(code, text=self._field(f"text-{code}")) for code in self.languages
            ],
            "questions": [self._question_fields(key) for key in self.keys],
            "new_question": self._question_fields(_NEW),
            "kinds": [("", "Choose…"), *((kind, kind) for kind in self.scheme.kinds)],
            "roles": [("", "Choose…"), *((r, r) for r in dict.fromkeys(self.scheme.roles))],
            "types": Question.Type.choices,
        }

    def _text(self, name: str) -> str:
        return self.values.get(name, "")

    def _is_used(self, language: str) -> bool:
        names = wording_values(WordingOutline(text="-"), "", self.scheme)
        own = [f"{key}-{language}-{name}" for key in self.keys for name in names]
        return any(self._text(name).strip() for name in (f"text-{language}", *own))

    def _question(self, key: str, languages: list[str]) -> QuestionOutline:
        code = self._text(f"{key}-id")
        return QuestionOutline.model_construct(
            id=code,
            role=self._text(f"{key}-role"),
            type=self._text(f"{key}-type"),
            tags=tags_of(lines_of(self._text(f"{key}-tags")), f'The tags of question "{code}"'),
            wordings={
                language: posted_wording(self.values, f"{key}-{language}-", self.scheme)
                for language in languages
            },
        )

    def _field(self, name: str) -> dict[str, Any]:
        return {"name": name, "value": self._text(name), "invalid": name in self.invalid}

    def _fields(self, prefix: str, names: Sequence[str]) -> dict[str, Any]:
        return {name: self._field(prefix + name) for name in names}

    def _side(self, code: str, **fields: Any) -> dict[str, Any]:
        suffix = f" ({language_name(code)})" if len(self.languages) > 1 else ""
        return {"code": code, "suffix": suffix, **fields}

    def _question_fields(self, key: str) -> dict[str, Any]:
        return {
            "key": key,
            **self._fields(f"{key}-", ("id", "role", "type", "tags", "former")),
            "sides": [
                self._side(
                    code,
                    **self._fields(f"{key}-{code}-", ("text", "options")),
                    **self.manual_fields(f"{key}-{code}-"),
                )
                for code in self.languages
            ],
            "is_faulty": any(name.startswith(f"{key}-") for name in self.invalid),
        }

    def manual_fields(self, prefix: str) -> dict[str, Any]:
        examples = [
            {
                **self._field(f"{prefix}examples-{level.value}"),
                "label": f"Examples that score {level.value}, {level.label.lower()}",
            }
            for level in reversed(self.scheme.main_criterion.levels)
        ]
        return {**self._fields(prefix, ("key", "alternatives", "guidance")), "examples": examples}


def wording_values(
    worded: WordingOutline, prefix: str, scheme: Scheme | None = None
) -> dict[str, str]:
    levels = scheme.main_criterion.values if scheme else worded.examples
    values = {
        "text": worded.text,
        "options": as_lines(worded.options),
        "key": worded.key,
        "alternatives": as_lines(worded.alternatives),
        "guidance": worded.guidance,
        **{f"examples-{value}": as_lines(worded.examples.get(value, [])) for value in levels},
    }
    return {prefix + name: text for name, text in values.items()}


def posted_wording(values: Mapping[str, Any], prefix: str, scheme: Scheme) -> WordingOutline:
    def text(name: str) -> str:
        return str(values.get(prefix + name, ""))

    return WordingOutline.model_construct(
        text=text("text"),
        options=lines_of(text("options")),
        key=text("key"),
        alternatives=lines_of(text("alternatives")),
        guidance=text("guidance"),
        examples={v: lines_of(text(f"examples-{v}")) for v in scheme.main_criterion.values},
    )
