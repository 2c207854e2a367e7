"""A test as plain data: what every importer makes, and what a YAML file holds."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from runs.definitions.schemes import DEFAULT_SCHEME, Scheme, built_in_scheme
from runs.variants.templates import Experiment

_Code = Annotated[str, Field(min_length=1, max_length=100)]
_Language = Annotated[str, Field(min_length=1, max_length=20)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class WordingOutline(_Part):
    text: str = Field(min_length=1)
    options: list[str] = []
    key: str = ""
    alternatives: list[str] = []
    guidance: str = ""
    examples: dict[int, list[str]] = {}


class QuestionOutline(_Part):
    id: _Code
    role: str = Field(default="", max_length=100)
    type: Literal["open", "yes-no", "choice", "blank", "line"] = "open"
    tags: dict[str, str] = {}
    wordings: dict[_Language, WordingOutline] = Field(min_length=1)


class StoryOutline(_Part):
    id: _Code
    kind: str = Field(default="", max_length=100)
    tags: dict[str, str] = {}
    text: dict[_Language, str] = Field(min_length=1)
    questions: list[QuestionOutline] = Field(min_length=1)


class Outline(_Part):
    format: int = Field(default=1, ge=1, le=1)
    name: str = Field(default="", max_length=200)
    description: str = ""
    provenance: str = ""
    scheme: str | Scheme = DEFAULT_SCHEME
    optional_criteria: list[str] = []
    drop_failed_controls: bool = False
    experiment: Experiment | None = None  # if there is one, it makes the stories
    stories: list[StoryOutline] = []

    def resolved_scheme(self) -> Scheme:
        return built_in_scheme(self.scheme) if isinstance(self.scheme, str) else self.scheme

    def languages(self) -> list[str]:
        return list(dict.fromkeys(language for story in self.stories for language in story.text))

    def question_count(self) -> int:
        return sum(len(story.questions) for story in self.stories)


def fingerprint(part: BaseModel, *, without: str = "") -> str:
    """Changes whenever `part` does, so that an edit can say which state it started from."""
    content = json.dumps(part.model_dump(mode="json", exclude={without}), sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:20]
