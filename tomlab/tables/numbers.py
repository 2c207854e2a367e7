"""Numbers as people and spreadsheets write them."""

import math
import re

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_PLAIN_SIGNS = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")


def parse_number(text: str, *, decimal_comma: bool = False) -> float | None:
    """The value of "1", "1.0", "1,0" or " 1 ", and None for anything that is not a finite number.

    "1,234" could mean two things, so it is None unless the caller knows the comma to be decimal.
    """
    plain = text.strip().translate(_PLAIN_SIGNS)
    if not _NUMBER.fullmatch(plain):
        return None
    if not decimal_comma and _THOUSANDS_OR_DECIMALS.fullmatch(plain):
        return None
    value = float(plain.replace(",", "."))
    return value if math.isfinite(value) else None
