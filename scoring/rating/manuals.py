"""A manual as raters see it, with what each revision changed."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from django.db.models import QuerySet
from pydantic import Field

from runs.models import Manual
from tomlab.prepared import prepared
from tomlab.web.bodies import Body


class Piece(Body):
    change: Literal["kept", "removed", "added"]
    text: str


class ManualChange(Body):
    revision: int
    part: str
    pieces: list[Piece]


class ManualFace(Body):
    wording: int = Field(description="Equal for all revisions of one manual.")
    revision: int
    key: str
    alternatives: list[str]
    guidance: str
    examples: dict[str, list[str]]
    changes: list[ManualChange] = Field(description="Against the revision before, oldest first.")


@prepared
def _manuals(wording_ids: Collection[int]) -> QuerySet[Manual]:
    return Manual.objects.filter(wording__in=wording_ids).order_by("revision")


def manual_revisions(wording_ids: Collection[int]) -> dict[int, list[Manual]]:
    """By the wording's id, oldest first."""
    revisions = defaultdict(list)
    for manual in _manuals(wording_ids):
        revisions[manual.wording_id].append(manual)
    return revisions


def manual_faces(wording_ids: Collection[int]) -> dict[int, ManualFace]:
    """The manual in force for each wording, by the wording's id."""
    return {wording: _face(found) for wording, found in manual_revisions(wording_ids).items()}


def _face(revisions: Sequence[Manual]) -> ManualFace:
    last = revisions[-1]
    return ManualFace(
        wording=last.wording_id,
        revision=last.revision,
        key=last.key,
        alternatives=last.alternatives,
        guidance=last.guidance,
        examples=last.examples,
        changes=[c for before, after in pairwise(revisions) for c in changes(before, after)],
    )


def changes(before: Manual, after: Manual) -> list[ManualChange]:
    parts = [
        ("Key", _words(before.key), _words(after.key)),
        ("Also right", _items(before.alternatives), _items(after.alternatives)),
        ("Guidance", _words(before.guidance), _words(after.guidance)),
    ]
    for level in sorted({*before.examples, *after.examples}, key=int, reverse=True):
        old, new = (_items(manual.examples.get(level, [])) for manual in (before, after))
        parts.append((f"Examples of {level}", old, new))
    return [
        ManualChange(revision=after.revision, part=part, pieces=_pieces(old, new))
        for part, old, new in parts
        if old != new
    ]


def _words(text: str) -> list[str]:
    return [f"{word} " for word in re.findall(r"\S+", text)]


def _items(texts: list[str]) -> list[str]:
    return [f"“{text}” " for text in texts]


def _pieces(old: list[str], new: list[str]) -> list[Piece]:
    pieces = []
    for action, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        if i < j:
            change: Literal["kept", "removed"] = "kept" if action == "equal" else "removed"
            pieces.append(Piece(change=change, text="".join(old[i:j]).strip()))
        if k < m and action != "equal":
            pieces.append(Piece(change="added", text="".join(new[k:m]).strip()))
    return pieces
