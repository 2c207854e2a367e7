"""From a text file's bytes to its characters."""

import codecs
import re

from tomlab.errors import InputError

_SAVE_AS_UTF8 = 'Save it again as UTF-8 (in Excel: "CSV UTF-8") or as an Excel workbook.'
# UTF-32's mark begins like UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# What Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)" write in western Europe and America.
_LEGACY_ENCODINGS = ("cp1252", "mac_roman", "cp850")
_USUAL_LETTERS = "äöüßÄÖÜéèêëàâçîïôûùñáíóúãõåøæœìòÉÀÇÅØÑ"
# A usual letter, or a usual sign where it belongs: a quotation mark is never inside a word.
_USUAL = re.compile(
    rf"(?<![A-Za-z])[{_USUAL_LETTERS}]|(?<![a-z])[{_USUAL_LETTERS}](?![a-z])"
    rf"|[{_USUAL_LETTERS.lower()}]|[’´–—…\xa0]"
    r"|(?<!\w)[‘‚“„”«»€£§°±×·•©µ½¿¡]|[‘“”«»€°²³®™](?!\w)|(?<=\d)[€£°×]"
)
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
_ASCII = bytes(range(128))
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}")
_OPENING_FENCE = re.compile(r"```\w*(?=[\r\n])")
_SAMPLE_BYTES = 200_000


def decode(data: bytes, filename: str) -> str:
    encoding = _declared_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if b"\0" in data and not encoding:
            raise _not_text(filename) from None
        if encoding or _UTF8_LETTER.search(data):
            before = data[: error.start].decode(encoding or "utf-8", "replace")
            raise InputError(
                f"{filename}, line {line_at(before, len(before))}: a character is damaged, or the "
                f"file mixes two text encodings. Type that character again. {_SAVE_AS_UTF8}"
            ) from None
        text = _decode_legacy(data, filename, first=error.start)
    # Old Windows programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if (position := text.find("\0")) >= 0:
        raise InputError(
            f"{filename}, line {line_at(text, position)}: there is a NUL character, so the file is "
            f"damaged or is not text. {_SAVE_AS_UTF8}"
        )
    return _without_fence(text)


def _without_fence(text: str) -> str:
    """Text copied from a chatbot often comes between ``` lines. Line numbers do not change."""
    opening = _OPENING_FENCE.match(text)
    if opening and (body := text.rstrip()).endswith(("\n```", "\r```")):
        return body[opening.end() : -3]
    return text


def line_at(text: str, position: int) -> int:
    return 1 + (text.count("\n", 0, position) or text.count("\r", 0, position))


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each Latin letter.
    even, odd = data[0:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 and even.count(0) < len(even) / 10:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd.count(0) < len(odd) / 10:
        return "utf-16-be"
    return None


def _decode_legacy(data: bytes, filename: str, *, first: int) -> str:
    """Any bytes decode in these encodings, so take the one that gives likely characters."""
    sample = data[max(first - 1, 0) : first + _SAMPLE_BYTES]
    special = len(sample.translate(None, _ASCII))
    texts = {name: sample.decode(name, "replace") for name in _LEGACY_ENCODINGS}
    usual = {name: len(_USUAL.findall(text)) for name, text in texts.items()}
    best = max(usual, key=lambda name: (usual[name], sum(map(texts[name].count, "äöüß"))))
    count = usual[best]
    # Windows is by far the likeliest, so another has to be clearly better.
    if usual["cp1252"] >= 0.75 * count:
        best, count = "cp1252", usual["cp1252"]
    in_long_runs = sum(len(run) for run in _NON_ASCII_RUN.findall(sample) if len(run) > 3)
    if count >= 0.7 * special and in_long_runs <= special / 3:
        try:
            return data.decode(best)
        except UnicodeDecodeError as error:
            first = error.start
    raise InputError(
        f"{filename}, line {line_at(data[:first].decode('latin-1'), first)}: the file is in a text "
        f"encoding that tomlab cannot tell for sure. {_SAVE_AS_UTF8}"
    )


def _not_text(filename: str) -> InputError:
    return InputError(
        f"{filename} is not a table that tomlab can read. Use CSV, TSV, Excel, JSON, JSON Lines "
        "or YAML."
    )
