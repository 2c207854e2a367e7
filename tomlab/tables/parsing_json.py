"""JSON and JSON Lines, with numbers kept as they were written."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.decoding import line_at
from tomlab.tables.grid import quoted

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]')
_ESCAPE = re.compile(
    r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<unstorable>u0000|ud[89a-f]..)|.)", re.IGNORECASE
)
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_NOT_SPACE = re.compile(r"\S")


class Number(str):
    """A JSON number's own digits, so that 1.10 and a twenty-digit id survive."""

    __slots__ = ()


class _StructureError(Exception):
    """The parser's hooks have no position, so the place is looked up afterwards."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _StructureError
    return mapping


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: None if name == "NaN" else Number(name),
    strict=False,
)


def parse_json(text: str, filename: str) -> Any:
    """The file's one value or, where it holds several, a list of them."""
    values = [value for _, value in parse_json_lines(text, filename)]
    return values[0] if len(values) == 1 else values


def parse_json_lines(text: str, filename: str) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with the line on which it begins."""
    check_json_size(text, filename)
    _check_escapes(text, filename)
    line, counted, end = 1, 0, 0
    while following := _NOT_SPACE.search(text, end):
        start = following.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > limits.MAX_NESTING and limits.is_too_deep(value):
                raise _StructureError
        except json.JSONDecodeError as error:
            raise InputError(
                f"{filename}, line {error.lineno}, character {error.colno}: this is not valid JSON "
                f"({error.msg.removesuffix(' at').lower()}). Look for a missing or extra comma, "
                "bracket or quotation mark."
            ) from None
        except (_StructureError, RecursionError):
            raise _structure_problem(text, start, filename) from None
        yield line, value


def check_json_size(text: str, filename: str) -> None:
    limits.check_shape(filename, cells=text.count(",") + 4 * (text.count("[") + text.count("{")))


def as_json(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{as_json(key)}: {as_json(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def _check_escapes(text: str, filename: str) -> None:
    """No database stores a NUL or half of a surrogate pair."""
    if not _SUSPECT_ESCAPE.search(text):
        return
    for escape in _ESCAPE.finditer(text):
        if escape["unstorable"]:
            raise InputError(
                f"{filename}, line {line_at(text, escape.start())}: {escape[0]} is not a character "
                "that can be stored; it may be half of an emoji. Delete it."
            )


def _structure_problem(text: str, start: int, filename: str) -> InputError:
    open_keys: list[set[str]] = []
    for token in _TOKEN.finditer(text, start):
        problem = ""
        if token[0] in "[{":
            open_keys.append(set())
            if len(open_keys) > limits.MAX_NESTING:
                problem = limits.TOO_DEEP
        elif token[0] in "]}":
            open_keys.pop()
        elif token[2]:
            key = _DECODER.decode(token[1])
            if key in open_keys[-1]:
                problem = f"{quoted(key)} appears twice in one entry. Keep one."
            open_keys[-1].add(key)
        if problem:
            return InputError(f"{filename}, line {line_at(text, token.start())}: {problem}")
    return InputError(f"{filename}: {limits.TOO_DEEP}")
