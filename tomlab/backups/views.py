"""Pages for backups, and for moving, archiving and deleting a study."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from tomlab.backups import archive, backups, format, transfers
from tomlab.backups.forms import DeletionForm, ImportForm
from tomlab.jobs.control import cancel_job
from tomlab.labs.access import admin_page, lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Audit, Study
from tomlab.web.pages import problems_as_messages, problems_on


@admin_page
def list_backups(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect("transfer", transfers.start_backup(by=actor_of(request)).pk)
    context = {
        "backups": backups.stored_backups(),
        "last": Audit.objects.filter(study=None, former_study="", action="made a backup").first(),
        "kept": backups.KEPT,
        "place_of_key": format.place_of_key(),
        "without_the_key": format.WITHOUT_THE_KEY,
    }
    return render(request, "backups/backups.html", context)


@admin_page
@require_safe
def download_backup(request: HttpRequest, backup: str) -> HttpResponseBase:
    return transfers.backup_file(backup, by=actor_of(request))


@admin_page
@require_POST
def delete_backup(request: HttpRequest, backup: str) -> HttpResponse:
    backups.delete_backup(transfers.find_backup(backup), by=actor_of(request))
    messages.success(request, "The backup is deleted.")
    return redirect("backups")


@login_required
def transfer(request: HttpRequest, transfer: int) -> HttpResponse:
    job = get_object_or_404(transfers.transfers_of(user_of(request)), pk=transfer)
    is_update = "HX-Request" in request.headers
    if request.method == "POST":
        cancel_job(job, by=actor_of(request))
        return redirect("transfer", job.pk)
    if is_update and not job.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    if "backup" in job.details and not is_update:
        messages.success(request, "The backup is made. Download it, and keep it somewhere else.")
        return redirect("backups")
    if "slug" in job.details and not is_update:
        said = "The study is imported. Its online runs are closed, and you are its only member."
        again = "You imported this file before: this is that study. For a copy, give a new name."
        messages.success(request, said if job.details["is_new"] else again)
        return redirect(reverse("study", args=[job.details["slug"]]))
    context = {"job": job, "is_backup": job.kind == transfers.BACKUP}
    return render(request, f"backups/{'progress' if is_update else 'transfer'}.html", context)


@lead_page
@require_safe
def export_study(request: HttpRequest, study: Study) -> HttpResponseBase:
    return transfers.study_file(study, request.GET, by=actor_of(request))


@login_required
def import_study(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with problems_on(form):
            file, name = form.cleaned_data["file"], form.cleaned_data["name"]
            job = transfers.start_import(file, file.name, name=name, by=actor_of(request))
            return redirect("transfer", job.pk)
    return render(request, "backups/import_study.html", {"form": form})


@lead_page
@require_POST
@when_archived("open")
def archive_study(request: HttpRequest, study: Study) -> HttpResponse:
    with problems_as_messages(request):
        archive.archive_study(study, by=actor_of(request))
        return redirect(study.url)
    return redirect("edit-study", study.slug)


@lead_page
@require_POST
@when_archived("open")
def unarchive_study(request: HttpRequest, study: Study) -> HttpResponse:
    archive.unarchive_study(study, by=actor_of(request))
    messages.success(request, "The study can be changed again. Its online runs stay closed.")
    return redirect(study.url)


@lead_page
@when_archived("open")
def delete_study(request: HttpRequest, study: Study) -> HttpResponse:
    form = DeletionForm(request.POST or None)
    form.fields["confirmation"].label = f"To confirm, type {study.slug}"
    if form.is_valid():
        with problems_on(form):
            archive.delete_study(study, **form.cleaned_data, by=actor_of(request))
            messages.success(request, f"“{study}” is deleted.")
            return redirect("home")
    context = {"study": study, "form": form, "holdings": archive.holdings_of(study)}
    return render(request, "backups/delete_study.html", context)
