"""The one engine that turns a sitting's scores into totals, under any scheme."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from runs.definitions.schemes import MAIN_SCALE, Criterion, Scale, Scheme


class Answer(NamedTuple):
    """One question that a sitting was asked."""

    story: object  # equal for the answers that belong together
    kind: str
    role: str
    type: str
    tags: Mapping[str, str]
    values: Mapping[str, int | None]  # by criterion; None while there is no score


Stories = Mapping[object, list[Answer]]


class Part(NamedTuple):
    points: int
    maximum: int
    complete: bool


class Total(NamedTuple):
    scale: str
    label: str
    points: float  # of what is scored so far
    maximum: int
    complete: bool
    imported: bool = False  # the total itself came from a file


def totals_of(
    scheme: Scheme, answers: Sequence[Answer], *, drop_failed_controls: bool = False
) -> list[Total]:
    """A total for each scale that the sitting was asked anything of, and always the main one."""
    stories, totals = by_story(answers), []
    for scale in scales_of(scheme, (answer.tags for answer in answers)):
        parts = story_parts(scheme, scale, stories, drop_failed_controls=drop_failed_controls)
        if parts or scale.name == MAIN_SCALE:
            totals.append(Total(scale.name, scale.label, *added(parts.values())))
    return totals


def by_story(answers: Iterable[Answer]) -> Stories:
    stories = defaultdict(list)
    for answer in answers:
        stories[answer.story].append(answer)
    return stories


def story_parts(
    scheme: Scheme, scale: Scale, stories: Stories, *, drop_failed_controls: bool
) -> dict[object, Part]:
    """What each story adds to a scale, for those that it takes in."""
    return {
        story: part
        for story, answers in stories.items()
        if (part := _story_part(scheme, scale, answers, drop_failed_controls))
    }


def added(parts: Collection[Part]) -> Part:
    points, maximum = sum(p.points for p in parts), sum(p.maximum for p in parts)
    return Part(points, maximum, bool(parts) and all(part.complete for part in parts))


def scales_of(scheme: Scheme, tags: Iterable[Mapping[str, str]]) -> Iterator[Scale]:
    """The scheme's scales, with one for each value of each tag where it asks for that."""
    pairs = sorted({pair for of_one in tags for pair in of_one.items()})
    names = {scale.name for scale in scheme.scales}
    is_one_of_several = sum(scale.per_tag for scale in scheme.scales) > 1
    for scale in scheme.scales:
        if not scale.per_tag:
            yield scale
            continue
        for tag, value in pairs:
            if scale.select.tags.get(tag, value) == value:
                part = narrowed(scale, tag, value)
                name = part.name
                label = f"{scale.label}, {name}" if is_one_of_several else part.label
                while name in names:  # the first keeps the short name, as norms and comparisons do
                    name = f"{scale.name}, {name}"
                names.add(name)
                yield part.model_copy(update={"name": name, "label": label})


def narrowed(scale: Scale, tag: str, value: str) -> Scale:
    select = scale.select.model_copy(update={"tags": {**scale.select.tags, tag: value}})
    name = f"{tag}: {value}"
    return scale.model_copy(
        update={"name": name, "label": name[0].upper() + name[1:], "select": select}
    )


def _story_part(
    scheme: Scheme, scale: Scale, story: list[Answer], drop_failed_controls: bool
) -> Part | None:
    chosen = [
        a
        for a in story
        if scale.criterion in a.values
        and scale.select.includes(role=a.role, kind=a.kind, type=a.type, tags=a.tags)
    ]
    if not chosen:
        return None
    main = scheme.main_criterion
    controls = []
    if drop_failed_controls and any(a.role not in scheme.control_roles for a in chosen):
        controls = [a.values[main.name] for a in story if a.role in scheme.control_roles]
    if main.values[0] in controls:
        return None

    criterion = scheme.criterion(scale.criterion)
    assert criterion
    part = _reduce(scale, criterion, [answer.values[scale.criterion] for answer in chosen])
    gates = [a.values[main.name] for a in story if scale.gate and a.role == scale.gate]
    if main.values[0] in gates:
        part = Part(0, part.maximum, complete=True)
    elif None in gates:
        part = Part(0, part.maximum, complete=False)
    return part._replace(complete=False) if None in controls else part


def _reduce(scale: Scale, criterion: Criterion, values: list[int | None]) -> Part:
    best, complete = criterion.values[-1], None not in values
    if scale.reduce == "all right":
        return Part(int(all(value == best for value in values)), 1, complete)
    if scale.reduce == "count":
        return Part(values.count(scale.value), len(values), complete)
    return Part(sum(value or 0 for value in values), best * len(values), complete)
