"""All that a lead settles about an online run."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints

from runs.definitions.models import Test
from runs.definitions.readiness import placeholder_problems
from runs.definitions.vocabulary import language_name
from tomlab.web.bodies import Body

OLDEST = 120
Demographic = Literal["age", "gender", "education", "first language"]
# These name a participant's columns and factors already.
_RESERVED = frozenset(
    {"age", "gender", "education", "first language", "group", "condition", "finished", "language"}
    | {"id", "test", "source", "run", "sitting", "state", "seconds", "flags", "code"}
)


def _text(longest: int, shortest: int = 0) -> StringConstraints:
    return StringConstraints(
        strip_whitespace=True, min_length=shortest, max_length=longest, pattern=r"^[^\x00]*$"
    )


_Name = Annotated[str, _text(50, 1)]
_Line = Annotated[str, _text(500)]
_Prose = Annotated[str, _text(50_000)]
_Age = Annotated[int, Field(ge=0, le=OLDEST)] | None
_Parameter = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,50}$")]


class PageTexts(Body):
    title: _Line
    consent: _Prose = Field(description="The information that participants agree to.")
    instructions: _Prose = ""
    debrief: _Prose = ""


class OwnQuestion(Body):
    """A question of the lead's. Its answers never reach raters."""

    name: _Name
    purpose: Literal["about", "factor", "eligibility", "check"] = "about"
    text: dict[str, _Line] = Field(description="By language.")
    options: dict[str, list[Annotated[str, _text(200, 1)]]] = Field(
        default={}, description="By language, in one order. Without any, the answer is typed."
    )
    accepted: list[int] = Field(default=[], description="The options that pass, counted from 0.")


class Condition(Body):
    name: _Name
    instructions: dict[str, _Prose] = Field(default={}, description="Added to the common ones.")


class Group(Body):
    """People join a group by their age or, where it has no ages, by a link of its own."""

    name: _Name
    min_age: _Age = None
    max_age: _Age = None

    @property
    def ages(self) -> range:
        if self.min_age is None and self.max_age is None:
            return range(0)
        return _ages(self.min_age, self.max_age)


class OnlinePlan(Body):
    contact: Annotated[str, _text(1000)] = Field(description="Who answers participants' questions.")
    languages: list[str] = Field(max_length=50)
    assign_language: bool = Field(default=False, description="In balance; otherwise people choose.")
    texts: dict[str, PageTexts] = Field(default={}, description="By language; default: templates.")

    demographics: list[Demographic] = []
    min_age: _Age = None
    max_age: _Age = None
    questions: list[OwnQuestion] = Field(default=[], max_length=50)
    groups: list[Group] = Field(default=[], max_length=50)
    conditions: list[Condition] = Field(default=[], max_length=50)

    shuffle: bool = False
    one_at_a_time: bool = Field(default=False, description="And no way back.")
    skip_after_no: bool = False
    require_answers: bool = False
    word_limit: int | None = Field(default=None, ge=1, le=10_000)
    attention_checks: int = Field(default=0, ge=0, le=3)
    record_behaviour: bool = Field(default=True, description="Pasting, and leaving the tab.")

    access: Literal["link", "personal", "panel"] = "link"
    quota: int | None = Field(default=None, ge=1, le=1_000_000)
    idle_minutes: int = Field(default=1440, ge=5, le=525_600)
    id_parameter: _Parameter = "PROLIFIC_PID"
    study_parameter: _Parameter = "STUDY_ID"
    session_parameter: _Parameter = "SESSION_ID"
    completion_code: Annotated[str, _text(50)] = Field(default="", description="Default: one each.")
    completion_url: _Line = ""
    screen_out_url: _Line = ""

    @property
    def needs_age(self) -> bool:
        limits = (self.min_age, self.max_age)
        return limits != (None, None) or any(group.ages for group in self.groups)

    @property
    def eligible_ages(self) -> range:
        return _ages(self.min_age, self.max_age)

    @property
    def panel_parameters(self) -> tuple[str, str, str]:
        return self.id_parameter, self.study_parameter, self.session_parameter

    @property
    def has_next_part(self) -> bool:
        """Whether the completion address is the link of another online run."""
        return urlsplit(self.completion_url).path.startswith("/take-part/")

    def consent_text(self, language: str) -> str:
        return f"{self.texts[language].consent}\n\n{self.contact}"

    def instructions(self, language: str, condition: str) -> str:
        common = self.texts[language].instructions if language in self.texts else ""
        own = [c.instructions.get(language, "") for c in self.conditions if c.name == condition]
        return "\n\n".join(filter(None, [common, *own]))


def _ages(youngest: int | None, oldest: int | None) -> range:
    return range(youngest or 0, (OLDEST if oldest is None else oldest) + 1)


def problems_of(plan: OnlinePlan, test: Test) -> Iterator[str]:
    if not plan.contact:
        yield "Contact: say whom participants can ask, such as a name and an e-mail address."
    yield from _language_problems(plan, test)
    if plan.skip_after_no and not test.scheme.skip:
        yield f'Skipping: the scheme of "{test}" has no follow-up questions to skip.'
    if not plan.eligible_ages:
        yield "Age: the youngest age is above the oldest."
    yield from _group_problems(plan.groups)
    for plural in ("questions", "groups", "conditions"):
        names = Counter(part.name.casefold() for part in getattr(plan, plural))
        for name in (name for name, count in names.items() if count > 1):
            yield f'{plural.capitalize()}: two are called "{name}". Give each its own name.'
    for question in plan.questions:
        for problem in _question_problems(question, plan.languages):
            yield f'Question "{question.name}": {problem}'
    if len({*plan.panel_parameters, "lang", "g"}) < 5:
        yield 'Panel: give the three parameters different names, other than "lang" and "g".'
    for label, url in (("Completion", plan.completion_url), ("Screen-out", plan.screen_out_url)):
        if url and not _is_web_address(url):
            yield f"{label} address: give the whole address, beginning with https://."


def _language_problems(plan: OnlinePlan, test: Test) -> Iterator[str]:
    known = test.languages()
    if not plan.languages:
        yield "Languages: choose at least one."
    for language in plan.languages:
        if language not in known:
            yield f'Languages: "{test}" is not in "{language}". It has: {", ".join(known)}.'
        elif not (plan.texts[language].title and plan.texts[language].consent):
            yield f"{language_name(language)}: give a title, and the text that people agree to."
        yield from placeholder_problems(test.current_wordings(language))


def _group_problems(groups: list[Group]) -> Iterator[str]:
    for place, group in enumerate(groups):
        if not _ages(group.min_age, group.max_age):
            yield f'Groups: in "{group.name}", the youngest age is above the oldest.'
        for other in groups[:place]:
            if set(group.ages) & set(other.ages):
                yield f'Groups: the ages of "{other.name}" and "{group.name}" overlap.'


def _question_problems(question: OwnQuestion, languages: list[str]) -> Iterator[str]:
    if question.name.casefold() in _RESERVED:
        yield "tomlab uses this name itself. Choose another."
    for language in languages:
        if not question.text.get(language):
            yield f"write it in {language_name(language)} too."
    counts = {len(question.options.get(language, ())) for language in languages} or {0}
    if len(counts) > 1:
        yield "give it the same options, in the same order, in every language."
    elif min(counts) < 2 and (min(counts) or question.purpose != "about"):
        yield "give it at least two options."
    elif question.purpose in ("eligibility", "check") and not (
        question.accepted and set(question.accepted) < set(range(min(counts)))
    ):
        yield "mark the options that pass, and leave at least one that does not."


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and len(url.split()) == 1
