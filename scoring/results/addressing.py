"""What a request's address asks for, and the files that answer it. Pages and the API share this."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from scoring.results.analysis.designs import MIXED_MODEL, Design, checked_design
from scoring.results.analysis.grouping import Split, split_of
from scoring.results.dataset import Dataset
from scoring.results.editions import Scope, frozen_scope
from scoring.results.exporting import filename
from scoring.results.figures.charts import Chart
from scoring.results.report.publishing import REPORT_FORMATS, report_file, write_bundle
from scoring.results.report.withholding import Sharing
from tomlab import figures
from tomlab.errors import InputError
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.attachments import attachment

# The report and SVG files style themselves. They run nothing and fetch nothing.
_SELF_CONTAINED = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def scope_of(request: HttpRequest, study: Study, test: int | None = None) -> Scope:
    if not (wanted := request.GET.get("frozen")):
        return Scope(study, None if test is None else get_object_or_404(study.tests, pk=test))
    for snapshot in study.snapshots.all():
        if str(snapshot.pk) == wanted:
            return frozen_scope(snapshot, test)
    raise Http404("There are no such frozen results.")


def dataset_of(request: HttpRequest, scope: Scope) -> Dataset:
    (edition,) = scope.editions(by=actor_of(request))
    return edition.dataset


def asked_split(request: HttpRequest, dataset: Dataset) -> Split:
    return split_of(dataset, request.GET.get("scale", ""), request.GET.getlist("by"))


def asked_design(query: QueryDict) -> Design:
    values = {
        name: query.getlist(name) if name in ("by", "sources") else query.get(name)
        for name in Design.model_fields
    }
    if values["method"] != MIXED_MODEL:
        del values["reference"]
    return checked_design(values)


def figure_reply(scope: Scope, chart: Chart, format: str) -> HttpResponse:
    content = chart.file(format)
    return file_reply(content, figures.FORMATS[format], filename(scope, f"{chart.name}.{format}"))


def report_reply(request: HttpRequest, scope: Scope, format: str) -> HttpResponse:
    content = report_file(scope, format, by=actor_of(request))
    return file_reply(content, REPORT_FORMATS[format], filename(scope, f"report.{format}"))


def asked_sharing(query: QueryDict) -> Sharing:
    choices = {}
    for name, is_wanted in (("with", True), ("without", False)):
        for part in dict.fromkeys(query.getlist(name)):
            if part not in ("stories", "answers"):
                raise InputError(f'{name}: give stories or answers, not "{part}".')
            if part in choices:
                raise InputError(f"Ask for a bundle with {part} or without them, not both.")
            choices[part] = is_wanted
    return Sharing(**choices, details=tuple(query.getlist("detail")))


def bundle_reply(request: HttpRequest, scope: Scope) -> FileResponse:
    sharing = asked_sharing(request.GET)
    return attachment(
        lambda out: write_bundle(scope, sharing, out=out, by=actor_of(request)),
        filename=filename(scope, "bundle.zip"),
        content_type="application/zip",
    )


def file_reply(content: bytes, content_type: str, name: str) -> HttpResponse:
    """The browser shows it if it can; a link's `download` attribute saves it under this name."""
    headers = {
        "Content-Security-Policy": _SELF_CONTAINED,
        "Content-Disposition": content_disposition_header(False, name),
    }
    return HttpResponse(content, content_type=content_type, headers=headers)
