"""Starting, cancelling, resuming and deleting a study's experiments."""

import hashlib
import io
import json
import shutil
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import cancel_job, resume_job, start_job
from tomlab.jobs.models import ACTIVE
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study
from tomlab.trails import engine
from tomlab.trails.engine.parameters import ParameterError, Parameters, make_parameters
from tomlab.trails.models import Experiment, Recording

if TYPE_CHECKING:
    from tomlab.trails.engine import Results

JOB_KIND = "trails"


def checked_parameters(preset: str, changes: Mapping[str, object]) -> Parameters:
    try:
        return make_parameters(preset, changes)
    except ParameterError as error:
        raise InputError(*str(error).splitlines()) from None


def experiments_of(study: Study) -> QuerySet[Experiment]:
    return Experiment.objects.filter(study=study).select_related("job", "study")


@transaction.atomic
def start_experiment(
    *, study: Study, preset: str, changes: Mapping[str, object], name: str = "", by: Actor
) -> tuple[Experiment, bool]:
    """Start an experiment, and say whether it is new.

    The same settings would give the same result, so they lead to the experiment that has them.
    """
    parameters = checked_parameters(preset, changes)
    settings = parameters.as_json()
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
    _lock(study)
    if twin := experiments_of(study).filter(digest=digest).first():
        resume_experiment(twin, by=by)
        return twin, False
    _require_idle(study)
    job = start_job(study=study, kind=JOB_KIND, arguments={}, total=parameters.total_games, by=by)
    experiment = Experiment.objects.create(
        study=study,
        job=job,
        name=name.strip() or _default_name(preset, parameters),
        preset=preset,
        settings=settings,
        digest=digest,
    )
    record(by, "started a Coloured Trails experiment", study, experiment=experiment.pk)
    return experiment, True


def _default_name(preset: str, parameters: Parameters) -> str:
    changed = parameters != make_parameters(preset, {"seed": parameters.seed})
    return f"{preset.capitalize()} preset{' with changes' * changed}, seed {parameters.seed}"


def cancel_experiment(experiment: Experiment, *, by: Actor) -> None:
    """Stop playing. The checkpoints stay, so it can be resumed."""
    cancel_job(experiment.job, by=by)


@transaction.atomic
def resume_experiment(experiment: Experiment, *, by: Actor) -> None:
    _lock(experiment.study)
    experiment.job.refresh_from_db()
    if not (experiment.summary or experiment.job.is_active):
        _require_idle(experiment.study)
        resume_job(experiment.job, by=by)


@transaction.atomic
def delete_experiment(experiment: Experiment, *, by: Actor) -> None:
    """A worker that is playing it finds its job gone, and stops."""
    record(by, "deleted a Coloured Trails experiment", experiment.study, experiment=experiment.pk)
    experiment.job.delete()


def discard_checkpoints(instance: Experiment, **_: Any) -> None:
    transaction.on_commit(partial(shutil.rmtree, instance.folder, ignore_errors=True))


def results_of(experiment: Experiment) -> "Results":
    recording = Recording.objects.filter(experiment=experiment).first()
    if recording is None:
        raise ConflictError("This experiment has not finished, so it has no results yet.")
    return engine.read_results(io.BytesIO(recording.data))


def _lock(study: Study) -> None:
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def _require_idle(study: Study) -> None:
    if busy := experiments_of(study).filter(job__state__in=ACTIVE, summary__isnull=True).first():
        raise ConflictError(
            f'"{busy.name}" is still running, and a study plays one experiment at a time. '
            "Wait for it, or cancel it: it can be resumed later."
        )
