"""Finding the answers behind a table's cell."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scoring.results.analysis.consistency import is_repetition, varying_questions
from scoring.results.analysis.grouping import Split
from scoring.results.dataset import Item, Reply, SittingRecord
from tomlab.errors import InputError


class Answered(NamedTuple):
    sitting: SittingRecord
    item: Item
    reply: Reply


class Trace(NamedTuple):
    group: str
    place: str  # which of the scale's questions; "" for all
    sittings: list[SittingRecord]
    answers: list[Answered]  # question by question, and wording by wording


def trace(split: Split, levels: Sequence[str], where: Mapping[str, str]) -> Trace:
    """`levels` name a group, or all if there are none. `where` is what `Split.query` was given."""
    dataset, scale = split.dataset, split.scale
    name, sittings = "All sources", dataset.sittings
    if levels:
        groups = {group.levels: group for group in split.groups}
        if tuple(levels) not in groups:
            raise InputError("No sitting is in that group any more.")
        name, sittings = groups[tuple(levels)].name, groups[tuple(levels)].sittings
    items = {pk: item for pk, item in dataset.items.items() if item.is_in(scale)}
    place = ""
    if story := where.get("story"):
        place = f"story {story}"
        stories = {pk: item for pk, item in dataset.items.items() if item.story == story}
        # The gate's answer explains a 0 on the others.
        items = {
            pk: item
            for pk, item in stories.items()
            if pk in items or (scale.gate and item.role == scale.gate)
        }
    elif question := where.get("question"):
        items = {pk: item for pk, item in items.items() if str(pk) == question}
        place = "".join(f"story {item.story}, question {item.code}" for item in items.values())
    elif tag := where.get("tag"):
        place = f"{tag}: {where.get('value', '')}"
        items = {pk: item for pk, item in items.items() if item.tags.get(tag) == where.get("value")}
    elif where.get("varying"):
        place, sittings = "questions whose score varies", list(filter(is_repetition, sittings))
        varying = varying_questions(dataset, scale, sittings)
        items = {pk: item for pk, item in items.items() if pk in varying}
    order = {pk: at for at, pk in enumerate(items)}
    answers = [
        Answered(sitting, items[reply.item], reply)
        for sitting in sittings
        for reply in sitting.replies
        if reply.item in items and scale.criterion in reply.scores
    ]
    answers.sort(key=lambda answer: (order[answer.reply.item], answer.reply.wording))
    return Trace(name, place, sittings, answers)
