"""Checking a study file's rows, and giving them the ids and secrets that they are to have here.

Anyone with an account may bring a file, so a row must not be able to point outside of it.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterator
from typing import Any
from uuid import UUID

from django.db.backends.base.operations import BaseDatabaseOperations
from django.db.models import Field, JSONField, Model, UUIDField

from tomlab.keeping.cells import columns_of, fields_of, plain_type
from tomlab.keeping.packing import Packed
from tomlab.keeping.rules import Ids, Row, is_link_secret, numbered_by, rule_of
from tomlab.tables import limits


class Unstorable(ValueError):
    """SQLite would take this value, but then the lab could not move to PostgreSQL."""

    def __init__(self, field: Field, what: str) -> None:
        super().__init__(
            f'the table {field.model._meta.label_lower} has {what} in the column "{field.attname}"'
        )


def reserve(packed: Packed, model: type[Model], ids: Ids) -> None:
    if model._meta.auto_field:
        place = fields_of(model).index(model._meta.pk)
        old = [row[place] for row in packed.rows(model)]
        if {type(one) for one in old} - {int} or len(set(old)) < len(old):
            raise ValueError("Each row has an id of its own.")
        ids.reserve(model, old)


def renumbered(packed: Packed, model: type[Model], ids: Ids) -> Iterator[Row]:
    """Raises ValueError, TypeError or LookupError for a row that cannot be."""
    columns, arriving = columns_of(model), rule_of(model).arriving
    steps = [(_renewal(field, ids), field.null) for field in fields_of(model)]
    for cells in packed.rows(model):
        row = {
            column: None if cell is None and is_optional else renew(cell)
            for column, cell, (renew, is_optional) in zip(columns, cells, steps, strict=True)
        }
        if arriving:
            arriving(row, ids)
        yield row


def _renewal(field: Field, ids: Ids) -> Callable[[Any], Any]:
    if field.is_relation or field.primary_key:
        return ids.new[numbered_by(field.related_model or field.model)].__getitem__
    if isinstance(field, UUIDField):
        return lambda old: ids.uuids[str(UUID(old))]
    if is_link_secret(field):
        return lambda old: field.get_default()
    if isinstance(field, JSONField):
        return lambda value: _checked_json(value, field)
    kind = plain_type(field) or str
    allowed = {choice for choice, _ in field.flatchoices} | {""} if field.choices else None
    # Django's portable ranges, which are PostgreSQL's. SQLite's own are wider.
    bounds = BaseDatabaseOperations.integer_field_ranges.get(field.get_internal_type())

    def checked(value: Any) -> Any:
        is_of_kind = type(value) is kind or (kind, type(value)) == (float, int)
        if not is_of_kind or (allowed and value not in allowed):
            raise ValueError(f"{field} cannot hold this.")
        if bounds and not bounds[0] <= value <= bounds[1]:
            raise Unstorable(field, "a number out of range")
        if kind is str and field.max_length and len(value) > field.max_length:
            raise Unstorable(field, f"more than {field.max_length} characters")
        if kind is str and "\0" in value:
            raise Unstorable(field, "a null character")
        return value

    return checked


def _checked_json(value: Any, field: JSONField) -> Any:
    shape = field.default if field.default in (dict, list) else dict | list
    if not isinstance(value, shape) or limits.is_too_deep(value):
        raise ValueError(f"{field} cannot hold this.")
    if value and "\\u0000" in json.dumps(value).replace("\\\\", ""):
        raise Unstorable(field, "a null character")
    return value


def inflated(cell: str) -> Any:
    """The content of a binary column that holds compressed JSON."""
    stream = zlib.decompressobj()
    content = stream.decompress(base64.b64decode(cell), limits.MAX_FILE_BYTES)
    if not stream.eof:
        raise ValueError("It is too large, or cut short.")
    return json.loads(content)


def deflated(content: Any) -> str:
    return base64.b64encode(zlib.compress(json.dumps(content).encode())).decode()
