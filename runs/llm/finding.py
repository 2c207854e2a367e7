"""The look-ups that pages, the API and the command share."""

from django.db.models import Prefetch, QuerySet

from runs.llm.models import Call
from runs.responses import Response, Run
from tomlab.labs.models import Study


def collected_runs(study: Study) -> QuerySet[Run]:
    runs = Run.objects.filter(test__study=study, collection__isnull=False, job__isnull=False)
    return runs.select_related("test", "source", "job", "collection__grid")


def calls_of(run: Run) -> QuerySet[Call]:
    responses = Response.objects.select_related("wording__question__story").order_by("pk")
    return (
        Call.objects.filter(sitting__run=run)
        .select_related("sitting", "wording__question__story")
        .prefetch_related(Prefetch("responses", responses))
        .order_by(
            "sitting", "wording__question__story__position", "wording__question__position", "pk"
        )
    )
