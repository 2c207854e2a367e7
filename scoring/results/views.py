"""Pages of tables, figures, comparisons, exclusions and norms."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.models import Sitting, Test
from runs.models.tests import latest_manuals
from scoring.blinding.leads import blind_among, note_shown, show_results
from scoring.models import Sighting
from scoring.results import comparisons, dataset, descriptives
from scoring.results.addresses import asked_design, asked_split, dataset_of, figure_reply, scope_of
from scoring.results.comparisons import METHODS, find, finding_tables
from scoring.results.dataset import INSTRUMENTS, Norm, add_norm, instrument_of
from scoring.results.descriptives import trace
from scoring.results.designs import Design
from scoring.results.figures import (
    charts_of,
    find_chart,
    find_study_chart,
    study_charts,
    why_no_charts,
)
from scoring.results.forms import DesignForm, ExclusionForm, InstrumentForm, NormForm, SplitForm
from scoring.results.groups import Split, caveats, split_of, tags_of
from scoring.results.snapshots import ResultsOfTest, Scope, SnapshotResults
from scoring.scores import exclusions
from scoring.scores.final import ScoredTest
from scoring.scores.totals import sitting_totals
from tomlab.core.database import meanwhile
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages, problems_on

_TABS = {
    "test-results": "Summary",
    "analyses": "Analyses",
    "item-results": "Stories and questions",
    "result-figures": "Figures",
    "compare-results": "Compare",
    "publish-test": "Report and data",
}

_ANSWERS_A_PAGE = 100
_SHOWN = Sighting.What.SOURCE, Sighting.What.SCORES  # by a page of answers


def frame(scope: Scope, split: Split | None = None) -> dict[str, Any]:
    frozen = {"frozen": scope.snapshot.pk} if scope.snapshot else {}
    is_experiment = scope.test and scope.test.experiment_definition
    context: dict[str, Any] = {
        "study": scope.study,
        "test": scope.test,
        "frozen": scope.snapshot,
        "is_deleted": scope.test and scope.test._state.adding,  # only a stand-in is left
        "tabs": {"experiment-results": "Modifications"} | _TABS if is_experiment else _TABS,
        "and_frozen": f"&{urlencode(frozen)}" if frozen else "",
        "query": split.query(None, **frozen) if split else urlencode(frozen),
    }
    if split:
        context |= {"split": split, "choice": SplitForm(split), "caveats": caveats(split)}
        if not scope.snapshot:
            context["unstated"] = {s.source: s.run for s in split.dataset.sittings if not s.kind}
    return context


def _shown_split(request: HttpRequest, scope: Scope) -> Split:
    """An old link may name a scale that is gone: it gets the default, and a message."""
    dataset = dataset_of(request, scope)
    try:
        return asked_split(request, dataset)
    except InputError as error:
        messages.error(request, str(error))
        return split_of(dataset)


def _hidden(test: Test) -> dict[str, Any]:
    return {"test": test, "name": test.name, "blind": True}


def _overview(results: ResultsOfTest) -> dict[str, Any]:
    split = split_of(results.dataset)
    return {
        "test": results.shown_test if isinstance(results, SnapshotResults) else results.test,
        "name": results.dataset.name,
        "dataset": results.dataset,
        "table": descriptives.summary_table(split),
        "caveats": caveats(split),
    }


@lead_page
def study_results(request: HttpRequest, study: Study) -> HttpResponse:
    scope = scope_of(request, study)
    with_runs = set(study.tests.filter(runs__isnull=False))
    all_results = scope.results(by=actor_of(request), shows_sources=False)
    all_results = [
        results for results in all_results if scope.snapshot or results.test in with_runs
    ]
    tests = [results.test for results in all_results if results.test]
    blind = blind_among(user_of(request), tests)
    shown = [test for test in tests if test.pk not in blind]
    with meanwhile(partial(show_results, *shown, by=actor_of(request))):  # at first, it locks all
        overviews = [
            _hidden(one.test) if one.test and one.test.pk in blind else _overview(one)
            for one in all_results
        ]
    charts = [] if blind else study_charts([results.dataset for results in all_results])
    context = {"overviews": overviews, "any_blind": bool(blind), "charts": charts}
    return render(request, "results/results.html", frame(scope) | context)


@lead_page
def test_results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = _shown_split(request, scope)
    makers = (
        descriptives.norm_table,
        descriptives.scales_table,
        descriptives.marker_table,
        descriptives.consistency_table,
    )
    context = {
        "summary": descriptives.summary_table(split),
        "chart": next(charts_of(split), None),
        "tables": [table for make in makers if (table := make(split))],
    }
    return render(request, "results/test.html", frame(scope, split) | context)


@lead_page
def item_results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = _shown_split(request, scope)
    tables = (
        *(descriptives.tag_table(split, tag) for tag in tags_of(split)),
        descriptives.story_table(split),
        descriptives.question_table(split),
    )
    context = {"tables": [table for table in tables if table.rows]}
    return render(request, "results/items.html", frame(scope, split) | context)


@lead_page
def list_figures(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = _shown_split(request, scope)
    context = {"charts": list(charts_of(split)), "why_none": why_no_charts(split)}
    return render(request, "results/figures.html", frame(scope, split) | context)


@lead_page
def figure(request: HttpRequest, study: Study, test: int, figure: str, format: str) -> HttpResponse:
    scope = scope_of(request, study, test)
    with problems_as_messages(request):
        chart = find_chart(asked_split(request, dataset_of(request, scope)), figure)
        return figure_reply(scope, chart, format)
    return redirect("result-figures", study.slug, test)


@lead_page
def study_figure(request: HttpRequest, study: Study, figure: str, format: str) -> HttpResponse:
    scope = scope_of(request, study)
    all_results = scope.results(by=actor_of(request))
    with problems_as_messages(request):
        chart = find_study_chart([results.dataset for results in all_results], figure)
        return figure_reply(scope, chart, format)
    return redirect("results", study.slug)


@lead_page
def answers(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = _shown_split(request, scope)
    with problems_as_messages(request):
        found = trace(split, request.GET.getlist("level"), request.GET.dict())
        page = Paginator(found.answers, _ANSWERS_A_PAGE).get_page(request.GET.get("page"))
        listed = Sitting.objects.filter(pk__in=[sitting.id for sitting, _, _ in page])
        note_shown(user_of(request), listed, *_SHOWN)
        scale, wordings = split.scale, split.dataset.wordings
        context = {
            "found": found,
            "page": page,
            "criterion": split.dataset.criterion(scale),
            "totals": [(s, s.totals[scale.name]) for s in found.sittings if scale.name in s.totals],
            "rows": [
                {
                    "question": (item.story, item.code, wordings[reply.wording]),
                    "sitting": sitting,
                    "reply": reply,
                    "score": reply.scores[scale.criterion],
                }
                for sitting, item, reply in page
            ],
        }
        return render(request, "results/answers.html", frame(scope, split) | context)
    return redirect(reverse("test-results", args=[study.slug, test]) + f"?{frame(scope)['query']}")


@lead_page
def sitting_results(request: HttpRequest, study: Study, sitting: int) -> HttpResponse:
    shown = get_object_or_404(Sitting.objects.visible(), pk=sitting, run__test__study=study)
    test = shown.run.test
    show_results(test, by=actor_of(request))
    note_shown(user_of(request), Sitting.objects.filter(pk=sitting), *_SHOWN)
    manuals = latest_manuals(wording__question__story__test=test)
    criteria, scores = test.scheme.criteria, ScoredTest(test)
    rows = [
        {
            "story_text": scored.wording.story_text,
            "response": scored,
            "key": manuals[scored.wording.pk].key,
            "scores": [scored.scores.get(criterion.name) for criterion in criteria],
        }
        for scored in scores.responses(shown.pk)
    ]
    totals = next((found for one, found in sitting_totals(test, scores) if one == shown), None)
    context = {"study": study, "test": test, "sitting": shown, "rows": rows, "totals": totals}
    return render(request, "results/sitting.html", context)


@lead_page
def compare(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = _shown_split(request, scope)
    design, finding, problems = Design(), None, []
    try:
        design = asked_design(request.GET)
        design = design.model_copy(update={"scale": split.scale.name, "by": split.by})
        if set(design.sources) == {sitting.source for sitting in split.dataset.sittings}:
            design = design.model_copy(update={"sources": ()})
        finding = find(split.dataset, design)
    except InputError as error:
        problems = error.problems
    saved = [(pk, one) for pk, one in _saved(request, scope) if not one.analysis]
    context = {
        "form": DesignForm(split, design, finding),
        "design": design,
        "finding": finding,
        "tables": list(finding_tables(finding)) if finding else [],
        "problems": problems,
        "saved": [(pk, one, METHODS.get(one.method, "As proposed")) for pk, one in saved],
        "planned": comparisons.planned_designs(scope.results(by=actor_of(request))[0]),
        "is_saved": any(one in (design, comparisons.as_saved(design, split)) for _, one in saved),
    }
    return render(request, "results/compare.html", frame(scope, split) | context)


def _saved(request: HttpRequest, scope: Scope) -> list[tuple[int | None, Design]]:
    if scope.test and not scope.snapshot:
        return [(one.pk, Design.model_validate(one.design)) for one in scope.test.comparisons.all()]
    (results,) = scope.results(by=actor_of(request))
    assert isinstance(results, SnapshotResults)
    return [(None, design) for design in results.account.designs]


@lead_page
@require_POST
def save_comparison(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    owner = get_object_or_404(study.tests, pk=test)
    with problems_as_messages(request):
        comparisons.save_comparison(owner, asked_design(request.GET), by=actor_of(request))
        messages.success(request, "The report now holds this comparison.")
    return redirect(
        f"{reverse('compare-results', args=[study.slug, test])}?{request.GET.urlencode()}"
    )


@lead_page
@require_POST
def remove_comparison(
    request: HttpRequest, study: Study, test: int, comparison: int
) -> HttpResponse:
    saved = get_object_or_404(get_object_or_404(study.tests, pk=test).comparisons, pk=comparison)
    with problems_as_messages(request):
        comparisons.remove_comparison(saved, by=actor_of(request))
        messages.success(request, "That comparison is out of the report.")
    return redirect("compare-results", study.slug, test)


@lead_page
def list_exclusions(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    form = ExclusionForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            target = exclusions.find_target(shown, *form.chosen())
            ground, reason = form.cleaned_data["ground"], form.cleaned_data["reason"]
            exclusions.exclude(shown, target, ground=ground, reason=reason, by=actor_of(request))
            messages.success(request, "It is left out of the totals, and the maxima follow.")
            return redirect("exclusions", study.slug, test)
    in_force = shown.exclusions.filter(lifted_at=None).select_related(
        "story", "question__story", "sitting__run__source"
    )
    context = {"study": study, "test": shown, "form": form, "exclusions": in_force}
    return render(request, "results/exclusions.html", context)


@lead_page
@require_POST
def lift_exclusion(request: HttpRequest, study: Study, test: int, exclusion: int) -> HttpResponse:
    lifted = get_object_or_404(get_object_or_404(study.tests, pk=test).exclusions, pk=exclusion)
    exclusions.lift_exclusion(lifted, by=actor_of(request))
    messages.success(request, "It counts again.")
    return redirect("exclusions", study.slug, test)


@lead_page
def test_norms(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    form = NormForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            add_norm(shown, Norm(**form.cleaned_data), by=actor_of(request))
            messages.success(request, "It now appears beside this test’s results.")
            return redirect("norms", study.slug, test)
    instrument = instrument_of(shown)
    context = {
        "study": study,
        "test": shown,
        "form": form,
        "instrument_form": InstrumentForm(initial={"instrument": instrument}),
        "norms": [*getattr(INSTRUMENTS.get(instrument), "norms", ()), *shown.norms.all()],
    }
    return render(request, "results/norms.html", context)


@lead_page
@require_POST
def name_instrument(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    with problems_as_messages(request):
        dataset.name_instrument(shown, request.POST.get("instrument", ""), by=actor_of(request))
        messages.success(request, "Saved.")
    return redirect("norms", study.slug, test)


@lead_page
@require_POST
def remove_norm(request: HttpRequest, study: Study, test: int, norm: int) -> HttpResponse:
    own = get_object_or_404(get_object_or_404(study.tests, pk=test).norms, pk=norm)
    dataset.remove_norm(own, by=actor_of(request))
    messages.success(request, "That norm is removed.")
    return redirect("norms", study.slug, test)
