"""The form that starts a grid, with its estimate, preview and trial."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.definitions.models import Test
from runs.definitions.vocabulary import language_name
from runs.hooks import generating, scoring
from runs.llm import planning, prompts
from runs.llm.forms import GridForm, initial_for, initial_like
from runs.llm.models import Connection, Trial
from runs.llm.planning import Plan, Target
from runs.llm.starting import start_grid
from runs.llm.trials import start_trial
from runs.responses import Run
from runs.variants.expanding import version_count
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_on


@lead_page
def new_collection(request: HttpRequest, study: Study) -> HttpResponse:
    tests, connections = list(study.tests.all()), list(Connection.objects.all())
    test = _chosen(request, tests)
    context: dict[str, Any] = {"study": study, "tests": tests, "connections": connections}
    if not test or not connections:
        return render(request, "llm/before_collecting.html", context)
    if elsewhere := generating().asking_page(test):
        return redirect(elsewhere)
    initial = _initial(request, test, connections)
    form = GridForm(request.POST or None, initial=initial, test=test, connections=connections)
    if form.is_valid():
        with problems_on(form):
            runs = start_grid(form.plan(), by=actor_of(request))
            return redirect("collection", study.slug, runs[0].pk)
    return render(request, "llm/new_collection.html", context | {"form": form, "test": test})


def _chosen(request: HttpRequest, tests: list[Test]) -> Test | None:
    if not (asked := request.GET.get("test")):
        return tests[0] if len(tests) == 1 else None
    if test := next((test for test in tests if str(test.pk) == asked), None):
        return test
    raise Http404("This study has no such test.")


def _initial(request: HttpRequest, test: Test, connections: list[Connection]) -> dict[str, Any]:
    like = request.GET.get("like", "")
    if like.isascii() and like.isdigit() and len(like) < 19:
        return initial_like(get_object_or_404(Run, test=test, pk=like, collection__isnull=False))
    initial = initial_for(test)
    if repetitions := request.GET.get("repetitions"):
        initial["repetitions"] = repetitions
    if len(connections) == 1 and len(connections[0].model_names) == 1:
        initial[f"models_{connections[0].pk}"] = connections[0].model_names[0]
    return initial


def _posted_plan(request: HttpRequest, test: Test) -> Plan:
    form = GridForm(request.POST, test=test, connections=list(Connection.objects.all()))
    if not form.is_valid():
        raise InputError(*(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
    return form.plan()


@lead_page
@require_POST
def estimate_collection(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    chosen = get_object_or_404(study.tests, pk=test)
    context: dict[str, Any] = {}
    try:
        plan = _posted_plan(request, chosen)
        estimate = planning.estimate(plan)
        context = {
            "plan": plan,
            "estimate": estimate,
            "is_over_cap": plan.token_cap and estimate.tokens > plan.token_cap,
            "warnings": list(planning.warnings(plan)),
            "previews": _previews(plan),
            "samples": chosen.experiment and plan.repetitions * version_count(chosen.experiment),
        }
        if plan.targets:
            planning.check_plan(plan)
    except InputError as error:
        context["problems"] = error.problems
    return render(request, "llm/estimate.html", context)


def _previews(plan: Plan) -> list[dict[str, Any]]:
    """The first call in each language and version; of a conversation, the second."""
    previews = []
    for language, items in plan.items.items():
        for version in plan.versions if items else ():
            settings = plan.settings(Target(""), version)
            group = prompts.grouped(items, settings.asking)[0]
            *before, asked = prompts.turns(group, settings.asking)[:2]
            earlier = [(turn[0], "(the model's answer)") for turn in before]
            messages = prompts.messages_in(prompts.request_for(settings, asked, earlier))
            title = f"{version.capitalize()}, {language_name(language)}"
            previews.append({"title": title, "messages": messages})
    return previews


@lead_page
@require_POST
def new_trial(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    chosen = get_object_or_404(study.tests, pk=test)
    context: dict[str, Any] = {"study": study}
    try:
        if scoring().is_blind(user_of(request), chosen):
            raise InputError(
                "A trial shows answers beside their model, and you still have cards of this test "
                "to rate or decide. You can start the runs without one."
            )
        context["trial"] = start_trial(_posted_plan(request, chosen), by=actor_of(request))
    except InputError as error:
        context["problems"] = error.problems
    return render(request, "llm/trial.html", context)


@lead_page
def show_trial(request: HttpRequest, study: Study, trial: int) -> HttpResponse:
    shown = get_object_or_404(Trial.objects.select_related("job"), test__study=study, pk=trial)
    scoring().require_sight(shown.test, by=actor_of(request))
    return render(request, "llm/trial.html", {"study": study, "trial": shown})
