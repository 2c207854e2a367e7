"""Turning a reply in JSON, in a table or on a single line into headed lines."""

import json
import re
from collections.abc import Iterator

from scoring.generation.headings import heading_of
from tomlab.characters import storable

_TEXT_KEYS = ("text", "story", "content", "geschichte", "inhalt")
_KIND_KEYS = ("type", "kind", "category", "label", "typ", "art")
_HEADING_IN_A_LINE = re.compile(
    r"(?<=[^\d\s][.!?\"”“'’])[ \t]+(?=\**(?:(?:faux[ -]?pas|control|kontrolle?)[ -]?"
    r"(?:story|geschichte)?(?: \d{1,2})?|(?:story|geschichte) \d{1,2})\**:)",
    re.I,
)


def flattened(reply: str) -> str:
    reply = re.sub(r"\r\n?", "\n", reply)
    lines = _from_json(reply) or _without_tables(reply.split("\n"))
    return _HEADING_IN_A_LINE.sub("\n", "\n".join(lines))


def _from_json(reply: str) -> list[str]:
    start = re.search(r"^[ \t]*(?=\{|\[\s*\{)", reply, re.M)
    try:
        document = json.JSONDecoder(strict=False).raw_decode(reply, start.end())[0] if start else []
        lines = list(_walked(document, ""))
    except (ValueError, RecursionError):
        return []
    # An escape can spell what no database holds.
    return [storable(line) for line in lines]


def _walked(value: object, label: str) -> Iterator[str]:
    if isinstance(value, str):
        if (heading := heading_of(f"{label[:40]}:")) and (heading.kind or heading.noun):
            yield f"{re.sub('(?i)stories|geschichten', 'story', label)}:\n{value}"
    elif isinstance(value, list):
        for entry in value:
            yield from _walked(entry, label)
    elif isinstance(value, dict):
        named = {str(key).lower(): inner for key, inner in value.items()}
        kind = next((named[key] for key in _KIND_KEYS if isinstance(named.get(key), str)), label)
        for key, inner in named.items():
            own = kind or key if key in _TEXT_KEYS else key
            if key not in _KIND_KEYS:
                yield from _walked(inner, own.replace("_", " "))


def _without_tables(lines: list[str]) -> Iterator[str]:
    heads: list[str] = []
    for line in lines:
        if not line.lstrip().startswith("|"):
            heads = []
            yield line
        elif not heads:
            heads = _cells(line)
        elif line.strip("|:- \t"):
            row = dict(
                zip((head.strip("* ").lower() for head in heads), _cells(line), strict=False)
            )
            yield from _walked(row, "")


def _cells(line: str) -> list[str]:
    cells = line.strip().strip("|").split("|")
    return [re.sub(r"<br\s*/?>", "\n", cell).strip() for cell in cells]
