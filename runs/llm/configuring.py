"""A run's settings. They are fixed when it starts, and stored in full as `Run.settings`."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from runs.llm.phrases import Phrases, default_phrases
from tomlab.errors import InputError

ASKING = {
    "alone": "Each question alone with its story",
    "conversation": "One conversation per story",
    "together": "All of a story's questions in one prompt",
}
GENERATION = "generation"  # a further way, which only the pages of story generation offer
VERSIONS = {
    "open": "Open: the question as it stands",
    "explain": "Explain: also asks for the reasons",
    "restricted": "Restricted: asks for only yes or no, a quote, or the bare answer",
}
FORMS = {"chat": "Chat", "completion": "Plain completion"}
INSTRUCTION_ROLES = {"user": "At the start of the prompt", "system": "As a system message"}
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")
_Settings = TypeVar("_Settings", bound=BaseModel)


class Manner(BaseModel):
    """What the runs of one grid share. None is unset: the server's own default applies."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    asking: Literal["alone", "conversation", "together", "generation"] = "alone"
    form: Literal["chat", "completion"] = "chat"
    instruction_role: Literal["user", "system"] = "user"
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    seed: int | None = Field(default=None, ge=0, le=2_000_000_000)
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    top_k: int | None = Field(default=None, ge=1, le=1_000_000)
    beams: int | None = Field(default=None, ge=1, le=64)
    option_probabilities: bool = False


class RunSettings(Manner):
    model: str = ""
    connection: str = ""  # its name then; empty if a command gave the address
    address: str = ""
    version: Literal["open", "explain", "restricted"] = "open"
    phrases: dict[str, Phrases]  # by language, for each that the run asks in

    def factors(self) -> dict[str, str]:
        factors = {"model": self.model, "prompt version": self.version, "asking": self.asking}
        if self.asking == GENERATION:
            factors = {"model": self.model}
        if self.temperature is not None:
            factors["temperature"] = f"{self.temperature:g}"
        if self.reasoning_effort:
            factors["reasoning effort"] = self.reasoning_effort
        return factors


def checked(kind: type[_Settings], values: dict[str, Any]) -> _Settings:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
        raise InputError(*problems) from None


def phrases_with(language: str, changes: Mapping[str, str]) -> Phrases:
    return checked(Phrases, {**default_phrases(language).model_dump(), **changes})
