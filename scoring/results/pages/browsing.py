"""Tables and figures, and the answers behind them."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from runs.definitions.models import latest_manuals
from runs.models import Sitting, Test
from scoring.rating.models import Sighting
from scoring.rating.sight import is_blind, note_sighting, show_results
from scoring.results.addressing import asked_split, dataset_of, figure_reply, scope_of
from scoring.results.analysis import tabulating
from scoring.results.analysis.caveats import caveats
from scoring.results.analysis.grouping import split_of
from scoring.results.analysis.tracing import trace
from scoring.results.editions import Edition, Frozen, read_together
from scoring.results.figures.charts import battery_chart, charts_of, find_chart, why_no_charts
from scoring.results.pages.framing import frame, shown_split
from scoring.results.scores import scored_responses
from scoring.results.totals import sitting_totals
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.together import together
from tomlab.web.forms import problems_as_messages

_ANSWERS_A_PAGE = 100


def _hidden(test: Test) -> dict[str, Any]:
    return {"test": test, "name": test.name, "blind": True}


def _overview(edition: Edition) -> dict[str, Any]:
    split = split_of(edition.dataset)
    return {
        "test": edition.shown_test if isinstance(edition, Frozen) else edition.test,
        "name": edition.dataset.name,
        "dataset": edition.dataset,
        "table": tabulating.summary_table(split),
        "caveats": caveats(split),
    }


@lead_page
def results(request: HttpRequest, study: Study) -> HttpResponse:
    scope = scope_of(request, study)
    with_runs = set(study.tests.filter(runs__isnull=False))
    editions = scope.editions(by=actor_of(request), need_sight=False)
    editions = [edition for edition in editions if scope.frozen or edition.test in with_runs]
    tests = together(edition.test for edition in editions if edition.test)
    hidden = {test for test in tests if is_blind(user_of(request), test)}
    show_results(*(test for test in tests if test not in hidden), by=actor_of(request))
    seen = read_together([edition for edition in editions if edition.test not in hidden])
    in_sight = map(_overview, seen)
    overviews = [_hidden(one.test) if one.test in hidden else next(in_sight) for one in editions]
    battery = None if hidden else battery_chart([edition.dataset for edition in seen])
    context = {"overviews": overviews, "any_blind": bool(hidden), "battery": battery}
    return render(request, "results/results.html", frame(scope) | context)


@lead_page
def test_results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = shown_split(request, scope)
    makers = (
        *(tabulating.norm_table, tabulating.scales_table),
        *(tabulating.marker_table, tabulating.consistency_table),
    )
    context = {
        "summary": tabulating.summary_table(split),
        "chart": next(charts_of(split), None),
        "tables": [table for make in makers if (table := make(split))],
    }
    return render(request, "results/test.html", frame(scope, split) | context)


@lead_page
def item_results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = shown_split(request, scope)
    tables = (
        *tabulating.tag_tables(split),
        tabulating.story_table(split),
        tabulating.question_table(split),
    )
    context = {"tables": [table for table in tables if table.rows]}
    return render(request, "results/items.html", frame(scope, split) | context)


@lead_page
def figures(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = shown_split(request, scope)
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
def battery_figure(request: HttpRequest, study: Study, format: str) -> HttpResponse:
    scope = scope_of(request, study)
    editions = read_together(scope.editions(by=actor_of(request)))
    chart = battery_chart([edition.dataset for edition in editions])
    with problems_as_messages(request):
        if chart is None:
            raise InputError("That figure needs two or more tests with complete sittings.")
        return figure_reply(scope, chart, format)
    return redirect("results", study.slug)


@lead_page
def answers(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = shown_split(request, scope)
    with problems_as_messages(request):
        found = trace(split, request.GET.getlist("level"), request.GET.dict())
        page = Paginator(found.answers, _ANSWERS_A_PAGE).get_page(request.GET.get("page"))
        listed = Sitting.objects.filter(pk__in=[sitting.id for sitting, _, _ in page])
        note_sighting(user_of(request), listed, *Sighting.What)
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
    note_sighting(user_of(request), Sitting.objects.filter(pk=sitting), *Sighting.What)
    manuals = latest_manuals(wording__question__story__test=test)
    criteria = test.scheme.criteria
    rows = [
        {
            "story_text": scored.wording.story_text,
            "response": scored,
            "key": manuals[scored.wording.pk].key,
            "scores": [scored.scores.get(criterion.name) for criterion in criteria],
        }
        for scored in scored_responses(test, sitting=shown)
    ]
    totals = next((found for one, found in sitting_totals(test) if one == shown), None)
    context = {"study": study, "test": test, "sitting": shown, "rows": rows, "totals": totals}
    return render(request, "results/sitting.html", context)
