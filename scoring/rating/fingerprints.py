"""What makes two cards the same to a rater."""

import hashlib
import json
from collections.abc import Iterable
from typing import NamedTuple

_as_json = json.JSONEncoder().encode


class DraftSlot(NamedTuple):
    wording_id: int
    text: str
    is_rated: bool
    follows_up: bool = False
    is_withheld: bool = False


def fingerprint_of(slots: Iterable[DraftSlot]) -> str:
    """Equal for cards that raters cannot tell apart."""
    seen = [(slot.wording_id, "", False) if slot.is_withheld else slot[:3] for slot in slots]
    return hashlib.blake2b(json.dumps(seen).encode(), digest_size=16).hexdigest()


def fingerprint_of_answer(wording_id: int, text: str) -> str:
    """The same for a card with one answer to rate, in half the time."""
    seen = f"[[{wording_id}, {_as_json(text)}, true]]"
    return hashlib.blake2b(seen.encode(), digest_size=16).hexdigest()
