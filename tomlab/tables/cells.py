"""Python values as the few kinds that every output format has."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from numbers import Integral, Real

from tomlab.tables.parsing_json import as_json

Cell = str | int | float | bool | None

_ALREADY_PLAIN = frozenset({str, int, bool, type(None)})


def plain_rows(rows: Iterable[Sequence[object]], width: int) -> Iterator[Sequence[Cell]]:
    for row in rows:
        if len(row) != width:
            raise ValueError(f"A row has {len(row)} cells for {width} columns.")
        if not _ALREADY_PLAIN.issuperset(map(type, row)):
            row = [v if type(v) in _ALREADY_PLAIN else _plain(v) for v in row]
        yield row  # type: ignore[misc]


def _plain(value: object) -> Cell:
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list):
        return as_json(value)
    return str(value)
