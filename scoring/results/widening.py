"""Tables with a row per sitting, as SPSS wants them, made from the long ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from scoring.results.editions import Edition
from scoring.results.tables import SITTING_COLUMNS, TABLES, Row
from tomlab.tables import parse_number

_Record = dict[str, Any]
_Key = tuple[object, ...]  # of a column
_whose: Callable[[_Record], Row] = itemgetter(*SITTING_COLUMNS)


class Written(NamedTuple):
    """A table that is ready to write."""

    columns: Sequence[str]
    rows: Iterable[Row]
    labels: dict[str, str]  # what each column holds
    value_labels: Mapping[str, Mapping[int, str]] = {}  # what its numbers stand for


class _Column(NamedTuple):
    name: str
    label: str
    levels: Mapping[int, str] = {}


class _Spread(NamedTuple):
    """One test's part of a wide table."""

    columns: dict[_Key, _Column]
    cells: Iterable[tuple[_Record, _Key, object]]


class WideTable(NamedTuple):
    description: str
    spread: Callable[[Edition], _Spread]

    def of(self, editions: Sequence[Edition]) -> Written:
        columns: dict[_Key, _Column] = {}
        sittings: dict[Row, dict[_Key, object]] = defaultdict(dict)
        for edition in editions:
            test, spread = edition.dataset.name, self.spread(edition)
            used: dict[_Key, _Key] = {}  # one key for a whole column, not one for each cell
            for record, key, value in spread.cells:
                if key not in used:
                    used[key] = test, *key
                sittings[_whose(record)][used[key]] = value
            prefix = f"{test}: " if len(editions) > 1 else ""
            for key, (name, label, levels) in spread.columns.items():
                if key in used:
                    columns[test, *key] = _Column(prefix + name, prefix + label, levels)
        columns = _add_factors(editions, sittings) | columns
        names = _distinct([*SITTING_COLUMNS, *(column.name for column in columns.values())])
        named = dict(zip(names[len(SITTING_COLUMNS) :], columns.values(), strict=True))
        rows = ((*whose, *map(cells.get, columns)) for whose, cells in sittings.items())
        labels = {name: column.label for name, column in named.items()}
        return Written(names, rows, labels, {name: column.levels for name, column in named.items()})


def records(edition: Edition, table: str) -> Iterator[_Record]:
    columns = TABLES[table].columns
    return (dict(zip(columns, row, strict=True)) for row in edition.rows(table))


def _add_factors(
    editions: Sequence[Edition], sittings: dict[Row, dict[_Key, object]]
) -> dict[_Key, _Column]:
    levels: dict[str, dict[Row, str]] = defaultdict(dict)
    for edition in editions:
        for record in records(edition, "factors"):
            if _whose(record) in sittings:
                levels[record["factor"]][_whose(record)] = record["value"]
    for factor, of_sittings in levels.items():
        # An age is a number; a code such as 007 is not.
        numbers = {text: parse_number(text) for text in of_sittings.values()}
        is_numeric = all(n is not None and f"{n:g}" == text for text, n in numbers.items())
        for whose, text in of_sittings.items():
            sittings[whose][(factor,)] = _plain(numbers[text]) if is_numeric else text
    return {(factor,): _Column(factor, f"The factor “{factor}”") for factor in levels}


def _plain(number: float | None) -> float | None:
    return int(number) if number is not None and number.is_integer() else number


def _distinct(names: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        unique, count = name, 1
        while unique in found:
            count += 1
            unique = f"{name} ({count})"
        found[unique] = None
    return list(found)


def _totals(edition: Edition) -> _Spread:
    columns: dict[_Key, _Column] = {}
    for name, scale in edition.dataset.scales.items():
        columns[name, "points"] = _Column(name, f"{scale.label}: points; empty if incomplete")
        columns[name, "maximum"] = _Column(f"{name} maximum", f"{scale.label}: maximum")
    cells = (
        (record, (record["scale"], column), record[column] if shown else None)
        for record in records(edition, "totals")
        for column, shown in (("points", record["complete"]), ("maximum", True))
    )
    return _Spread(columns, cells)


def _questions(edition: Edition) -> dict[tuple[str, str], _Column]:
    asked = ((r["story_id"], r["question_id"]) for r in records(edition, "questions"))
    return {
        (story, question): _Column(
            question if question.startswith(f"{story}.") else f"{story}.{question}",
            f"story {story}, question {question}",
        )
        for story, question in asked
    }


def _scores(edition: Edition) -> _Spread:
    columns: dict[_Key, _Column] = {}
    scheme, questions = edition.dataset.scheme, _questions(edition)
    for criterion in scheme.criteria:
        levels = {level.value: level.label for level in criterion.levels}
        legend = ", ".join(f"{value} = {label}" for value, label in levels.items())
        ending = "" if criterion == scheme.main_criterion else f" {criterion.name}"
        for key, (name, label, _) in questions.items():
            described = f"{criterion.label} of {label} ({legend})"
            columns[*key, criterion.name] = _Column(name + ending, described, levels)
    cells = (
        (record, (record["story_id"], record["question_id"], record["criterion"]), record["value"])
        for record in records(edition, "scores")
        if not record["excluded"]
    )
    return _Spread(columns, cells)


def _responses(edition: Edition) -> _Spread:
    columns: dict[_Key, _Column] = {
        key: _Column(name, f"The answer to {label}")
        for key, (name, label, _) in _questions(edition).items()
    }
    cells = (
        (record, (record["story_id"], record["question_id"]), record["response"])
        for record in records(edition, "responses")
    )
    return _Spread(columns, cells)


WIDE_TABLES = {
    "totals-wide": WideTable(
        "A row per sitting, with its factors and a column per scale.", _totals
    ),
    "scores-wide": WideTable("A row per sitting, a column per question and criterion.", _scores),
    "responses-wide": WideTable("A row per sitting, a column per answer.", _responses),
}
