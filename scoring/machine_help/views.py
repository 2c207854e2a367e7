"""The lead's pages for turning aids on and seeing how they did."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from scoring.blinding.leads import is_blind, require_unblinded
from scoring.machine_help.audits import audits_of, lost_to_strictness, trials_of
from scoring.machine_help.forms import MarkersForm, MatchingForm
from scoring.rating import markers, progress
from scoring.rating.cards import Drafter
from scoring.rating.progress import waiting_in
from scoring.scores.key_matching import Mode, matching_of, matchings_of, set_matching
from scoring.scores.words import MARKERS
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_on

_MOST_LISTED = 50


@lead_page
def machine_help(request: HttpRequest, study: Study) -> HttpResponse:
    tests, user = list(study.tests.all()), user_of(request)
    matchings, matchable = matchings_of(tests), progress.matchable_among(tests)
    rows = [(t, matchings[t.pk], t.pk in matchable, audits_of(t, user)) for t in tests]
    idle = [t for t, matching, *uses in rows if matching.mode == Mode.OFF and not any(uses)]
    context = {
        "study": study,
        "tests": rows,
        "unmatchable": idle,
        "marker_list": markers.marker_list(study),
        "marked_tests": [test for test in tests if markers.has_markers(test)],
    }
    return render(request, "machine_help/machine_help.html", context)


@lead_page
def key_matching(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    matching, is_for_round = matching_of(shown), request.GET.get("for") == "round"
    form = MatchingForm(matching, request.POST or None)
    if form.is_valid():
        with problems_on(form):
            matching = set_matching(test=shown, **form.choices(), by=actor_of(request))
            messages.success(request, f"Key matching for “{shown}” is {matching.mode}.")
            return redirect("new-round", study.slug) if is_for_round else redirect(request.path)
    user = user_of(request)
    audits, blind = audits_of(shown, user), is_blind(user, shown)
    mismatches = [] if blind else [found for audit in audits for found in audit.mismatches]
    levels = {level.value: level.label for level in shown.scheme.main_criterion.levels}
    rows = [(found, levels[found.matched], levels[found.rated]) for found in mismatches]
    drafter = Drafter()
    context = {
        "study": study,
        "test": shown,
        "matching": matching,
        "form": form,
        "is_for_round": is_for_round,
        "is_matchable": progress.is_matchable(shown),
        "has_markers": markers.has_markers(shown),
        "loads": {load.mode: load for load in progress.loads_of(shown, drafter)},
        "trials": {trial.mode: trial for trial in trials_of(shown, drafter, user)},
        "lost": lost_to_strictness(shown, drafter),
        "audits": audits,
        "is_waiting": not audits and waiting_in(study, drafter).total,
        "is_blind": blind,
        "page": Paginator(rows, _MOST_LISTED).get_page(request.GET.get("page")),
    }
    return render(request, "machine_help/matching.html", context)


@lead_page
@when_archived("hidden")
def marker_words(request: HttpRequest, study: Study) -> HttpResponse:
    form = MarkersForm(markers.marker_list(study), request.POST or None)
    if form.is_valid():
        with problems_on(form):
            is_reset = "reset" in request.POST
            choices = form.choices()
            choices["words"] |= MARKERS if is_reset else {}
            markers.set_markers(study=study, **choices, by=actor_of(request))
            messages.success(request, "The usual words are back." if is_reset else "Saved.")
            return redirect(request.path) if is_reset else redirect("machine-help", study.slug)
    return render(request, "machine_help/marker_words.html", {"study": study, "form": form})


@lead_page
def marker_differences(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    require_unblinded(
        shown, by=actor_of(request)
    )  # the list would steer a lead who has yet to rate
    context: dict[str, object] = {"study": study, "test": shown}
    if markers.marker_list(study).is_on:
        found = markers.compare_markers(shown)
        of_raters = request.GET.get("only", "list" if found.list_only else "raters") == "raters"
        rows = found.raters_only if of_raters else found.list_only
        page = Paginator(rows, _MOST_LISTED).get_page(request.GET.get("page"))
        context |= {"comparison": found, "of_raters": of_raters, "page": page}
    return render(request, "machine_help/marker_differences.html", context)
