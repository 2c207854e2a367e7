"""The questions on a page, and what is wrong with their answers. Stores nothing."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from django.utils.translation import gettext as _

from runs.definitions.models import Question, Wording
from runs.definitions.vocabulary import says_yes
from runs.llm.phrases import yes_and_no
from runs.portal.route import Route, Step
from tomlab.tables import MAX_ANSWER_CHARACTERS

_NUMBERED_LINE = re.compile(r"^\s*\(?(\w{1,3})[.):]\s+\S.*$", re.MULTILINE)


@dataclass
class Prompt:
    """One question as a page shows it, with the answer so far."""

    name: str  # of its form field
    text: str
    options: list[str] = field(default_factory=list)  # as they are stored
    labels: list[str] = field(default_factory=list)  # as they are shown
    widget: Literal["area", "line", "number"] = "area"  # where there are no options
    is_optional: bool = False
    answer: str = ""
    error: str = ""

    @property
    def choices(self) -> list[tuple[str, bool]]:
        return [
            (label, bool(option) and option == self.answer)
            for label, option in zip(self.labels or self.options, self.options, strict=True)
        ]

    @property
    def is_empty(self) -> bool:
        return not self.answer.strip()

    @property
    def can_be_stored(self) -> bool:
        return len(self.answer) <= MAX_ANSWER_CHARACTERS

    @property
    def fingerprint(self) -> str:
        """A form sends it back, so that an answer that was left as shown can be told."""
        return _fingerprint(self.answer)

    def take(self, posted: Mapping[str, str]) -> None:
        """A field that was not sent or not touched, or an unknown option, changes nothing."""
        if self.name not in posted:
            return
        sent = posted[self.name]
        if self.options:
            answer = {str(at): o for at, o in enumerate(self.options)}.get(sent, self.answer)
        else:
            # Browsers send CRLF for every line break, which would mark an answer as a person's.
            answer = sent.replace("\r\n", "\n").replace("\0", "")
        # A forgotten tab would otherwise undo what was answered elsewhere since.
        if posted.get(f"{self.name}-shown") != _fingerprint(answer):
            self.answer = answer


def _fingerprint(answer: str) -> str:
    return hashlib.sha256(answer.encode()).hexdigest()[:16]


def wordings_due(step: Step, answers: Mapping[int, str]) -> list[int]:
    """The step's wordings, less those that a "no" skips."""
    gate = answers.get(step.gate or 0, "")
    skipped = step.follow_ups if says_yes(gate) is False else []
    return [wording for wording in step.wordings if wording not in skipped]


def is_shown(step: Step, answers: Mapping[int, str]) -> bool:
    return step.kind != "story" or bool(wordings_due(step, answers))


def step_after(route: Route, number: int, answers: Mapping[int, str]) -> int | None:
    later = range(number + 1, len(route.steps))
    return next((at for at in later if is_shown(route.steps[at], answers)), None)


def step_before(route: Route, number: int, answers: Mapping[int, str]) -> int:
    earlier = reversed(range(number))
    return next((at for at in earlier if is_shown(route.steps[at], answers)), 0)


def load_wordings(ids: Sequence[int]) -> list[Wording]:
    found = Wording.objects.select_related("question", "story_text").in_bulk(ids)
    return [found[pk] for pk in ids]


def prompts_of(step: Step, wordings: Sequence[Wording], answers: Mapping[int, str]) -> list[Prompt]:
    if step.check:
        return [Prompt("check", step.check.text, step.check.options)]
    return [prompt_of(w, answers.get(w.pk, ""), is_gate=w.pk == step.gate) for w in wordings]


def prompt_of(wording: Wording, answer: str = "", *, is_gate: bool = False) -> Prompt:
    kind, story = wording.question.type, wording.story_text
    options = list(wording.options)
    if is_gate and not any(says_yes(option) is False for option in options):
        # Only a plain choice can decide what is asked next.
        options = list(yes_and_no(story.language) or yes_and_no("en"))
    elif kind == Question.Type.YES_NO and not options:
        options = list(yes_and_no(story.language))
    prompt = Prompt(f"q{wording.pk}", wording.text, options, answer=answer)
    if kind == Question.Type.LINE:
        lines = {found[1]: found[0].strip() for found in _NUMBERED_LINE.finditer(story.text)}
        prompt.labels = [lines.get(option, option) for option in options]
    return prompt


def mark_faults(prompts: Sequence[Prompt], route: Route, *, may_be_empty: bool) -> bool:
    """Give each prompt its error, in the active language, and say whether there is any."""
    for prompt in prompts:
        words = 0 if prompt.options else len(prompt.answer.split())
        if not prompt.can_be_stored:
            prompt.error = _("This answer is too long to be saved. Please shorten it.")
        elif route.word_limit and words > route.word_limit:
            prompt.error = _("Please shorten this answer. Words: %(words)s of %(limit)s.") % {
                "words": words,
                "limit": route.word_limit,
            }
        elif prompt.is_empty and (route.require_answers or not may_be_empty):
            prompt.error = _("Please answer this question.")
    return any(prompt.error for prompt in prompts)
