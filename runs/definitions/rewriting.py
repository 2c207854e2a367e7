"""Bringing a test's rows in line with a new outline. What has been answered never changes."""

import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef

from runs.definitions.guarding import refuse_recasting
from runs.definitions.manuals import share_change, write_manual
from runs.definitions.models import Question, Story, StoryText, Test, Wording
from runs.definitions.outline import Outline, StoryOutline, WordingOutline
from runs.definitions.storing import question_fields, store_stories, story_fields
from runs.responses import Response
from tomlab.errors import InputError
from tomlab.labs.audit import Actor

_Row = TypeVar("_Row", Story, Question)


@dataclass(frozen=True)
class Renames:
    """The former ids of one story and, by position, of its questions. Others match by id."""

    position: int | None = None
    story: str = ""
    questions: Mapping[int, str] = field(default_factory=dict)


@dataclass
class Revised:
    tally: Counter[str] = field(default_factory=Counter)  # of wordings and manuals
    # Questions whose changed manual is not that of all their answers, unasked by the lead.
    kept_apart: list[str] = field(default_factory=list)


def answered_wordings(test: Test) -> list[tuple[int, int, int, int]]:
    """The ids of each answered wording, and of its question, story text and story."""
    answered = Wording.objects.filter(
        Exists(Response.objects.filter(wording=OuterRef("pk"))), question__story__test=test
    )
    return list(answered.values_list("pk", "question", "story_text", "question__story"))


def rewrite_stories(
    test: Test,
    before: Outline,
    after: Outline,
    renames: Renames,
    by: Actor,
    *,
    current_wording_only: bool,
) -> Revised:
    writer = _Writer(test, after, by, current_wording_only)
    former = {} if renames.position is None else {renames.position: renames.story}
    stored = list(test.stories.all())
    rows, retired = _paired(stored, [story.id for story in after.stories], former, writer.stories)
    StoryText.objects.filter(story__in=retired).update(is_current=False)
    Wording.objects.filter(question__story__in=retired).update(is_current=False)
    positions = _positions(rows, retired)
    as_before = {story.id: story.model_dump() for story in before.stories}
    for at, (row, outline) in enumerate(zip(rows, after.stories, strict=True)):
        questions = renames.questions if at == renames.position else {}
        if row and as_before.get(row.code) != outline.model_dump():
            writer.rewrite(row, outline, positions[at], questions)
    Story.objects.bulk_update([*filter(None, rows), *retired], ["position"], batch_size=200)
    fresh = [(positions[at], after.stories[at]) for at, row in enumerate(rows) if row is None]
    store_stories(test, fresh, by)
    return writer.revised


def _paired(
    stored: list[_Row], ids: list[str], former: Mapping[int, str], answered: Collection[int]
) -> tuple[list[_Row | None], list[_Row]]:
    """The row for each id, and the answered rows that are left over. Deletes the other rows."""
    free = {row.code: row for row in stored}
    renamed = {at: free.pop(code) for at, code in former.items() if code in free}
    rows = [renamed.get(at) or free.pop(code, None) for at, code in enumerate(ids)]
    retired = [row for row in free.values() if row.pk in answered]
    for row in free.values():
        if row.pk not in answered:
            row.delete()
        elif row.code in ids:
            raise InputError(
                f'The id "{row.code}" belongs to a removed {row._meta.verbose_name} that has been '
                "answered. Choose another id."
            )
    for at, row in renamed.items():
        if row.code != ids[at]:  # two rows may be swapping their ids
            type(row).objects.filter(pk=row.pk).update(code=uuid.uuid4().hex)
    return rows, retired


def _positions(rows: Sequence[_Row | None], retired: Sequence[_Row]) -> list[int]:
    """Number the rows, in place. Retired ones keep their place, for the sittings that had them."""
    order: list[_Row | int] = list(range(len(rows)))
    for row in retired:
        order.insert(row.position, row)
    positions = [position for position, entry in enumerate(order) if isinstance(entry, int)]
    for position, entry in enumerate(order):
        if placed := rows[entry] if isinstance(entry, int) else entry:
            placed.position = position
    return positions


class _Writer:
    def __init__(self, test: Test, outline: Outline, by: Actor, current_wording_only: bool) -> None:
        answered = answered_wordings(test)
        self.wordings, self.questions, self.texts, self.stories = (
            {ids[column] for ids in answered} for column in range(4)
        )
        self.scheme = outline.resolved_scheme().without_optional(keep=outline.optional_criteria)
        self.by, self.current_wording_only = by, current_wording_only
        self.revised = Revised()

    def rewrite(
        self, story: Story, outline: StoryOutline, position: int, former: Mapping[int, str]
    ) -> None:
        ids = [asked.id for asked in outline.questions]
        rows, retired = _paired(list(story.questions.all()), ids, former, self.questions)
        Wording.objects.filter(question__in=retired).update(is_current=False)
        positions = _positions(rows, retired)
        Question.objects.bulk_update(retired, ["position"])
        texts = {code: self._text(story, code, text) for code, text in outline.text.items()}
        for row, asked, place in zip(rows, outline.questions, positions, strict=True):
            if row:
                refuse_recasting(row, outline, asked, self.scheme)
            question = _saved(row or Question(story=story), question_fields(asked, place))
            for language, worded in asked.wordings.items():
                self._wording(question, texts[language], worded)
        self._drop_other_languages(story, list(texts))
        _saved(story, story_fields(outline, position))

    def _text(self, story: Story, language: str, text: str) -> StoryText:
        last = story.texts.filter(language=language).order_by("revision").last()
        if last and (last.text == text or last.pk not in self.texts):
            return _saved(last, {"text": text, "is_current": True})  # type: ignore[no-any-return]
        if last:
            _saved(last, {"is_current": False})
        revision = last.revision + 1 if last else 1
        return story.texts.create(language=language, text=text, revision=revision)

    def _wording(self, question: Question, text: StoryText, worded: WordingOutline) -> None:
        earlier = question.wordings.filter(story_text__language=text.language)
        last = earlier.order_by("revision").last()
        shown = {"story_text_id": text.pk, "text": worded.text, "options": worded.options}
        is_same = last and all(getattr(last, name) == value for name, value in shown.items())
        manual = last.manuals.latest("revision") if last else None
        if last and (is_same or last.pk not in self.wordings):
            wording = _saved(last, {**shown, "is_current": True})
        else:
            earlier.update(is_current=False)
            wording = question.wordings.create(**shown, revision=last.revision + 1 if last else 1)
            self.revised.tally["wordings"] += bool(last)
        is_change = write_manual(wording, worded, manual, self.by)
        self.revised.tally["manuals"] += is_change
        has_earlier = wording.revision > 1
        if not (manual and is_change and has_earlier) or self.current_wording_only:
            return
        # A manual that changes along with the words is meant for the new words.
        if not (is_same and share_change(wording, manual, self.by)):
            self.revised.kept_apart.append(f"{question.story.code}.{question.code}")

    def _drop_other_languages(self, story: Story, kept: list[str]) -> None:
        for text in story.texts.exclude(language__in=kept):
            if text.pk in self.texts:
                text.wordings.update(is_current=False)
                _saved(text, {"is_current": False})
            else:
                text.delete()


def _saved(row: Any, fields: Mapping[str, Any]) -> Any:
    for name, value in fields.items():
        setattr(row, name, value)
    row.save()
    return row
