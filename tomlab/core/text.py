"""Small helpers for text."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import date

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def day(date: date) -> str:
    return f"{date.day} {date:%B %Y}"


def counted(number: int, noun: str) -> str:
    """`3|counted:"card"` is "3 cards"; give an irregular plural after a comma."""
    singular, _, plural = noun.partition(",")
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    """Each once, and only the first few."""
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()
