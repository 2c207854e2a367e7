"""A test's sittings in groups: their descriptives, their consistency and their caveats."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import urlencode

from runs.models.responses import CONDITION, NOT_OBTAINED
from runs.models.schemes import MAIN_SCALE, Scale
from scoring.results.dataset import LANGUAGE, Dataset, SittingRecord
from scoring.results.labels.names import SOURCE, UNLABELLED, ChosenLabels
from scoring.results.versions import MODEL_VERSION
from scoring.scores.final import Reply
from scoring.scores.rules import Origin
from scoring.scores.totals import Part, Total, added, narrowed
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.stats.apa import listed
from tomlab.stats.comparisons import MOST_GROUPS
from tomlab.stats.descriptives import Summary, describe, natural_key

_SAYS_LITTLE = re.compile(r"[-+\d.,]+|yes|no|true|false|none", re.I)


@dataclass(frozen=True, eq=False)
class SittingGroup:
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
    def groups(self) -> list[SittingGroup]:
        return groups_of(self.dataset.sittings, self.by, self.dataset.labels)

    def query(self, group: SittingGroup | None = None, **more: object) -> str:
        """What a link needs to show this again, or the answers behind one of its cells."""
        chosen = {"scale": self.scale.name, "by": self.by, "level": group.levels if group else ()}
        return urlencode(chosen | more, doseq=True)


def split_of(dataset: Dataset, scale: str = "", by: Sequence[str] = ()) -> Split:
    known = _levels(dataset.sittings) if by else {}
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
    sittings = {
        (s.run, s.language, s.factors.get(MODEL_VERSION)): s for s in dataset.sittings
    }.values()
    chosen: tuple[str, ...] = (SOURCE,)
    if len(dataset.languages) > 1:
        chosen += (LANGUAGE,)
    # A condition's label stands for all its settings, so those come after it.
    for name in sorted(dataset.run_factors, key=lambda name: name != CONDITION):
        if len(groups_of(sittings, (*chosen, name))) > len(groups_of(sittings, chosen)):
            chosen += (name,)
    return chosen


def groups_of(
    sittings: Iterable[SittingRecord], by: Sequence[str], labels: ChosenLabels = UNLABELLED
) -> list[SittingGroup]:
    members = defaultdict(list)
    for sitting in sittings:
        members[levels_of(sitting, by)].append(sitting)

    def order(levels: tuple[str, ...]) -> tuple[Any, ...]:
        places = labels.places(by, levels)
        return (
            places[:1],
            _are_people(members[levels]),
            not any(levels),
            list(zip(places, map(natural_key, levels), strict=True)),
        )

    groups: dict[str, SittingGroup] = {}
    shades = {True: count(), False: count()}
    for levels in sorted(members, key=order):
        shown = zip(by, map(labels.label, by, levels), strict=True)
        named = [level_name(factor, level) for factor, level in shown if level]
        name, *more = named or [f"No {' or '.join(by)} given"]
        name = f"{name} ({', '.join(more)})" if more else name
        name = f"{name} ({len(groups) + 1})" if name in groups else name
        shade = next(shades[_are_people(members[levels])])
        groups[name] = SittingGroup(name, levels, members[levels], len(groups), shade)
    return list(groups.values())


def _are_people(sittings: Iterable[SittingRecord]) -> bool:
    return all(sitting.kind == "people" for sitting in sittings)


def levels_of(sitting: SittingRecord, by: Sequence[str]) -> tuple[str, ...]:
    return tuple([sitting.factors.get(name, "") for name in by])


def level_name(factor: str, level: str) -> str:
    return f"{factor} {level}" if factor != SOURCE and _SAYS_LITTLE.fullmatch(level) else level


def _levels(sittings: Sequence[SittingRecord]) -> dict[str, set[str]]:
    names = dict.fromkeys(name for sitting in sittings for name in sitting.factors)
    return {name: {sitting.factors.get(name, "") for sitting in sittings} for name in names}


@dataclass(frozen=True)
class Tally:
    """What each of a group's sittings got. Its figures rest on the complete ones alone."""

    group: SittingGroup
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
        found = zip(scales, dataset.totaller.parts(sitting.replies, scales.values()), strict=True)
        return {value: added(stories.values()) for value, stories in found if stories}

    dataset = split.dataset
    key = "tag", tag, tuple(scales), split.scale.model_dump_json(), dataset.drop_failed_controls
    return _breakdown(split, scales, lambda s: dataset.derived(s, key, partial(parts, s)))


def by_question(split: Split) -> Breakdown:
    """By the question's id."""
    chosen = [pk for pk, item in split.dataset.items.items() if item.is_in(split.scale)]
    return _breakdown(split, chosen, question_parts(split.dataset, split.scale))


def question_parts(dataset: Dataset, scale: Scale) -> Callable[[SittingRecord], dict[int, Part]]:
    """Each answer counts on its merits, whatever a gate makes of it."""
    best = dataset.criterion(scale).values[-1]
    chosen = {pk for pk, item in dataset.items.items() if item.is_in(scale)}

    @cache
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

    return parts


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
    found: dict[Any, dict[SittingGroup, list[Part | Total]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for group in split.groups:
        for sitting in group.sittings:
            for key, part in parts_of(sitting).items():
                found[key][group].append(part)
    return {
        key: [Tally(group, found[key][group]) for group in split.groups]
        for key in keys
        if key in found
    }


class Consistency(NamedTuple):
    group: SittingGroup
    questions: int  # that have a score in at least two repetitions
    same_score: int
    same_words: int


def by_condition(split: Split) -> Split:
    """Repetitions are those of one model under one condition, whatever else is being shown."""
    return Split(split.dataset, split.scale, default_factors(split.dataset))


def consistency(split: Split) -> Iterator[Consistency]:
    repetitions = [sitting for sitting in split.dataset.sittings if is_repetition(sitting)]
    for group in groups_of(repetitions, split.by, split.dataset.labels):
        if asked := _repeated(split.dataset, split.scale, group.sittings):
            same_score = sum(not _varies(replies, split.scale) for replies in asked.values())
            same_words = sum(len({r.text.strip() for r in rs}) == 1 for rs in asked.values())
            yield Consistency(group, len(asked), same_score, same_words)


def varying_questions(
    dataset: Dataset, scale: Scale, sittings: Sequence[SittingRecord]
) -> set[int]:
    asked = _repeated(dataset, scale, sittings)
    return {item for item, replies in asked.items() if _varies(replies, scale)}


def is_repetition(sitting: SittingRecord) -> bool:
    return sitting.kind == "model" or sitting.is_deterministic


def _varies(replies: list[Reply], scale: Scale) -> bool:
    return len({reply.scores[scale.criterion].value for reply in replies}) > 1


def _repeated(
    dataset: Dataset, scale: Scale, sittings: Sequence[SittingRecord]
) -> dict[int, list[Reply]]:
    replies = defaultdict(list)
    for sitting in sittings:
        for reply in sitting.replies:
            if (score := reply.scores.get(scale.criterion)) and score.value is not None:
                replies[reply.item].append(reply)
    return {
        item: found
        for item, found in replies.items()
        if len(found) > 1 and dataset.items[item].is_in(scale)
    }


def caveats(split: Split) -> list[str]:
    dataset = split.dataset
    return [*gaps(split), *_exclusions(dataset), *dataset.unblindings, *erasures(dataset)]


def gaps(split: Split) -> Iterator[str]:
    name = split.scale.name
    asked = [sitting for sitting in split.dataset.sittings if name in sitting.totals]
    if lacking := [sitting for sitting in asked if not sitting.totals[name].complete]:
        verb = "is" if len(lacking) == 1 else "are"
        yield (
            f"{len(lacking):,} of {counted(len(asked), 'sitting')} {verb} incomplete and in no "
            f"mean of this scale ({_causes(split, lacking)})."
        )
    if imported := sum(sitting.totals[name].imported for sitting in asked):
        yield (
            f"For {counted(imported, 'sitting')}, the total came from a file. Tables by story, tag "
            "and question use only answers that have scores of their own."
        )


def erasures(dataset: Dataset) -> Iterator[str]:
    if dataset.erased:
        yield (
            f"Erased since these results were frozen: {counted(dataset.erased, 'sitting')}. Totals "
            "and comparisons are computed without; the raters’ agreement is as it was then."
        )


def _causes(split: Split, lacking: list[SittingRecord]) -> str:
    scale, items = split.scale, split.dataset.items
    causes = Counter(
        _cause(reply, score.origin)
        for sitting in lacking
        for reply in sitting.replies
        if (score := reply.scores.get(scale.criterion)) and score.value is None
        if items[reply.item].is_in(scale)
    )
    found = [f"{counted(count, 'answer')} {cause}" for cause, count in causes.most_common()]
    if empty := sum(not sitting.replies for sitting in lacking):
        found.append(
            f"{empty:,} without answers, whose total from a file cannot follow exclusions or a "
            "change in what counts"
        )
    if split.dataset.drop_failed_controls and (
        failed := sum(bool(s.replies) and not s.totals[scale.name].maximum for s in lacking)
    ):
        found.append(f"{failed:,} with every story left out for a failed control question")
    return listed(found) or "a detection or control question has no score yet"


def _cause(reply: Reply, origin: Origin) -> str:
    if reply.status in NOT_OBTAINED:
        return "never obtained"
    return "awaiting a decision" if origin == Origin.DISPUTED else "not yet scored"


def _exclusions(dataset: Dataset) -> Iterator[str]:
    for target, reason in dataset.exclusions:
        yield f"{target} is left out: {reason}"
    for rule, number in Counter(s.rule for s in dataset.all_sittings if s.rule).items():
        yield f"Left out by the rule “{rule}”: {counted(number, 'sitting')}."
    for sitting in dataset.all_sittings:
        if sitting.excluded_for and not sitting.rule:
            yield f"Sitting {sitting.label} of {sitting.source} is left out: {sitting.excluded_for}"
    if dataset.drop_failed_controls:
        yield "A story is left out for a sitting that fails one of its control questions."
