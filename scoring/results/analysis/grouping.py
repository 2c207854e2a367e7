"""Splitting a test's sittings by factors."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any
from urllib.parse import urlencode

from runs.definitions.schemes import MAIN_SCALE, Scale
from scoring.results.dataset import LANGUAGE, SOURCE, Dataset, SittingRecord
from tomlab.errors import InputError
from tomlab.stats.comparing import MOST_GROUPS
from tomlab.stats.ordering import natural_key

_SAYS_LITTLE = re.compile(r"[-+\d.,]+|yes|no|true|false|none", re.I)


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    levels: tuple[str, ...]  # "" where its sittings lack the factor
    sittings: list[SittingRecord]
    place: int  # among the groups
    shade: int = 0  # its place among those of people, or among the others: it sets its colour

    @property
    def are_people(self) -> bool:
        return _are_people(self.sittings)


@dataclass(frozen=True)
class Split:
    """One scale of a test, by some factors: what a table or a figure shows."""

    dataset: Dataset
    scale: Scale
    by: tuple[str, ...]

    @cached_property
    def groups(self) -> list[Group]:
        return groups_of(self.dataset.sittings, self.by)

    def query(self, group: Group | None = None, **more: object) -> str:
        """What a link needs to show this again, or the answers behind one of its cells."""
        chosen = {"scale": self.scale.name, "by": self.by, "level": group.levels if group else ()}
        return urlencode(chosen | more, doseq=True)


def split_of(dataset: Dataset, scale: str = "", by: Sequence[str] = ()) -> Split:
    known = _levels(dataset.sittings)
    if unknown := [name for name in by if name not in known and name != SOURCE]:
        raise InputError(
            f'"{dataset.name}" has no factor "{unknown[0]}". Its factors are: '
            f"{', '.join(factors_of(dataset))}."
        )
    factors = tuple(dict.fromkeys(by)) or default_factors(dataset)
    return Split(dataset, dataset.scale(scale or MAIN_SCALE), factors)


def factors_of(dataset: Dataset) -> list[str]:
    """Those worth offering: they tell sittings apart, but not each from every other."""
    return [SOURCE] + [
        name
        for name, levels in _levels(dataset.sittings).items()
        if name != SOURCE and (1 < len(levels) <= MOST_GROUPS or name in default_factors(dataset))
    ]


def default_factors(dataset: Dataset) -> tuple[str, ...]:
    """The source, and what else it takes not to pool different languages or conditions."""
    sittings = {(s.run, s.language): s for s in dataset.sittings}.values()
    chosen: tuple[str, ...] = (SOURCE,)
    if len(dataset.languages) > 1:
        chosen += (LANGUAGE,)
    for name in dataset.run_factors:
        if len(groups_of(sittings, (*chosen, name))) > len(groups_of(sittings, chosen)):
            chosen += (name,)
    return chosen


def groups_of(sittings: Iterable[SittingRecord], by: Sequence[str]) -> list[Group]:
    members = defaultdict(list)
    for sitting in sittings:
        members[levels_of(sitting, by)].append(sitting)

    def order(levels: tuple[str, ...]) -> tuple[Any, ...]:
        return (
            _are_people(members[levels]),
            not any(levels),
            [natural_key(level) for level in levels],
        )

    groups: dict[str, Group] = {}
    shades = {True: count(), False: count()}
    for levels in sorted(members, key=order):
        named = [level_name(f, level) for f, level in zip(by, levels, strict=True) if level]
        name, *more = named or [f"No {' or '.join(by)} given"]
        name = f"{name} ({', '.join(more)})" if more else name
        name = f"{name} ({len(groups) + 1})" if name in groups else name
        shade = next(shades[_are_people(members[levels])])
        groups[name] = Group(name, levels, members[levels], len(groups), shade)
    return list(groups.values())


def _are_people(sittings: Iterable[SittingRecord]) -> bool:
    return all(sitting.kind == "people" for sitting in sittings)


def levels_of(sitting: SittingRecord, by: Sequence[str]) -> tuple[str, ...]:
    return tuple(sitting.factors.get(name, "") for name in by)


def level_name(factor: str, level: str) -> str:
    return f"{factor} {level}" if factor != SOURCE and _SAYS_LITTLE.fullmatch(level) else level


def _levels(sittings: Sequence[SittingRecord]) -> dict[str, set[str]]:
    names = dict.fromkeys(name for sitting in sittings for name in sitting.factors)
    return {name: {sitting.factors.get(name, "") for sitting in sittings} for name in names}
