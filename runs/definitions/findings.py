"""What checking a test finds, and where. A file and the editor each name places their own way."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.urls import reverse

from runs.definitions.outlines import Outline
from runs.models import StoryText, Test, Wording
from runs.models.vocabulary import language_name
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.models import Membership
from tomlab.labs.navigation import Standing
from tomlab.tables.grid import quoted

_PLACEHOLDER = re.compile(r"\[\[[^\[\]]+]]")


class Place(NamedTuple):
    """Positions in an outline, and the name of a field there."""

    story: int | None = None
    question: int | None = None
    language: str = ""
    field: str = ""

    def at(self, field: str) -> "Place":
        return self._replace(field=field)


Locator = Callable[[Place], str]


class InvalidTestError(InputError):
    """Also says where the problems are, so that a form can mark those fields."""

    places: Sequence[Place] = ()


@dataclass
class Findings:
    locate: Locator
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was assumed, for the lead to confirm
    places: list[Place] = field(default_factory=list)

    def problem(self, place: Place, text: str) -> None:
        self.places.append(place)
        self.problems.append(f"{self.locate(place)}: {text}")

    def raise_problems(self) -> None:
        if self.problems:
            error = InvalidTestError(*dict.fromkeys(self.problems))
            error.places = self.places
            raise error


def by_ids(outline: Outline, filename: str = "") -> Locator:
    """Names a place like this: story "FP01", question "2", de, key."""

    def locate(place: Place) -> str:
        parts = [filename]
        if place.story is not None:
            story = outline.stories[place.story]
            parts.append(_named("story", story.id, place.story))
            if place.question is not None:
                parts.append(_named("question", story.questions[place.question].id, place.question))
        where = ", ".join(filter(None, [*parts, place.language, place.field])) or "the test"
        return where if filename else where[0].upper() + where[1:]

    return locate


def _named(noun: str, code: str, position: int) -> str:
    return f'{noun} "{code[:100]}"' if code.strip() else f"{noun} number {position + 1}"


def listed(names: Iterable[str], most: int = 8) -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest


def placeholder_in(wording: Wording) -> str:
    """The first [[words in double brackets]] that a respondent would read."""
    texts = [wording.story_text.text, wording.text, *wording.options]
    found = _PLACEHOLDER.search("\n".join(texts))
    return found[0] if found else ""


def placeholder_problems(wordings: Iterable[Wording]) -> Iterator[str]:
    if found := [(w.question.story.code, text) for w in wordings if (text := placeholder_in(w))]:
        yield (
            f"Words in double brackets, such as {quoted(found[0][1])}, are still to be filled in. "
            f"Replace them before anyone is asked, in: {listed(code for code, _ in found)}."
        )


def refuse_placeholders(wordings: Iterable[Wording]) -> None:
    if problems := list(placeholder_problems(wordings)):
        raise InputError(*problems)


def stories_left_out(test: Test, languages: Collection[str]) -> list[str]:
    """A warning for each of these languages that only some of the stories have."""
    texts = StoryText.objects.filter(story__test=test, is_current=True).order_by("story__position")
    has: dict[str, set[str]] = {}
    for code, language in texts.values_list("story__code", "language"):
        has.setdefault(code, set()).add(language)
    warnings = []
    for language in languages:
        lacking = [code for code in has if language not in has[code]]
        if 0 < len(lacking) < len(has):
            warnings.append(
                f"{len(lacking):,} of {len(has):,} stories {'is' if len(lacking) == 1 else 'are'} "
                f"not in {language_name(language)}, and so not asked in it: {listed(lacking)}."
            )
    return warnings


def standing(membership: Membership) -> Standing:
    study = membership.study
    if names := list(study.tests.values_list("name", flat=True)):
        return Standing("done", f"{counted(len(names), 'test')}: {listed(names, 4)}.")
    return Standing(
        "to do",
        "Take a test from the library, import your own, or write one.",
        "Add a test",
        reverse("tests", args=[study.slug]),
    )
