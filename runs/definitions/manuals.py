"""Revising how a question is scored, for its answers under all of its wordings."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Max

from runs.definitions.models import Manual, Wording, latest_manuals
from runs.definitions.outline import WordingOutline
from runs.definitions.storing import manual_fields
from tomlab.labs.audit import Actor

_PARTS = ("key", "alternatives", "guidance", "examples")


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
