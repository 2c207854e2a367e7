"""What the names of files and sheets say about source and repetition."""

import re
from os.path import commonprefix
from pathlib import PurePath

from runs.uploads.extracting import names_a_source
from runs.uploads.parts import Part

_PEOPLE = "Participants"
# Not "-4" or " 4": those are as likely to be part of a model's name.
_REPETITION = re.compile(r"(?:[ _-]*(?<![a-z])(?:rep|repetition|run)[ _-]?|_)(\d{1,3})$", re.I)
_LEAD_IN = re.compile(r".*(?:responses|answers|antworten|results)[ _-]+(?=.)", re.I)


def repetition_in_name(part: Part) -> int | None:
    found = _REPETITION.search(part.table.sheet) or _REPETITION.search(_stem(part))
    return int(found[1]) if found else None


def sources_in_names(parts: list[Part], given: str) -> list[str]:
    """A source for each part: the given one, unless a workbook has a sheet for each."""
    stems = [_LEAD_IN.sub("", _REPETITION.sub("", _stem(part))) or _stem(part) for part in parts]
    shared = commonprefix(stems).rfind("_") + 1 if len(set(stems)) > 1 else 0  # noqa: RUF071
    sources = []
    for part, stem in zip(parts, stems, strict=True):
        siblings = sum(other.table.filename == part.table.filename for other in parts)
        is_own = names_a_source(part.table.sheet) and not part.tool
        if (
            is_own
            and (siblings > 1 or not given)
            and not (part.has_header and (given or siblings < 2))
        ):
            sources.append(_REPETITION.sub("", part.table.sheet).strip() or part.table.sheet)
        else:
            sources.append(given or (_PEOPLE if part.tool else stem[shared:] or stem)[:200])
    return sources


def _stem(part: Part) -> str:
    return PurePath(part.table.filename).stem
