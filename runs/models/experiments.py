"""An experiment as plain data. Each version that it makes is stored as an ordinary story."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ORIGINAL = "original"
# The tags of each version's story.
SCENARIO, MODIFICATION, SLOTS, OPTIONS = "scenario", "modification", "slots", "option order"
EDITS = {"replace": "Replace", "insert before": "Insert before", "insert after": "Insert after"}


class DefinitionPart(BaseModel):
    """Of a test as a file holds it. An id such as 1 needs no quotation marks there."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Scenario(DefinitionPart):
    id: str
    text: str = Field(description="With slots in square brackets.")
    slots: dict[str, str] = {}


class QuestionTemplate(DefinitionPart):
    id: str
    text: str
    options: list[str] = []
    key: str


class Modification(DefinitionPart):
    name: str
    hypothesis: str = ""
    edit: Literal["replace", "insert before", "insert after"] = "replace"
    find: str = Field(default="", description="Whole words of the scenarios' templates.")
    text: str = ""
    everywhere: bool = Field(default=False, description="Or else the words must occur just once.")
    by_hand: dict[str, str] = Field(default={}, description="Whole templates, by scenario id.")
    left_out: list[str] = Field(default=[], description="Scenario ids.")


class Experiment(DefinitionPart):
    language: str = "en"
    swap: list[str] = Field(default=[], description="Two slots that trade their values.")
    rotate_options: bool = True
    questions: list[QuestionTemplate]
    modifications: list[Modification] = []
    scenarios: list[Scenario]

    def hypotheses(self) -> dict[str, str]:
        """By condition, the original first."""
        return {ORIGINAL: "", **{one.name: one.hypothesis for one in self.modifications}}
