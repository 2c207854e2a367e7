"""Whether a test is ready to be asked, and where a study's step "Tests" stands."""

import re
from collections.abc import Collection, Iterable, Iterator

from django.urls import reverse

from runs.models import StoryText, Test, Wording
from runs.models.vocabulary import language_name
from tomlab.core.text import counted, listed
from tomlab.errors import InputError
from tomlab.labs.models import Membership
from tomlab.labs.navigation import Standing
from tomlab.tables.grid import quoted

_PLACEHOLDER = re.compile(r"\[\[[^\[\]]+]]")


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
