"""Writing a test as YAML or as a table, either of which imports back unchanged."""

import io
import json
from typing import Any

import yaml

from runs.definitions.cells import join_cell, keeping_apostrophe
from runs.definitions.outline import Outline, QuestionOutline, StoryOutline
from runs.definitions.schemes import Scheme
from runs.definitions.tabular import ALTERNATIVE_SEPARATORS, OPTION_SEPARATORS
from runs.variants import tabular as templates
from tomlab.errors import InputError
from tomlab.tables import FORMATS, write_table

TEST_FORMATS = {
    "yaml": "application/yaml; charset=utf-8",
    **{name: FORMATS[name] for name in ("xlsx", "csv", "json")},
}
_ALWAYS = ("story_id", "story", "question_id", "question", "answer", "language")
_IN_TEMPLATES = ("alternatives", "guidance", "options", "type")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # YAML takes these three for line ends, unless they are escaped.
        needs_escapes = any(character in text for character in "\x85\u2028\u2029")
        style = '"' if needs_escapes else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _Dumper.represent_text)


def export_test(outline: Outline, format: str) -> bytes:
    if format == "yaml":
        return _as_yaml(document_of(outline)).encode()
    if format == "json":
        return json.dumps(document_of(outline), ensure_ascii=False, indent=2).encode() + b"\n"
    return _as_table(outline, format)


def document_of(outline: Outline) -> dict[str, Any]:
    scheme = outline.resolved_scheme()
    apart = {"scheme", "experiment", "stories"}
    head = outline.model_dump(mode="json", exclude_defaults=True, exclude=apart)
    body = {"experiment"} if outline.experiment else {"stories"}
    return {
        "format": outline.format,
        **head,
        "scheme": scheme.name if scheme.is_built_in else _scheme_document(scheme),
        **outline.model_dump(mode="json", exclude_defaults=True, include=body),
    }


def scheme_as_yaml(scheme: Scheme) -> str:
    return _as_yaml(_scheme_document(scheme))


def template_for(scheme: Scheme, format: str) -> bytes:
    """A small valid test to overwrite, with a story of each kind and a question for each role."""
    stories = [
        {
            "id": f"S{number}",
            "kind": kind,
            "text": {"en": f"Write story {number} here. It may be left empty in its later rows."},
            "questions": [_sample(at, role) for at, role in enumerate(scheme.roles or [""], 1)],
        }
        for number, kind in enumerate(scheme.kinds or ("", ""), 1)
    ]
    outline = Outline.model_validate({"scheme": scheme, "stories": stories})
    if format in ("yaml", "json"):
        return export_test(outline, format)
    examples = tuple(f"examples {value}" for value in scheme.main_criterion.values)
    return _as_table(outline, format, also=_IN_TEMPLATES + examples)


def _sample(number: int, role: str) -> dict[str, Any]:
    worded = {"text": f"Write the {role or 'first'} question here.", "key": "The right answer."}
    return {"id": str(number), "role": role, "wordings": {"en": worded}}


def _scheme_document(scheme: Scheme) -> dict[str, Any]:
    return scheme.model_dump(mode="json", exclude_defaults=True)


def _as_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)


def _as_table(outline: Outline, format: str, also: tuple[str, ...] = ()) -> bytes:
    if format not in TEST_FORMATS:
        raise InputError(f'There is no format "{format}". Choose {", ".join(TEST_FORMATS)}.')
    scheme = outline.resolved_scheme()
    rows, always = _rows(outline, scheme), () if outline.experiment else _ALWAYS + also
    facts = {
        "test_scheme": scheme.name if scheme.is_built_in else scheme_as_yaml(scheme),
        "test_name": outline.name,
        "test_description": outline.description,
        "test_provenance": outline.provenance,
        "test_optional_criteria": join_cell(outline.optional_criteria),
        "test_drop_failed_controls": "yes" if outline.drop_failed_controls else "",
    }
    if outline.experiment:
        facts[templates.REST] = _as_yaml(templates.rest_of(outline.experiment))
    names = [*dict.fromkeys(name for row in rows for name in row), *facts]
    rows[0] |= facts
    columns = [n for n in names if n in always or any(row.get(n) for row in rows)]
    escape = keeping_apostrophe if format == "csv" else str
    cells = ([escape(row.get(name, "")) for name in columns] for row in rows)
    out = io.BytesIO()
    write_table(columns, cells, format=format, out=out, name="questions")
    return out.getvalue()


def _rows(outline: Outline, scheme: Scheme) -> list[dict[str, str]]:
    if outline.experiment:
        return templates.rows_of(outline.experiment)
    return [
        _row(story, question, language, scheme)
        for story in outline.stories
        for question in story.questions
        for language in question.wordings
    ]


def _row(
    story: StoryOutline, question: QuestionOutline, language: str, scheme: Scheme
) -> dict[str, str]:
    worded = question.wordings[language]
    return {
        "story_id": story.id,
        "kind": story.kind,
        "language": language,
        "story": story.text[language],
        "question_id": question.id,
        "role": question.role,
        "type": question.type,
        "question": worded.text,
        "options": join_cell(worded.options, OPTION_SEPARATORS),
        "answer": worded.key,
        "alternatives": join_cell(worded.alternatives, ALTERNATIVE_SEPARATORS),
        "guidance": worded.guidance,
        **{
            f"examples {value}": join_cell(worded.examples.get(value, []))
            for value in reversed(scheme.main_criterion.values)
        },
        **{f"story tag: {name}": value for name, value in story.tags.items()},
        **{f"question tag: {name}": value for name, value in question.tags.items()},
    }
