"""Plain text and JSON for the terminal."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from tomlab.stats.apa import number

_WIDTH = 100


def as_json(result: Any) -> str:
    """At full precision. What does not exist is null, never NaN."""
    return json.dumps(result, indent=2, default=asdict, allow_nan=False)


def figure(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else number(value, digits)


def interval(low: float | None, high: float | None, digits: int = 3) -> str:
    return (
        "-" if low is None or high is None else f"[{figure(low, digits)}, {figure(high, digits)}]"
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def columns(rows: Iterable[Sequence[str]], *, left: int = 1) -> list[str]:
    """Indented lines with the first `left` columns flush left and the rest flush right.

    A row shorter than the others ends in a remark, which does not widen its column.
    """
    table = list(rows)
    size = max(map(len, table))
    measured = [row if len(row) == size else row[:-1] for row in table]
    widths = [max(len(row[i]) for row in measured if i < len(row)) for i in range(size)]
    lines = []
    for row, cells in zip(table, measured, strict=True):
        aligned = [
            c.ljust(widths[i]) if i < left else c.rjust(widths[i]) for i, c in enumerate(cells)
        ]
        lines.append("  ".join(["", *aligned, *row[len(cells) :]]).rstrip())
    return lines
