"""Pages for connections, for starting a grid, and for watching its runs."""

import json
from dataclasses import asdict
from itertools import product
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.views.decorators.http import require_POST

from runs.definitions.experiments import version_count
from runs.hooks import scoring
from runs.llm import client, connections, control, estimates, grids, prompts, transcripts
from runs.llm.control import collected_runs, state_word
from runs.llm.forms import (
    CapForm,
    ConnectionForm,
    GridForm,
    RepetitionsForm,
    initial_for,
    initial_like,
)
from runs.llm.grids import GridPlan, Target, start_grid
from runs.llm.providers import PROVIDERS, provider_name
from runs.llm.settings import ASKING, FORMS, SITTING, VERSIONS, RunSettings, Sampling
from runs.llm.transcripts import calls_of
from runs.llm.trials import check_connection, start_trial
from runs.models import Connection, Response, Run, Test, Trial
from runs.models.vocabulary import language_name
from tomlab.errors import InputError
from tomlab.jobs.models import ACTIVE
from tomlab.labs.access import admin_page, lead_page, when_archived
from tomlab.labs.audit import Actor, actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS
from tomlab.web.downloads import attachment
from tomlab.web.pages import problems_as_messages, problems_on

_NAMES_SHOWN = 12
_NO_ACTION = "Nothing was changed. Reload the page and use one of its buttons."
_STATUSES = ("answered", "truncated", "refused", "blank", "failed")


@admin_page
def list_connections(request: HttpRequest) -> HttpResponse:
    return render(request, "llm/connections.html", {"connections": Connection.objects.all()})


@admin_page
def edit_connection(request: HttpRequest, connection: int | None = None) -> HttpResponse:
    stored = None if connection is None else get_object_or_404(Connection, pk=connection)
    form = ConnectionForm(
        request.POST or None,
        initial=_connection_fields(stored),
        has_key=bool(stored and stored.sealed_key),
    )
    back = request.GET.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, allowed_hosts=None) else ""
    if form.is_valid():
        with problems_on(form):
            saved = connections.save_connection(stored, **form.arguments(), by=actor_of(request))
            if "test" not in request.POST:
                messages.success(request, f"The connection “{saved}” is saved.")
            elif not _works(request, saved):
                query = f"?{urlencode({'next': back})}" if back else ""
                return redirect(reverse("connection", args=[saved.pk]) + query)
            return redirect(back or "connections")
    context = {
        "form": form,
        "connection": stored,
        "back": back,
        "presets": {name: asdict(preset) for name, preset in PROVIDERS.items()},
        "local_problem": "" if client.is_installed() else client.NOT_INSTALLED,
    }
    return render(request, "llm/connection.html", context)


def _connection_fields(connection: Connection | None) -> dict[str, Any]:
    if not connection:
        return {}
    names = ("name", "address", "key_variable", "api_version", "concurrency")
    return {name: getattr(connection, name) for name in names} | {
        "preset": provider_name(connection.address, connection.kind, connection.provider),
        "model_names": ", ".join(connection.model_names),
        "timeout": round(connection.timeout),
    }


def _works(request: HttpRequest, connection: Connection) -> bool:
    try:
        check = check_connection(connection)
    except InputError as error:
        messages.error(request, f"“{connection}” is saved, but its test failed. {error}")
        return False
    said = f"“{connection}” works: {check.model} replied in {check.seconds:.1f} s."
    if 1 < len(check.model_names) <= _NAMES_SHOWN:
        said += f" The server lists {', '.join(check.model_names)}."
    messages.success(request, said)
    return True


@admin_page
@require_POST
def try_connection(request: HttpRequest, connection: int) -> HttpResponse:
    _works(request, get_object_or_404(Connection, pk=connection))
    return redirect("connections")


@admin_page
@require_POST
def delete_connection(request: HttpRequest, connection: int) -> HttpResponse:
    doomed = get_object_or_404(Connection, pk=connection)
    with problems_as_messages(request):
        connections.delete_connection(doomed, by=actor_of(request))
        messages.success(request, f"The connection “{doomed}” is removed.")
    return redirect("connections")


@lead_page
@when_archived("hidden")
def new_collection(request: HttpRequest, study: Study) -> HttpResponse:
    tests, connections = list(study.tests.all()), list(Connection.objects.all())
    test = _chosen(request, tests)
    if test and connections and (elsewhere := scoring().asking_page(test)):
        return redirect(elsewhere)
    tests = _offered(study)
    context: dict[str, Any] = {"study": study, "tests": tests, "connections": connections}
    if not tests or not connections:
        return render(request, "llm/before_collecting.html", context)
    usual = [one.pk for one in tests if not one.experiment_definition]
    initial = {"tests": usual} | _initial(request, test, connections)
    form = GridForm(request.POST or None, initial=initial, tests=tests)
    if form.is_valid():
        with problems_on(form):
            first, *others = start_grid(*form.plans(), by=actor_of(request))
            if others:
                return redirect("grid", study.slug, first.collection.grid_id)
            return redirect("collection", study.slug, first.pk)
    return render(request, "llm/new_collection.html", context | {"form": form, "test": test})


def _offered(study: Study) -> list[Test]:
    """Not those whose stories models write: they have a form of their own."""
    return list(scoring().with_own_stories(study.tests.all()))


def _chosen(request: HttpRequest, tests: list[Test]) -> Test | None:
    if not (asked := request.GET.get("test")):
        return tests[0] if len(tests) == 1 else None
    if test := next((test for test in tests if str(test.pk) == asked), None):
        return test
    raise Http404("This study has no such test.")


def _initial(
    request: HttpRequest, test: Test | None, connections: list[Connection]
) -> dict[str, Any]:
    like = request.GET.get("like", "")
    if like.isascii() and like.isdigit() and len(like) < 19:
        return initial_like(get_object_or_404(Run, test=test, pk=like, collection__isnull=False))
    initial = initial_for(test) if test else {}
    if repetitions := request.GET.get("repetitions"):
        initial["repetitions"] = repetitions
    if len(connections) == 1 and len(connections[0].model_names) == 1:
        initial[f"models_{connections[0].pk}"] = connections[0].model_names[0]
    return initial


def _posted_plans(request: HttpRequest, study: Study) -> list[GridPlan]:
    form = GridForm(request.POST, tests=_offered(study))
    if not form.is_valid():
        fields = (field for one in (form, *form.conditions) for field in one if field.errors)
        raise InputError(*(f"{field.label}: {field.errors[0]}" for field in fields))
    plans = form.plans()
    grids.check_count(sum(plan.run_count for plan in plans))
    return plans


@lead_page
@require_POST
def estimate_collection(request: HttpRequest, study: Study) -> HttpResponse:
    context: dict[str, Any] = {}
    try:
        plans = _posted_plans(request, study)
        plan, estimate = plans[0], estimates.estimate(*plans)
        of_first = [one for one in plans if one.test == plan.test]
        experiment = plan.test.experiment
        is_sampled = experiment and plans == of_first and not plan.settings.has_lists
        context = {
            "plan": plan,
            "estimate": estimate,
            "is_over_cap": plan.token_cap and estimate.tokens > plan.token_cap,
            "is_one_chat": any(one.settings.asking == SITTING for one in plans),
            "previews": _previews(of_first),
            "samples": is_sampled and experiment and plan.repetitions * version_count(experiment),
        }
        context["warnings"] = grids.warnings(*plans)
        if plan.targets:
            grids.check_plan(*plans)
    except InputError as error:
        context["problems"] = error.problems
    return render(request, "llm/estimate.html", context)


def _previews(plans: list[GridPlan]) -> list[dict[str, Any]]:
    """The first call in each condition, language and version; of a conversation, the second."""
    previews = []
    for number, plan in enumerate(plans, 1):
        condition = [plan.label or f"Condition {number}"] if len(plans) > 1 else []
        for (language, lists), version in product(plan.lists.items(), plan.versions):
            settings = plan.run_settings(Target(""), version)
            group = prompts.grouped(lists[0], settings.asking)[0]
            *before, asked = prompts.turns(group, settings.asking)[:2]
            earlier = [(turn[0], "(the model's answer)") for turn in before]
            messages = prompts.messages_in(prompts.request_for(settings, asked, earlier))
            title = ", ".join([*condition, version.capitalize(), language_name(language)])
            previews.append({"title": title, "messages": messages})
    return previews


@lead_page
@require_POST
@when_archived("hidden")
def new_trial(request: HttpRequest, study: Study) -> HttpResponse:
    context: dict[str, Any] = {"study": study}
    try:
        plans = _posted_plans(request, study)
        if scoring().is_blind(user_of(request), plans[0].test):
            raise InputError(
                "A trial shows answers beside their model, and you still have cards of this test "
                "to rate or decide. You can start the runs without one."
            )
        context["trial"] = start_trial(*plans, by=actor_of(request))
    except InputError as error:
        context["problems"] = error.problems
    return render(request, "llm/trial.html", context)


@lead_page
def show_trial(request: HttpRequest, study: Study, trial: int) -> HttpResponse:
    shown = get_object_or_404(Trial.objects.select_related("job"), test__study=study, pk=trial)
    scoring().require_unblinded(shown.test, by=actor_of(request))
    return render(request, "llm/trial.html", {"study": study, "trial": shown})


@lead_page
def show_grid(request: HttpRequest, study: Study, grid: int) -> HttpResponse:
    shown = get_object_or_404(study.grids, pk=grid)
    progress = control.grid_progress(shown)
    states = {run.state for run in progress.runs}
    context = {
        "study": study,
        "progress": progress,
        "is_active": not states.isdisjoint(ACTIVE),
        "is_halted": not states.isdisjoint({"paused", "failed"}),
        "can_retry": any(run.failed and run.state != "cancelled" for run in progress.runs),
        "is_attended": control.runs_of(shown).filter(job__is_attended=True).exists(),
    }
    is_update = "HX-Request" in request.headers
    return render(request, "llm/grid_progress.html" if is_update else "llm/grid.html", context)


@lead_page
@require_POST
def steer_grid(request: HttpRequest, study: Study, grid: int) -> HttpResponse:
    steered, action = get_object_or_404(study.grids, pk=grid), request.POST.get("action", "")
    with problems_as_messages(request):
        if action in control.ACTIONS:
            control.steer_grid(steered, action, by=actor_of(request))
        elif action == "cap":
            control.set_token_cap(steered, _number(CapForm(request.POST)), by=actor_of(request))
        else:
            raise InputError(_NO_ACTION)
    return redirect("grid", study.slug, grid)


@lead_page
def collection(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    shown = get_object_or_404(collected_runs(study), pk=run)
    progress = control.progress_of(shown)
    assert shown.job
    # Buttons are drawn again only when this changes, so that they keep focus and typed numbers.
    mood = f"{progress.state}-{bool(progress.failures)}"
    context: dict[str, Any] = {
        "study": study,
        "run": shown,
        "progress": progress,
        "word": state_word(shown.job),
        "time_left": control.rough_duration(progress.seconds_left) if progress.seconds_left else "",
        "rate": _rate(progress.rate),
        "runs_in_grid": shown.collection.grid.collections.count(),
        "is_live": shown.job.is_active or shown.job.lease,
        "mood": mood,
        "has_new_mood": request.GET.get("mood") != mood,
        "is_blind": scoring().is_blind(user_of(request), shown.test),
    }
    if request.headers.get("HX-Request"):
        return render(request, "llm/progress_update.html", context)
    context["follow_ups"] = [due for due in control.follow_ups(shown.test) if due.run == shown]
    return render(request, "llm/collection.html", context | {"facts": _facts(shown)})


def _rate(rate: float | None) -> tuple[str, str] | None:
    if not rate:
        return None
    return (f"{rate:,.1f}", "a second") if rate >= 1 else (f"{rate * 60:.1f}", "a minute")


def _facts(run: Run) -> list[tuple[str | None, object]]:
    settings = RunSettings.model_validate(run.settings).model_dump()
    facts: list[tuple[str | None, object]] = [
        ("Model", settings["model"]),
        ("Condition", run.condition),
        ("Connection", settings["connection"] or settings["address"]),
        ("Languages", ", ".join(map(language_name, settings["phrases"]))),
        ("Prompt version", VERSIONS[settings["version"]]),
        ("How asked", ASKING.get(settings["asking"], "For all the stories at once")),
        ("Kind of call", FORMS[settings["form"]]),
    ]
    for name, field in Sampling.model_fields.items():
        if settings[name] is not None:
            title = "Seed of repetition 1" if name == "seed" else field.title
            facts.append((title, settings[name]))
    further = {
        "Stories shuffled from seed": settings["order_seed"],
        "Stories each": settings["lists"]["stories"],
        "One version of each": settings["lists"]["versions_by"] or None,
    }
    return facts + [(title, value) for title, value in further.items() if value is not None]


@lead_page
@require_POST
def steer_collection(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    steered = get_object_or_404(collected_runs(study), pk=run)
    with problems_as_messages(request), transaction.atomic():
        _steer(request, steered, actor_of(request))
    return redirect("collection", study.slug, run)


def _steer(request: HttpRequest, run: Run, by: Actor) -> None:
    action = request.POST.get("action", "")
    if action in control.ACTIONS:
        control.ACTIONS[action](run, by=by)
    elif action == "repeat":
        control.set_repetitions(run, _number(RepetitionsForm(request.POST)), by=by)
    elif action == "follow-up":
        control.follow_up(run, by=by)
    elif action == "cap":
        control.set_token_cap(run.collection.grid, _number(CapForm(request.POST)), by=by)
    else:
        raise InputError(_NO_ACTION)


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
    with problems_as_messages(request):
        return attachment(
            lambda out: transcripts.write_calls(shown, format=format, out=out),
            filename=f"run-{run}-calls.{format}",
            content_type=FORMATS.get(format, ""),
        )
    return redirect("calls", study.slug, run)


@lead_page
def call(request: HttpRequest, study: Study, run: int, call: int) -> HttpResponse:
    shown = get_object_or_404(collected_runs(study), pk=run)
    scoring().show_answers(
        shown.test, sittings=shown.sittings.filter(calls=call), by=actor_of(request)
    )
    made = get_object_or_404(calls_of(shown), pk=call)
    transcripts.restore_requests([made])
    context = {
        "study": study,
        "run": shown,
        "call": made,
        "sent": prompts.messages_in(made.request) if made.request else [],
        "request_text": json.dumps(made.request, indent=2, ensure_ascii=False),
    }
    return render(request, "llm/call.html", context)
