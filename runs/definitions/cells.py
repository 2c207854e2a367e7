"""Lists in one cell, and the apostrophe that keeps a CSV cell from being a formula."""

import json
import re

_GUARDED = re.compile(r"'+\s*[=+\-@]")


def split_cell(cell: str, separators: str = "\n|") -> list[str]:
    """A JSON list, or else the parts between the first of `separators` that the cell has."""
    cell = cell.strip()
    if cell.startswith("["):
        try:
            items = json.loads(cell, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            items = None
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return items
    separator = next((separator for separator in separators if separator in cell), "\n")
    return [part.strip() for part in cell.split(separator) if part.strip()]


def join_cell(items: list[str], separators: str = "\n|") -> str:
    """One item a line, or JSON where that would not split back into the same items."""
    lines = "\n".join(items)
    return (
        lines if split_cell(lines, separators) == items else json.dumps(items, ensure_ascii=False)
    )


def unguarded(cell: str) -> str:
    return cell[1:] if _GUARDED.match(cell) else cell


def keeping_apostrophe(cell: str) -> str:
    """Double an apostrophe that `unguarded` would otherwise take for a guard."""
    return "'" + cell if _GUARDED.match(cell) else cell
