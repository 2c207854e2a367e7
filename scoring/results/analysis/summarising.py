"""Descriptive statistics of groups: on a scale, and on each story, tag and question."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from runs.definitions.schemes import Scale
from scoring.results.analysis.grouping import Group, Split
from scoring.results.dataset import Dataset, SittingRecord
from scoring.results.totalling import Part, Total, added, narrowed
from tomlab.stats.descriptives import Summary, describe


@dataclass(frozen=True)
class Tally:
    """What each of a group's sittings got. Its figures rest on the complete ones alone."""

    group: Group
    results: list[Part | Total]

    @cached_property
    def complete(self) -> list[Part | Total]:
        return [result for result in self.results if result.complete and result.maximum]

    @property
    def incomplete(self) -> int:
        return len(self.results) - len(self.complete)

    @cached_property
    def percents(self) -> list[float]:
        """Each sitting's share of its own maximum."""
        return sorted(100 * result.points / result.maximum for result in self.complete)

    @cached_property
    def points(self) -> Summary:
        return describe(result.points for result in self.complete)

    @cached_property
    def percent(self) -> Summary:
        return describe(self.percents)

    def interval(self, *, cut: bool) -> tuple[float | None, float | None]:
        """The t interval of the mean points, cut off where the scale ends or not."""
        low, high = self.points.low, self.points.high
        if low is None or high is None or not cut:
            return low, high
        return max(low, 0), min(high, self.maxima[-1])

    @property
    def maxima(self) -> list[int]:
        return sorted({result.maximum for result in self.complete or self.results})


Breakdown = dict[Any, list[Tally]]  # a row's key -> a tally for each group


def tallies(split: Split, scale: Scale | None = None) -> list[Tally]:
    name = (scale or split.scale).name
    return [
        Tally(group, [s.totals[name] for s in group.sittings if name in s.totals])
        for group in split.groups
    ]


def by_story(split: Split) -> Breakdown:
    """By the story's code, with the scale's gate applied."""
    dataset = split.dataset
    stories = dict.fromkeys(item.story for item in dataset.items.values())
    return _breakdown(split, stories, lambda sitting: dataset.parts(sitting, split.scale))


def tags_of(split: Split) -> dict[str, list[str]]:
    """The tags that divide the scale's questions, with their values in the test's order."""
    items = [item for item in split.dataset.items.values() if item.is_in(split.scale)]
    values = {
        tag: list(dict.fromkeys(item.tags[tag] for item in items if tag in item.tags))
        for tag in dict.fromkeys(tag for item in items for tag in item.tags)
    }
    return {
        tag: found
        for tag, found in values.items()
        if len(found) > 1 or any(tag not in item.tags for item in items)
    }


def tags_naming_stories(split: Split) -> dict[str, dict[str, str]]:
    """The tags with one value for each story, which divide the scale just as the stories do."""
    items = [item for item in split.dataset.items.values() if item.is_in(split.scale)]
    stories, found = {item.story for item in items}, {}
    for tag, values in tags_of(split).items():
        pairs = {(item.story, item.tags.get(tag, "")) for item in items}
        if len(pairs) == len(stories) == len(values):
            found[tag] = dict(pairs)
    return found


def by_tag(split: Split, tag: str) -> Breakdown:
    scales = {value: narrowed(split.scale, tag, value) for value in tags_of(split)[tag]}

    def parts(sitting: SittingRecord) -> dict[str, Part]:
        found = {value: split.dataset.parts(sitting, scale) for value, scale in scales.items()}
        return {value: added(stories.values()) for value, stories in found.items() if stories}

    return _breakdown(split, scales, parts)


def by_question(split: Split) -> Breakdown:
    """By the question's id. Each answer counts on its merits, whatever a gate makes of it."""
    scale, best = split.scale, split.dataset.criterion(split.scale).values[-1]
    chosen = {pk: None for pk, item in split.dataset.items.items() if item.is_in(scale)}

    def part(value: int | None) -> Part:
        if scale.reduce == "count":
            return Part(int(value == scale.value), 1, value is not None)
        return Part(value or 0, best, value is not None)

    def parts(sitting: SittingRecord) -> dict[int, Part]:
        return {
            reply.item: part(reply.scores[scale.criterion].value)
            for reply in sitting.replies
            if reply.item in chosen and scale.criterion in reply.scores
        }

    return _breakdown(split, chosen, parts)


def marker_scales(dataset: Dataset) -> list[Scale]:
    """The scales that count a marker, where some sitting has its count."""
    return [
        scale
        for name, scale in dataset.scales.items()
        if dataset.criterion(scale).marker
        and any(name in s.totals and s.totals[name].complete for s in dataset.sittings)
    ]


def _breakdown(
    split: Split, keys: Iterable[Any], parts_of: Callable[[SittingRecord], Mapping[Any, Part]]
) -> Breakdown:
    found: dict[Any, dict[Group, list[Part | Total]]] = defaultdict(lambda: defaultdict(list))
    for group in split.groups:
        for sitting in group.sittings:
            for key, part in parts_of(sitting).items():
                found[key][group].append(part)
    return {
        key: [Tally(group, found[key][group]) for group in split.groups]
        for key in keys
        if key in found
    }
