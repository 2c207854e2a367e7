"""What a column can be used for, and the layout that follows from its columns' uses."""

from collections import defaultdict
from enum import Enum
from typing import NamedTuple

from runs.uploads.questions import Questions
from tomlab.errors import InputError

PLAIN_USES = {
    "ignore": "Leave out",
    "respondent": "Respondent's id",
    "attribute": "Participant attribute",
    "finished": "Whether they finished",
    "total": "Total score",
    "source": "Source",
    "repetition": "Repetition",
    "language": "Language",
    "story": "The row's story",
    "question": "The row's question",
    "story-text": "Story text, to compare",
    "status": "Status of the answer",
}
_REPEATABLE = ("ignore", "attribute", "finished")


class Use(NamedTuple):
    """`item` is a question's name, "#2" for the row's story's second, or "" for the row's own."""

    kind: str  # one of PLAIN_USES, "answer", "question-text" or "score"
    item: str = ""
    criterion: str = ""

    def __str__(self) -> str:
        word = f"score({self.criterion})" if self.criterion else self.kind
        return f"{word}:{self.item}" if self.item else word


IGNORE = Use("ignore")


class Layout(Enum):
    PER_ANSWER = "a row per answer"
    PER_STORY = "a row per story"
    PER_RESPONDENT = "a row per respondent"
    TOTALS = "totals only"


def parse_use(text: str, questions: Questions) -> Use:
    """Read what `str(use)` writes. A question's id alone means its answer."""
    word, _, item = text.strip().partition(":")
    if word in PLAIN_USES and not item:
        return Use(word)
    criteria = {f"score({c.name})": c.name for c in questions.test.scheme.criteria}
    if word in criteria:
        use = Use("score", item, criteria[word])
    elif word in ("answer", "question-text"):
        use = Use(word, item)
    else:
        use = Use("answer", text.strip() or "?")
    if not use.item or (use.item[0] == "#" and use.item[1:].isdecimal()):
        return use
    if len(found := questions.with_id(use.item)) == 1:
        return use._replace(item=found[0].name)
    raise InputError(
        f'"{text}" is not a use for a column. Give a question, such as {questions.items[0].name}, '
        f"or one of: {', '.join([*PLAIN_USES, 'answer', *criteria])}."
    )


def layout_of(uses: list[Use]) -> Layout | None:
    layouts = [_layout_with(use) for use in uses if use.kind == "answer"]
    if layouts:
        return max(layouts, key=layouts.count)
    return Layout.TOTALS if Use("total") in uses else None


def _layout_with(use: Use) -> Layout:
    if not use.item:
        return Layout.PER_ANSWER
    return Layout.PER_STORY if use.item.startswith("#") else Layout.PER_RESPONDENT


def check_uses(place: str, headers: list[str], uses: list[Use], questions: Questions) -> None:
    layout, problems = layout_of(uses), []
    claimed = defaultdict(list)
    for header, use in zip(headers, uses, strict=True):
        claimed[use].append(f'"{header}"')
        if use.kind in ("answer", "score") and _layout_with(use) != layout and layout:
            problems.append(
                f'{place}: column "{header}" is used as in a file with {_layout_with(use).value}, '
                f"but this one has {layout.value}. Change its use, or leave it out."
            )
    problems += [
        f"{place}: the columns {' and '.join(names)} have the same use ({use}). Leave one out."
        for use, names in claimed.items()
        if len(names) > 1 and use.kind not in _REPEATABLE
    ]
    if layout == Layout.PER_STORY and Use("story") not in uses and len(questions.stories) > 1:
        problems.append(f'{place} needs a column "story_id" to say which story each row answers.')
    if layout == Layout.PER_ANSWER and not {Use("story"), Use("question")} & set(uses):
        problems.append(f'{place} needs a column "question_id" to say what each row answers.')
    if problems:
        raise InputError(*problems)
