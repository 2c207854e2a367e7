"""A run's live page, its buttons, and its calls."""

import json
import tempfile
from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.forms import Form
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.definitions.vocabulary import language_name
from runs.hooks import scoring
from runs.llm import configuring, prompts, steering
from runs.llm.exporting import write_calls
from runs.llm.finding import calls_of, collected_runs
from runs.llm.following import follow_up, follow_ups
from runs.llm.forms import CapForm, RepetitionsForm
from runs.llm.progress import progress_of, rough_duration, state_word
from runs.responses import Response, Run
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS
from tomlab.web.forms import problems_as_messages

_NUMBERS = {
    "temperature": "Temperature",
    "max_tokens": "Token limit",
    "top_p": "Top-p",
    "top_k": "Top-k",
    "beams": "Beams",
    "seed": "Seed of repetition 1",
    "reasoning_effort": "Reasoning effort",
}
_STATUSES = ("answered", "truncated", "refused", "blank", "failed")


@lead_page
def collection(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    shown = get_object_or_404(collected_runs(study), pk=run)
    progress = progress_of(shown)
    grid = list(collected_runs(study).filter(collection__grid=shown.collection.grid_id))
    jobs = {member.pk: member.job for member in grid if member.job}
    # Buttons are drawn again only when this changes, so that they keep focus and typed numbers.
    mood = f"{progress.state}-{bool(progress.failures)}"
    context: dict[str, Any] = {
        "study": study,
        "run": shown,
        "progress": progress,
        "word": state_word(jobs[shown.pk]),
        "time_left": rough_duration(progress.seconds_left) if progress.seconds_left else "",
        "rate": _rate(progress.rate),
        "grid": [(member, state_word(jobs[member.pk])) for member in grid],
        "is_live": any(job.is_active or job.lease for job in jobs.values()),
        "grid_is_active": any(job.is_active for job in jobs.values()),
        "grid_is_paused": any(job.state == "paused" for job in jobs.values()),
        "grid_is_done": all(job.state in ("done", "cancelled") for job in jobs.values()),
        "mood": mood,
        "has_new_mood": request.GET.get("mood") != mood,
        "is_blind": scoring().is_blind(user_of(request), shown.test),
    }
    if request.headers.get("HX-Request"):
        return render(request, "llm/progress_update.html", context)
    context["follow_ups"] = [due for due in follow_ups(shown.test) if due.run == shown]
    return render(request, "llm/collection.html", context | {"facts": _facts(shown)})


def _rate(rate: float | None) -> tuple[str, str] | None:
    if not rate:
        return None
    return (f"{rate:,.1f}", "a second") if rate >= 1 else (f"{rate * 60:.1f}", "a minute")


def _facts(run: Run) -> list[tuple[str, object]]:
    settings = run.settings
    return [
        ("Model", settings["model"]),
        ("Connection", settings["connection"] or settings["address"]),
        ("Languages", ", ".join(map(language_name, settings["phrases"]))),
        ("Prompt version", configuring.VERSIONS[settings["version"]]),
        ("How asked", configuring.ASKING.get(settings["asking"], "For all the stories at once")),
        ("Kind of call", configuring.FORMS[settings["form"]]),
        *(
            (title, settings[name])
            for name, title in _NUMBERS.items()
            if settings[name] is not None
        ),
    ]


@lead_page
@require_POST
def steer_collection(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    steered = get_object_or_404(collected_runs(study), pk=run)
    with problems_as_messages(request), transaction.atomic():
        _steer(request, steered, actor_of(request))
    return redirect("collection", study.slug, run)


def _steer(request: HttpRequest, run: Run, by: Actor) -> None:
    action, _, scope = request.POST.get("action", "").partition(" ")
    if action in steering.ACTIONS:
        for each in steering.grid_of(run, action) if scope == "all" else [run]:
            steering.ACTIONS[action](each, by=by)
    elif action == "repeat":
        steering.set_repetitions(run, _number(RepetitionsForm(request.POST)), by=by)
    elif action == "follow-up":
        follow_up(run, by=by)
    elif action == "cap":
        steering.set_token_cap(run, _number(CapForm(request.POST)), by=by)
    else:
        raise InputError("Nothing was changed. Reload the page and use one of its buttons.")


def _number(form: Form) -> Any:
    (field,) = form
    if not form.is_valid():
        raise InputError(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data[field.name]


@lead_page
def calls(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    shown = get_object_or_404(collected_runs(study), pk=run)
    scoring().show_answers(shown.test, sittings=shown.sittings.all(), by=actor_of(request))
    listed = calls_of(shown).defer("request", "raw_reply", "reasoning")
    if (status := request.GET.get("status", "")) in Response.Status.values:
        matching = Response.objects.filter(sitting__run=shown, status=status)
        listed = listed.filter(pk__in=matching.values("calls"))
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    context = {"study": study, "run": shown, "page": page, "status": status, "statuses": _STATUSES}
    return render(request, "llm/calls.html", context)


@lead_page
def download_calls(request: HttpRequest, study: Study, run: int) -> HttpResponseBase:
    shown = get_object_or_404(collected_runs(study), pk=run)
    scoring().show_answers(shown.test, sittings=shown.sittings.all(), by=actor_of(request))
    format = request.GET.get("format", "csv")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with problems_as_messages(request):
        write_calls(shown, format=format, out=file)
        file.seek(0)
        name = f"run-{run}-calls.{format}"
        return FileResponse(file, as_attachment=True, filename=name, content_type=FORMATS[format])
    file.close()
    return redirect("calls", study.slug, run)


@lead_page
def call(request: HttpRequest, study: Study, run: int, call: int) -> HttpResponse:
    shown = get_object_or_404(collected_runs(study), pk=run)
    scoring().show_answers(
        shown.test, sittings=shown.sittings.filter(calls=call), by=actor_of(request)
    )
    made = get_object_or_404(calls_of(shown), pk=call)
    context = {
        "study": study,
        "run": shown,
        "call": made,
        "sent": prompts.messages_in(made.request) if made.request else [],
        "request_text": json.dumps(made.request, indent=2, ensure_ascii=False),
    }
    return render(request, "llm/call.html", context)
