"""Archiving a study, and deleting it."""

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from tomlab.backups.databases import note_remnants
from tomlab.backups.rules import rows_of, rules, study_models
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.models import ACTIVE
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Audit, Study


@transaction.atomic
def archive_study(study: Study, *, by: Actor) -> None:
    """Make it read-only, and put it away on its members' home pages."""
    if _lock(study).archived_at is None:
        _require_no_work(study)
        for prepare in rules().before_archiving:
            prepare(study, by)
        Study.objects.filter(pk=study.pk).update(archived_at=timezone.now())
        record(by, "archived the study", study)
    study.refresh_from_db()


@transaction.atomic
def unarchive_study(study: Study, *, by: Actor) -> None:
    if Study.objects.filter(pk=study.pk).exclude(archived_at=None).update(archived_at=None):
        record(by, "took the study out of the archive", study)
    study.archived_at = None


def delete_study(study: Study, *, confirmation: str, by: Actor) -> None:
    """Delete all that belongs to it. Its log passes to the site's, and accounts stay."""
    if confirmation.strip() != study.slug:
        raise InputError(f'Nothing was deleted. To confirm, give the short name "{study.slug}".')
    try:
        with transaction.atomic():
            _require_no_work(_lock(study))
            for prepare in rules().before_deleting:
                prepare(study, by)
            record(by, "deleted the study", study, name=study.name)
            study.audit.update(study=None, former_study=study.slug)
            for model in reversed(study_models()):
                if model is not Audit:
                    rows = rows_of(model, study)
                    # Django's own delete would first load every row.
                    rows._raw_delete(rows.db)
            note_remnants()
    except IntegrityError:
        raise ConflictError(
            "Someone is working in this study, so nothing was deleted. Archive it, then try again."
        ) from None


def _lock(study: Study) -> Study:
    if fresh := Study.objects.select_for_update().filter(pk=study.pk).first():
        return fresh
    raise ConflictError("This study has just been deleted.")


def _require_no_work(study: Study) -> None:
    if study.jobs.filter(Q(state__in=ACTIVE) | Q(lease_until__gt=timezone.now())).exists():
        raise ConflictError(
            "A run, an upload or other long work is under way in this study. "
            "Wait for it or stop it, then try again."
        )


def holdings_of(study: Study) -> dict[str, int]:
    """What deleting it would take, in a lead's words."""
    named = {"runs.Test": "Tests", "runs.Response": "Responses", "scoring.Rating": "Ratings"}
    named |= {"scoring.Decision": "Decisions", "scoring.Snapshot": "Frozen results"}
    return {noun: rows_of(apps.get_model(label), study).count() for label, noun in named.items()}
