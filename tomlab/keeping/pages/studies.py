"""Exporting, importing, archiving and deleting a whole study."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from tomlab.keeping import downloads, retiring, transfers
from tomlab.keeping.forms import DeletionForm, ImportForm
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages, problems_on


@lead_page
@require_safe
def export_study(request: HttpRequest, study: Study) -> HttpResponseBase:
    return downloads.study_file(study, request.GET, by=actor_of(request))


@login_required
def import_study(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with problems_on(form):
            file, name = form.cleaned_data["file"], form.cleaned_data["name"]
            job = transfers.start_import(file, file.name, name=name, by=actor_of(request))
            return redirect("transfer", job.pk)
    return render(request, "keeping/import_study.html", {"form": form})


@lead_page
@require_POST
def archive_study(request: HttpRequest, study: Study) -> HttpResponse:
    with problems_as_messages(request):
        retiring.archive_study(study, by=actor_of(request))
        return redirect(study.url)
    return redirect("edit-study", study.slug)


@lead_page
@require_POST
def unarchive_study(request: HttpRequest, study: Study) -> HttpResponse:
    retiring.unarchive_study(study, by=actor_of(request))
    messages.success(request, "The study can be changed again. Its online runs stay closed.")
    return redirect(study.url)


@lead_page
def delete_study(request: HttpRequest, study: Study) -> HttpResponse:
    form = DeletionForm(request.POST or None)
    form.fields["confirmation"].label = f"To confirm, type {study.slug}"
    if form.is_valid():
        with problems_on(form):
            retiring.delete_study(study, **form.cleaned_data, by=actor_of(request))
            messages.success(request, f"“{study}” is deleted.")
            return redirect("home")
    context = {"study": study, "form": form, "holdings": retiring.holdings_of(study)}
    return render(request, "keeping/delete_study.html", context)
