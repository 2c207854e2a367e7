"""YAML built straight from the parser's events: no tag runs code, and no scalar changes type."""

from collections.abc import Iterator
from typing import Any

import yaml

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.decoding import line_at
from tomlab.tables.grid import quoted

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_PLAIN_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")
}
# Sizes are in characters, and a value weighs this many besides its text.
_VALUE_WEIGHT = 50
_MOST_REPEATED = 20_000_000


def parse_yaml(text: str, filename: str) -> Any:
    """The file's one document or, where it holds several, a list of them."""
    try:
        documents = list(_Builder(text, filename).documents())
    except yaml.MarkedYAMLError as error:
        # An unclosed quotation or bracket is noticed late; the context is where it opened.
        unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        place = f"{filename}, line {mark.line + 1 if mark else 1}"
        if "nesting" in (error.problem or ""):
            raise InputError(f"{place}: {limits.TOO_DEEP}") from None
        raise InputError(
            f"{place}: this is not valid YAML "
            f"({error.problem}). Indent with spaces, line up the entries of a list, and put "
            "text that holds a colon or begins with a sign in quotation marks."
        ) from None
    except yaml.reader.ReaderError:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        raise InputError(
            f"{filename}, line {line_at(text, found.start() if found else 0)}: there is an "
            "invisible control character, which YAML does not allow. Type the line again."
        ) from None
    documents = [document for document in documents if document is not None]
    return documents[0] if len(documents) == 1 else documents or None


def events_of(text: str) -> Iterator[Any]:
    events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
    return events


def is_null(scalar: Any) -> bool:
    return scalar.implicit[0] and scalar.value in _NULLS


class _Builder:
    def __init__(self, text: str, filename: str) -> None:
        self._events = events_of(text)
        self._filename = filename
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = self._repeated = self._deepest = 0

    def documents(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                yield self._value(event, 0)

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._repeat(event, depth)
        if event.tag not in _PLAIN_TAGS:
            raise self._problem(event, 'text that begins with "!" needs quotation marks around it.')
        size_before, deepest_before, self._deepest = self._size, self._deepest, depth
        self._size += _VALUE_WEIGHT
        limits.check_unpacked_size(self._size, self._filename)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        else:
            self._reach(event, depth + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self._list(depth + 1) if is_list else self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _scalar(self, event: Any) -> str | None:
        text: str = event.value
        self._size += len(text)
        if "\0" in text:
            raise self._problem(event, "a NUL character cannot be stored. Delete it.")
        return None if is_null(event) else text

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _list(self, depth: int) -> list[Any]:
        return [self._value(event, depth) for event in self._children()]

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._problem(
                    event, "text that begins with a bracket or a star needs quotation marks."
                )
            key = self._value(event, depth) or event.value
            if key in own:
                raise self._problem(event, f"{quoted(key)} appears twice in one entry. Keep one.")
            value = self._value(next(self._events), depth)
            if key != "<<" or not event.implicit[0]:
                own[key] = value
                continue
            for parent in value if isinstance(value, list) else [value]:
                if not isinstance(parent, dict):
                    raise self._problem(event, '"<<" must be followed by an entry to copy from.')
                inherited = parent | inherited
        return inherited | own

    def _repeat(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._problem(
                event,
                f"*{event.anchor} refers to nothing that is complete above it. If it is text, put "
                "it in quotation marks.",
            )
        value, size, height = self._anchors[event.anchor]
        self._size += size
        self._repeated += size
        if self._repeated > _MOST_REPEATED:
            raise self._problem(event, "aliases (*name) repeat too much. Write the entries out.")
        self._reach(event, depth + height)
        return _copy(value)

    def _reach(self, event: Any, depth: int) -> None:
        if depth > limits.MAX_NESTING:
            raise self._problem(event, limits.TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _problem(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._filename}, line {event.start_mark.line + 1}: {problem}")


def _copy(value: Any) -> Any:
    """Callers may change what they get, so no two places share a list or a dictionary."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value
