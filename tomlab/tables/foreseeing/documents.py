"""Going through JSON and YAML without keeping it."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import yaml

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.foreseeing import FIRST_ROWS, Foresight, Glimpse
from tomlab.tables.foreseeing.outlining import Outline
from tomlab.tables.parsing_json import check_json_size
from tomlab.tables.parsing_yaml import events_of, is_null, parse_yaml
from tomlab.tables.records import sheets_of_document

_LARGE = limits.MAX_RESPONSES_PER_UPLOAD
# A JSON value that is longer than this is gone through piece by piece.
_WINDOW = limits.MEGABYTE
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_BEFORE_VALUE = re.compile(r'[\s,]*+(?:"((?:[^"\\]++|\\.)*+)"\s*+:\s*+)?')
_FIRST_DASH = re.compile(r"^( *)-\s", re.MULTILINE)


def _is_large(text: str) -> bool:
    return text.count(",") + text.count("\n") > _LARGE


def foresee_json(text: str, filename: str, foresee: Foresight) -> None:
    if not _is_large(text):
        return
    check_json_size(text, filename)
    outline, values, end = Outline(filename, foresee), _SmallValues(text), 0
    with suppress(json.JSONDecodeError, RecursionError, _OutOfStepError):
        while (before := _BEFORE_VALUE.match(text, end)) and (start := before.end()) < len(text):
            key, end = before[1], start + 1
            if key and "\\" in key:
                key = _DECODER.decode(f'"{key}"')
            if text[start] in "]}":
                _require(outline.depth > 0)
                outline.end()
                continue
            _require(outline.takes_keys == (key is not None))
            if found := values.at(start):
                value, end = found
                outline.add(key, value)
            else:
                _require(outline.depth < limits.MAX_NESTING)
                outline.begin(key, [] if text[start] == "[" else {})
        outline.look()


class _OutOfStepError(Exception):
    pass


def _require(condition: bool) -> None:
    if not condition:
        raise _OutOfStepError


class _SmallValues:
    """The decoder takes no end, so it gets a copy of a part of the text."""

    def __init__(self, text: str) -> None:
        self._text, self._window, self._offset = text, text[:_WINDOW], 0

    def at(self, start: int) -> tuple[Any, int] | None:
        """The value and its end; nothing for a list or an object that is too long."""
        if self._text[start] not in "[{":
            return _DECODER.raw_decode(self._text, start)
        if start > self._offset + _WINDOW // 2:
            self._window, self._offset = self._text[start : start + _WINDOW], start
        try:
            value, end = _DECODER.raw_decode(self._window, start - self._offset)
        except json.JSONDecodeError:
            return None
        return value, end + self._offset


def foresee_yaml(text: str, filename: str, foresee: Foresight) -> None:
    if not _is_large(text):
        return
    if glimpses := _of_first_list(text, filename):
        foresee(glimpses)
    outline, key = Outline(filename, foresee), None
    with suppress(yaml.YAMLError, _OutOfStepError):
        for event in events_of(text):
            if isinstance(event, yaml.CollectionEndEvent):
                outline.end()
            elif not isinstance(event, yaml.NodeEvent):
                continue
            elif key is None and outline.takes_keys:
                _require(isinstance(event, yaml.ScalarEvent))
                key = event.value  # type: ignore[attr-defined]
                continue
            elif isinstance(event, yaml.CollectionStartEvent):
                _require(outline.depth < limits.MAX_NESTING)
                outline.begin(key, [] if isinstance(event, yaml.SequenceStartEvent) else {})
            else:
                is_text = isinstance(event, yaml.ScalarEvent) and not is_null(event)
                outline.add(key, event.value if is_text else None)  # type: ignore[attr-defined]
            key = None
        outline.look()


def _of_first_list(text: str, filename: str) -> list[Glimpse]:
    """The usual table, whose dashes can be counted far sooner than it can be parsed.

    An entry that is wholly blank counts too.
    """
    if not (dash := _FIRST_DASH.search(text)):
        return []
    outdented = re.compile(rf"\n(?!{dash[1]}(?: |-\s)) *[^\s#]").search(text, dash.start())
    end = outdented.start() if outdented else len(text)
    starts = re.compile(rf"\n{dash[1]}-\s").finditer(text, dash.start(), end)
    if cut := next(islice(starts, FIRST_ROWS, None), None):
        with suppress(InputError):
            first = sheets_of_document(parse_yaml(text[: cut.start()], filename), filename)[-1]
            if len(first.rows) > FIRST_ROWS:
                return [Glimpse(first, 1 + sum(1 for _ in starts))]
    return []
