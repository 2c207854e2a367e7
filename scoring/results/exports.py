"""Handing out a study's tables, long or with a row per sitting, and their codebook."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import chain
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple

from django.http import FileResponse
from django.utils.text import slugify

from scoring.results.people.table import people_table
from scoring.results.snapshots import FROZEN_TABLES, LiveResults, ResultsOfTest, Scope
from scoring.results.tables import SITTING_COLUMNS, TABLES, Row
from tomlab.core.database import batches
from tomlab.errors import InputError
from tomlab.jobs.progress import Progress, unheard
from tomlab.labs.audit import Actor, record
from tomlab.tables import FORMATS, parse_number, write_table
from tomlab.web.downloads import attachment

_Record = dict[str, Any]
_Key = tuple[object, ...]  # of a column
_whose: Callable[[_Record], Row] = itemgetter(*SITTING_COLUMNS)

_COLUMNS = {
    "test": "The test's name",
    "source": "The model, or the group of people",
    "run": "The number of one collection from that source",
    "sitting": "The respondent's id, or the repetition's number",
    "language": "The language's code",
    "variant": "In a SCALPEL experiment, the modification",
    "story_id": "The story's id",
    "question_id": "The question's id within its story",
    "response": "The answer, verbatim",
    "status": "answered, blank, skipped, truncated, refused, missing or failed",
    "revision": "The revision of the question's wording",
    "scale": "The scale's name; the main one is total",
    "points": "Points so far; final only if complete",
    "maximum": "The most points that this sitting could get",
    "complete": "Whether every answer that the scale needs has its score",
    "imported": "Whether the total itself came from a file",
    "criterion": "What was rated",
    "value": "The level on that criterion; empty if there is none yet",
    "origin": "How the score came about: decided, agreed, single rating, machine, imported, "
    "matched to the key, blank or skipped; without a value, disputed or unrated",
    "excluded": "Whether an exclusion keeps it out of the totals",
    "round": "The number of the round in which it was rated",
    "rater": "Who rated",
    "rater_kind": "person; imported for a score from a file; machine for a model as extra rater",
    "suggested": "The level that the classifier finds most likely; never a score",
    "doubt": "From 0 to 1: the chance that the classifier gives to levels other than the score",
    "answer_id": "The answer as it was rated; identical answers on one card share it",
    "manual_revision": "The revision of the manual that the rater saw",
    "repeated": "Whether an identical card came before; kappa by distinct answer leaves it out",
    "control": "Whether it is a control question, whose kappa is reported apart",
    "route": "usual; imported, where a file’s ratings count; or, in an assisted round, assisted "
    "or vouched: then kappa leaves it out",
    "story": "The story's text",
    "question": "The question's text",
    "answer": "The key",
    "kind": "The story's kind, such as faux pas or control",
    "role": "The question's role in the scheme",
    "type": "open, yes-no, choice, blank or line",
    "current": "Whether new sittings are asked this wording",
    "factor": "The factor's name",
    "reason": "Why it was decided so",
    "way": "Who settled it: lead, third rater, discussion, or imported with a file",
    "options": "The options in the order shown, one a line",
    "decided_by": "Who decided",
    "at": "When, in ISO 8601",
    "card": "The card's number",
    "action": "rate, skip, withdraw or note",
    "independent": "Whether it came before the card was locked for a decision",
    "flagged": "Whether the rater flagged the card",
    "note": "The rater's note",
    "seconds": "How long the card was on screen",
    "counted": "Whether this is the rating that kappa and the scores use",
}
_IN_ONE_TABLE = {("factors", "value"): "This sitting's level of it"}
_OWN_COLUMNS = {
    "test": "The test that the row is about; empty if it holds for all",
    "table": "The table's name",
    "column": "The column's name",
    "value": "One of the column's values; empty if the row is about the column",
    "meaning": "What it means",
}

_QUESTION = "story_id", "question_id"
_CODEBOOK, _PEOPLE = "codebook", "people"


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
    cells: Iterable[tuple[Row, _Key, object]]  # each with its sitting's cells


class WideTable(NamedTuple):
    description: str
    spread: Callable[[ResultsOfTest], _Spread]

    def of(self, all_results: Sequence[ResultsOfTest]) -> Written:
        columns: dict[_Key, _Column] = {}
        sittings: dict[Row, dict[_Key, object]] = defaultdict(dict)
        for results in all_results:
            test, spread = results.dataset.name, self.spread(results)
            used: dict[_Key, _Key] = {}  # one key for a whole column, not one for each cell
            for whose, key, value in spread.cells:
                if key not in used:
                    used[key] = test, *key
                sittings[whose][used[key]] = value
            prefix = f"{test}: " if len(all_results) > 1 else ""
            for key, (name, label, levels) in spread.columns.items():
                if key in used:
                    columns[test, *key] = _Column(prefix + name, prefix + label, levels)
        columns = _add_factors(all_results, sittings) | columns
        names = _distinct([*SITTING_COLUMNS, *(column.name for column in columns.values())])
        named = dict(zip(names[len(SITTING_COLUMNS) :], columns.values(), strict=True))
        rows = ((*whose, *map(cells.get, columns)) for whose, cells in sittings.items())
        labels = {name: column.label for name, column in named.items()}
        return Written(names, rows, labels, {name: column.levels for name, column in named.items()})


def records(results: ResultsOfTest, table: str) -> Iterator[_Record]:
    columns = TABLES[table].columns
    return (dict(zip(columns, row, strict=True)) for row in results.rows(table))


def _cells(table: str, *columns: str) -> Callable[[Row], Any]:
    """Picks them from a row, in a fifth of the time that a record takes."""
    return itemgetter(*map(TABLES[table].columns.index, columns))


def _add_factors(
    all_results: Sequence[ResultsOfTest], sittings: dict[Row, dict[_Key, object]]
) -> dict[_Key, _Column]:
    levels: dict[str, dict[Row, str]] = defaultdict(dict)
    for results in all_results:
        for row in records(results, "factors"):
            if _whose(row) in sittings:
                levels[row["factor"]][_whose(row)] = row["value"]
    for factor, of_sittings in levels.items():
        cells = _as_cells(of_sittings.values())
        for whose, text in of_sittings.items():
            sittings[whose][(factor,)] = cells[text]
    return {(factor,): _Column(factor, f"The factor “{factor}”") for factor in levels}


def _as_cells(texts: Iterable[str]) -> dict[str, object]:
    """For one column. An age is a number; a code such as 007 is not."""
    numbers = {text: parse_number(text) for text in texts}
    is_numeric = all(n is not None and f"{n:g}" == text for text, n in numbers.items())
    return {text: _plain(number) if is_numeric else text for text, number in numbers.items()}


def _people(all_results: Sequence[ResultsOfTest]) -> Written:
    attributes, totals, people = people_table([results.dataset for results in all_results])
    cells = {
        name: _as_cells(one.attributes[name] for one in people if name in one.attributes)
        for name in attributes
    }
    rows = (
        (
            one.code,
            one.source,
            *(cells[name].get(one.attributes.get(name, "")) for name in attributes),
            *(_plain(one.totals.get(column)) for column in totals),
        )
        for one in people
    )
    names = _distinct(["person", "source", *attributes, *(column.name for column in totals)])
    labels = ["The person's code", "Their group of people"]
    labels += [f"The attribute “{name}”" for name in attributes] + [one.label for one in totals]
    return Written(names, rows, dict(zip(names, labels, strict=True)))


def _plain(number: float | None) -> float | None:
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _distinct(names: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for name in names:
        unique, count = name, 1
        while unique in found:
            count += 1
            unique = f"{name} ({count})"
        found[unique] = None
    return list(found)


def _totals(results: ResultsOfTest) -> _Spread:
    columns: dict[_Key, _Column] = {}
    for name, scale in results.dataset.scales.items():
        columns[name, "points"] = _Column(name, f"{scale.label}: points; empty if incomplete")
        columns[name, "maximum"] = _Column(f"{name} maximum", f"{scale.label}: maximum")
    cells = (
        (_whose(record), (record["scale"], column), record[column] if shown else None)
        for record in records(results, "totals")
        for column, shown in (("points", record["complete"]), ("maximum", True))
    )
    return _Spread(columns, cells)


def _questions(results: ResultsOfTest) -> dict[tuple[str, str], _Column]:
    asked = ((r["story_id"], r["question_id"]) for r in records(results, "questions"))
    return {
        (story, question): _Column(
            question if question.startswith(f"{story}.") else f"{story}.{question}",
            f"story {story}, question {question}",
        )
        for story, question in asked
    }


def _scores(results: ResultsOfTest) -> _Spread:
    columns: dict[_Key, _Column] = {}
    scheme, questions = results.dataset.scheme, _questions(results)
    for criterion in scheme.criteria:
        levels = {level.value: level.label for level in criterion.levels}
        legend = ", ".join(f"{value} = {label}" for value, label in levels.items())
        ending = "" if criterion == scheme.main_criterion else f" {criterion.name}"
        for key, (name, label, _) in questions.items():
            described = f"{criterion.label} of {label} ({legend})"
            columns[*key, criterion.name] = _Column(name + ending, described, levels)
    whose, column = _cells("scores", *SITTING_COLUMNS), _cells("scores", *_QUESTION, "criterion")
    value, excluded = _cells("scores", "value"), _cells("scores", "excluded")
    cells = ((whose(r), column(r), value(r)) for r in results.rows("scores") if not excluded(r))
    return _Spread(columns, cells)


def _responses(results: ResultsOfTest) -> _Spread:
    columns: dict[_Key, _Column] = {
        key: _Column(name, f"The answer to {label}")
        for key, (name, label, _) in _questions(results).items()
    }
    whose, column = _cells("responses", *SITTING_COLUMNS), _cells("responses", *_QUESTION)
    text = _cells("responses", "response")
    return _Spread(columns, ((whose(r), column(r), text(r)) for r in results.rows("responses")))


WIDE_TABLES = {
    "totals-wide": WideTable(
        "A row per sitting, with its factors and a column per scale.", _totals
    ),
    "scores-wide": WideTable("A row per sitting, a column per question and criterion.", _scores),
    "responses-wide": WideTable("A row per sitting, a column per answer.", _responses),
}


def _labels_of(table: str, columns: Iterable[str]) -> dict[str, str]:
    found = {name: _IN_ONE_TABLE.get((table, name)) or _COLUMNS.get(name) for name in columns}
    return {name: label for name, label in found.items() if label}


def codebook(all_results: Sequence[ResultsOfTest], tables: Iterable[str]) -> Written:
    """Of these tables, long or wide."""
    rows: list[Row] = []
    for table in tables:
        if table not in TABLES:
            columns, _, own, _ = table_of(table, all_results)
        else:
            columns, own = TABLES[table].columns, {}
        labels = _labels_of(table, columns) | own
        rows += (("", table, column, "", labels.get(column, "")) for column in columns)
    rows += (row for results in all_results for row in _values(results))
    return Written(list(_OWN_COLUMNS), rows, _OWN_COLUMNS)


def _values(results: ResultsOfTest) -> Iterator[Row]:
    dataset = results.dataset
    for criterion in dataset.scheme.criteria:
        meaning = f"{criterion.label}. {criterion.description}".strip()
        yield dataset.name, "scores", "criterion", criterion.name, meaning
        for level in criterion.levels:
            meaning = f"{criterion.label}: {level.label}. {level.description}".strip()
            yield dataset.name, "scores", "value", str(level.value), meaning
    for name, scale in dataset.scales.items():
        what = dataset.criterion(scale).name
        rule = {
            "sum": f"the sum of {what}",
            "all right": f"a point per story in which every {what} is at its highest level",
            "first right": f"per story, the chances that were left at its first right {what}",
            "count": f"the number of answers whose {what} is {scale.value}",
        }[scale.reduce]
        for field, chosen in scale.select.model_dump(exclude_defaults=True).items():
            named = map(" ".join, chosen.items()) if isinstance(chosen, dict) else chosen
            rule += f"; {field}: {', '.join(named)}"
        gate = f"; a story scores 0 if its {scale.gate} answer is wrong" if scale.gate else ""
        yield dataset.name, "totals", "scale", name, f"{scale.label}: {rule}{gate}."


def descriptions(*, frozen: bool = False) -> dict[str, str]:
    """Of every table that can be had, by name."""
    long = {
        name: t.description for name, t in TABLES.items() if not frozen or name in FROZEN_TABLES
    }
    wide = {name: table.description for name, table in WIDE_TABLES.items()}
    wide[_PEOPLE] = "A row per person, with their attributes and their totals in every test."
    return long | wide | {_CODEBOOK: "What each column, scale and score means."}


def table_of(name: str, all_results: Sequence[ResultsOfTest]) -> Written:
    """A long or a wide table."""
    if name == _PEOPLE:
        return _people(all_results)
    if name in WIDE_TABLES:
        wide = WIDE_TABLES[name].of(all_results)
        return wide._replace(labels=_labels_of(name, wide.columns) | wide.labels)
    columns, parts = TABLES[name].columns, (e.rows(name) for e in all_results)
    rows: Iterable[Row] = chain.from_iterable(parts)
    if order := TABLES[name].highest_first:
        rows = merge(*parts, key=itemgetter(columns.index(order)), reverse=True)
    levels = _shared_levels(all_results) if "criterion" in columns else {}
    return Written(columns, rows, _labels_of(name, columns), levels)


def _shared_levels(all_results: Sequence[ResultsOfTest]) -> dict[str, dict[int, str]]:
    """A long table has all criteria in one column, which takes labels only if they share them."""
    # A live test's scheme is at hand without gathering its results.
    schemes = (
        e.test.scheme if isinstance(e, LiveResults) else e.dataset.scheme for e in all_results
    )
    found = {
        tuple((level.value, level.label) for level in criterion.levels)
        for scheme in schemes
        for criterion in scheme.criteria
    }
    return {"value": dict(found.pop())} if len(found) == 1 else {}


def export(
    scope: Scope, name: str, *, format: str, out: BinaryIO, progress: Progress = unheard, by: Actor
) -> None:
    if name not in (known := descriptions(frozen=bool(scope.snapshot))):
        where = " in frozen results" if scope.snapshot else ""
        raise InputError(f'There is no table "{name}"{where}. The tables are: {", ".join(known)}.')
    if format not in FORMATS:
        raise InputError(f'There is no format "{format}". The formats are: {", ".join(FORMATS)}.')
    all_results = scope.results(by=by, shows_sources=not (name in TABLES and TABLES[name].blind))
    if name == _CODEBOOK:
        table = codebook(all_results, [other for other in known if other != _CODEBOOK])
    else:
        table = table_of(name, all_results)
    columns, rows, labels, levels = table._replace(rows=_reported(table.rows, progress))
    write_table(
        columns, rows, format=format, out=out, name=name, labels=labels, value_labels=levels
    )
    if "response" in columns or name == "responses-wide":
        scope.note_answers_shown(with_scores="value" in columns, by=by)
    record(by, "exported a table", scope.study, table=name, format=format)


def _reported(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    def counted() -> Iterator[list[Row]]:
        written = 0
        for batch in batches(rows, 5_000):
            yield batch
            progress(f"{(written := written + len(batch)):,} rows are written", 0, 0)

    return chain.from_iterable(counted())


def download(scope: Scope, name: str, *, format: str, by: Actor) -> FileResponse:
    return attachment(
        lambda out: export(scope, name, format=format, out=out, by=by),
        filename=filename(scope, f"{name}.{format}"),
        content_type=FORMATS.get(format, ""),
    )


def filename(scope: Scope, ending: str) -> str:
    names = (slugify(str(part))[:50] for part in (scope.test, scope.snapshot) if part)
    return "-".join(filter(None, [scope.study.slug, *names, ending]))
