"""The forms of the editor: a test, its stories and its scheme."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from django import forms
from django.http import QueryDict

from runs.definitions.columns import join_cell, split_cell
from runs.definitions.files import scheme_from, uploaded_bytes
from runs.definitions.findings import Place
from runs.definitions.outlines import QuestionOutline, StoryOutline, WordingOutline
from runs.models import Question, Test
from runs.models.schemes import DEFAULT_SCHEME, Scheme, built_in_schemes
from runs.models.vocabulary import language_code, language_name
from tomlab.errors import InputError
from tomlab.labs.models import Study
from tomlab.tables import read_document
from tomlab.tables.grid import quoted

_NEW = "__question__"  # the script puts a fresh key in its place

_Part = dict[str, Any]  # a field's name -> its text; "criteria", "levels", "scales" -> parts

_SELECTION = ("roles", "kinds", "types", "tags")
_SKIP = ("skip_after", "skip_roles", "skip_right_in")
_TEXTS = {
    "scheme": ("name", "title", "description", "card", "kinds", "roles", "control_roles", *_SKIP),
    "criteria": ("name", "label", "description", *_SELECTION),
    "levels": ("value", "label", "key", "description"),
    "scales": ("name", "label", "criterion", "reduce", "value", "gate", *_SELECTION),
}
_SWITCHES = {"criteria": ("ordered", "marker", "optional"), "scales": ("per_tag",)}
_LISTS = {"scheme": ("criteria", "scales"), "criteria": ("levels",)}


_BLANK: dict[str, _Part] = {
    "criteria": {
        "levels": [
            {"value": "0", "label": "No", "key": "0"},
            {"value": "1", "label": "Yes", "key": "1"},
        ]
    },
    "levels": {},
    "scales": {"criterion": "score"},
}


def lines_of(text: str) -> list[str]:
    return split_cell(text.replace("\r\n", "\n"), "\n")


def as_lines(items: list[str]) -> str:
    return join_cell(items, "\n")


def names_of(text: str) -> list[str]:
    return split_cell(text, ",")


def as_names(items: list[str]) -> str:
    text = ", ".join(items)
    return text if names_of(text) == items else json.dumps(items, ensure_ascii=False)


def tags_of(entries: list[str], place: str) -> dict[str, str]:
    tags = {}
    for entry in entries:
        name, _, value = map(str.strip, entry.partition(":"))
        if not (name and value) or name in tags:
            raise InputError(
                f'{place}: {quoted(entry)} is not a tag. Give each once, like "order: second".'
            )
        tags[name] = value
    return tags


def as_tags(tags: dict[str, str]) -> list[str]:
    return [f"{name}: {value}" for name, value in tags.items()]


def scheme_choices() -> list[tuple[str, str]]:
    schemes = sorted(built_in_schemes().values(), key=lambda s: (s.name != DEFAULT_SCHEME, s.title))
    return [(scheme.name, scheme.title) for scheme in schemes]


def known_schemes(tests: Iterable[Test]) -> dict[str, tuple[str, Scheme]]:
    """With their titles: the built-in ones by name, and these tests' own by the test's id."""
    return {name: (scheme.title, scheme) for name, scheme in built_in_schemes().items()} | {
        str(test.pk): (f"{test.full_scheme.title} (from {test})", test.full_scheme)
        for test in tests
        if not test.full_scheme.is_built_in
    }


class NewTestForm(forms.Form):
    name = forms.CharField(max_length=200)
    scheme = forms.ChoiceField(
        choices=scheme_choices,
        help_text="How answers are scored. You can change it, or make it your own, later.",
    )
    languages = forms.CharField(
        initial="English", max_length=200, help_text="One or more, such as: English, German."
    )

    def __init__(self, data: Any, *, study: Study, is_saving: bool) -> None:
        super().__init__(data)
        # By then a story has been typed, which going back to this step would lose.
        self._taken = study.tests.none() if is_saving else study.tests.all()

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if self._taken.filter(name=name).exists():
            raise forms.ValidationError("This study already has a test of that name.")
        return name

    def clean_languages(self) -> list[str]:
        codes = [language_code(word) for word in names_of(self.cleaned_data["languages"])]
        if not codes or None in codes:
            raise forms.ValidationError("Give names or codes, such as English or de, with commas.")
        return list(dict.fromkeys(filter(None, codes)))


class ImportForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="Excel, CSV, TSV, JSON, JSON Lines or YAML.",
        widget=forms.FileInput(attrs={"data-previewed": True}),
    )
    name = forms.CharField(
        max_length=200, required=False, help_text="Leave it empty to use the file's."
    )
    scheme = forms.ChoiceField(
        choices=lambda: [("", "As the file says, or else right or wrong"), *scheme_choices()],
        required=False,
        help_text="How answers are scored.",
    )
    scheme_file = forms.FileField(
        label="Your own, in YAML", required=False, help_text="It replaces the scheme chosen above."
    )
    language = forms.CharField(
        initial="English", max_length=50, required=False, help_text="If the file names none."
    )
    sheet = forms.CharField(required=False, strip=False)
    encoding = forms.CharField(required=False)
    template_type = forms.CharField(required=False)

    def __init__(self, *args: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        self._schemes = known_schemes(study.tests.all())
        own = [(key, title) for key, (title, _) in self._schemes.items() if key.isdecimal()]
        self.fields["scheme"].choices = [*self.fields["scheme"].choices, *own]  # type: ignore[attr-defined]

    def chosen_scheme(self) -> Scheme | None:
        if file := self.cleaned_data["scheme_file"]:
            data, encoding = uploaded_bytes(file), self.cleaned_data["encoding"]
            return scheme_from(read_document(data, file.name, encoding=encoding), file.name)
        return self._schemes[key][1] if (key := self.cleaned_data["scheme"]) else None


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    description = forms.CharField(required=False, widget=forms.Textarea(attrs={"rows": 3}))
    provenance = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="Who wrote the test, and whether it is validated.",
    )
    optional_criteria = forms.MultipleChoiceField(
        label="Further criteria to rate",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Choose these before you open the first round; after that they are fixed.",
    )
    drop_failed_controls = forms.BooleanField(
        label="Leave out a story for a sitting that fails its control questions",
        required=False,
        help_text="That sitting's maximum shrinks with it. Ratings are not affected.",
    )
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, test: Test, version: str) -> None:
        initial = {name: getattr(test, name, version) for name in self.base_fields}
        super().__init__(data, initial=initial)
        scheme = test.full_scheme
        optional = self.fields["optional_criteria"]
        assert isinstance(optional, forms.MultipleChoiceField)
        optional.choices = choices = [(c.name, c.label) for c in scheme.criteria if c.optional]
        if not choices:
            del self.fields["optional_criteria"]
        if not scheme.control_roles:
            del self.fields["drop_failed_controls"]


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


def typed_of(scheme: Scheme) -> _Part:
    """The scheme as the text in the form's fields."""
    data = scheme.model_dump(mode="json")
    skip = {f"skip_{name}": value for name, value in (data["skip"] or {}).items()}
    return _typed(data | skip, "scheme")


def _typed(data: _Part, kind: str) -> _Part:
    data = data | data.get("applies_to", {}) | data.get("select", {})
    return {
        **{name: _as_text(data.get(name)) for name in _TEXTS[kind]},
        **{name: data.get(name, False) for name in _SWITCHES.get(kind, ())},
        **{name: [_typed(item, name) for item in data[name]] for name in _LISTS.get(kind, ())},
    }


def _as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return as_names(as_tags(value) if isinstance(value, dict) else value)
    return "" if value is None else str(value)


def typed_in(data: QueryDict, kind: str = "scheme", prefix: str = "") -> _Part:
    def items(name: str) -> list[_Part]:
        return [typed_in(data, name, f"{prefix}{key}-") for key in data.getlist(prefix + name)]

    return {
        **{n: data.get(prefix + n, "").replace("\r\n", "\n").strip() for n in _TEXTS[kind]},
        **{name: prefix + name in data for name in _SWITCHES.get(kind, ())},
        **{name: items(name) for name in _LISTS.get(kind, ())},
    }


def scheme_of(typed: _Part) -> Scheme:
    data = {name: value for name, value in typed.items() if name not in _SKIP}
    data |= {name: names_of(typed[name]) for name in ("kinds", "roles", "control_roles")}
    if any(typed[name] for name in _SKIP):
        roles, right_in = names_of(typed["skip_roles"]), names_of(typed["skip_right_in"])
        data["skip"] = {"after": typed["skip_after"], "roles": roles, "right_in": right_in}
    data["criteria"] = [_selecting(criterion, "applies_to") for criterion in typed["criteria"]]
    data["scales"] = [
        _selecting(scale, "select") | {"value": scale["value"] or None} for scale in typed["scales"]
    ]
    return scheme_from(data, "The scheme")


def _selecting(typed: _Part, field: str) -> _Part:
    selection: _Part = {name: names_of(typed[name]) for name in _SELECTION}
    selection["tags"] = tags_of(selection["tags"], f'The tags of "{typed["name"]}"')
    return {name: value for name, value in typed.items() if name not in _SELECTION} | {
        field: selection
    }


def fields_of(typed: _Part, kind: str = "scheme", prefix: str = "") -> _Part:
    """What the template needs: each field's name and text, and a blank item for each list."""
    names = (*_TEXTS[kind], *_SWITCHES.get(kind, ()))
    fields: _Part = {n: {"name": prefix + n, "value": typed.get(n, "")} for n in names}
    for name in _LISTS.get(kind, ()):
        item = _item_maker(name, prefix)
        fields[name] = [item(f"{name}{at}", own) for at, own in enumerate(typed.get(name, ()))]
        fields[f"new_{name}"] = item(f"__{name}__", _BLANK[name])
    return fields


def _item_maker(name: str, prefix: str) -> Callable[[str, _Part], _Part]:
    def item(key: str, typed: _Part) -> _Part:
        listing = {"list": prefix + name, "item": key}
        return fields_of(typed, name, f"{prefix}{key}-") | listing

    return item
