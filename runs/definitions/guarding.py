"""Edits that would leave responses or ratings without the meaning that they were given under."""

from runs.definitions.models import Question, Test
from runs.definitions.outline import Outline, QuestionOutline, StoryOutline
from runs.definitions.readiness import placeholder_problems
from runs.definitions.schemes import Scheme
from runs.hooks import scoring
from runs.responses import Response
from tomlab.errors import InputError

_WAY_OUT = "To score it differently, export the test and import it under a new name."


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
