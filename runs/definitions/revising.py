"""Changing a stored test. Each edit names the version it began from; a stale one is refused."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from runs.definitions.findings import Findings, Place, by_ids, listed
from runs.definitions.guarding import refuse_placeholders_online, refuse_stranding
from runs.definitions.importing import chosen
from runs.definitions.manuals import share_change, write_manual
from runs.definitions.models import Story, Test, Wording
from runs.definitions.outline import Outline, StoryOutline, WordingOutline, fingerprint
from runs.definitions.outlining import outline_of, wording_outline
from runs.definitions.rewriting import Renames, rewrite_stories
from runs.definitions.schemes import Scheme
from runs.definitions.storing import test_fields
from runs.definitions.validation import validated, validated_wording
from runs.definitions.vocabulary import term_for
from runs.hooks import scoring
from runs.variants.expanding import stories_of
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor, record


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
