"""Changing an experiment, one part at a time. Versions that have been answered never change."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import Http404
from django.shortcuts import get_object_or_404

from runs.definitions.experiment_checks import with_experiment
from runs.definitions.outlines import Outline, fingerprint
from runs.definitions.revisions import editing
from runs.definitions.tests import Edit, create_test
from runs.models import Response, Test
from runs.models.experiments import MODIFICATION, SCENARIO, Experiment, Modification, Scenario
from tomlab.errors import ConflictError, InputError
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study


def experiment_in(study: Study, test: int) -> tuple[Test, Experiment]:
    found = get_object_or_404(study.tests, pk=test)
    if found.experiment is None:
        raise Http404("This test is not an experiment with templates.")
    return found, found.experiment


def create_experiment(*, study: Study, name: str, experiment: Experiment, by: Actor) -> Test:
    outline = with_experiment(Outline.model_construct(name=name), experiment)
    return create_test(study=study, outline=outline, by=by)


def design_version(experiment: Experiment) -> str:
    """Of the questions and the counterbalancing."""
    return fingerprint(experiment.model_copy(update={"scenarios": [], "modifications": []}))


def change_design(
    test: Test,
    design: dict[str, Any],
    *,
    version: str,
    current_wording_only: bool = False,
    by: Actor,
) -> Edit:
    """`design` holds the experiment's questions, swap and rotation."""
    with _editing(test, by) as (edit, experiment):
        edit.is_stale = version != design_version(experiment)
        edit.current_wording_only = current_wording_only
        for name, value in design.items():
            setattr(experiment, name, value)
    return edit


def save_scenario(
    test: Test, scenario: Scenario, *, former: str = "", version: str = "", by: Actor
) -> Edit:
    """Add it, or with `former` change the one of that id."""
    with _editing(test, by) as (edit, experiment):
        ids = [one.id for one in experiment.scenarios]
        _put(edit, experiment.scenarios, ids, scenario, former, version)
        if former and (id := scenario.id.strip()) != former:
            _refuse_renaming(test, SCENARIO, former)
            for one in experiment.modifications:
                one.by_hand = {id if old == former else old: t for old, t in one.by_hand.items()}
                one.left_out = [id if old == former else old for old in one.left_out]
    return edit


def remove_scenario(test: Test, id: str, *, by: Actor) -> Edit:
    with _editing(test, by) as (edit, experiment):
        experiment.scenarios = [one for one in experiment.scenarios if one.id != id]
        for modification in experiment.modifications:
            modification.by_hand.pop(id, None)
            modification.left_out = [one for one in modification.left_out if one != id]
    return edit


def save_modification(
    test: Test, modification: Modification, *, former: str = "", version: str = "", by: Actor
) -> Edit:
    """Add it, or with `former` change the one of that name."""
    with _editing(test, by) as (edit, experiment):
        names = [one.name for one in experiment.modifications]
        _put(edit, experiment.modifications, names, modification, former, version)
        if former and modification.name.strip() != former:
            _refuse_renaming(test, MODIFICATION, former)
    return edit


def remove_modification(test: Test, name: str, *, by: Actor) -> Edit:
    with _editing(test, by) as (edit, experiment):
        experiment.modifications = [one for one in experiment.modifications if one.name != name]
    return edit


def answered(test: Test, tag: str) -> set[str]:
    """The scenarios or the modifications that some sitting has been given."""
    responses = Response.objects.filter(wording__question__story=OuterRef("pk"))
    asked = test.stories.filter(Exists(responses)).values_list("tags", flat=True)
    return {tags.get(tag, "") for tags in asked}


@contextmanager
def _editing(test: Test, by: Actor) -> Iterator[tuple[Edit, Experiment]]:
    with editing(test, by) as edit:
        if edit.before.experiment is None:
            raise InputError(f'"{test}" is not an experiment with templates.')
        experiment = edit.before.experiment.model_copy(deep=True)
        yield edit, experiment
        edit.after = with_experiment(edit.before, experiment)


def _put(
    edit: Edit, parts: list[Any], names: list[str], part: Any, former: str, version: str
) -> None:
    if not former:
        if part not in parts:  # or else it was sent twice
            parts.append(part)
    elif former in names:
        edit.is_stale = version != fingerprint(parts[names.index(former)])
        parts[names.index(former)] = part
    else:
        raise ConflictError(f'Someone has removed or renamed "{former}" in the meantime.')


def _refuse_renaming(test: Test, tag: str, name: str) -> None:
    if name in answered(test, tag):
        raise InputError(f'The {tag} "{name}" has responses under this name, so it keeps it.')
