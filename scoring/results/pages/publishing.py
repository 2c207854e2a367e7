"""The report, the bundle, the tables, and frozen results."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring.results import exporting, freezing
from scoring.results.addressing import scope_of
from scoring.results.editions import Scope, read_together
from scoring.results.forms import FreezeForm
from scoring.results.pages.framing import frame
from scoring.results.report.printing import printouts_of
from scoring.results.report.withholding import participant_details
from tomlab.jobs.models import ACTIVE, Job
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages, problems_on

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "sav": "SPSS", "json": "JSON"}


@lead_page
def publish(request: HttpRequest, study: Study, test: int | None = None) -> HttpResponse:
    scope, by = scope_of(request, study, test), actor_of(request)
    editions = read_together(scope.editions(by=by))
    form = FreezeForm(request.POST or None)
    if form.is_valid():
        with problems_on(form):
            made = freezing.freeze(Scope(study, scope.test), form.cleaned_data["name"], by=by)
            messages.success(request, f"The results are frozen as “{made}”.")
            return redirect(request.path)
    snapshots = study.snapshots.filter(tests__test=test) if test else study.snapshots.all()
    context = {
        "form": form,
        "snapshots": snapshots,
        "printouts": printouts_of(study).filter(
            test=scope.test, frozen=scope.frozen, job__state__in=(*ACTIVE, Job.State.DONE)
        ),
        "has_responses": any(edition.dataset.all_sittings for edition in editions),
        "details": participant_details(editions),
        "tables": exporting.descriptions(frozen=bool(scope.frozen)),
        "formats": _FORMAT_NAMES,
    }
    return render(request, "results/publish.html", frame(scope) | context)


@lead_page
@require_POST
def delete_snapshot(request: HttpRequest, study: Study, snapshot: int) -> HttpResponse:
    freezing.delete_snapshot(get_object_or_404(study.snapshots, pk=snapshot), by=actor_of(request))
    messages.success(request, "Those frozen results are deleted.")
    return redirect("results", study.slug)


@lead_page
def export(
    request: HttpRequest, study: Study, table: str, format: str, test: int | None = None
) -> HttpResponseBase:
    scope, by = scope_of(request, study, test), actor_of(request)
    with problems_as_messages(request):
        return exporting.download(scope, table, format=format, by=by)
    return redirect("results", study.slug)
