"""Storing, finding and deleting a test. What has been answered never changes."""

import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from runs.definitions.findings import placeholder_problems
from runs.definitions.outlines import (
    Outline,
    QuestionOutline,
    StoryOutline,
    WordingOutline,
    outline_of,
)
from runs.definitions.validation import validated
from runs.hooks import scoring
from runs.models import Manual, Question, Response, Story, StoryText, Test, Wording
from runs.models.schemes import Scheme
from runs.models.tests import latest_manuals
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study

_Row = TypeVar("_Row", Story, Question)

_PARTS = ("key", "alternatives", "guidance", "examples")

_WAY_OUT = "To score it differently, export the test and import it under a new name."


def create_test(*, study: Study, outline: Outline, by: Actor) -> Test:
    """Validate and store a test. If the study has this very test already, return that."""
    outline = validated(outline)
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if twin := find_twin(study, outline):
            return twin
        test = Test.objects.create(study=study, **test_fields(outline))
        store_stories(test, list(enumerate(outline.stories)), by)
        record(by, "added a test", study, test=test.pk)
    return test


def find_twin(study: Study, outline: Outline) -> Test | None:
    """The test that equals this validated outline. Another one under its name is an error."""
    namesake = study.tests.filter(name=outline.name).first()
    if namesake and outline_of(namesake).model_dump() != outline.model_dump():
        raise InputError(
            f'This study already has a different test "{outline.name}". Choose another name.'
        )
    return namesake


def test_fields(outline: Outline) -> dict[str, Any]:
    return {
        "name": outline.name,
        "description": outline.description,
        "provenance": outline.provenance,
        "scheme_definition": outline.resolved_scheme().model_dump(
            mode="json", exclude_defaults=True
        ),
        "optional_criteria": outline.optional_criteria,
        "drop_failed_controls": outline.drop_failed_controls,
        "experiment_definition": outline.experiment and outline.experiment.model_dump(mode="json"),
    }


def story_fields(story: StoryOutline, position: int) -> dict[str, Any]:
    return {"code": story.id, "position": position, "kind": story.kind, "tags": story.tags}


def question_fields(asked: QuestionOutline, position: int) -> dict[str, Any]:
    return {
        "code": asked.id,
        "position": position,
        "role": asked.role,
        "type": asked.type,
        "tags": asked.tags,
    }


def manual_fields(worded: WordingOutline) -> dict[str, Any]:
    return worded.model_dump(mode="json", exclude={"text", "options"})


def store_stories(test: Test, placed: Sequence[tuple[int, StoryOutline]], by: Actor) -> None:
    """Add new stories, each at its position."""
    rows: dict[Any, list[Any]] = {m: [] for m in (Story, StoryText, Question, Wording, Manual)}

    def add(model: Any, **fields: Any) -> Any:
        rows[model].append(model(**fields))
        return rows[model][-1]

    for position, outline in placed:
        story = add(Story, test=test, **story_fields(outline, position))
        texts = {
            language: add(StoryText, story=story, language=language, text=text)
            for language, text in outline.text.items()
        }
        for place, asked in enumerate(outline.questions):
            question = add(Question, story=story, **question_fields(asked, place))
            for language, worded in asked.wordings.items():
                shown = {"text": worded.text, "options": worded.options}
                wording = add(Wording, question=question, story_text=texts[language], **shown)
                add(Manual, wording=wording, created_by=by.user, **manual_fields(worded))
    for model, instances in rows.items():
        model.objects.bulk_create(instances, batch_size=500)


def find_test(study: Study, name: str) -> Test:
    """The test that a command names."""
    if test := study.tests.filter(name=name).first():
        return test
    known = ", ".join(study.tests.values_list("name", flat=True)) or "none yet"
    raise InputError(f'The study "{study}" has no test "{name}". Its tests are: {known}.')


@transaction.atomic
def delete_test(test: Test, *, by: Actor) -> None:
    if Test.objects.select_for_update().filter(pk=test.pk).first() is None:
        return
    if test.runs.exists():
        raise InputError(
            f'"{test}" has responses, so it cannot be deleted. Delete its runs first, under '
            "Responses."
        )
    record(by, "deleted a test", test.study, test=test.pk)
    test.delete()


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


def write_manual(wording: Wording, worded: WordingOutline, last: Manual | None, by: Actor) -> bool:
    """Give the wording this manual; `last` may be its predecessor's. True if that is a change."""
    fields = manual_fields(worded)
    if last is None:
        wording.manuals.create(created_by=by.user, **fields)
        return False
    is_change = _parts(last) != fields
    if is_change:
        wording.manuals.create(revision=_next_revision(wording), created_by=by.user, **fields)
    elif last.wording_id != wording.pk:
        copy = wording.manuals.create(revision=last.revision, created_by=last.created_by, **fields)
        wording.manuals.filter(pk=copy.pk).update(created_at=last.created_at)
    return is_change


def share_change(wording: Wording, before: Manual, by: Actor) -> bool:
    """Make the change since `before` to the question's other wordings too. True if all took it.

    One that had another key, or does not offer the new one, asks something else and is left alone.
    """
    after, all_took_it = wording.manuals.latest("revision"), True
    in_force = latest_manuals(**_of_question(wording))
    for other in Wording.objects.filter(pk__in=in_force).exclude(pk=wording.pk):
        own = in_force[other.pk]
        is_offered = after.key in other.options or after.key not in wording.options
        if own.key not in (before.key, after.key) or not is_offered:
            all_took_it = False
        elif (fields := _changed(own, before, after)) != _parts(own):
            revision = after.revision if fields == _parts(after) else _next_revision(wording)
            other.manuals.create(revision=revision, created_by=by.user, **fields)
    return all_took_it


def _changed(own: Manual, before: Manual, after: Manual) -> dict[str, Any]:
    """`own` keeps the alternatives and examples that it alone had."""
    examples = {
        level: _changed_list(*(manual.examples.get(level, []) for manual in (own, before, after)))
        for level in own.examples | after.examples
    }
    scored = {text: level for level, texts in after.examples.items() for text in texts}
    for level, texts in examples.items():  # no answer is an example of two scores
        texts[:] = [text for text in texts if scored.get(text, level) == level]
    return {
        "key": after.key,
        "alternatives": _changed_list(own.alternatives, before.alternatives, after.alternatives),
        "guidance": own.guidance if before.guidance == after.guidance else after.guidance,
        "examples": {level: texts for level, texts in examples.items() if texts},
    }


def _changed_list(own: list[str], before: list[str], after: list[str]) -> list[str]:
    if own == before:
        return list(after)
    kept = [text for text in own if text in after or text not in before]
    return kept + [text for text in after if text not in before and text not in own]


def _parts(manual: Manual) -> dict[str, Any]:
    return {name: getattr(manual, name) for name in _PARTS}


def _of_question(wording: Wording) -> Mapping[str, object]:
    return {
        "wording__question": wording.question_id,
        "wording__story_text__language": wording.story_text.language,
    }


def _next_revision(wording: Wording) -> int:
    """One count for all of a question's wordings, so that a number names one manual."""
    manuals = Manual.objects.filter(**_of_question(wording))
    return int(manuals.aggregate(last=Max("revision"))["last"]) + 1


def is_rated(test: Test) -> bool:
    return scoring().is_in_a_round(Response.objects.filter(sitting__run__test=test))


def refuse_stranding(test: Test, before: Outline, after: Outline) -> None:
    old, new = _in_use(before), _in_use(after)
    if _what_is_rated(old) != _what_is_rated(new) and is_rated(test):
        raise InputError(
            "A round holds this test's answers, so its criteria, their levels, its cards and its "
            f"skip rule are fixed. Labels, descriptions and scales can still change. {_WAY_OUT}"
        )
    is_kept = all(
        (now := new.criterion(criterion.name)) and now.values == criterion.values
        for criterion in old.criteria
    )
    if not is_kept and test.uploads.filter(arrivals__scores_by__gt="").exists():
        raise InputError(
            "Scores were imported for this test, and this change would drop their criteria or "
            f"change their levels. Undo those uploads first. {_WAY_OUT}"
        )
    if (old.kinds, old.roles) != (new.kinds, new.roles):
        _refuse_losing_removed(test, new)


def _refuse_losing_removed(test: Test, scheme: Scheme) -> None:
    """What was answered and then removed is in no outline, so nothing fits it to a new scheme."""
    removed = Question.objects.filter(story__test=test).exclude(wordings__is_current=True)
    for question in removed.select_related("story"):
        story = question.story
        if (scheme.roles and question.role not in scheme.roles) or (
            scheme.kinds and story.kind not in scheme.kinds
        ):
            raise InputError(
                f'Story "{story.code}", question "{question.code}" was answered and then removed. '
                "It has no role or kind in this scheme, so it would drop out of the totals. Add it "
                f"again under its id, change the scheme, and remove it once more. {_WAY_OUT}"
            )


def refuse_placeholders_online(test: Test) -> None:
    """Call it with the edit stored, in its transaction: the next participant would get it."""
    plans = test.runs.filter(portal__is_open=True).values_list("portal__plan_definition", flat=True)
    languages = {language for plan in plans for language in plan["languages"]}
    wordings = test.current_wordings().filter(story_text__language__in=languages)
    for problem in placeholder_problems(wordings):
        raise InputError(f"{problem} To save it as it is, first close this test's online runs.")


def refuse_recasting(
    question: Question, story: StoryOutline, asked: QuestionOutline, scheme: Scheme
) -> None:
    """`question` is as it was stored; `story` and `asked` say what it is to become."""
    responses = Response.objects.filter(wording__question=question)
    name = f'Story "{story.id}", question "{asked.id}"'
    if asked.type != question.type and responses.exists():
        raise InputError(
            f"{name} has been answered, so its type cannot change. Remove it, and add a question "
            "with a new id."
        )
    facts = {"role": asked.role, "kind": story.kind, "type": asked.type}
    tags = story.tags | asked.tags
    criteria = [c for c in scheme.criteria if c.applies_to.includes(**facts, tags=tags)]
    if story.kind != question.story.kind:
        fixed = f'Story "{story.id}" is in a round, so its kind is fixed.'
    elif asked.role != question.role:
        fixed = f"{name} is in a round, so its role is fixed."
    elif criteria != question.criteria(scheme):
        fixed = f"{name} is in a round, so the tags that decide its criteria are fixed."
    else:
        return
    if scoring().is_in_a_round(responses):
        raise InputError(f"{fixed} {_WAY_OUT}")


def _in_use(outline: Outline) -> Scheme:
    return outline.resolved_scheme().without_optional(keep=outline.optional_criteria)


def _what_is_rated(scheme: Scheme) -> object:
    criteria = [(c.name, c.values, c.marker, c.applies_to.model_dump()) for c in scheme.criteria]
    return scheme.card, scheme.skip and scheme.skip.model_dump(), criteria
