"""One order for groups, raters and conditions, whatever the order of the rows."""

import re
from collections.abc import Iterable


def natural_key(name: str) -> tuple[list[str], str]:
    """Sorts "story 2" before "story 10", and ignores case."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(parts)], name


def in_natural_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=natural_key)
