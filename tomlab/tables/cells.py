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
        require_width([row], width)
        if not _ALREADY_PLAIN.issuperset(map(type, row)):
            row = list(map(plain, row))
        yield row  # type: ignore[misc]


def require_width(rows: Iterable[Sequence[object]], width: int) -> None:
    if others := set(map(len, rows)) - {width}:
        raise ValueError(f"A row has {min(others)} cells for {width} columns.")


def plain(value: object) -> Cell:
    if type(value) in _ALREADY_PLAIN:
        return value  # type: ignore[return-value]
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list):
        return as_json(value)
    return str(value)
