"""Changing a stored test. Each edit names the version it began from; a stale one is refused."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Count

from runs.definitions.experiment_checks import with_experiment
from runs.definitions.experiments import stories_of
from runs.definitions.files import chosen
from runs.definitions.findings import Findings, Place, by_ids, listed
from runs.definitions.outlines import (
    Outline,
    StoryOutline,
    WordingOutline,
    fingerprint,
    outline_of,
    wording_outline,
)
from runs.definitions.tests import (
    Renames,
    refuse_placeholders_online,
    refuse_stranding,
    rewrite_stories,
    share_change,
    test_fields,
    write_manual,
)
from runs.definitions.validation import validated, validated_wording
from runs.hooks import scoring
from runs.models import Manual, Story, Test, Wording
from runs.models.schemes import Scheme
from runs.models.vocabulary import language_name, term_for
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record

_MANUAL_PARTS = {
    "key": "Keys",
    "alternatives": "Alternatives",
    "guidance": "Guidance",
    "examples": "Examples",
}


@dataclass
class Edit:
    before: Outline
    after: Outline
    is_stale: bool = False
    renames: Renames = field(default_factory=Renames)
    current_wording_only: bool = False  # answers to earlier wordings keep their manuals
    is_change: bool = False
    notes: list[str] = field(default_factory=list)  # what was assumed
    new_wordings: int = 0  # revisions made because the earlier wording had been answered


def settings_version(outline: Outline) -> str:
    return fingerprint(outline, without="stories")


def replace_test(
    test: Test, outline: Outline, *, version: str, current_wording_only: bool = False, by: Actor
) -> Edit:
    """Make the test equal to `outline`. Stories and questions are matched by their ids."""
    with editing(test, by) as edit:
        edit.is_stale = version != fingerprint(edit.before)
        edit.current_wording_only = current_wording_only
        edit.after = outline.model_copy(update={"name": outline.name or edit.before.name})
    return edit


def change_settings(test: Test, settings: Mapping[str, Any], *, version: str, by: Actor) -> Edit:
    """`settings` holds fields of the outline other than its scheme and stories."""
    with editing(test, by) as edit:
        edit.is_stale = version != settings_version(edit.before)
        edit.after = edit.before.model_copy(update=settings)
    return edit


def change_scheme(test: Test, scheme: Scheme, *, version: str, by: Actor) -> Edit:
    """A story whose roles the new scheme does not know takes that scheme's roles in order."""
    with editing(test, by) as edit:
        edit.is_stale = version != settings_version(edit.before)
        edit.after = chosen(edit.before.model_copy(deep=True), "", scheme)
        for story in edit.after.stories if scheme.roles else ():
            if not all(term_for(question.role, scheme.roles) for question in story.questions):
                for question in story.questions:
                    question.role = ""
    return edit


def add_story(test: Test, outline: StoryOutline, *, by: Actor) -> Edit:
    with _editing_stories(test, by) as edit:
        edit.after.stories.append(outline)
    return edit


def change_story(
    story: Story,
    outline: StoryOutline,
    *,
    version: str,
    former_ids: Mapping[int, str] | None = None,
    current_wording_only: bool = False,
    by: Actor,
) -> Edit:
    """`former_ids` gives, by position, the ids that questions had when the edit began."""
    with _editing_stories(story.test, by) as edit:
        position = _position(story, edit.before)
        edit.is_stale = version != fingerprint(edit.before.stories[position])
        edit.after.stories[position] = outline
        edit.current_wording_only = current_wording_only
        edit.renames = Renames(position, edit.before.stories[position].id, dict(former_ids or {}))
    return edit


def remove_story(story: Story, *, version: str, by: Actor) -> Edit:
    """An answered story is kept for its responses, but no longer asked."""
    with _editing_stories(story.test, by) as edit:
        removed = edit.after.stories.pop(_position(story, edit.before))
        edit.is_stale = version != fingerprint(removed)
    return edit


def move_story(story: Story, to: int, *, by: Actor) -> Edit:
    with _editing_stories(story.test, by) as edit:
        moved = edit.after.stories.pop(_position(story, edit.before))
        edit.after.stories.insert(min(max(to, 0), len(edit.after.stories)), moved)
    return edit


@transaction.atomic
def change_manual(
    wording: Wording,
    worded: WordingOutline,
    *,
    revision: int,
    this_wording_only: bool = False,
    by: Actor,
) -> None:
    """Revise the key and guidance of a wording, which may be an earlier one, and of its like."""
    test = Test.objects.select_for_update(no_key=True).get(pk=wording.question.story.test_id)
    manual = wording.manuals.latest("revision")
    shown = {"text": wording.text, "options": wording.options}
    findings = Findings(lambda place: place.field.capitalize())
    worded = validated_wording(
        worded.model_copy(update=shown), wording.question.type, test.full_scheme, Place(), findings
    )
    findings.raise_problems()
    if worded.model_dump() == wording_outline(wording, manual).model_dump():
        return
    if revision != manual.revision:
        raise _conflict()
    write_manual(wording, worded, manual, by)
    if not this_wording_only:
        share_change(wording, manual, by)
    record(by, "changed a key or its guidance", test.study, test=test.pk, wording=wording.pk)


@contextmanager
def _editing_stories(test: Test, by: Actor) -> Iterator[Edit]:
    with editing(test, by) as edit:
        if edit.before.experiment:
            raise InputError(
                "This test's stories are made from its templates. Change its scenarios, questions "
                "or modifications instead."
            )
        yield edit


@contextmanager
def editing(test: Test, by: Actor) -> Iterator[Edit]:
    """Lock the test, let the caller shape `after`, then validate and store it."""
    with transaction.atomic():
        locked = Test.objects.select_for_update(no_key=True).filter(pk=test.pk).first()
        if locked is None:
            raise ConflictError("Someone has deleted this test in the meantime.")
        before = outline_of(locked)
        edit = Edit(before, before.model_copy(update={"stories": list(before.stories)}))
        yield edit
        _keep_unchanged_versions(edit)
        edit.after = validated(edit.after, Findings(by_ids(edit.after), notes=edit.notes))
        edit.is_change = fingerprint(edit.after) != fingerprint(before)
        if edit.is_change and edit.is_stale:
            raise _conflict()
        if edit.is_change:
            with scoring().following_renames(Test.objects.filter(pk=test.pk)):
                _store(locked, edit, by)


def _keep_unchanged_versions(edit: Edit) -> None:
    """A version that its templates make as before keeps what was added to its manual since."""
    before, after = edit.before, edit.after
    if bool(before.experiment) != bool(after.experiment):
        raise InputError(
            "A test made from templates and one with plain stories cannot replace each other. "
            "Import this as a new test."
        )
    if before.experiment and after.resolved_scheme() == before.resolved_scheme():
        made = {story.id: story for story in stories_of(before.experiment)}
        stored = {story.id: story for story in before.stories}
        after.stories = [
            stored.get(story.id, story) if made.get(story.id) == story else story
            for story in after.stories
        ]


def _store(test: Test, edit: Edit, by: Actor) -> None:
    name = edit.after.name
    if test.study.tests.exclude(pk=test.pk).filter(name=name).exists():
        raise InputError(f'This study already has a test "{name}". Choose another name.')
    refuse_stranding(test, edit.before, edit.after)
    scoring().pin_imported_totals(test)
    Test.objects.filter(pk=test.pk).update(**test_fields(edit.after))
    rewritten = rewrite_stories(
        test,
        edit.before,
        edit.after,
        edit.renames,
        by,
        current_wording_only=edit.current_wording_only,
    )
    refuse_placeholders_online(test)
    edit.new_wordings = rewritten.tally["wordings"]
    if rewritten.kept_apart:
        edit.notes.append(
            "Answers to an earlier wording keep their key and guidance in: "
            f"{listed(rewritten.kept_apart)}. If the change is meant for them too, make it under "
            "the story's History."
        )
    if settings_version(edit.before) != settings_version(edit.after):
        before, after = (o.model_dump(exclude={"stories"}) for o in (edit.before, edit.after))
        changed = [name for name in after if before[name] != after[name]]
        record(by, "changed a test's settings", test.study, test=test.pk, changed=changed)
    if [s.model_dump() for s in edit.before.stories] != [
        s.model_dump() for s in edit.after.stories
    ]:
        revised = {f"revised_{name}": count for name, count in rewritten.tally.items()}
        record(by, "edited a test's stories", test.study, test=test.pk, **revised)


def _position(story: Story, outline: Outline) -> int:
    code = Story.objects.filter(pk=story.pk).values_list("code", flat=True).first()
    for position, candidate in enumerate(outline.stories):
        if candidate.id == code:
            return position
    raise ConflictError("Someone has removed this story in the meantime.")


def _conflict() -> ConflictError:
    return ConflictError(
        "Someone else changed this while you were editing, so nothing was saved. "
        "Open the current version, and make your change there."
    )


@dataclass(frozen=True)
class Revision:
    wording: Wording
    responses: int
    manuals: list[Manual]  # the one in force first


def story_history(story: Story) -> list[Revision]:
    """By question and language, the newest first."""
    manuals = defaultdict(list)
    of_story = Manual.objects.filter(wording__question__story=story).select_related("created_by")
    for manual in of_story.order_by("-revision"):
        manuals[manual.wording_id].append(manual)
    wordings = (
        Wording.objects.filter(question__story=story)
        .select_related("question", "story_text")
        .annotate(answers=Count("responses"))
        .order_by("question__position", "-revision")
    )
    languages = list(story.texts.order_by("pk").values_list("language", flat=True))
    in_order = sorted(
        wordings, key=lambda w: (w.question.position, languages.index(w.story_text.language))
    )
    return [Revision(wording, wording.answers, manuals[wording.pk]) for wording in in_order]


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
    for part, name in _MANUAL_PARTS.items():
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
