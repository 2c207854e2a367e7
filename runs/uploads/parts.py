"""How a draft keeps its files' parts, and what the lead says about them."""

import json
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from tomlab.core.database import batches
from tomlab.core.memory import making_rows
from tomlab.core.precedence import giving_way
from tomlab.core.schemas import Body
from tomlab.errors import InputError
from tomlab.tables import Row, Table
from tomlab.tables.charsets import ENCODING_HELP, LegacyText, excerpts
from tomlab.tables.grid import Formatted, with_shown
from tomlab.tables.parts import FilePart

_CELLS_AT_ONCE = 10_000
_Label = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
_Rater = Annotated[str, Field(max_length=150, pattern=r"^[^\x00]*$")]
_Repetition = Annotated[int, Field(ge=1, le=1_000_000)]
# A form has only texts, so it sends a dictionary as JSON.
_AS_JSON = BeforeValidator(lambda sent: from_json(sent) if isinstance(sent, str) else sent)
# A list of names, which a command or a form may send as one text with commas.
_Names = Annotated[list[_Rater], BeforeValidator(lambda sent: _split(sent))]

# What the preview calls each option. Messages name them so, and the command translates.
OPTIONS = {
    "source": "Source",
    "kind": "The source is",
    "language": "Language",
    "scores_by": "Scores by",
    "scale": "Scale",
    "not_rated": "Not rated",
    "raters": "Raters",
    "final": "Final score",
    "column": "Columns",
    "code": "Codes",
    "empty_means_blank": "Empty cells mean blank",
    "absent_not_asked": "Stories that are not in the file were not asked",
    "subsets": "Each respondent got only some of the stories",
    "ignore_unknown": "Leave out rows that are not in the test",
    "fill_gaps": "Fill gaps in stored sittings",
    "identical_repetitions": "Identical repetitions",
}
IDENTICAL_REPETITIONS = {
    "one": "Count as one observation: the model was asked at temperature 0, or the like",
    "each": "Count singly: they are independent samples, or people, that happen to agree",
}


def legacy_texts(parts: list[FilePart], *, is_unblinded: bool) -> list[LegacyText]:
    """From the cells that are kept, so without identifiers. A blind lead gets only the letters."""
    texts = []
    for part in parts:
        if not part.encoding:
            continue
        rows = (row.cells for row in part.table.rows)
        cells = chain(part.table.headers, part.labels.values(), chain.from_iterable(rows))
        lines = excerpts(dict.fromkeys(cell for cell in cells if not cell.isascii()))
        if lines and not is_unblinded:
            lines = [" ".join(sorted({c for c in "".join(lines) if not c.isascii()}))]
        if lines:
            texts.append(LegacyText(part.table.filename, part.encoding, lines))
    return texts


def pack(parts: list[FilePart]) -> bytes:
    packer = zlib.compressobj(level=1)
    return b"".join([packer.compress(text.encode()) for text in _as_json(parts)]) + packer.flush()


def _as_json(parts: list[FilePart]) -> Iterator[str]:
    """In pieces, since no other thread runs while one is written."""
    for at, part in enumerate(parts):
        table = part.table
        plain = vars(part) | {
            "table": [table.filename, table.sheet, table.headers, table.unit],
            "numbers": [row.number for row in table.rows],
            "shown": _shown(table.rows),
        }
        yield f'{"," if at else "["}{json.dumps(plain)[:-1]}, "cells": ['
        size = 1 + _CELLS_AT_ONCE // (1 + len(table.headers))
        for turn, rows in enumerate(batches(table.rows, size)):
            yield ("," if turn else "") + json.dumps([row.cells for row in rows])[1:-1]
        yield "]}"
    yield "]" if parts else "[]"


def _shown(rows: list[Row]) -> list[tuple[int, int, str]]:
    if {*map(type, chain.from_iterable(row.cells for row in rows))} == {str}:
        return []
    return [
        (at, position, cell.shown)
        for at, row in enumerate(giving_way(rows))
        for position, cell in enumerate(row.cells)
        if isinstance(cell, Formatted)
    ]


@making_rows()
def unpack(packed: bytes) -> list[FilePart]:
    parts = []
    for plain in json.loads(zlib.decompress(packed)):
        filename, sheet, headers, unit = plain.pop("table")
        rows = list(map(Row, plain.pop("numbers"), plain.pop("cells")))
        for at, position, shown in plain.pop("shown", ()):
            rows[at].cells[position] = with_shown(rows[at].cells[position], shown)
        parts.append(FilePart(Table(filename, sheet, headers, rows, unit), **plain))
    return parts


def _split(sent: object) -> object:
    texts = [sent] if isinstance(sent, str | int) else sent
    if not isinstance(texts, list):
        return sent
    return [name for text in texts for name in str(text).split(",") if name.strip()]


def option(name: str) -> str:
    return f"“{OPTIONS[name]}”"


class _Options(Body):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class PartChoices(_Options):
    """For one file or sheet. These come before what is said about the whole upload."""

    source: _Label = ""
    repetition: _Repetition | None = None
    scores_by: _Rater = ""
    leave_out: bool = False


class DraftOptions(_Options):
    """What the lead can still correct in a draft."""

    source: _Label = Field(
        default="", description="Who answered. By default, from the files' names."
    )
    kind: Literal["", "model", "people"] = ""
    language: _Label = ""
    repetition: _Repetition | None = None
    scores_by: _Rater = Field(default="", description="Import the files' scores as this rater's.")
    raters: _Names = Field(
        default=[], description="The raters' columns, or the names of their files: G1,G2."
    )
    final: _Rater = Field(default="", description="The column of the scores that were settled on.")
    factors: Annotated[dict[_Label, _Label], _AS_JSON] = Field(
        default={}, description='Such as {"prompt": "short"}.'
    )
    columns: Annotated[dict[str, str], _AS_JSON] = Field(
        default={}, description='Uses by header, such as {"Q7": "S1.2", "age": "attribute"}.'
    )
    codes: Annotated[dict[_Label, _Label], _AS_JSON] = Field(
        default={},
        description='What numbers mean as answers, such as {"1": "Yes", "S1.2:1": "No"}.',
    )
    not_rated: _Names = Field(default=[], description='Codes for "not rated", such as -1,9.')
    scale: _Names = Field(
        default=[],
        description="Of a test made from a sheet, such as 0,1,2. By default, its scores.",
    )
    empty_means_blank: bool = Field(default=False, description=OPTIONS["empty_means_blank"])
    absent_not_asked: bool = Field(default=False, description=OPTIONS["absent_not_asked"])
    subsets: bool = Field(default=False, description=OPTIONS["subsets"])
    ignore_unknown: bool = Field(default=False, description=OPTIONS["ignore_unknown"])
    fill_gaps: bool = Field(default=False, description=OPTIONS["fill_gaps"])
    identical_repetitions: Literal["", "one", "each"] = Field(
        default="", description="How sittings count if all have the same answers. Default: as one."
    )


class UploadOptions(DraftOptions):
    """With those that decide how the files are read."""

    no_header: bool = Field(default=False, description="The files have no header row.")
    sheet: _Label = Field(default="", description="Read only this sheet of a workbook.")
    encoding: _Label = Field(default="", description=f"The encoding {ENCODING_HELP}.")


class UploadChoices(UploadOptions):
    shapes: dict[str, dict[str, str]] = {}  # like `columns`, for the files with one set of headers
    parts: dict[int, PartChoices] = {}
    headers: dict[str, list[str]] = {}  # of each shape, once it is stored
    made_test: str = ""  # the fingerprint of the test, if it was made from these files
    rows_alone: bool = False  # nothing says whose an answer is, so each row is a sitting


def checked_choices(**values: Any) -> UploadChoices:
    try:
        return UploadChoices(**values)
    except ValidationError as error:
        raise InputError(
            *(
                f"{str(fault['loc'][0]).replace('_', ' ').capitalize()}: {fault['msg']}."
                for fault in error.errors()
            )
        ) from None
