"""An experiment's results, and the power simulation."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.definitions.experiments import version_count
from runs.experiments.revisions import experiment_in
from runs.llm.control import follow_ups
from scoring.machine_help.audits import audits_of
from scoring.results.addresses import dataset_of, figure_reply, scope_of
from scoring.results.comparisons import drop_design, keep_design
from scoring.results.designs import AS_PUBLISHED
from scoring.results.experiments import figures, tables
from scoring.results.experiments.analysis import (
    Analysis,
    GroupResult,
    analyse,
    asked_analysis,
    cautions,
    unscored,
)
from scoring.results.experiments.forms import PowerForm, analysis_form
from scoring.results.experiments.power import SIMULATIONS, default_assumptions, suggest_samples
from scoring.results.groups import caveats, gaps, split_of
from scoring.results.mixed_models import PUBLISHED_MODEL
from scoring.results.views import frame
from scoring.scores.key_matching import Mode, matching_of, set_matching
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.tables.writers import FORMAT_NAMES
from tomlab.web.pages import problems_as_messages, problems_on


@lead_page
def results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    dataset = dataset_of(request, scope)
    if not dataset.modifications:
        return redirect("test-results", study.slug, test)
    try:
        analysis = asked_analysis(request, scope, dataset)
    except InputError as error:  # an old link
        messages.error(request, str(error))
        analysis = analyse(split_of(dataset))
    context = frame(scope, analysis.split)
    chosen = {"question": analysis.question, "reference": analysis.reference}
    chosen["method"] = PUBLISHED_MODEL if analysis.published else ""
    of_totals = set(gaps(analysis.split))  # here, single answers count rather than whole sittings
    context |= {
        "analysis": analysis,
        "choice": analysis_form(analysis),
        "caveats": [text for text in caveats(analysis.split) if text not in of_totals],
        "own_query": f"{context['query']}&{urlencode(chosen)}",
        "chart": figures.accuracy_chart(analysis),
        "groups": [_group(analysis, result) for result in analysis.scored],
        "tables": tables.TABLES,
        "formats": FORMAT_NAMES,
    }
    if scope.test and not scope.snapshot:
        is_chosen = scope.test.comparisons.filter(digest=AS_PUBLISHED.digest()).exists()
        context["report_differs"] = is_chosen != analysis.published
        context["unscored"] = sum(map(unscored, analysis.groups))
        context["matching"] = mode = matching_of(scope.test).mode
        poor = (audit for audit in audits_of(scope.test) if audit.mode == mode and audit.is_poor)
        context["poor_audit"] = next(poor, None)
        context["follow_ups"] = follow_ups(scope.test)
    return render(request, "results/experiments/results.html", context)


def _group(analysis: Analysis, result: GroupResult) -> dict[str, Any]:
    return {
        "name": result.group.name,
        "cautions": cautions(analysis, result),
        "accuracies": tables.accuracy_table(analysis, result),
        "models": tables.model_table(result),
        "sentences": list(tables.sentences(result)),
        "obstacles": [
            (c.modification, tables.obstacle(c)) for c in result.contrasts if c.term.undefined
        ],
        "warnings": tables.model_warnings(result),
        "heat_map": figures.heat_map(analysis, result),
    }


@lead_page
@require_POST
def match_exactly(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found, _ = experiment_in(study, test)
    set_matching(test=found, mode=Mode.STRICT, audit_share=0, by=actor_of(request))
    messages.success(request, "Answers to this test are now scored by exact match with their keys.")
    return redirect("experiment-results", study.slug, test)


@lead_page
@require_POST
def report_model(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found, _ = experiment_in(study, test)
    with problems_as_messages(request):
        if request.GET.get("method") == PUBLISHED_MODEL:
            keep_design(found, AS_PUBLISHED, by=actor_of(request))
        else:
            drop_design([found], AS_PUBLISHED, by=actor_of(request))
        messages.success(request, "The report now uses this model.")
    address = reverse("experiment-results", args=[study.slug, test])
    return redirect(f"{address}?{request.GET.urlencode()}")


@lead_page
def figure(request: HttpRequest, study: Study, test: int, figure: str, format: str) -> HttpResponse:
    scope = scope_of(request, study, test)
    with problems_as_messages(request):
        return figure_reply(
            scope, figures.find_chart(asked_analysis(request, scope), figure), format
        )
    return redirect("experiment-results", study.slug, test)


@lead_page
def table(
    request: HttpRequest, study: Study, test: int, table: str, format: str
) -> HttpResponseBase:
    scope = scope_of(request, study, test)
    with problems_as_messages(request):
        analysis = asked_analysis(request, scope)
        return tables.download(scope, analysis, table, format=format, by=actor_of(request))
    return redirect("experiment-results", study.slug, test)


@lead_page
def power(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    found, experiment = experiment_in(study, test)
    defaults, versions = default_assumptions(experiment), version_count(experiment)
    form = PowerForm({name: f"{value:g}" for name, value in defaults} | request.GET.dict())
    context = {"study": study, "test": found, "form": form, "simulations": SIMULATIONS}
    if form.is_valid():
        with problems_on(form):
            assumed = defaults.model_copy(update=form.cleaned_data)
            context |= {"suggestion": (suggestion := suggest_samples(assumed, versions))}
            conditions = len(experiment.modifications) + 1  # a person sees one of them
            sizes = [(point, point.samples * conditions) for point in suggestion.curve]
            people = next((n for point, n in sizes if point == suggestion.enough), None)
            context |= {"sizes": sizes, "people": people}
    return render(request, "results/experiments/power.html", context)
