"""A number as Excel shows it under a format code (ECMA-376, part 1, 18.8.30 and 18.8.31)."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache
from xml.etree import ElementTree

# The short date (14, 22) follows the reader's computer, so it gets the unambiguous order.
_BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm"},
    **{37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 45: "mm:ss", 46: "[h]:mm:ss"},
    **{39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)"},
}
_LONGEST_CODE = 255  # in Excel
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*]|general|am/pm|y+|m+|d+|h+|s+'
    r"|[#0] [?#]+/[?#]+|[0#?][0#?,]*(?:\.[0#?]*)?|\.[0#?]+|.",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"\.?[0#?]")
_OF_TIME = re.compile(r"y+|m+|d+|h+|s+|am/pm|\[(h+|m+|s+)]")
_UNKNOWN = re.compile(r"e|@|general|\[[<>=].*|.*,")  # exponents, conditions, scaling by thousands
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def format_codes(styles: bytes) -> dict[str, str]:
    """By the number of each cell style that has a format, from a workbook's styles.xml."""
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    root = ElementTree.fromstring(styles)
    for own in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.get("numFmtId", "")] = own.get("formatCode", "")
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(style): code
        for style, code in enumerate(used)
        if code.lower() not in ("", "general", "@") and len(code) <= _LONGEST_CODE
    }


@lru_cache(maxsize=1024)
def formatted(value: str, code: str, day_zero: datetime) -> str:
    """Empty where the code is beyond this function, or hides the number."""
    with suppress(ArithmeticError, ValueError):
        number = Decimal(f"{float(value):.15g}")
        sections = _sections(code)
        has_own_sign = number < 0 and len(sections) > 1 and "@" not in sections[1]
        tokens = sections[has_own_sign]
        if any(_UNKNOWN.fullmatch(token.lower()) for token in tokens if token != ","):
            return ""
        if any(_OF_TIME.fullmatch(token.lower()) for token in tokens):
            return _as_time(number, tokens, day_zero) if number >= 0 else ""
        text = _as_number(abs(number), tokens)
        return f"-{text}" if text and number < 0 and not has_own_sign else text
    return ""


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and a locale, such as [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _as_number(number: Decimal, tokens: list[str]) -> str:
    if sum(bool(_DIGITS.match(token)) for token in tokens) != 1:
        return ""
    number *= 100 ** tokens.count("%")
    return "".join(_digits(number, t) if _DIGITS.match(t) else _literal(t) for t in tokens).strip()


def _digits(number: Decimal, pattern: str) -> str:
    if "/" in pattern:
        largest = 10 ** len(pattern.partition("/")[2]) - 1
        whole, rest = divmod(Fraction(number).limit_denominator(largest), 1)
        return " ".join(str(part) for part in (whole, rest) if part) or "0"
    before, point, after = pattern.partition(".")
    rounded = number.quantize(Decimal(10) ** -len(after), ROUND_HALF_UP)
    units, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return units.lstrip("0").zfill(before.count("0")) + point + decimals


def _as_time(days: Decimal, tokens: list[str], day_zero: datetime) -> str:
    if any(map(_DIGITS.match, tokens)):  # parts of a second
        return ""
    seconds = round(days * 86_400)
    moment = day_zero + timedelta(seconds=seconds)
    fields = [token.lower() for token in tokens if _OF_TIME.fullmatch(token.lower())]
    hour = (moment.hour % 12 or 12) if "am/pm" in fields else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "am/pm": "%p"}
    units = ["", *(field.lstrip("[")[0] for field in fields), ""]
    texts = []
    for before, field, after in zip(units, fields, units[2:], strict=False):
        if field[0] == "[":
            texts.append(str(seconds // _SECONDS_IN[field[1]]).zfill(len(field) - 2))
        elif field in ("m", "mm") and (before == "h" or after == "s"):
            texts.append(str(moment.minute).zfill(len(field)))
        elif field in names or field[0] == "y":
            texts.append(moment.strftime(names.get(field, "%Y")))
        else:
            texts.append(str(numbers[field[0]]).zfill(len(field)))
    return "".join(
        texts.pop(0) if _OF_TIME.fullmatch(token.lower()) else _literal(token) for token in tokens
    ).strip()
