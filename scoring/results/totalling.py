"""The one engine that turns a sitting's scores into totals, under any scheme."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    stories = defaultdict(list)
    for answer in answers:
        stories[answer.story].append(answer)
    totals = []
    for scale in _scales(scheme, answers):
        parts = [
            part
            for story in stories.values()
            if (part := _story_part(scheme, scale, story, drop_failed_controls))
        ]
        if parts or scale.name == MAIN_SCALE:
            points, maximum = sum(p.points for p in parts), sum(p.maximum for p in parts)
            complete = bool(parts) and all(part.complete for part in parts)
            totals.append(Total(scale.name, scale.label, points, maximum, complete))
    return totals


def _scales(scheme: Scheme, answers: Sequence[Answer]) -> Iterator[Scale]:
    for scale in scheme.scales:
        if not scale.per_tag:
            yield scale
            continue
        for tag, value in sorted({pair for answer in answers for pair in answer.tags.items()}):
            if scale.select.tags.get(tag, value) == value:
                select = scale.select.model_copy(update={"tags": {**scale.select.tags, tag: value}})
                name = f"{tag}: {value}"
                update = {"name": name, "label": name[0].upper() + name[1:], "select": select}
                yield scale.model_copy(update=update)


class _Part(NamedTuple):
    points: int
    maximum: int
    complete: bool


def _story_part(
    scheme: Scheme, scale: Scale, story: list[Answer], drop_failed_controls: bool
) -> _Part | None:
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
        part = _Part(0, part.maximum, complete=True)
    elif None in gates:
        part = _Part(0, part.maximum, complete=False)
    return part._replace(complete=False) if None in controls else part


def _reduce(scale: Scale, criterion: Criterion, values: list[int | None]) -> _Part:
    best, complete = criterion.values[-1], None not in values
    if scale.reduce == "all right":
        return _Part(int(all(value == best for value in values)), 1, complete)
    if scale.reduce == "count":
        return _Part(values.count(scale.value), len(values), complete)
    return _Part(sum(value or 0 for value in values), best * len(values), complete)
