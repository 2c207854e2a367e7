from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.definitions.models import latest_manuals
from runs.definitions.schemes import MAIN_SCALE
from runs.models import Sitting, Test
from scoring.rating.sight import is_blind, require_sight
from scoring.results import excluding, exporting
from scoring.results.forms import ExclusionForm
from scoring.results.scores import scored_responses
from scoring.results.tables import TABLES
from scoring.results.totals import sitting_totals, summaries
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study, User
from tomlab.web.forms import problems_as_messages, problems_on

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "sav": "SPSS", "json": "JSON"}


def _overview(test: Test, user: User) -> dict[str, Any]:
    if is_blind(user, test):
        return {"test": test, "blind": True}
    return {"test": test, "summaries": summaries(sitting_totals(test), MAIN_SCALE)}


@lead_page
def results(request: HttpRequest, study: Study) -> HttpResponse:
    tests = study.tests.filter(runs__isnull=False).distinct()
    overviews = [_overview(test, user_of(request)) for test in tests]
    context = {
        "study": study,
        "overviews": overviews,
        "any_blind": any("blind" in overview for overview in overviews),
        "tables": TABLES,
        "formats": _FORMAT_NAMES,
    }
    return render(request, "results/results.html", context)


@lead_page
def test_results(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    require_sight(user_of(request), shown)
    totals = sitting_totals(shown)
    scales = {total.scale: total.label for _, by_scale in totals for total in by_scale.values()}
    scale = request.GET.get("scale", MAIN_SCALE)
    context = {
        "study": study,
        "test": shown,
        "scales": scales,
        "scale": scale,
        "summaries": summaries(totals, scale),
        "exclusions": shown.exclusions.filter(lifted_at=None),
        "unblindings": shown.unblindings.select_related("user"),
        "tables": TABLES,
        "formats": _FORMAT_NAMES,
    }
    return render(request, "results/test.html", context)


@lead_page
def sitting_results(request: HttpRequest, study: Study, sitting: int) -> HttpResponse:
    shown = get_object_or_404(Sitting.objects.visible(), pk=sitting, run__test__study=study)
    test = shown.run.test
    require_sight(user_of(request), test)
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


@lead_page
def exclusions(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    form = ExclusionForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            target = excluding.find_target(shown, *form.chosen())
            excluding.exclude(
                shown, target, reason=form.cleaned_data["reason"], by=actor_of(request)
            )
            messages.success(request, "It is left out of the totals, and the maxima follow.")
            return redirect("exclusions", study.slug, test)
    in_force = shown.exclusions.filter(lifted_at=None)
    context = {"study": study, "test": shown, "form": form, "exclusions": in_force}
    return render(request, "results/exclusions.html", context)


@lead_page
@require_POST
def lift_exclusion(request: HttpRequest, study: Study, test: int, exclusion: int) -> HttpResponse:
    lifted = get_object_or_404(get_object_or_404(study.tests, pk=test).exclusions, pk=exclusion)
    excluding.lift_exclusion(lifted, by=actor_of(request))
    messages.success(request, "It counts again.")
    return redirect("exclusions", study.slug, test)


@lead_page
def export(
    request: HttpRequest, study: Study, table: str, format: str, test: int | None = None
) -> HttpResponseBase:
    only = get_object_or_404(study.tests, pk=test) if test is not None else None
    with problems_as_messages(request):
        return exporting.download(study, table, format=format, test=only, by=actor_of(request))
    return redirect("results", study.slug)
