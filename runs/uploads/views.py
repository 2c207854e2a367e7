"""Choosing files, previewing them, and watching them being stored."""

import json
from contextlib import nullcontext
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs import cleanup
from runs.hooks import scoring
from runs.models import Upload
from runs.overview import visible_runs
from runs.uploads import preview, sheets, uploads
from runs.uploads.forms import FilesForm, OptionsForm, SheetForm, contents
from runs.uploads.memory import choices_for_more, runs_of
from runs.uploads.parts import checked_choices, legacy_texts
from runs.uploads.plans import UploadPlan
from runs.uploads.questions import blank_workbook_download
from runs.uploads.scales import scale_of
from runs.uploads.undo import undo_upload
from runs.uploads.uploads import additions, plan_of, summary
from tomlab.core.text import digest, listed
from tomlab.errors import ConflictError, InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables.parts import distinct
from tomlab.web.encodings import EncodingCheck
from tomlab.web.pages import problems_as_messages, problems_on

_CHANGES_SHOWN = 100


@lead_page
@when_archived("hidden")
def new_upload(request: HttpRequest, study: Study) -> HttpResponse:
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    earlier = _earlier_choices(request, study)
    form = FilesForm(study, *sent, initial=earlier)
    if form.is_valid():
        with problems_on(form):
            test, files = form.cleaned_data.pop("test"), form.cleaned_data.pop("files")
            again = earlier if earlier.pop("test") == str(test.pk) else {}
            choices = checked_choices(**again | form.cleaned_data)
            upload = uploads.receive(test, contents(files), choices, by=actor_of(request))
            return redirect("upload", study.slug, upload.pk)
    context = {"study": study, "form": form, "blanks": uploads.tests_and_languages(study)}
    return render(request, "uploads/new.html", context)


@login_required
def study_from_sheet(request: HttpRequest) -> HttpResponse:
    return _sheet_page(request, None)


@lead_page
@when_archived("hidden")
def new_sheet(request: HttpRequest, study: Study) -> HttpResponse:
    return _sheet_page(request, study)


def _sheet_page(request: HttpRequest, study: Study | None) -> HttpResponse:
    form = SheetForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        name, files = form.cleaned_data.pop("name"), form.cleaned_data.pop("files")
        by, title = actor_of(request), name or sheets.name_from(files[0].name)
        theirs = user_of(request).memberships.values_list("study__name", flat=True)
        title = distinct([*theirs, title])[-1]
        with (
            problems_on(form),
            nullcontext(study) if study else sheets.new_study(title, by=by) as own,
        ):
            choices = checked_choices(**form.cleaned_data)
            upload = sheets.receive_sheet(own, name, contents(files), choices, by=by)
            return redirect("upload", own.slug, upload.pk)
    return render(request, "uploads/new_sheet.html", {"study": study, "form": form})


def _earlier_choices(request: HttpRequest, study: Study) -> dict[str, Any]:
    """After "Upload more", on a run's page or an upload's."""
    stored, runs = uploads.uploads_of(study).filter(state=Upload.State.STORED), visible_runs(study)
    if (pk := request.GET.get("run", "")).isdecimal():
        run = get_object_or_404(runs, pk=pk[:18])
        last = stored.filter(arrivals__sitting__run=run).last()
        return {"test": str(run.test_id), **choices_for_more(last, [run])}
    if (pk := request.GET.get("upload", "")).isdecimal():
        upload = get_object_or_404(stored, pk=pk[:18])
        return {"test": str(upload.test_id), **choices_for_more(upload, runs_of(upload))}
    return {"test": request.GET.get("test")}


@lead_page
def show_upload(request: HttpRequest, study: Study, upload: int) -> HttpResponse:
    found = get_object_or_404(uploads.uploads_of(study), pk=upload)
    context = {"study": study, "upload": found, "files": listed(found.filenames, 1)}
    if "HX-Request" in request.headers:
        if found.is_storing:
            return render(request, "uploads/progress.html", context)
        return HttpResponse(headers={"HX-Refresh": "true"})
    if found.is_open:
        try:
            return _preview(request, found, plan_of(found), context)
        except ConflictError:  # it is a command's, or was stored or discarded this very moment
            found = get_object_or_404(uploads.uploads_of(study), pk=upload)
            context["upload"] = found
    if request.method == "POST":
        return redirect("upload", study.slug, upload)
    if found.state == Upload.State.STORED and "onward" in request.GET:
        messages.success(request, summary(found.report))
        return redirect(sheets.next_page(found))
    if found.state == Upload.State.STORED:
        runs = visible_runs(study).filter(test=found.test, method="upload")
        context |= {
            "report": found.report,
            "summary": summary(found.report),
            "has_added": bool(additions(found.report)),
            "runs": [
                run
                for run in runs.filter(source__label__in=found.report["sources"])
                if run.factors == found.choices["factors"]
            ],
        }
    return render(request, "uploads/upload.html", context)


@lead_page
@require_POST
def steer_upload(request: HttpRequest, study: Study, upload: int) -> HttpResponse:
    found, by = get_object_or_404(uploads.uploads_of(study), pk=upload), actor_of(request)
    with problems_as_messages(request):
        match request.POST.get("action"):
            case "cancel":
                cleanup.cancel_upload(found, by=by)
                messages.success(request, "The upload is cancelled, and nothing was stored.")
            case "discard":
                cleanup.discard_draft(found, by=by)
                messages.success(request, "The files are discarded, and nothing was stored.")
                return redirect("runs", study.slug)
            case "undo":
                undo_upload(found, by=by)
                messages.success(request, "The upload is undone.")
                return redirect("runs", study.slug)
    return redirect("upload", study.slug, upload)


@lead_page
def download_blank(request: HttpRequest, study: Study, test: int) -> HttpResponseBase:
    found = get_object_or_404(study.tests, pk=test)
    with problems_as_messages(request):
        return blank_workbook_download(found, request.GET.get("language", ""))
    return redirect("new-upload", study.slug)


def _preview(request: HttpRequest, upload: Upload, plan: UploadPlan, context: dict) -> HttpResponse:
    languages = plan.questions.languages
    initial = plan.choices.model_dump() | {"raters": ", ".join(plan.choices.raters)}
    initial["identical_repetitions"] = plan.choices.identical_repetitions or "one"
    initial["scale"] = ",".join(plan.choices.scale)
    form = OptionsForm(languages, request.POST or None, initial=initial)
    if is_sheet := cleanup.owns_its_test(upload):
        form.ask_about_the_test(scale_of(upload.test.scheme), languages)
    else:
        del form.fields["scale"]
    is_unblinded = not scoring().is_blind(user_of(request), upload.test)
    parts = [reading.part for reading in plan.readings]
    encoding = EncodingCheck(request, legacy_texts(parts, is_unblinded=is_unblinded))
    if form.is_valid():
        with problems_on(form):
            said = form.cleaned_data | {"not_rated": request.POST.getlist("not_rated")}
            choices = preview.corrected_choices(plan, said, request.POST)
            sheets.correct_upload(upload, choices, by=actor_of(request))
            # What is stored is always what the lead has seen.
            is_as_shown = request.POST.get("shown") == _mark(upload)
            query = dict(encoding.query)
            if "store" in request.POST and is_as_shown and not plan.problems:
                encoding.require_confirmed()
                uploads.confirm_upload(upload, by=actor_of(request))
                query |= {"onward": ""} if is_sheet else {}
            elif "store" in request.POST:
                messages.info(request, "The preview has changed. Check it, and then store it.")
            args = [upload.test.study.slug, upload.pk]
            return redirect(reverse("upload", args=args, query=query))
    report = plan.report()
    sources = list(dict.fromkeys(reading.source for reading in plan.readings if reading.source))
    form.fields["source"].widget.attrs["placeholder"] = listed(report["sources"] or sources, 2)
    context |= {
        "form": form,
        "plan": plan,
        "encoding": encoding,
        "problems": InputError(*plan.problems).problems,
        "shown": _mark(upload),
        "report": report,
        "summary": summary(report, "Ready to store"),
        "is_unblinded": is_unblinded,
        "parts": [(reading, listed(reading.labels, 3)) for reading in plan.readings],
        "shapes": preview.shapes_of(plan, is_unblinded=is_unblinded, is_sheet=is_sheet),
        "uses": preview.sheet_uses(plan) if is_sheet else preview.offered_uses(plan.questions),
        "codes": preview.codes_of(plan),
        "made": preview.test_in_words(plan.questions) if is_sheet else "",
        "samples": preview.sample_answers(plan) if is_unblinded else [],
        "changes": plan.changes[:_CHANGES_SHOWN] if is_unblinded else [],
    }
    return render(request, "uploads/preview.html", context)


def _mark(upload: Upload) -> str:
    """Without the answer about identical repetitions, which changes nothing that is shown."""
    return digest(json.dumps(upload.choices | {"identical_repetitions": ""}, sort_keys=True))
