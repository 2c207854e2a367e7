"""The questions about a participant: demographics, eligibility and their group."""

from collections.abc import Mapping, Sequence
from typing import get_args

from django.utils.translation import gettext as _

from runs.portal.asking import Prompt
from runs.portal.phrases import demographic_question
from runs.portal.plan import OLDEST, Demographic, OnlinePlan, OwnQuestion

_LONGEST_ANSWER = 200


def about_prompts(plan: OnlinePlan, language: str) -> dict[str, Prompt]:
    """By the name under which each answer is kept."""
    prompts = {}
    for name in get_args(Demographic):
        is_needed = name == "age" and plan.needs_age
        if is_needed or name in plan.demographics:
            text, options = demographic_question(name)
            prompts[name] = Prompt(
                name.replace(" ", "-"),
                text,
                list(options),
                list(options.values()),
                widget="number" if name == "age" else "line",
                is_optional=not is_needed,
            )
    for place, own in enumerate(plan.questions):
        if own.purpose != "check":
            prompts[own.name] = Prompt(
                f"own{place}",
                own.text[language],
                _stored_options(plan, own),
                own.options.get(language, []),
                widget="line",
                is_optional=own.purpose == "about",
            )
    return prompts


def _stored_options(plan: OnlinePlan, question: OwnQuestion) -> list[str]:
    """Those of the run's first language, so that languages can be counted together."""
    return question.options.get(plan.languages[0], [])


def read_about(prompts: Mapping[str, Prompt], posted: Mapping[str, str]) -> dict[str, str] | None:
    """The answers that were given; or None, and the prompts say what to mend."""
    for prompt in prompts.values():
        prompt.take(posted)
        prompt.answer = prompt.answer.strip()
        if prompt.is_empty:
            prompt.error = "" if prompt.is_optional else _("Please answer this question.")
        elif len(prompt.answer) > _LONGEST_ANSWER:
            prompt.error = _("This answer is too long to be saved. Please shorten it.")
        elif prompt.widget == "number":
            if prompt.answer.isdecimal() and 0 < int(prompt.answer) <= OLDEST:
                prompt.answer = str(int(prompt.answer))
            else:
                prompt.error = _("Please give your age as a whole number, such as 34.")
    if any(prompt.error for prompt in prompts.values()):
        return None
    return {name: prompt.answer for name, prompt in prompts.items() if prompt.answer}


def is_eligible(plan: OnlinePlan, about: Mapping[str, str]) -> bool:
    if "age" in about and int(about["age"]) not in plan.eligible_ages:
        return False
    return all(
        about.get(own.name) in _at(_stored_options(plan, own), own.accepted)
        for own in plan.questions
        if own.purpose == "eligibility"
    )


def _at(options: Sequence[str], places: Sequence[int]) -> list[str]:
    return [options[place] for place in places]


def group_by_age(plan: OnlinePlan, about: Mapping[str, str]) -> str:
    age = int(about.get("age", -1))
    return next((group.name for group in plan.groups if age in group.ages), "")


def factors_in(plan: OnlinePlan, about: Mapping[str, str]) -> dict[str, str]:
    names = [own.name for own in plan.questions if own.purpose == "factor"]
    return {name: about[name] for name in names if name in about}
