"""What a modification makes of a scenario, and the words in which the two differ."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from runs.variants.slots import SLOT, unfilled
from runs.variants.templates import Experiment, Modification, Scenario

_WORDS = re.compile(rf"{SLOT.pattern}|\w+(?:[-'’]\w+)*|\s+|.")
_CLOSING = tuple(",.;:!?)”")


class Fit(NamedTuple):
    """`text` is the modified template; it is empty where the scenario is not asked."""

    scenario: Scenario
    state: Literal["edited", "by hand", "left out", "misfit"]
    text: str = ""
    reason: str = ""  # why the edit does not fit


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def fits_of(experiment: Experiment, modification: Modification) -> list[Fit]:
    return [fit_of(scenario, modification) for scenario in experiment.scenarios]


def fit_of(scenario: Scenario, modification: Modification) -> Fit:
    if scenario.id in modification.left_out:
        return Fit(scenario, "left out")
    if text := modification.by_hand.get(scenario.id):
        return Fit(scenario, "by hand", text)
    return edited(scenario, modification)


def edited(scenario: Scenario, modification: Modification) -> Fit:
    """What the edit alone makes of it."""
    find, text = modification.find, scenario.text
    if not find:
        return Fit(scenario, "misfit", reason="The modification has no edit.")
    spans = _occurrences(find, text)
    if not spans:
        return Fit(scenario, "misfit", reason=f"It does not contain “{find}”.")
    if len(spans) > 1 and not modification.everywhere:
        return Fit(scenario, "misfit", reason=f"It has “{find}” {len(spans)} times.")
    for start, end in reversed(spans):
        text = _spliced(text[:start], text[start:end], text[end:], modification)
    if lacking := unfilled(text, scenario.slots):
        return Fit(scenario, "misfit", reason=f"It has no value for {', '.join(lacking)}.")
    if text.split() in (scenario.text.split(), []):
        return Fit(scenario, "misfit", reason="The edit changes nothing, or leaves nothing.")
    return Fit(scenario, "edited", text.strip())


def _occurrences(find: str, text: str) -> list[tuple[int, int]]:
    """As whole words, however they are spaced. The word "label" is not the slot [label]."""
    pattern = r"\s+".join(map(re.escape, find.split()))
    before, after = (bool(re.match(r"\w", end)) and end < "\u2e80" for end in (find[0], find[-1]))
    pattern = r"(?<![\w-])" * before + pattern + r"(?![\w-])" * after
    inside = {at for slot in SLOT.finditer(text) for at in range(slot.start() + 1, slot.end())}
    return [match.span() for match in re.finditer(pattern, text) if inside.isdisjoint(match.span())]


def _spliced(before: str, found: str, after: str, modification: Modification) -> str:
    new = modification.text
    if modification.edit == "insert before":
        return _joined(before, new) + _gap(new, found) + found + after
    if modification.edit == "insert after":
        return before + found + _gap(found, new) + new + after
    return _joined(before, new + after) if new or before else after.lstrip()


def _joined(left: str, right: str) -> str:
    return (left.rstrip(" ") if right.startswith((" ", *_CLOSING)) else left) + right


def _gap(left: str, right: str) -> str:
    """Chinese and Japanese have no spaces between words."""
    return "" if right.startswith(_CLOSING) or min(left[-1], right[0]) >= "\u2e80" else " "


def differences(before: str, after: str) -> list[Piece]:
    old, new = ([word[0] for word in _WORDS.finditer(text)] for text in (before, after))
    # What both begin and end with is cut off first, so that an insertion shows in one piece.
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    head, tail = old[:start], old[len(old) - end :]
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    pieces = [Piece("same", "".join(head))]
    for action, a, b, c, d in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        if action == "equal":
            pieces.append(Piece("same", "".join(old[a:b])))
        else:
            pieces += [Piece("removed", "".join(old[a:b])), Piece("added", "".join(new[c:d]))]
    return [piece for piece in (*pieces, Piece("same", "".join(tail))) if piece.text]


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
