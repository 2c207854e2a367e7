"""SPSS data files, with a label for each variable."""

import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from tomlab.errors import InputError
from tomlab.tables.cells import Cell, plain_rows
from tomlab.tables.grid import quoted

_MOST_BYTES = 32_767
_LONGEST_NAME = 64
_LONGEST_LABEL = 255
_LONGEST_VALUE_LABEL = 120
_LONGEST_FILE_LABEL = 64
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


def write_spss(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    out: BinaryIO,
    name: str,
    labels: Mapping[str, str],
    levels: Mapping[str, Mapping[int, str]],
) -> None:
    import pandas
    import pyreadstat

    table = list(plain_rows(rows, len(columns)))
    variables = _variable_names(columns)
    series, value_labels, formats, measures = {}, {}, {}, {}
    for position, variable in enumerate(variables):
        values = [row[position] for row in table]
        kinds = {type(value) for value in values if value is not None and value != ""}
        measures[variable] = "nominal" if str in kinds or kinds <= {bool} else "scale"
        if str in kinds or (not kinds and "" in values):
            series[variable] = pandas.Series(_texts(values, columns[position]), dtype=object)
            continue
        numbers = [None if value is None or value == "" else float(value) for value in values]
        series[variable] = pandas.Series(numbers, dtype="float64")
        formats[variable] = "F12.3" if float in kinds else "F8.0"
        if kinds == {bool}:
            value_labels[variable] = {0.0: "false", 1.0: "true"}
        elif named := levels.get(columns[position]):
            value_labels[variable] = {
                float(value): _shortened(label, _LONGEST_VALUE_LABEL)
                for value, label in named.items()
            }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.sav"
        pyreadstat.write_sav(
            pandas.DataFrame(series),
            str(path),
            file_label=_shortened(name, _LONGEST_FILE_LABEL),
            column_labels=[_shortened(labels.get(c, c), _LONGEST_LABEL) for c in columns],
            variable_value_labels=value_labels,
            variable_format=formats,
            variable_measure=measures,
            # Otherwise every answer is padded to the length of the longest.
            row_compress=True,
        )
        with path.open("rb") as written:
            shutil.copyfileobj(written, out)


def _variable_names(columns: Sequence[str]) -> list[str]:
    """Names that SPSS accepts. A changed name's original stays as the variable's label."""
    names: dict[str, str] = {}
    for column in columns:
        latin = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        base = re.sub(r"\W+", "_", latin).strip("_")
        if not base[:1].isalpha() or base.lower() in _RESERVED:
            base = f"v_{base}".rstrip("_")
        name, count = base[:_LONGEST_NAME].rstrip("_"), 1
        while name.lower() in names:
            count += 1
            name = f"{base[: _LONGEST_NAME - 6]}_{count}"
        names[name.lower()] = name
    return list(names.values())


def _texts(values: list[Cell], header: str) -> list[str]:
    texts = ["" if value is None else str(value) for value in values]
    for number, text in enumerate(texts, 1):
        if len(text.encode()) > _MOST_BYTES:
            raise InputError(
                f"Row {number}, column {quoted(header)} has more than the {_MOST_BYTES:,} bytes "
                "that SPSS holds in one value. Export as CSV or JSON instead."
            )
    return texts


def _shortened(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
