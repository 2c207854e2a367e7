"""Updating a test from a file: what it becomes, and what the preview says will change."""

from runs.definitions.experiment_checks import with_experiment
from runs.definitions.outlines import Outline, StoryOutline
from runs.definitions.tests import MANUAL_PARTS
from runs.definitions.validation import validated
from runs.models.vocabulary import language_name
from tomlab.core.text import listed
from tomlab.errors import InputError


def updated(test: Outline, file: Outline) -> Outline:
    """A file replaces what the test has in the file's languages, and leaves the others."""
    others, stories = _other_languages(test, file), file.stories
    if test.experiment and file.experiment:
        if others:
            raise InputError(
                f"An experiment has one language, and this one is in {language_name(others[0])}. "
                "Import the file as a new test."
            )
        if not file.experiment.modifications:  # a sheet of scenarios has no place for them
            kept = {"modifications": test.experiment.modifications}
            file = with_experiment(file, file.experiment.model_copy(update=kept))
            stories = file.stories
    elif others:
        given = {story.id: story for story in file.stories}
        joined = [_joined(story, given.pop(story.id, None), others) for story in test.stories]
        stories = [story for story in joined if story.text] + list(given.values())
    return validated(test.model_copy(update={"stories": stories, "experiment": file.experiment}))


def changes(test: Outline, file: Outline, after: Outline) -> list[str]:
    """`after` is what `updated` made of the two."""
    old, new = ({story.id: story for story in outline.stories} for outline in (test, after))
    kept = [code for code in new if code in old]
    groups: dict[str, list[str]] = {}
    languages = list(dict.fromkeys(test.languages() + after.languages()))
    for language in languages:
        was, now = _in_language(test, language), _in_language(after, language)
        where = f" in {language_name(language)}" if len(languages) > 1 else ""
        groups[f"Added{where}"] = [code for code in now if code not in was]
        groups[f"Changed{where}"] = [code for code in now if was.get(code, now[code]) != now[code]]
        groups[f"Removed{where}"] = [code for code in was if code not in now]
    groups["Questions removed"] = [
        f"{code}.{asked.id}"
        for code in kept
        for asked in old[code].questions
        if all(asked.id != other.id for other in new[code].questions)
    ]
    for part in MANUAL_PARTS:
        name = "Keys" if part == "key" else part.capitalize()
        groups[f"{name} removed"] = [code for code in kept if _loses(old[code], new[code], part)]
    found = [f"{what}: {listed(codes, 30)}." for what, codes in groups.items() if codes]
    if kept != [code for code in old if code in new]:
        found.append("The stories' order changes.")
    if test.experiment != after.experiment:
        found.insert(0, "The templates become those of the file.")
    found = found or ["The file's stories are the same as the test's."]
    if others := _other_languages(test, file):
        found.append(
            f"The file has no {listed(map(language_name, others))}, which stays as it is. So do "
            "the stories' order, kinds, roles, types and tags."
        )
    return found


def _other_languages(test: Outline, file: Outline) -> list[str]:
    own = file.languages()
    return [language for language in test.languages() if language not in own]


def _joined(stored: StoryOutline, given: StoryOutline | None, others: list[str]) -> StoryOutline:
    """What all languages share stays as stored: a translator's file seldom repeats it."""
    story = stored.model_copy(deep=True)
    story.text = {code: text for code, text in story.text.items() if code in others}
    questions = {asked.id: asked for asked in story.questions}
    for asked in story.questions:
        asked.wordings = {code: asked.wordings[code] for code in story.text}
    if given:
        story.text |= given.text
        for asked in given.questions:
            questions.setdefault(asked.id, asked).wordings |= asked.wordings
    story.questions = [asked for asked in questions.values() if asked.wordings]
    return story


def _in_language(outline: Outline, language: str) -> dict[str, object]:
    return {
        story.id: (
            story.model_dump(include={"kind", "tags"}),
            story.text[language],
            [asked.model_dump(exclude={"wordings"}) for asked in story.questions],
            [asked.wordings[language].model_dump() for asked in story.questions],
        )
        for story in outline.stories
        if language in story.text
    }


def _loses(old: StoryOutline, new: StoryOutline, part: str) -> bool:
    was = {(q.id, code): worded for q in old.questions for code, worded in q.wordings.items()}
    return any(
        getattr(was.get((asked.id, code)), part, None) and not getattr(worded, part)
        for asked in new.questions
        for code, worded in asked.wordings.items()
    )
