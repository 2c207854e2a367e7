"""The report's files, and the bundle for an open-science repository."""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from django.template.loader import render_to_string
from django.utils.text import slugify

from scoring.results.codebook import codebook
from scoring.results.editions import SITTING_TABLES, Edition, Scope
from scoring.results.exporting import table_of
from scoring.results.report.as_html import report_html
from scoring.results.report.as_word import report_word
from scoring.results.report.checking import check_tables
from scoring.results.report.composing import Report, compose
from scoring.results.report.withholding import Sharing, Withheld, participant_details
from scoring.results.tables import Row
from scoring.results.widening import records
from tomlab import figures
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.tables import write_table

REPORT_FORMATS = {
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
_WRITERS = {"html": report_html, "docx": report_word}
_IN_THE_REPORT = ("svg", "png")
_TABLES = (*SITTING_TABLES, "questions", "totals-wide", "scores-wide")

File = tuple[str, bytes]
# Hears what is being done, and how many of how many steps are over. It may raise to stop the work.
Progress = Callable[[str, int, int], None]


def _unheard(doing: str, done: int, total: int) -> None:
    pass


def report_file(scope: Scope, format: str, *, by: Actor) -> bytes:
    if format not in REPORT_FORMATS:
        raise InputError(f'There is no format "{format}". Choose {" or ".join(REPORT_FORMATS)}.')
    content = _WRITERS[format](compose(scope, scope.with_responses(by=by)))
    record(by, "made a report", scope.study, format=format)
    return content


def report_files(
    scope: Scope, *, with_figures: bool = True, progress: Progress = _unheard, by: Actor
) -> list[File]:
    """The report in both formats, and each figure in all three."""
    progress("Reading the results", 0, 0)
    report = compose(scope, scope.with_responses(by=by))
    files = list(_report_files(report, progress, with_figures=with_figures))
    record(by, "made a report", scope.study, format=list(REPORT_FORMATS))
    return files


def write_bundle(
    scope: Scope, sharing: Sharing, *, out: BinaryIO, progress: Progress = _unheard, by: Actor
) -> None:
    checksums = []
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _bundle_files(scope, sharing, progress, by):
            archive.writestr(name, content)
            checksums.append(f"{hashlib.sha256(content).hexdigest()}  {name}\n")
        archive.writestr("SHA256SUMS", "".join(checksums))
    record(by, "made a bundle", scope.study, stories=sharing.stories, answers=sharing.answers)


def _report_files(report: Report, progress: Progress, *, with_figures: bool) -> Iterator[File]:
    charts = report.charts
    for done, (number, chart) in enumerate(charts.items()):
        progress(f"Drawing figure {number} of {len(charts)}", done, len(charts) + 1)
        for format in figures.FORMATS if with_figures else _IN_THE_REPORT:
            content = chart.file(format)
            if with_figures:
                yield f"figures/figure-{number}-{chart.name}.{format}", content
    progress("Writing the report", len(charts), len(charts) + 1)
    yield from ((f"report.{format}", write(report)) for format, write in _WRITERS.items())


def _bundle_files(scope: Scope, sharing: Sharing, progress: Progress, by: Actor) -> Iterator[File]:
    progress("Reading the results", 0, 0)
    with scope.held_still():
        editions = _withheld(scope, scope.with_responses(by=by), sharing)
        for name in _TABLES:
            progress(f"Writing the table “{name}”", 0, 0)
            yield _csv(f"data/{name}.csv", *table_of(name, editions)[:2])
        yield _csv("data/codebook.csv", *codebook(editions, _TABLES)[:2])
        for name, table in check_tables(editions).items():
            yield _csv(f"check/{name}.csv", *table)
        for number, edition in enumerate(editions, 1):
            yield from _materials(
                edition, f"{number}-{slugify(edition.dataset.name)[:50]}".rstrip("-")
            )
    report = compose(scope, editions)
    scope.note_answers_shown(by=by)
    yield from _report_files(report, progress, with_figures=True)
    yield "recompute.R", Path(__file__).with_name("recompute.R").read_bytes()
    context = {
        "report": report,
        "sharing": sharing,
        "unchecked": list(_unchecked(editions)),
        "erased": any(e.dataset.erased for e in editions),
    }
    yield "README.txt", render_to_string("results/bundle_readme.txt", context).encode()


def _unchecked(editions: Sequence[Withheld]) -> Iterator[str]:
    """What `check_tables` leaves out."""
    for edition in editions:
        if not edition.may_list():
            yield edition.dataset.name
        for number, design in enumerate(edition.account.designs, 1):
            if edition.may_list() and not edition.may_list(design.by):
                yield f"{edition.dataset.name}, comparison {number}"


def _withheld(scope: Scope, editions: list[Edition], sharing: Sharing) -> list[Withheld]:
    if unknown := set(sharing.details) - set(known := participant_details(editions)):
        offer = f"They have: {', '.join(known)}." if known else "They have none."
        raise InputError(f'Participants have no detail "{min(unknown)}". {offer}')
    # In the order in which kappa takes raters as the first or the second of a pair.
    raters = [(kind, label) for kind, label in scope.study.raters.values_list("kind", "label")]
    raters += ((r["rater_kind"], r["rater"]) for e in editions for r in records(e, "ratings"))
    codes = {rater: f"rater-{at:03}" for at, rater in enumerate(dict.fromkeys(raters), 1)}
    people: dict[object, str] = {}
    return [Withheld(edition, sharing, people, codes) for edition in editions]


def _materials(edition: Withheld, name: str) -> Iterator[File]:
    materials = edition.materials
    yield f"tests/{name}-scheme.yaml", materials.scheme_file.encode()
    if materials.test_file:
        yield f"tests/{name}.yaml", materials.test_file.encode()
    for run in edition.account.runs:
        if run.method != "api":
            continue
        settings = edition.settings(run)
        facts = {"test": edition.dataset.name, "source": run.source, "served_as": run.served_as}
        facts |= {"from": str(run.first_day), "to": str(run.last_day)}
        text = json.dumps(
            {**facts, "settings": settings}, sort_keys=True, ensure_ascii=False, indent=2
        )
        yield f"prompts/run-{run.id}.json", f"{text}\n".encode()
        if requests := materials.requests.get(run.id):
            yield f"prompts/run-{run.id}-requests.jsonl", requests.encode()


def _csv(name: str, columns: Sequence[str], rows: Iterable[Row]) -> File:
    out = io.BytesIO()
    write_table(columns, rows, format="csv", out=out)
    return name, out.getvalue()
