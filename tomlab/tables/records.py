"""Sheets from the lists and entries of a JSON or YAML file."""

from collections.abc import Iterable
from typing import Any

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Row, Sheet, place_name
from tomlab.tables.parsing_json import as_json


def sheets_of_document(document: Any, filename: str) -> list[Sheet]:
    if isinstance(document, list):
        return [_sheet_of_list(document, "", filename)]
    if not isinstance(document, dict):
        raise InputError(f"{filename} holds no table. It needs a list with one entry per row.")
    if (rows := _rows_of_columns(document)) is not None:
        return [_sheet_of_list(rows, "", filename)]
    lists = {
        name: value
        for name, value in document.items()
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
    }
    if lists:
        return [_sheet_of_list(value, name, filename) for name, value in lists.items()]
    return [_sheet_of_list([document], "", filename)]


def sheet_of_entries(
    numbered: Iterable[tuple[int, Any]], filename: str, *, unit: str, name: str = ""
) -> Sheet:
    """One row per entry, under the keys of all of them in the order of first appearance."""
    place = place_name(filename, name)
    entries: list[tuple[int, dict[str, Any]]] = []
    keys: dict[str, Any] = {}
    for number, entry in numbered:
        if not isinstance(entry, dict):
            raise InputError(
                f"{place}, {unit} {number}: this should name its columns, like "
                '{"question_id": "1", "response": "Yes"}.'
            )
        keys.update(entry)
        entries.append((number, entry))
        limits.check_shape(place, rows=len(entries), columns=len(keys))
    rows = [Row(0, list(keys))] if keys else []
    for number, entry in entries:
        cells = [value if type(value) is str else _text(value) for value in map(entry.get, keys)]
        if any(map(str.strip, cells)):
            rows.append(Row(number, cells))
    return Sheet(name, rows, filename, unit)


def _sheet_of_list(items: list[Any], name: str, filename: str) -> Sheet:
    if not all(isinstance(item, list) for item in items):
        return sheet_of_entries(enumerate(items, 1), filename, unit="entry", name=name)
    if any(item and isinstance(item[0], dict) for item in items):
        # One list of entries per participant, as when several jsPsych files are joined.
        entries = (entry for item in items for entry in item)
        return sheet_of_entries(enumerate(entries, 1), filename, unit="entry", name=name)
    limits.check_shape(filename, rows=len(items), columns=max(map(len, items), default=0))
    rows = (Row(number, list(map(_text, item))) for number, item in enumerate(items, 1))
    return Sheet(name, [row for row in rows if any(map(str.strip, row.cells))], filename)


def _rows_of_columns(document: dict[str, Any]) -> list[Any] | None:
    """The rows of a table that pandas or R wrote column by column."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        rows = [document["columns"], *document["data"]]
        if all(isinstance(row, list) for row in rows):
            return rows
    columns = list(document.values())
    if columns and all(isinstance(column, dict) for column in columns):
        index = columns[0].keys()
        if not all(map(str.isdigit, index)) or any(column.keys() != index for column in columns):
            return None
        columns = [[column[key] for key in index] for column in columns]
    if not columns or not all(isinstance(column, list) for column in columns):
        return None
    if len(set(map(len, columns))) > 1 or any(isinstance(v, dict) for c in columns for v in c):
        return None
    return [dict(zip(document, values, strict=True)) for values in zip(*columns, strict=True)]


def _text(value: Any) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, str) else as_json(value)
