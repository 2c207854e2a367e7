"""Following the job that makes a report or a bundle, and downloading its files."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from scoring.results.addressing import asked_sharing, file_reply, scope_of
from scoring.results.editions import Scope
from scoring.results.exporting import filename
from scoring.results.pages.framing import frame
from scoring.results.report import printing
from scoring.results.report.publishing import REPORT_FORMATS
from tomlab.jobs.control import cancel_job
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages

_TYPES = {**REPORT_FORMATS, "zip": "application/zip"}


def _publish_url(scope: Scope) -> str:
    query = {"frozen": scope.frozen.pk} if scope.frozen else None
    if scope.test:
        return reverse("publish-test", args=[scope.study.slug, scope.test.pk], query=query)
    return reverse("publish", args=[scope.study.slug], query=query)


@lead_page
@require_POST
def start(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    scope = scope_of(request, study, test)
    with problems_as_messages(request):
        sharing = asked_sharing(request.POST) if "bundle" in request.POST else None
        started = printing.start_printout(scope, sharing, by=actor_of(request))
        return redirect("printout", study.slug, started.pk)
    return redirect(_publish_url(scope))


@lead_page
def printout(request: HttpRequest, study: Study, printout: int) -> HttpResponse:
    found = printing.printouts_of(study).filter(pk=printout).first()
    if request.headers.get("HX-Request") and not (found and found.job.is_active):
        return HttpResponseClientRefresh()
    if found is None:
        return _gone(request, study)
    scope, by = printing.scope_of(found), actor_of(request)
    scope.editions(by=by)
    if request.method == "POST":
        cancel_job(found.job, by=by)
        return redirect(_publish_url(scope))
    if request.headers.get("HX-Request"):
        return render(request, "results/printout_progress.html", {"job": found.job})
    context = {
        "printout": found,
        "job": found.job,
        "back": _publish_url(scope),
        "is_outdated": printing.is_outdated(found),
    }
    return render(request, "results/printout.html", frame(scope) | context)


@lead_page
def printout_file(request: HttpRequest, study: Study, printout: int, name: str) -> HttpResponse:
    if (found := printing.printouts_of(study).filter(pk=printout).first()) is None:
        return _gone(request, study)
    if (format := name.rpartition(".")[2]) not in _TYPES:
        raise Http404
    with problems_as_messages(request):
        content = printing.file_of(found, name, by=actor_of(request))
        return file_reply(content, _TYPES[format], filename(printing.scope_of(found), name))
    return redirect("printout", study.slug, found.pk)


def _gone(request: HttpRequest, study: Study) -> HttpResponse:
    messages.info(
        request,
        "That file is no longer kept: it goes after an hour, when it is made again, or when a "
        "participant is erased. Make it again under “Report and data”.",
    )
    return redirect("results", study.slug)
