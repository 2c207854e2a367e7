"""From what the files hold to sittings with a label, and a response for every question."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from runs.definitions.schemes import SkipRule
from runs.responses import Response
from runs.uploads.cells import is_plain_no
from runs.uploads.choices import Choices
from runs.uploads.naming import repetition_in_name
from runs.uploads.parts import digest
from runs.uploads.questions import Item, Questions
from runs.uploads.reading import Reading
from runs.uploads.rows import Answer, FileSitting
from tomlab.tables.grid import quoted

ANSWERED, BLANK, SKIPPED, MISSING = (
    Response.Status(name).value for name in ("answered", "blank", "skipped", "missing")
)
_WITH_TEXT = (ANSWERED, "truncated", "refused")


class Key(NamedTuple):
    source: str
    language: str
    label: str


@dataclass
class Incoming:
    key: Key
    origin: str
    place: str
    read: FileSitting
    stories: set[str]  # those that its files have a place for
    responses: dict[Item, tuple[str, str]] = field(default_factory=dict)  # text and status
    scores: list[tuple[Item, str, int]] = field(default_factory=list)
    stored_as: int | None = None

    @property
    def factors(self) -> dict[str, str]:
        factors = {name: value for name, value in self.read.attributes.items() if value}
        if self.read.finished is not None:
            factors["finished"] = "yes" if self.read.finished else "no"
        return factors

    @property
    def scores_digest(self) -> str:
        return (
            digest(sorted((item.pk, *rest) for item, *rest in self.scores)) if self.scores else ""
        )


def label_sittings(
    readings: list[Reading], choices: Choices, taken: set[Key], origins: dict[tuple[Key, str], str]
) -> list[Incoming]:
    """Label each sitting by its id or repetition, and join those that several files share.

    One with neither is known by its place in its file, so that identical files stay apart.
    """
    found: list[tuple[Reading, Incoming]] = []
    namesakes: Counter[str] = Counter()
    for reading in readings:
        namesakes[reading.place] += 1
        stories = {item.story for sitting in reading.sittings for item in sitting.answers}
        turns: dict[Key, count[int]] = defaultdict(count)
        for sitting in reading.sittings:
            group = Key(sitting.source or reading.source, sitting.language, "")
            turn = next(turns[group])
            label = _given_label(sitting, reading.own.repetition or choices.repetition, turn)
            has_id = sitting.respondent or sitting.repetition
            origin = "" if has_id else digest([reading.place, namesakes[reading.place], turn])
            key = group._replace(label=label or origins.get((group, origin), ""))
            found.append((reading, Incoming(key, origin, reading.place, sitting, stories)))
    _number_the_rest(found, taken | {incoming.key for _, incoming in found})
    joined: dict[Key, Incoming] = {}
    for reading, incoming in found:
        reading.labels.append(incoming.key.label)
        if (first := joined.setdefault(incoming.key, incoming)) is not incoming:
            reading.problems += _join(first, incoming)
    return list(joined.values())


def _given_label(sitting: FileSitting, repetition: int | None, turn: int) -> str:
    if not sitting.respondent:
        return sitting.repetition or (str(repetition + turn) if repetition else "")
    again = sitting.repetition or str(repetition or 1)
    return sitting.respondent if again == "1" else f"{sitting.respondent} #{again}"[:200]


def _number_the_rest(found: list[tuple[Reading, Incoming]], taken: set[Key]) -> None:
    for reading, incoming in found:
        if not incoming.key.label and len(reading.sittings) == 1:
            number = repetition_in_name(reading.part)
            if (
                number is not None
                and (key := incoming.key._replace(label=str(number))) not in taken
            ):
                incoming.key = key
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
        elif answer.text and (answer.text, answer.scores or earlier.scores) != earlier[0:3:2]:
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


def complete(incoming: Incoming, questions: Questions, choices: Choices) -> int:
    """Give the sitting a response to all that it was asked. Count the scores with no answer."""
    read, unanswered = incoming.read, 0
    if not incoming.stories:  # totals only
        return 0
    # Whoever broke off never saw the questions that they left empty.
    empty = BLANK if choices.empty_means_blank and read.finished is not False else MISSING
    for item in questions.asked_in(read.language):
        answer = read.answers.get(item)
        if answer is not None:
            incoming.responses[item] = answer.text, _status(answer, empty)
            if answer.text:
                incoming.scores += [(item, *score) for score in answer.scores]
            else:
                unanswered += bool(answer.scores)
        elif item.story in incoming.stories or not choices.absent_not_asked:
            incoming.responses[item] = "", MISSING
    if rule := questions.test.scheme.skip:
        _skip_follow_ups(incoming, rule, questions)
    return unanswered


def _status(answer: Answer, empty: str) -> str:
    if answer.text:
        return answer.status if answer.status in _WITH_TEXT else ANSWERED
    return empty if answer.status in ("", ANSWERED) else answer.status


def _skip_follow_ups(incoming: Incoming, rule: SkipRule, questions: Questions) -> None:
    responses = incoming.responses
    for item, (text, _) in list(responses.items()):
        if item.role == rule.after and is_plain_no(text):
            for later in questions.stories[item.story]:
                if later.role in rule.roles and responses.get(later) in (
                    ("", MISSING),
                    ("", BLANK),
                ):
                    responses[later] = "", SKIPPED
