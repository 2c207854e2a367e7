"""Scores as if from a file, without the file."""

from django.db import transaction

from runs.models import Response
from scoring.models import Rating, Slot
from scoring.rating.imports import count_ratings, stage_ratings
from tests.making import stored_upload
from tomlab.labs.audit import COMMAND


@transaction.atomic
def give_scores(values, rater="coder", criterion="score"):
    """`values` are by response, all of one test."""
    upload = stored_upload(next(iter(values)).sitting.run.test)
    answers = [
        (r.pk, r.wording_id, r.text.strip(), {(rater, criterion): value})
        for r, value in values.items()
    ]
    stage_ratings(upload, answers)
    count_ratings(upload, lambda: None, by=COMMAND)
    return upload


def score_from_file(test, score_of):
    give_scores({r: score_of(r.text) for r in Response.objects.filter(sitting__run__test=test)})
    return test


def from_files():
    """The imported ratings that count."""
    return Rating.objects.filter(submission__counted_for__rater__kind="imported")


def imported_slot(response):
    return Slot.objects.get(card__response=response, is_rated=True).pk
