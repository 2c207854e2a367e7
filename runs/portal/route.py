"""The pages that one participant goes through. Fixed at their start, whatever changes later."""

from typing import Literal

from tomlab.web.bodies import Body


class Check(Body):
    text: str
    options: list[str]
    accepted: list[int]


class Step(Body):
    kind: Literal["instructions", "story", "check"]
    label: str  # for the lead
    story: int = 0  # its place among this participant's stories, from 1
    wordings: list[int] = []
    gate: int | None = None  # the wording after whose "no" the follow-ups are not asked
    follow_ups: list[int] = []
    is_gate: bool = False
    check: Check | None = None


class Route(Body):
    steps: list[Step]
    can_go_back: bool
    require_answers: bool
    word_limit: int | None
    record_behaviour: bool

    @property
    def story_count(self) -> int:
        return max(step.story for step in self.steps)
