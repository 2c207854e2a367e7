"""What counts, and what it is set beside: exclusions and norms."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring.results import excluding, norms
from scoring.results.dataset import Norm
from scoring.results.forms import ExclusionForm, InstrumentForm, NormForm
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages, problems_on


@lead_page
def exclusions(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    form = ExclusionForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            target = excluding.find_target(shown, *form.chosen())
            ground, reason = form.cleaned_data["ground"], form.cleaned_data["reason"]
            excluding.exclude(shown, target, ground=ground, reason=reason, by=actor_of(request))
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
    excluding.lift_exclusion(lifted, by=actor_of(request))
    messages.success(request, "It counts again.")
    return redirect("exclusions", study.slug, test)


@lead_page
def test_norms(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    form = NormForm(shown, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            norms.add_norm(shown, Norm(**form.cleaned_data), by=actor_of(request))
            messages.success(request, "It now appears beside this test’s results.")
            return redirect("norms", study.slug, test)
    instrument = norms.instrument_of(shown)
    context = {
        "study": study,
        "test": shown,
        "form": form,
        "instrument_form": InstrumentForm(initial={"instrument": instrument}),
        "norms": [*getattr(norms.INSTRUMENTS.get(instrument), "norms", ()), *shown.norms.all()],
    }
    return render(request, "results/norms.html", context)


@lead_page
@require_POST
def name_instrument(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    with problems_as_messages(request):
        norms.name_instrument(shown, request.POST.get("instrument", ""), by=actor_of(request))
        messages.success(request, "Saved.")
    return redirect("norms", study.slug, test)


@lead_page
@require_POST
def remove_norm(request: HttpRequest, study: Study, test: int, norm: int) -> HttpResponse:
    own = get_object_or_404(get_object_or_404(study.tests, pk=test).norms, pk=norm)
    norms.remove_norm(own, by=actor_of(request))
    messages.success(request, "That norm is removed.")
    return redirect("norms", study.slug, test)
