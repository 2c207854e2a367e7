"""Counting responses while files are read. The plan refuses too many as well, but by then every
file is in memory."""

from dataclasses import dataclass, field

from runs.uploads.choices import Choices, PartChoices
from runs.uploads.parts import Part
from runs.uploads.questions import Questions
from runs.uploads.reading import Reading, map_columns, too_many
from runs.uploads.uses import Layout
from tomlab.errors import InputError
from tomlab.tables import MAX_RESPONSES_PER_UPLOAD


class TooManyError(InputError):
    """No further file need be read."""


@dataclass
class Tally:
    questions: Questions
    choices: Choices
    _parts: list[Part] = field(default_factory=list)
    _counted: list[int] = field(default_factory=list)

    def add(self, parts: list[Part]) -> None:
        self._parts += parts
        self.refuse_excess([])

    def refuse_excess(self, ahead: list[tuple[Part, int]]) -> None:
        """`ahead` are the first rows of the next file's tables, and how many more each has."""
        tables = [*((part, 0) for part in self._parts), *ahead]
        cells = sum((len(p.table.rows) + later) * len(p.table.headers) for p, later in tables)
        if cells <= MAX_RESPONSES_PER_UPLOAD:
            return
        known = len(self._counted)
        counts = self._counted + [
            self._responses(number, *table) for number, table in enumerate(tables[known:], known)
        ]
        self._counted = counts[: len(self._parts)]
        _refuse(sum(counts))

    def _responses(self, number: int, part: Part, later: int) -> int:
        own = self.choices.parts.get(number, PartChoices())
        if own.leave_out:
            return 0
        reading = map_columns(part, own, self.questions, self.choices)
        rows = len(part.table.rows) + later
        if reading.layout == Layout.PER_RESPONDENT and _is_each_row_a_sitting(reading):
            # A sitting has a response for every question, also where the file has no column.
            asked = min(len(self.questions.asked_in(code)) for code in self.questions.languages)
            _refuse(rows * asked)
        return rows * len(reading.headers_used_as("answer"))


def _is_each_row_a_sitting(reading: Reading) -> bool:
    """Some programs write a row for each trial, or for each visit without an answer."""
    rows, kinds = reading.part.table.rows, [use.kind for use in reading.uses]
    if whose := [at for at, kind in enumerate(kinds) if kind in ("respondent", "repetition")]:
        return len({tuple(row.cells[at].strip() for at in whose) for row in rows}) == len(rows)
    answers = [at for at, kind in enumerate(kinds) if kind == "answer"]
    return all(any(row.cells[at].strip() for at in answers) for row in rows)


def _refuse(responses: int) -> None:
    if problems := too_many(responses):
        raise TooManyError(*problems)
