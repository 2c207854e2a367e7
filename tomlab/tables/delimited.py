"""CSV and its relatives, whatever their separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Row, Sheet

# In a tie the earlier wins: prose and decimals hold commas, but seldom tabs.
_SEPARATORS = "\t;,|"
# Decoded text never holds it, so with this separator each line is one cell.
_NO_SEPARATOR = "\0"
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SAMPLE_CHARACTERS = 500_000
_SAMPLE_ROWS = 200
_HOW_TO_QUOTE = (
    'Put the whole cell in quotation marks and double those inside it ("She said ""no""."), or '
    "save the table as an Excel workbook."
)


def read_delimited(text: str, filename: str) -> Sheet:
    # The default would refuse a long cell with no word of where it is.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    text = _with_plain_line_ends(text)
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    sample = _sample(text, separator)
    limits.check_shape(
        filename,
        columns=max(map(len, sample), default=0),
        cells=text.count(separator),
    )
    if '"' not in text:
        limits.check_shape(filename, rows=text.rstrip().count("\n"))
    rows = list(_rows(text, separator, filename, spaced=_is_spaced(sample)))
    return Sheet("", rows, filename)


def _with_plain_line_ends(text: str) -> str:
    """Where all line ends are alike they are the system's, not the writer's, in cells too."""
    returns, feeds = text.count("\r"), text.count("\n")
    if returns and not feeds:
        return text.replace("\r", "\n")
    if returns and returns == feeds == text.count("\r\n"):
        return text.replace("\r\n", "\n")
    return text


def _sample(text: str, separator: str) -> list[list[str]]:
    start = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    records = csv.reader(start, delimiter=separator)
    return list(islice((cells for cells in records if "".join(cells).strip()), _SAMPLE_ROWS))


def _find_separator(text: str) -> str:
    """The separator that splits the most rows, and the most rows alike."""
    fits = {separator: _fit(_sample(text, separator)) for separator in _SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator])
    if fits[best]:
        return best
    # R's write.table separates by spaces and quotes the headers.
    return " " if re.match(r'"[^"\n]*" "', text) else _NO_SEPARATOR


def _fit(sample: list[list[str]]) -> int:
    widths = list(dropwhile(lambda width: width == 1, map(len, sample)))
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0
    header_is_split = len(widths) == len(sample)
    if not header_is_split and (len(widths) == 1 or split.total() <= len(widths) / 2):
        return 0
    return split.total() + max(split.values())


def _is_spaced(sample: list[list[str]]) -> bool:
    """Whether the file was typed with a space after every separator."""
    later = [cell for cells in sample for cell in cells[1:] if cell]
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _rows(text: str, separator: str, filename: str, *, spaced: bool) -> Iterator[Row]:
    # Not StringIO, which would copy the text at four bytes a character.
    lines = map(re.Match.group, _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    number = kept = last_line = 0
    try:
        for number, cells in enumerate(reader, 1):
            if reader.line_num > last_line + 1 and _swallows_rows(cells, separator):
                raise InputError(
                    f"{filename}, row {number}: a quotation mark opens a cell that runs on over "
                    f"the next rows, to line {reader.line_num}. {_HOW_TO_QUOTE}"
                )
            last_line = reader.line_num
            if any(map(str.strip, cells)):
                kept += 1
                if kept > limits.MAX_ROWS or len(cells) > limits.MAX_COLUMNS:
                    limits.check_shape(filename, rows=kept, columns=len(cells))
                yield Row(number, cells)
    except csv.Error:
        raise InputError(
            f"{filename}, row {number + 1}: a cell begins with a quotation mark but does not end "
            f"with one, or the file is cut off. {_HOW_TO_QUOTE}"
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotation marks have joined lines that are each a whole row."""
    if len(cells) < 3 or separator == " ":
        return False
    lines = separator.join(cells).splitlines()
    return len(lines) > 1 and all(
        # Prose has a space after its commas.
        line.count(separator) - line.count(separator + " ") == len(cells) - 1
        for line in lines
    )
