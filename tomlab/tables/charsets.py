"""From a text file's bytes to its characters."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from tomlab.errors import InputError

# By Python's names. First what Excel's "CSV" is in each part of the world.
_GUESSED = {
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows)",
    "cp1257": "Baltic (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "mac-cyrillic": "Cyrillic (Mac)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp874": "Thai (Windows)",
    "cp932": "Japanese (Windows)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
# These are rare, and so like a common one that guessing them would do more harm than good.
ENCODINGS = _GUESSED | {
    "iso8859-15": "Western European (ISO, with €)",
    "mac-latin2": "Central European (Mac)",
    "iso8859-2": "Central European (ISO)",
    "mac-turkish": "Turkish (Mac)",
    "koi8-r": "Cyrillic (KOI8)",
    "euc_jp": "Japanese (EUC)",
}
# What people call an encoding, where Excel writes a superset of it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "big5hkscs": "cp950",
    "euc_kr": "cp949",
}
ENCODING_HELP = "of a file that is not Unicode, such as cp1250 or shift_jis (default: a guess)"
_SAVE_AS_UTF8 = 'Save it again as UTF-8 (in Excel: "CSV UTF-8") or as an Excel workbook.'
# UTF-32's mark begins like UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UTF8_IN_A_WORD = re.compile(rb"[A-Za-z](?:\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf])")
_OPENING_FENCE = re.compile(r"```\w*(?=[\r\n])")
_LINE = re.compile(rb"[^\r\n]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_LINES_EXAMINED = 5_000
_LINES_SHOWN = 5


@dataclass(frozen=True)
class LegacyText:
    """How a file that is not Unicode was read. No guess is sure, so a person should see this."""

    filename: str
    encoding: str
    lines: list[str]  # some that are not ASCII

    @property
    def label(self) -> str:
        return f"{ENCODINGS[self.encoding]}, {self.encoding}"

    def __str__(self) -> str:
        lines = "".join(f"\n    {line}" for line in self.lines)
        return (
            f"{self.filename} is not Unicode. It was read as {self.label}. If these lines look "
            f"wrong, name its encoding with --encoding:{lines}"
        )


def legacy_text(data: bytes, filename: str, encoding: str = "") -> LegacyText | None:
    """None for Unicode and for a workbook."""
    if name := legacy_encoding(data, filename, encoding):
        return LegacyText(filename, name, excerpts(data.decode(name, "replace").split("\n")))
    return None


def excerpts(lines: Iterable[str]) -> list[str]:
    """The first few lines that are not ASCII, each cut down to where that shows."""
    shown: list[str] = []
    for line in lines:
        if found := _NOT_ASCII.search(line):
            start, end = max(found.start() - 40, 0), found.end() + 80
            # A wrong encoding can give control characters, which a terminal would obey.
            text = "".join(c if c.isprintable() else " " for c in line[start:end]).strip()
            shown.append(("…" if start else "") + text + ("…" if line[end:].strip() else ""))
            if len(shown) == _LINES_SHOWN:
                break
    return shown


def legacy_encoding(data: bytes, filename: str, encoding: str = "") -> str:
    """For text that is not Unicode, the encoding that was named or else the likeliest one."""
    named = encoding_named(encoding)
    if _unicode_encoding(data) or b"\0" in data or _is_utf8(data):
        return ""
    return named or _guess(data, filename)


def encoding_named(name: str) -> str:
    """The key in ENCODINGS for any spelling. Empty for Unicode, which needs no naming."""
    try:
        usual = codecs.lookup(name or "utf-8").name
    except (LookupError, ValueError):
        usual = ""
    if usual.startswith(("utf-8", "utf-16", "utf-32")):
        return ""
    usual = _SUPERSETS.get(usual, usual)
    if usual not in ENCODINGS:
        raise InputError(f'tomlab has no encoding "{name}". Choose one of {", ".join(ENCODINGS)}.')
    return usual


def decode(data: bytes, filename: str, encoding: str = "") -> str:
    """`encoding` replaces the guess for a file that is not Unicode."""
    legacy = legacy_encoding(data, filename, encoding)
    name = legacy or _unicode_encoding(data) or "utf-8"
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        if b"\0" in data and not _unicode_encoding(data):
            raise InputError(
                f"{filename} is not a table that tomlab can read. Use CSV, TSV, Excel, JSON, JSON "
                "Lines or YAML."
            ) from None
        before = data[: error.start].decode(name, "replace")
        if legacy:
            cause = f"is not in {legacy}. Name another encoding"
        else:
            cause = "mixes two text encodings. Type that character again"
        raise InputError(
            f"{filename}, line {line_at(before, len(before))}: a character is damaged, or the "
            f"file {cause}. {_SAVE_AS_UTF8}"
        ) from None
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


def _unicode_encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each Latin letter.
    even, odd = data[0:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 and even.count(0) < len(even) / 10:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd.count(0) < len(odd) / 10:
        return "utf-16-be"
    return ""


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess(data: bytes, filename: str) -> str:
    import chardet  # slow to import, and seldom needed

    # English lines would drown the few that tell.
    telling = (found[0] for found in _LINE.finditer(data) if not found[0].isascii())
    lines = list(islice(telling, _LINES_EXAMINED))
    # A short line can be valid UTF-8 by chance.
    in_utf8 = list(filter(_is_utf8, lines))
    if len(in_utf8) > len(lines) / 2 or any(map(_UTF8_IN_A_WORD.search, in_utf8)):
        return ""  # UTF-8 with a fault, which `decode` reports
    found = chardet.detect(
        b"\n".join(lines), include_encodings=_GUESSED, compat_names=False, no_match_encoding=None
    )
    if not found["encoding"]:
        raise InputError(
            f"{filename} is in a text encoding that tomlab cannot tell. {_SAVE_AS_UTF8}"
        )
    return encoding_named(found["encoding"])
