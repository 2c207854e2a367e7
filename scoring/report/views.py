"""The page of the report, the bundle and frozen results; and following their jobs."""

from django.contrib import messages
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
)
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from runs.models import Sitting
from scoring.report import chapters, printouts
from scoring.report.bundle import REPORT_FORMATS
from scoring.report.forms import FreezeForm, asked_sharing
from scoring.report.sharing import participant_details
from scoring.results import exports
from scoring.results.addresses import file_reply, scope_of
from scoring.results.exports import filename
from scoring.results.snapshots import Scope
from scoring.results.views import frame
from tomlab.jobs.control import cancel_job
from tomlab.jobs.models import ACTIVE, Job
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS
from tomlab.tables.writers import FORMAT_NAMES
from tomlab.web.pages import problems_as_messages, problems_on

_TYPES = {**FORMATS, **REPORT_FORMATS, "zip": "application/zip"}


@lead_page
def publish(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    scope, by = scope_of(request, study, test), actor_of(request)
    all_results = scope.results(by=by)
    form = FreezeForm(request.POST or None)
    if form.is_valid():
        with problems_on(form):
            live = Scope(study, scope.test)
            name = chapters.checked_name(study, form.cleaned_data["name"])
            if printouts.is_large(live):
                started = printouts.start_printout(live, freeze_as=name, by=by)
                return redirect("printout", study.slug, started.pk)
            made = chapters.freeze(live, name, by=by)
            messages.success(request, f"The results are frozen as “{made}”.")
            return redirect(request.path)
    snapshots = study.snapshots.filter(tests__test=test) if test else study.snapshots.all()
    sittings = Sitting.objects.visible().filter(
        run__test__in=[one.test for one in all_results if one.test]
    )
    context = {
        "form": form,
        "snapshots": snapshots,
        "printouts": printouts.printouts_of(study).filter(
            test=scope.test, frozen=scope.snapshot, job__state__in=(*ACTIVE, Job.State.DONE)
        ),
        "has_responses": bool(scope.snapshot) or sittings.exists(),
        "details": participant_details(all_results),
        "tables": exports.descriptions(frozen=bool(scope.snapshot)),
        "formats": FORMAT_NAMES,
    }
    return render(request, "report/publish.html", frame(scope) | context)


@lead_page
@require_POST
def delete_snapshot(request: HttpRequest, study: Study, snapshot: int) -> HttpResponse:
    chapters.delete_snapshot(get_object_or_404(study.snapshots, pk=snapshot), by=actor_of(request))
    messages.success(request, "Those frozen results are deleted.")
    return redirect("results", study.slug)


@lead_page
def export(
    request: HttpRequest, study: Study, table: str, format: str, test: int | None = None
) -> HttpResponseBase:
    scope, by = scope_of(request, study, test), actor_of(request)
    with problems_as_messages(request):
        if printouts.is_slow_export(scope, table, format):
            started = printouts.start_printout(scope, file=f"{table}.{format}", by=by)
            return redirect("printout", study.slug, started.pk)
        return exports.download(scope, table, format=format, by=by)
    return redirect("results", study.slug)


def _publish_url(scope: Scope) -> str:
    query = {"frozen": scope.snapshot.pk} if scope.snapshot else None
    if scope.test:
        return reverse("publish-test", args=[scope.study.slug, scope.test.pk], query=query)
    return reverse("publish", args=[scope.study.slug], query=query)


@lead_page
@require_POST
@when_archived("open")
def start(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    scope = scope_of(request, study, test)
    with problems_as_messages(request):
        sharing = asked_sharing(request.POST) if "bundle" in request.POST else None
        started = printouts.start_printout(scope, sharing, by=actor_of(request))
        return redirect("printout", study.slug, started.pk)
    return redirect(_publish_url(scope))


@lead_page
@when_archived("open")
def printout(request: HttpRequest, study: Study, printout: int) -> HttpResponse:
    found = printouts.printouts_of(study).filter(pk=printout).first()
    if request.headers.get("HX-Request") and not (found and found.job.is_active):
        return HttpResponseClientRefresh()
    if found is None:
        return _gone(request, study)
    scope, by = printouts.scope_of(found), actor_of(request)
    scope.results(by=by)
    if request.method == "POST":
        cancel_job(found.job, by=by)
        return redirect(_publish_url(scope))
    if request.headers.get("HX-Request"):
        return render(request, "report/printout_progress.html", {"job": found.job})
    context = {
        "printout": found,
        "job": found.job,
        "back": _publish_url(scope),
        "is_outdated": printouts.is_outdated(found),
    }
    return render(request, "report/printout.html", frame(scope) | context)


@lead_page
def printout_file(request: HttpRequest, study: Study, printout: int, name: str) -> HttpResponseBase:
    if (found := printouts.printouts_of(study).filter(pk=printout).first()) is None:
        return _gone(request, study)
    if (format := name.rpartition(".")[2]) not in _TYPES:
        raise Http404
    with problems_as_messages(request):
        content = printouts.file_of(found, name, by=actor_of(request))
        saved_as, kind = filename(printouts.scope_of(found), name), _TYPES[format]
        if isinstance(content, bytes):
            return file_reply(content, kind, saved_as)
        return FileResponse(content, as_attachment=True, filename=saved_as, content_type=kind)
    return redirect("printout", study.slug, found.pk)


def _gone(request: HttpRequest, study: Study) -> HttpResponse:
    messages.info(
        request,
        "That file is no longer kept: it goes after an hour, when it is made again, or when a "
        "participant is erased. Make it again under “Report and data”.",
    )
    return redirect("results", study.slug)
