"""Telling which sitting a row is: by its id or repetition, or else by its place in its file."""

from collections import Counter, defaultdict
from itertools import count
from typing import NamedTuple

from runs.uploads.choices import Choices
from runs.uploads.erased import Erased
from runs.uploads.naming import repetition_in_name
from runs.uploads.parts import digest
from runs.uploads.reading import Reading
from runs.uploads.rows import FileSitting
from runs.uploads.sittings import Incoming, Key
from tomlab.tables.grid import quoted

_JOINED = (
    "Its respondents are joined to those with the same number in another file. Each survey counts "
    "from 1, so these may be different people. If so, choose another column as the respondent's "
    "id, or give each file its own source."
)


class Labels(NamedTuple):
    """The stored sittings: their ids, and the labels of those with an origin or fingerprint."""

    ids: dict[Key, int]
    by_mark: dict[tuple[Key, str], str]
    erased: Erased


def label_sittings(readings: list[Reading], choices: Choices, stored: Labels) -> list[Incoming]:
    """Label each sitting, and join those that several files share."""
    found: list[tuple[Reading, Incoming]] = []
    namesakes: Counter[str] = Counter()
    for reading in readings:
        namesakes[reading.place] += 1
        repetition = reading.own.repetition or choices.repetition
        for group in _by_source_and_language(reading):
            for turn, incoming in enumerate(group):
                label = _given_label(incoming.read, repetition, turn)
                incoming.key = incoming.key._replace(label=label)
            unnamed = [s for s in group if not (s.read.respondent or s.read.repetition)]
            _recognise(unnamed, [reading.place, namesakes[reading.place]], stored)
            found += [(reading, incoming) for incoming in group]
    _number_the_rest(found, {*stored.ids, *(incoming.key for _, incoming in found)})
    joined: dict[Key, Incoming] = {}
    for reading, incoming in found:
        reading.labels.append(incoming.key.label)
        if (first := joined.setdefault(incoming.key, incoming)) is not incoming:
            is_numbered = reading.part.tool and incoming.read.respondent.isdecimal()
            if (
                is_numbered
                and first.stories != incoming.stories
                and _JOINED not in reading.warnings
            ):
                reading.warnings.append(_JOINED)
            reading.problems += _join(first, incoming)
    return list(joined.values())


def _by_source_and_language(reading: Reading) -> list[list[Incoming]]:
    stories = {item.story for sitting in reading.sittings for item in sitting.answers}
    groups = defaultdict(list)
    for sitting in reading.sittings:
        key = Key(sitting.source or reading.source, sitting.language, "")
        groups[key].append(Incoming(key, reading.place, sitting, stories))
    return list(groups.values())


def _given_label(sitting: FileSitting, repetition: int | None, turn: int) -> str:
    if not sitting.respondent:
        return sitting.repetition or (str(repetition + turn) if repetition else "")
    again = sitting.repetition or str(repetition or 1)
    return sitting.respondent if again == "1" else f"{sitting.respondent} #{again}"[:200]


def _recognise(unnamed: list[Incoming], file: list[object], stored: Labels) -> None:
    """Under another name, a file is a longer export if it begins with the same rows.

    One row is not enough: a model may well give the same answers in two repetitions.
    """
    so_far, same = "", []
    for turn, incoming in enumerate(unnamed):
        read = incoming.read
        texts = sorted((item.pk, answer.text.strip()) for item, answer in read.answers.items())
        so_far = incoming.fingerprint = digest([so_far, texts or read.total])
        incoming.origin = digest([*file, turn])
        same.append(stored.by_mark.get((incoming.key, so_far), ""))
    erased = [stored.erased.had_the_rows_down_to(incoming) for incoming in unnamed]
    is_longer_export = len(same) > 1 and all(same[turn] or erased[turn] for turn in (0, 1))
    for incoming, twin, was_erased in zip(unnamed, same, erased, strict=True):
        incoming.repeats_erased_row = was_erased and is_longer_export and not incoming.key.label
        if not incoming.key.label:
            label = stored.by_mark.get((incoming.key, incoming.origin), "")
            incoming.key = incoming.key._replace(label=label or twin * is_longer_export)
            incoming.twin = twin


def _number_the_rest(found: list[tuple[Reading, Incoming]], taken: set[Key]) -> None:
    for reading, incoming in found:
        if not incoming.key.label and len(reading.sittings) == 1:
            number = repetition_in_name(reading.part)
            key = incoming.key._replace(label=str(number))
            if number is not None and key not in taken:
                incoming.key, incoming.twin = key, ""
                taken.add(key)
    numbers: dict[Key, count[int]] = defaultdict(lambda: count(1))
    for _, incoming in found:
        if not (group := incoming.key).label:
            keys = (group._replace(label=str(number)) for number in numbers[group])
            incoming.key = next(key for key in keys if key not in taken)


def _join(first: Incoming, second: Incoming) -> list[str]:
    ours, theirs = first.read, second.read
    clashes = ["the total"] if len({ours.total, theirs.total} - {None}) > 1 else []
    for item, answer in theirs.answers.items():
        earlier = ours.answers.get(item)
        if not earlier or not earlier.text or (earlier.text == answer.text and not earlier.scores):
            ours.answers[item] = answer
        elif answer.text and (
            answer.text != earlier.text or answer.scores not in ((), earlier.scores)
        ):
            clashes.append(item.name)
    ours.attributes = {**theirs.attributes, **ours.attributes}
    ours.total = theirs.total if ours.total is None else ours.total
    if theirs.finished is not None:
        choose = any if first.stories == second.stories else all  # two exports, or two halves
        ours.finished = choose(
            said for said in (ours.finished, theirs.finished) if said is not None
        )
    first.stories = first.stories | second.stories
    return [
        f"{first.place} and {second.place} both have a sitting {quoted(first.key.label)} of "
        f"{quoted(first.key.source)}, but differ in {clash}. Give each its own repetition."
        for clash in clashes[:1]
    ]
