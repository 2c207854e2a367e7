"""An experiment's results as tidy tables."""

from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

from django.http import FileResponse

from runs.variants.templates import OPTIONS, SLOTS
from scoring.results.editions import Scope
from scoring.results.exporting import filename
from scoring.scalpel.analysing import Analysis, GroupResult
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.tables import FORMATS, write_table
from tomlab.web.attachments import attachment

Row = tuple[object, ...]


class ResultTable(NamedTuple):
    description: str
    columns: tuple[str, ...]
    rows: Callable[[Analysis, GroupResult], Iterator[Row]]


def _accuracy(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for name, one in result.accuracies.items():
        counts = one.right, one.n, one.share, *one.interval, analysis.chance
        yield name, *counts, one.solved, len(one.by_scenario)


def _scenarios(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for name, one in result.accuracies.items():
        for scenario, (right, n) in one.by_scenario.items():
            yield name, scenario, right, n, right / n


def _models(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for name, model, term, p_holm in result.contrasts:
        yield (
            *(name, result.reference, model.n, model.groups, term.estimate, term.se, term.z),
            *(term.p, p_holm, term.odds_ratio, term.odds_ratio_low, term.odds_ratio_high),
            *(model.random_sd, term.undefined or " ".join(model.warnings)),
        )


def _samples(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for sample in result.samples:
        sitting, item, reply, is_right = sample
        yield (
            *(sample.modification, sample.scenario, item.tags[SLOTS], item.tags[OPTIONS]),
            *(sitting.run, sitting.label, reply.text, reply.status),
            None if is_right is None else int(is_right),
        )


TABLES = {
    "accuracy": ResultTable(
        "A row per modification: accuracy, its interval, and scenarios solved.",
        ("modification", "right", "n", "accuracy", "low", "high", "chance", "solved", "scenarios"),
        _accuracy,
    ),
    "scenarios": ResultTable(
        "The heat map’s numbers.",
        ("modification", "scenario", "right", "n", "accuracy"),
        _scenarios,
    ),
    "models": ResultTable(
        "The comparisons: a mixed model for each modification against the reference.",
        (
            *("modification", "reference", "n", "scenarios", "estimate", "se", "z", "p", "p_holm"),
            *("odds_ratio", "odds_ratio_low", "odds_ratio_high", "scenario_sd", "note"),
        ),
        _models,
    ),
    "samples": ResultTable(
        "Every answer with its score, to fit models of your own.",
        (
            *("modification", "scenario", "slots", "option_order", "run", "sitting", "response"),
            *("status", "correct"),
        ),
        _samples,
    ),
}


def records(analysis: Analysis, name: str) -> list[dict[str, Any]]:
    columns, rows = _table(analysis, name)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def download(
    scope: Scope, analysis: Analysis, name: str, *, format: str, by: Actor
) -> FileResponse:
    columns, rows = _table(analysis, name)
    if format not in FORMATS:
        raise InputError(f'There is no format "{format}". The formats are: {", ".join(FORMATS)}.')

    def write(out: BinaryIO) -> None:
        write_table(columns, rows, format=format, out=out, name=name)
        record(by, "exported a table", scope.study, table=f"experiment {name}", format=format)

    saved_as = filename(scope, f"{name}.{format}")
    return attachment(write, filename=saved_as, content_type=FORMATS[format])


def _table(analysis: Analysis, name: str) -> tuple[tuple[str, ...], Iterator[Row]]:
    if name not in TABLES:
        raise InputError(f'There is no table "{name}". The tables are: {", ".join(TABLES)}.')
    rows = (
        (result.group.name, analysis.question, *row)
        for result in analysis.groups
        for row in TABLES[name].rows(analysis, result)
    )
    return ("group", "question_id", *TABLES[name].columns), rows
