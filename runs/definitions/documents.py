"""Tests and schemes from nested data: YAML, JSON and the API."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from runs.definitions.outline import Outline, WordingOutline
from runs.definitions.schemes import Scheme, built_in_scheme
from runs.definitions.vocabulary import DEFAULT_LANGUAGE, QUESTION_TYPES, term_for
from runs.variants.checking import with_experiment
from runs.variants.templates import Experiment, Modification
from tomlab.errors import InputError
from tomlab.tables import read_document
from tomlab.tables.grid import quoted

_Model = TypeVar("_Model", bound=BaseModel)
_SINGULAR = {
    "stories": "story",
    "questions": "question",
    "criteria": "criterion",
    "levels": "level",
    "scales": "scale",
    "scenarios": "scenario",
    "modifications": "modification",
}
_COMPLAINTS = {
    "missing": "this is missing. Add it.",
    "extra_forbidden": "tomlab does not know this field. Check its spelling and indentation.",
    "string_type": "this should be text. If it holds a colon, put it in quotation marks.",
    "string_too_short": "this is empty. Fill it in.",
    "string_too_long": "shorten this to {max_length} characters.",
    "string_pattern_mismatch": "use one lower-case letter or digit.",
    "too_short": "give at least {min_length}.",
    "too_long": "give at most {max_length}.",
    "list_type": "this should be a list, each entry on a line that begins with a dash.",
    "tuple_type": "this should be a list, each entry on a line that begins with a dash.",
    "dict_type": 'this should be lines like "name: value".',
    "model_type": 'this should be lines like "name: value".',
    "int_parsing": "this should be a whole number.",
    "int_type": "this should be a whole number.",
    "bool_parsing": "this should be true or false.",
    "literal_error": "use {expected}.",
    "less_than_equal": "this can be at most {le}.",
    "greater_than_equal": "this must be at least {ge}.",
    "value_error": "{error}.",
}


def is_nested_test(document: Any) -> bool:
    """Whether questions stand inside their stories, rather than in the rows of a table."""
    if isinstance(document, dict) and isinstance(document.get("experiment"), dict):
        return True
    stories = document.get("stories", [document]) if isinstance(document, dict) else document
    if isinstance(document, dict) and "stories" in document and not isinstance(stories, list):
        return True
    return isinstance(stories, list) and any(
        isinstance(story, dict) and isinstance(story.get("questions"), list) for story in stories
    )


def outline_from(document: Any, filename: str, language: str = DEFAULT_LANGUAGE) -> Outline:
    """The outline in its right shape; `validated` has yet to check what it says."""
    data = _without_nulls(document)
    if not isinstance(data, dict) or "questions" in data:
        data = {"stories": data if isinstance(data, list) else [data]}
    if "scheme" in data and not isinstance(data["scheme"], str):
        data["scheme"] = scheme_from(data["scheme"], f"{filename}, scheme")
    for number, story in _entries(data, "stories"):
        _write_out(story, number, language)
    if isinstance(data.get("experiment"), dict):
        data["experiment"].setdefault("language", language)
    outline = _parsed(Outline, data, filename)
    if outline.experiment and outline.stories:
        raise InputError(f'{filename}: an experiment makes its own stories. Delete "stories".')
    return with_experiment(outline, outline.experiment, filename) if outline.experiment else outline


def experiment_from(document: Any, place: str) -> Experiment:
    return _parsed(Experiment, _without_nulls(document), place)


def modification_from(document: Any, place: str) -> Modification:
    return _parsed(Modification, _without_nulls(document), place)


def scheme_from(document: Any, place: str) -> Scheme:
    data = _without_nulls(document)
    if "\\x00" in repr(data):
        raise InputError(f"{place} holds an invisible, broken character. Type the text again.")
    return _parsed(Scheme, data, place)


def read_scheme(text: str, place: str) -> Scheme:
    """A built-in scheme by its name, or a scheme written out in YAML or JSON."""
    if ":" not in text:
        return built_in_scheme(text.strip())
    return scheme_from(read_document(text.encode(), place), place)


def _write_out(story: dict[str, Any], number: int, language: str) -> None:
    """Expand the short form, which leaves out ids and languages."""
    story.setdefault("id", str(number))
    if "story" in story and "text" not in story:
        story["text"] = story.pop("story")
    if isinstance(story.get("text"), str):
        story["text"] = {language: story["text"]}
    for position, question in _entries(story, "questions"):
        question.setdefault("id", str(position))
        if isinstance(question.get("type"), str):
            question["type"] = term_for(question["type"], QUESTION_TYPES) or question["type"]
        if "wordings" not in question:
            for synonym, name in (("question", "text"), ("answer", "key")):
                if synonym in question and name not in question:
                    question[name] = question.pop(synonym)
            own = [name for name in WordingOutline.model_fields if name in question]
            question["wordings"] = {language: {name: question.pop(name) for name in own}}


def _entries(parent: dict[str, Any], name: str) -> list[tuple[int, dict[str, Any]]]:
    items = parent[name] if isinstance(parent.get(name), list) else []
    return [(number, item) for number, item in enumerate(items, 1) if isinstance(item, dict)]


def _without_nulls(value: Any, depth: int = 0) -> Any:
    if depth > 20:  # deeper than any field; the models refuse what is left
        return value
    if isinstance(value, dict):
        return {k: _without_nulls(v, depth + 1) for k, v in value.items() if v is not None}
    if isinstance(value, list):
        return [_without_nulls(item, depth + 1) for item in value]
    return value


def _parsed(model: type[_Model], data: Any, place: str) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
        # A list counts as too short when its entries have faults of their own.
        inner = {fault["loc"][:end] for fault in faults for end in range(len(fault["loc"]))}
        own = [f for f in faults if f["type"] != "too_short" or f["loc"] not in inner]
        raise InputError(*(_problem(fault, data, place) for fault in own)) from None


def _problem(fault: Mapping[str, Any], data: Any, place: str) -> str:
    parts = [place]
    for step in fault["loc"]:
        if isinstance(step, int) and isinstance(data, list) and step < len(data):
            data = data[step]
            name = (data.get("id") or data.get("name")) if isinstance(data, dict) else None
            noun = _SINGULAR.get(parts[-1], f"{parts[-1]}, entry")
            parts[-1] = f"{noun} {quoted(str(name)) if name else step + 1}"
        else:
            data = data.get(step) if isinstance(data, dict) else None
            parts += [] if step in ("wordings", "[key]") else [str(step)]
    complaint = _COMPLAINTS.get(fault["type"], "").format(**fault.get("ctx", {}))
    return f"{', '.join(parts)}: {complaint or fault['msg']}"
