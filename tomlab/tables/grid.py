"""What a file is read into: raw sheets, and tables with a header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tomlab.errors import InputError

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_SPACING = re.compile(r"(?<=\d)([\s_-]+)(?=\d)|[\s_-]+")
_LONGEST_QUOTE = 60


def header_key(text: str) -> str:
    """A header without its case, spacing, hyphens, underscores or final colon.

    A gap between digits is kept, because Q1_1 and Q11 are different questions.
    """
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold()
    return _SPACING.sub(lambda gap: "_" if gap[1] else "", plain).rstrip(":")


def quoted(text: str) -> str:
    """Text from a file, made short enough for one line of a message."""
    line = " ".join(text[: _LONGEST_QUOTE * 4].split())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[: _LONGEST_QUOTE - 1]}…"'


def place_name(filename: str, sheet: str) -> str:
    return f'{filename}, sheet "{sheet}"' if sheet else filename


def about_hidden(names: Sequence[str]) -> list[str]:
    """What to tell the user about a workbook's hidden sheets: one note, or none."""
    if not names:
        return []
    listed = ", ".join(map(quoted, names[:8])) + (", …" if len(names) > 8 else "")
    return [
        f"Hidden sheets are left out: {listed}. To have one read, unhide it in your spreadsheet "
        "program."
    ]


class Formatted(str):
    """A workbook's cell whose value, such as 0.5, is shown as something else, such as 50%."""

    __slots__ = ("shown",)
    shown: str


@lru_cache(maxsize=1024)
def with_shown(value: str, shown: str) -> Formatted:
    cell = Formatted(value)
    cell.shown = shown
    return cell


def as_shown(cell: str) -> str:
    """For a cell that is text to its author. Numbers and ids are read by their value."""
    return cell.shown if isinstance(cell, Formatted) else cell


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]


@dataclass
class Sheet:
    """The rows that hold anything, in their own columns. In a CSV file their lengths may differ.

    `name` is empty for a format without sheets. `unit` says what a row's number counts: a "row" of
    a spreadsheet, a "line" of JSON Lines, or an "entry" of a JSON or YAML list. The keys of lines
    and entries come first, as number 0.
    """

    name: str
    rows: list[Row]
    filename: str = ""
    unit: str = "row"
    hidden_sheets: tuple[str, ...] = ()  # of the same workbook; they are never read


@dataclass
class Table:
    """The rows below a header, each with one cell per header. An unnamed column's header is ""."""

    filename: str
    sheet: str
    headers: list[str]
    rows: list[Row]
    unit: str = "row"
    other_sheets: tuple[str, ...] = ()  # those that were passed over, where none was named
    hidden_sheets: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        """The file and, in a workbook, the sheet."""
        return place_name(self.filename, self.sheet)

    def column(self, *synonyms: str) -> int | None:
        """The position of the first of these names that the table has."""
        for name in synonyms:
            found = self._positions.get(header_key(name), [])
            if len(found) > 1:
                raise InputError(
                    f"{self.place} has {len(found)} columns named "
                    f"{quoted(self.headers[found[0]])}. Keep one, and rename or delete the rest."
                )
            if found:
                return found[0]
        return None

    def require(self, *synonyms: str) -> int:
        """Like `column`, but a missing column is an error that lists those there are."""
        position = self.column(*synonyms)
        if position is None:
            names = [quoted(header) for header in self.headers if header]
            listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
            raise InputError(
                f"{self.place} has no column {quoted(synonyms[0])}. Its columns are {listed}."
            )
        return position

    def where(self, row: Row | int, column: int | str | None = None) -> str:
        """A place for a message, such as: answers.csv, row 7, column "score"."""
        place = f"{self.place}, {self.unit} {row if isinstance(row, int) else row.number}"
        if column is None:
            return place
        header = column if isinstance(column, str) else self.headers[column]
        return f"{place}, column {quoted(header) if header else 'without a name'}"

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, header in enumerate(self.headers):
            if key := header_key(header):
                positions.setdefault(key, []).append(position)
        return positions
