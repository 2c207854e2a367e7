"""A sitting as the files have it, with a response to every question."""

from dataclasses import dataclass, field
from typing import NamedTuple

from runs.definitions.schemes import SkipRule
from runs.responses import Response
from runs.uploads.cells import is_plain_no
from runs.uploads.choices import Choices
from runs.uploads.questions import Item, Questions
from runs.uploads.rows import Answer, FileSitting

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
    place: str
    read: FileSitting
    stories: set[str]  # those that its files have a place for
    origin: str = ""  # these four are for a sitting without an id
    fingerprint: str = ""
    twin: str = ""  # the label of a stored one with the same answers
    repeats_erased_row: bool = False
    responses: dict[Item, tuple[str, str]] = field(default_factory=dict)  # text and status
    scores: list[tuple[Item, str, int]] = field(default_factory=list)
    stored_as: int | None = None
    fills: dict[Item, int] = field(default_factory=dict)  # the stored responses that it may fill
    new_factors: dict[str, str] = field(default_factory=dict)

    @property
    def factors(self) -> dict[str, str]:
        factors = {name: value for name, value in self.read.attributes.items() if value}
        if self.read.finished is not None:
            factors["finished"] = "yes" if self.read.finished else "no"
        return factors

    @property
    def amends(self) -> bool:
        return bool(self.scores or self.fills or self.new_factors)


def complete(incoming: Incoming, questions: Questions, choices: Choices) -> None:
    """Give the sitting a response to all that it was asked."""
    read = incoming.read
    if not incoming.stories:  # totals only
        return
    # Whoever broke off never saw the questions that they left empty.
    empty = BLANK if choices.empty_means_blank and read.finished is not False else MISSING
    for item in questions.asked_in(read.language):
        answer = read.answers.get(item)
        if answer is not None:
            incoming.responses[item] = answer.text, _status(answer, empty)
            if answer.text:
                incoming.scores += [(item, *score) for score in answer.scores]
        elif item.story in incoming.stories or not choices.absent_not_asked:
            incoming.responses[item] = "", MISSING
    if rule := questions.test.scheme.skip:
        _skip_follow_ups(incoming, rule, questions)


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
