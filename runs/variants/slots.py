"""Slots such as [contents], and filling them."""

import re
from collections.abc import Mapping

NAME = r"[^\W\d][\w-]{0,39}"
SLOT = re.compile(rf"\[({NAME})\]")


def slots_in(*texts: str) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in SLOT.findall(text)))


def value_of(name: str, slots: Mapping[str, str]) -> str | None:
    """[She] is the slot "she", to begin a sentence."""
    if name in slots:
        return slots[name]
    value = slots.get(name[0].lower() + name[1:])
    return value and value[0].upper() + value[1:]


def filled(text: str, slots: Mapping[str, str]) -> str:
    """A slot's value may name other slots, whose own values are plain."""
    for _ in range(2):
        text = SLOT.sub(lambda slot: value_of(slot[1], slots) or slot[0], text)
    return text


def unfilled(text: str, slots: Mapping[str, str]) -> list[str]:
    return [f"[{name}]" for name in slots_in(filled(text, slots))]


def swapped(slots: Mapping[str, str], pair: list[str]) -> dict[str, str]:
    return {**slots, **{a: slots[b] for a, b in zip(pair, reversed(pair), strict=True)}}
