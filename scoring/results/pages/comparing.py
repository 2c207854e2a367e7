"""Comparing groups, and choosing the comparisons for the report."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from scoring.results import saving
from scoring.results.addressing import asked_design, scope_of
from scoring.results.analysis.comparing import METHODS, find
from scoring.results.analysis.comparison_tables import finding_tables
from scoring.results.analysis.designs import Design
from scoring.results.editions import Scope
from scoring.results.forms import DesignForm
from scoring.results.pages.framing import frame, shown_split
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages


@lead_page
def compare(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    scope = scope_of(request, study, test)
    split = shown_split(request, scope)
    design, finding, problems = Design(), None, []
    try:
        design = asked_design(request.GET)
        design = design.model_copy(update={"scale": split.scale.name, "by": split.by})
        if set(design.sources) == {sitting.source for sitting in split.dataset.sittings}:
            design = design.model_copy(update={"sources": ()})
        finding = find(split.dataset, design)
    except InputError as error:
        problems = error.problems
    saved = _saved(request, scope)
    context = {
        "form": DesignForm(split, design, finding),
        "design": design,
        "finding": finding,
        "tables": list(finding_tables(finding)) if finding else [],
        "problems": problems,
        "saved": [(pk, one, METHODS.get(one.method, "As proposed")) for pk, one in saved],
        "is_saved": design in (one for _, one in saved),
    }
    return render(request, "results/compare.html", frame(scope, split) | context)


def _saved(request: HttpRequest, scope: Scope) -> list[tuple[int | None, Design]]:
    if scope.test and not scope.frozen:
        return [(one.pk, Design.model_validate(one.design)) for one in scope.test.comparisons.all()]
    (edition,) = scope.editions(by=actor_of(request))
    return [(None, design) for design in edition.account.designs]


@lead_page
@require_POST
def save_comparison(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    owner = get_object_or_404(study.tests, pk=test)
    with problems_as_messages(request):
        saving.save_comparison(owner, asked_design(request.GET), by=actor_of(request))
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
    saving.remove_comparison(saved, by=actor_of(request))
    messages.success(request, "That comparison is out of the report.")
    return redirect("compare-results", study.slug, test)
