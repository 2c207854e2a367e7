"""The part of validation that sets stories' kinds and questions' roles by the scheme."""

import re
from collections.abc import Sequence

from runs.definitions.findings import Findings, Place, listed
from runs.definitions.outline import Outline, QuestionOutline, StoryOutline
from runs.definitions.schemes import MAIN_SCALE, Scheme, Selection
from runs.definitions.vocabulary import language_name, says_yes, term_for
from runs.variants import checking
from tomlab.tables.grid import quoted

_CONTROL = "control"


def fit_to_scheme(stories: Sequence[StoryOutline], scheme: Scheme, findings: Findings) -> None:
    """Put kinds and roles into the scheme's words, in place, and fill in those that follow."""
    roleless = [story for story in stories if not any(asked.role for asked in story.questions)]
    kindless = [story for story in stories if not story.kind]
    for position, story in enumerate(stories):
        known = len(findings.problems)
        if scheme.roles:
            _fit_roles(story, scheme, Place(position), findings)
        has_roles = len(findings.problems) == known
        if scheme.kinds and (story.kind or has_roles):
            _fit_kind(story, scheme, Place(position, field="kind"), findings)
        if has_roles:
            _check_gates(story, scheme, Place(position), findings)
    if scheme.roles and roleless:
        used = (asked.role for story in roleless for asked in story.questions)
        findings.notes.append(f"Roles follow the order of the questions: {listed(used, 12)}.")
    if scheme.kinds and kindless:
        kinds = [story.kind for story in kindless]
        counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in scheme.kinds)
        findings.notes.append(f"Kinds follow from each first question's key, yes or no: {counts}.")


def _fit_roles(story: StoryOutline, scheme: Scheme, place: Place, findings: Findings) -> None:
    if not any(question.role for question in story.questions):
        _assign_roles(story, scheme, place, findings)
        return
    for position, question in enumerate(story.questions):
        role = term_for(question.role, scheme.roles)
        if role is None:
            fault = f"{quoted(question.role)} is no role" if question.role else "give it a role"
            findings.problem(
                place._replace(question=position, field="role"),
                f"{fault} in the scheme {scheme.name}. Use one of: {listed(scheme.roles, 20)}.",
            )
        question.role = role or question.role


def _assign_roles(story: StoryOutline, scheme: Scheme, place: Place, findings: Findings) -> None:
    if len(story.questions) > len(scheme.roles):
        findings.problem(
            place._replace(question=len(scheme.roles), field="role"),
            f"the story has {len(story.questions)} questions, but the scheme {scheme.name} has "
            f"roles for {len(scheme.roles)}. Give each question its role "
            f"({listed(scheme.roles, 20)}), or choose another scheme.",
        )
        return
    by_number = {str(number): role for number, role in enumerate(scheme.roles, 1)}
    ids = {question.id for question in story.questions}
    # A control story may ask only questions 1, 7 and 8.
    is_numbered = "1" in ids and ids <= by_number.keys()
    for question, next_role in zip(story.questions, scheme.roles, strict=False):
        question.role = by_number[question.id] if is_numbered else next_role


def _fit_kind(story: StoryOutline, scheme: Scheme, place: Place, findings: Findings) -> None:
    kind = term_for(story.kind, scheme.kinds) if story.kind else _kind_by_key(story, scheme)
    if kind is None:
        fault = (
            f"{quoted(story.kind)} is no kind of story" if story.kind else "each story has a kind"
        )
        findings.problem(
            place, f"{fault} in the scheme {scheme.name}. Give one of: {listed(scheme.kinds, 20)}."
        )
    story.kind = kind or story.kind


def _kind_by_key(story: StoryOutline, scheme: Scheme) -> str | None:
    """Where stories are controls or not, the first role asks whether something happened."""
    others = [kind for kind in scheme.kinds if kind != _CONTROL]
    if len(scheme.kinds) != 2 or len(others) != 1 or not scheme.roles:
        return None
    first = [question for question in story.questions if question.role == scheme.roles[0]]
    said = {says_yes(worded.key) for question in first for worded in question.wordings.values()}
    said.discard(None)
    return None if len(said) != 1 else others[0] if said.pop() else _CONTROL


def _check_gates(story: StoryOutline, scheme: Scheme, place: Place, findings: Findings) -> None:
    roles = [question.role for question in story.questions]
    gates = {scale.gate for scale in scheme.scales if scale.gate and _selected(story, scale.select)}
    if scheme.skip and set(roles) & set(scheme.skip.roles):
        gates.add(scheme.skip.after)
    for gate in sorted(gate for gate in gates if roles.count(gate) != 1):
        findings.problem(
            place.at("role"),
            f'the story has {roles.count(gate) or "no"} questions with the role "{gate}". It needs '
            "exactly one, because its other questions' points depend on that answer.",
        )


def _selected(story: StoryOutline, selection: Selection) -> list[QuestionOutline]:
    return [
        asked
        for asked in story.questions
        if selection.includes(
            role=asked.role, kind=story.kind, type=asked.type, tags=story.tags | asked.tags
        )
    ]


def cautions(outline: Outline) -> list[str]:
    """What is allowed in a valid test, but may not be meant."""
    scheme, stories = outline.resolved_scheme(), outline.stories
    found = checking.cautions(outline.experiment) if outline.experiment else []
    total = next(scale for scale in scheme.scales if scale.name == MAIN_SCALE)
    if not any(_selected(story, total.select) for story in stories):
        found.append("No question counts towards the total. Check the kinds and roles.")
    if not any(text for story in stories for text in story.text.values()):
        found.append("No story has a text, so the questions are asked on their own.")
    lacking: dict[tuple[str, ...], list[str]] = {}
    for story in stories:
        asked = {question.role for question in story.questions}
        if roles := tuple(role for role in scheme.roles if role not in asked):
            lacking.setdefault(roles, []).append(story.id)
    found += [
        f"No question has the role {listed(roles)} in: {listed(ids)}. "
        "Totals and maxima count only what is asked."
        for roles, ids in lacking.items()
    ]
    if ids := [story.id for story in stories if any(map(_has_stray_key, story.questions))]:
        found.append(f"A key is none of the answers that its question allows in: {listed(ids)}.")
    for language in outline.languages():
        if ids := [story.id for story in stories if language not in story.text]:
            found.append(
                f"Not yet in {language_name(language)}, and so not asked in it: {listed(ids)}."
            )
    return found


def _has_stray_key(question: QuestionOutline) -> bool:
    for language, worded in question.wordings.items():
        allowed = worded.options if question.type in ("yes-no", "line") else []
        if question.type == "yes-no" and not allowed:
            allowed = {"en": ["yes", "no"], "de": ["ja", "nein"]}.get(language, [])
        starts = (re.match(rf"{re.escape(one)}(?!\w)", worded.key, re.I) for one in allowed)
        if worded.key and allowed and not any(starts):
            return True
    return False
