"""CSV and its relatives, whatever their separator. They need no child process."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import dropwhile, islice

from tomlab.errors import InputError
from tomlab.tables import limits
from tomlab.tables.grid import Row, Sheet

# Gets a very large table's first rows and the number of all, and may raise.
LengthCheck = Callable[[Sheet, int], None]

# In a tie the earlier wins: prose and decimals hold commas, but seldom tabs.
_SEPARATORS = "\t;,|"
# Decoded text never holds it, so with this separator each line is one cell.
_NO_SEPARATOR = "\0"
_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BLANK = _SEPARATORS + " \r\n"
# The sample may end in the middle of one.
_QUOTED_CELL = re.compile(r'(?<![^\t;,|\r\n])( ?)"(?:[^"]++|"")*+(?:"(?![^\t;,|\r\n])|\Z)')
_SAMPLE_CHARACTERS = 500_000
_SAMPLE_ROWS = 200
# From so many cells on, a file that may be too long is gone through once without being kept.
_LARGE = limits.MAX_RESPONSES_PER_UPLOAD
_HOW_TO_QUOTE = (
    'Put the whole cell in quotation marks and double those inside it ("She said ""no""."), or '
    "save the table as an Excel workbook."
)


def read_delimited(text: str, filename: str, check_length: LengthCheck | None = None) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))
    text = _with_plain_line_ends(text)
    declared = _DECLARATION.match(text)
    text = text[declared.end() :] if declared else text
    if not text.strip(_BLANK):
        return Sheet("", [], filename)
    outline = _outline(text)
    separator = declared[1] if declared else _find_separator(text, outline)
    widest = max((line.count(separator) + 1 for line in outline), default=0)
    separators = text.count(separator)
    limits.check_shape(filename, columns=widest, cells=separators)
    if '"' not in text:
        limits.check_shape(filename, rows=text.rstrip().count("\n"))
    spaced = _is_spaced(outline, separator)
    if separators + text.count("\n") > _LARGE:
        rows = _rows(text, separator, filename, spaced=spaced)
        start = Sheet("", list(islice(rows, _SAMPLE_ROWS)), filename)
        check = partial(check_length, start) if check_length and start.rows else lambda length: None
        if _may_be_too_long(text, check):
            check(len(start.rows) + sum(1 for _ in rows))
    return Sheet("", list(_rows(text, separator, filename, spaced=spaced)), filename)


def _may_be_too_long(text: str, check: Callable[[int], None]) -> bool:
    """A file has at most as many rows as lines, which are much quicker to count."""
    lines = text.count("\n") + text.count("\r") + 1
    try:
        check(lines)
    except InputError:
        return True
    return lines > _LARGE


def _with_plain_line_ends(text: str) -> str:
    """Where all line ends are alike they are the system's, not the writer's, in cells too."""
    returns, feeds = text.count("\r"), text.count("\n")
    if returns and not feeds:
        return text.replace("\r", "\n")
    if returns and returns == feeds == text.count("\r\n"):
        return text.replace("\r", "")
    return text


def _outline(text: str) -> list[str]:
    """The first rows, each on one line, with a letter in place of every quoted cell."""
    start = _QUOTED_CELL.sub(r"\1x", text[:_SAMPLE_CHARACTERS])
    lines = (line[0].rstrip("\r\n") for line in _LINE.finditer(start))
    return list(islice((line for line in lines if line.strip(_BLANK)), _SAMPLE_ROWS))


def _find_separator(text: str, outline: list[str]) -> str:
    """The separator that splits the most rows, and the most rows alike."""
    fits = {separator: _fit(outline, separator) for separator in _SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator])
    if fits[best]:
        return best
    # R's write.table separates by spaces and quotes the headers.
    return " " if re.match(r'"[^"\n]*" "', text) else _NO_SEPARATOR


def _fit(outline: list[str], separator: str) -> int:
    widths = list(
        dropwhile(lambda width: width == 1, (line.count(separator) + 1 for line in outline))
    )
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0
    header_is_split = len(widths) == len(outline)
    if not header_is_split and (len(widths) == 1 or split.total() <= len(widths) / 2):
        return 0
    return split.total() + max(split.values())


def _is_spaced(outline: list[str], separator: str) -> bool:
    """Whether the file was typed with a space after every separator."""
    later = [cell for line in outline for cell in line.split(separator)[1:] if cell]
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _lines(text: str, separator: str, filename: str) -> Iterator[str]:
    if len(text) < 10 * limits.MEGABYTE:  # quicker, at the price of a copy
        copy = io.BytesIO(text.encode(errors="surrogatepass"))
        yield from io.TextIOWrapper(copy, "utf-8", "surrogatepass", newline="")
        return
    for start, end in map(re.Match.span, _LINE.finditer(text)):
        if end - start > _LARGE:  # so refuse it before it is copied and split
            cells = text.count(separator, start, end) + 1
            if cells > _LARGE:
                limits.check_shape(filename, columns=cells)
            if end - start > cells * limits.MAX_CELL_CHARACTERS:
                raise csv.Error("field limit")
        yield text[start:end]


def _rows(text: str, separator: str, filename: str, *, spaced: bool) -> Iterator[Row]:
    lines = _lines(text, separator, filename)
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
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{filename}, row {number + 1}: a cell runs on for millions of characters, and an "
                f"answer can have at most {limits.MAX_ANSWER_CHARACTERS:,} characters. Shorten it, "
                "or look for a quotation mark that is never closed."
            ) from None
        raise InputError(
            f"{filename}, row {number + 1}: a cell begins with a quotation mark but does not end "
            f"with one, or the file is cut off. {_HOW_TO_QUOTE}"
        ) from None


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether two stray quotation marks have joined lines that are each a whole row."""
    if len(cells) < 3 or separator == " " or sum(separator in cell for cell in cells) != 1:
        return False
    lines = separator.join(cells).splitlines()
    return len(lines) > 1 and all(
        # Prose has a space after its commas.
        line.count(separator) - line.count(separator + " ") == len(cells) - 1
        and not line.startswith(separator)
        for line in lines
    )
