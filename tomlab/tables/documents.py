"""Nested JSON and YAML files."""

from pathlib import PurePath
from typing import Any

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.decoding import decode
from tomlab.tables.parsing_json import parse_json, parse_json_lines
from tomlab.tables.parsing_yaml import parse_yaml

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
YAML_SUFFIXES = (".yaml", ".yml")


def read_document(data: bytes, filename: str) -> Any:
    """Dictionaries, lists, text and None, from JSON or YAML alike.

    Every scalar but null stays text (`No`, `007`, `1.10`, `true`): only the caller knows its type.
    """
    limits.check_file_size(len(data), filename)
    text = decode(data, filename)
    if not text.strip():
        raise InputError(f"{filename} is empty.")
    suffix = PurePath(filename).suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return [_as_text(value) for _, value in parse_json_lines(text, filename)]
    if suffix == ".json":
        return _as_text(parse_json(text, filename))
    return parse_yaml(text, filename)


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, bool):
        return "true" if value else "false"
    return None if value is None else str(value)
