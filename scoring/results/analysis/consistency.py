"""How alike a model's repetitions are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from runs.definitions.schemes import Scale
from scoring.results.analysis.grouping import Group, Split, default_factors, groups_of
from scoring.results.dataset import Dataset, Reply, SittingRecord


class Consistency(NamedTuple):
    group: Group
    questions: int  # that have a score in at least two repetitions
    same_score: int
    same_words: int


def by_condition(split: Split) -> Split:
    """Repetitions are those of one model under one condition, whatever else is being shown."""
    return Split(split.dataset, split.scale, default_factors(split.dataset))


def consistency(split: Split) -> Iterator[Consistency]:
    repetitions = [sitting for sitting in split.dataset.sittings if is_repetition(sitting)]
    for group in groups_of(repetitions, split.by):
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
