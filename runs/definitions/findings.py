"""What checking a test finds, and where. A file and the editor each name places their own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from runs.definitions.outline import Outline
from tomlab.errors import InputError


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
