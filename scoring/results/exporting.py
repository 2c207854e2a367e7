"""Handing out a study's tables."""

from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import BinaryIO

from django.http import FileResponse
from django.utils.text import slugify

from scoring.results import codebook
from scoring.results.editions import FROZEN_TABLES, Edition, Live, Scope
from scoring.results.tables import TABLES
from scoring.results.widening import WIDE_TABLES, Written
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.tables import FORMATS, write_table
from tomlab.web.attachments import attachment

CODEBOOK = "codebook"


def descriptions(*, frozen: bool = False) -> dict[str, str]:
    """Of every table that can be had, by name."""
    long = {
        name: t.description for name, t in TABLES.items() if not frozen or name in FROZEN_TABLES
    }
    wide = {name: table.description for name, table in WIDE_TABLES.items()}
    return long | wide | {CODEBOOK: codebook.DESCRIPTION}


def table_of(name: str, editions: Sequence[Edition]) -> Written:
    """A long or a wide table."""
    if name in WIDE_TABLES:
        wide = WIDE_TABLES[name].of(editions)
        return wide._replace(labels=codebook.labels_of(name, wide.columns) | wide.labels)
    columns, rows = TABLES[name].columns, chain.from_iterable(e.rows(name) for e in editions)
    if order := TABLES[name].highest_first:
        rows = chain(sorted(rows, key=itemgetter(columns.index(order)), reverse=True))
    levels = _shared_levels(editions) if "criterion" in columns else {}
    return Written(columns, rows, codebook.labels_of(name, columns), levels)


def _shared_levels(editions: Sequence[Edition]) -> dict[str, dict[int, str]]:
    """A long table has all criteria in one column, which takes labels only if they share them."""
    # A live test's scheme is at hand without gathering its results.
    schemes = (e.test.scheme if isinstance(e, Live) else e.dataset.scheme for e in editions)
    found = {
        tuple((level.value, level.label) for level in criterion.levels)
        for scheme in schemes
        for criterion in scheme.criteria
    }
    return {"value": dict(found.pop())} if len(found) == 1 else {}


def export(scope: Scope, name: str, *, format: str, out: BinaryIO, by: Actor) -> None:
    if name not in (known := descriptions(frozen=bool(scope.frozen))):
        where = " in frozen results" if scope.frozen else ""
        raise InputError(f'There is no table "{name}"{where}. The tables are: {", ".join(known)}.')
    if format not in FORMATS:
        raise InputError(f'There is no format "{format}". The formats are: {", ".join(FORMATS)}.')
    editions = scope.editions(by=by, need_sight=not (name in TABLES and TABLES[name].blind))
    if name == CODEBOOK:
        table = codebook.codebook(editions, [other for other in known if other != CODEBOOK])
    else:
        table = table_of(name, editions)
    columns, rows, labels, levels = table
    write_table(
        columns, rows, format=format, out=out, name=name, labels=labels, value_labels=levels
    )
    if "response" in columns or name == "responses-wide":
        scope.note_answers_shown(with_scores="value" in columns, by=by)
    record(by, "exported a table", scope.study, table=name, format=format)


def download(scope: Scope, name: str, *, format: str, by: Actor) -> FileResponse:
    return attachment(
        lambda out: export(scope, name, format=format, out=out, by=by),
        filename=filename(scope, f"{name}.{format}"),
        content_type=FORMATS.get(format, ""),
    )


def filename(scope: Scope, ending: str) -> str:
    names = (slugify(str(part))[:50] for part in (scope.test, scope.frozen) if part)
    return "-".join(filter(None, [scope.study.slug, *names, ending]))
