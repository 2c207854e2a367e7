"""A JSON or YAML document without the later rows of its tables, which are only counted."""

from dataclasses import dataclass, field
from typing import Any

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.foreseeing import FIRST_ROWS, Foresight, Glimpse
from tomlab.tables.records import sheets_of_document

_VALUES_BETWEEN_LOOKS = 250_000


@dataclass(slots=True)
class _Collection:
    items: Any
    is_kept: bool = True
    is_column: bool = False  # or a whole table: it stands under one of the document's keys
    later: int = 0


@dataclass
class Outline:
    """Gets a document piece by piece, and shows `foresee` its tables every so often."""

    filename: str
    foresee: Foresight
    _open: list[_Collection] = field(default_factory=lambda: [_Collection([])])
    _columns: dict[str | None, _Collection] = field(default_factory=dict)
    _later_in_list: int = 0
    _kept: int = 0
    _unseen: int = 0

    @property
    def depth(self) -> int:
        return len(self._open) - 1

    @property
    def takes_keys(self) -> bool:
        return isinstance(self._open[-1].items, dict)

    def begin(self, key: str | None, items: list[Any] | dict[str, Any]) -> None:
        """Open an empty list or dictionary. In a list, nothing has a key."""
        child = _Collection(items, self._keep(key, items), self._is_column(key))
        if child.is_column:
            self._columns[key] = child
        self._open.append(child)

    def end(self) -> None:
        child = self._open.pop()
        if not child.is_kept:
            self._count(child.items)
        self._look_if_due()

    def add(self, key: str | None, value: Any) -> None:
        is_nested = isinstance(value, list | dict)
        if is_nested and (self._is_column(key) or self._is_first_value or self._is_table(value)):
            self.begin(key, type(value)())
            for pair in value.items() if isinstance(value, dict) else ((None, v) for v in value):
                self.add(*pair)
            self.end()
            return
        size = len(value) if is_nested else 1
        self._unseen += size
        if self._keep(key, value):
            self._kept += size * self._open[-1].is_kept
        else:
            self._count(value)
            self._look_if_due()

    @property
    def _is_first_value(self) -> bool:
        return not self.depth and not self._open[0].items

    def _is_table(self, value: list[Any] | dict[str, Any]) -> bool:
        is_list = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
        return is_list and self.depth <= 1

    def _is_column(self, key: str | None) -> bool:
        # pandas names the columns of a table that it splits under "columns".
        return self.depth == 1 and key not in (None, "columns") and len(self._open[0].items) == 1

    def _keep(self, key: str | None, value: Any) -> bool:
        parent = self._open[-1]
        is_row = parent.is_column or (key is None and isinstance(value, list | dict))
        # One column too many is enough for the table to be refused.
        if len(parent.items) >= (FIRST_ROWS if is_row else limits.MAX_COLUMNS + 1):
            return False
        if key is None:
            parent.items.append(value)
        else:
            parent.items[key] = value
        return True

    def _count(self, value: Any) -> None:
        parent = self._open[-1]
        if isinstance(value, dict):
            rows = int(any(value.values()))
        elif isinstance(value, list):
            rows = sum(map(bool, value)) if value and isinstance(value[0], dict) else any(value)
        else:
            rows = int(parent.is_column and bool(value))
        if parent.is_column:
            parent.later += rows
        elif self.depth <= 2 and all(isinstance(part.items, list) for part in self._open):
            self._later_in_list += rows

    def _look_if_due(self) -> None:
        # A look goes through all that is kept.
        if self._unseen >= max(_VALUES_BETWEEN_LOOKS, self._kept // 3):
            self.look()

    def look(self) -> None:
        self._unseen = 0
        values = self._open[0].items
        try:
            sheets = sheets_of_document(values[0] if len(values) == 1 else values, self.filename)
        except limits.ShapeError:
            raise
        except InputError:
            return
        later = {key: column.later for key, column in self._columns.items()}
        if len(values) != 1 or not isinstance(
            values[0], dict
        ):  # any "columns" were one row's cells
            later[""] = self._later_in_list
        elif "columns" in values[0]:
            later[""] = later.get("data", 0)
        else:  # a table that is written column by column has no name
            later[""] = max(later.values(), default=0)
        self.foresee([Glimpse(s, later.get(s.name, 0)) for s in sheets if len(s.rows) > 2])
