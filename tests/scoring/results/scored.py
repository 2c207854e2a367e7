"""Studies whose answers have their scores."""

import csv
from collections import defaultdict
from pathlib import Path

from django.db import transaction

from runs.models import Response
from scoring.models import Holding
from scoring.rating.imports import count_ratings, stage_ratings
from scoring.results.dataset import gather
from scoring.results.groups import split_of
from tests import making
from tests.making import stored_upload
from tomlab.labs.audit import COMMAND

REFERENCE = Path(__file__).parents[2] / "reference"


@transaction.atomic
def import_scores(test, rater="author"):
    """Scores each new answer by its first character; "maybe" in it is an uncertainty marker."""
    held = Holding.objects.values("response")
    new = Response.objects.filter(sitting__run__test=test).exclude(text="").exclude(pk__in=held)
    answers = []
    for response in new:
        scores = {(rater, "score"): int(response.text[0])}
        if test.scheme.criterion("uncertainty"):
            scores[rater, "uncertainty"] = int("maybe" in response.text)
        answers.append((response.pk, response.wording_id, response.text.strip(), scores))
    if not answers:
        return
    upload = stored_upload(test)
    stage_ratings(upload, answers)
    count_ratings(upload, lambda: None, by=COMMAND)


def scored_run(test, source, sittings, *, kind="model", language="en", **factors):
    run = making.run(test, source, sittings, language=language)
    run.source.kind, run.factors = kind, factors
    run.source.save()
    run.save()
    import_scores(test)
    return run


def with_totals(totals, questions):
    """Sittings 1, 2, ... with so many right answers each."""
    return {str(at): "1" * n + "0" * (questions - n) for at, n in enumerate(totals, 1)}


def reference_rows(name):
    with (REFERENCE / name).open(newline="") as file:
        return list(csv.DictReader(file))


def from_reference(study, name):
    """A test whose sittings have the totals of a reference file, by model and language."""
    groups = defaultdict(list)
    for row in reference_rows(name):
        groups[row["model"], row["language"]].append(int(row["score"]))
    most = max(map(max, groups.values()))
    test = making.small_test(
        study, kinds=[""] * most, questions=1, languages=("de", "en"), name=name
    )
    for (model, language), totals in groups.items():
        scored_run(test, model, with_totals(totals, most), language=language)
    return test


def split(test, scale="", by=()):
    return split_of(gather(test), scale, by)


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]
