"""The pages of kappa, its breakdowns and the check of the blinding."""

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring.adjudication.cases import disputes, referred_in
from scoring.agreement import drift
from scoring.agreement.blinding_check import agreement_by_source, guess_check
from scoring.agreement.breakdowns import (
    Slice,
    breakdowns,
    disagreements,
    habits,
    paces,
    pairs_file,
)
from scoring.agreement.consistency import consistency_of
from scoring.agreement.kappa import (
    agreement_of,
    agreements_of,
    before_discussion,
    imported_agreement,
    reratings,
)
from scoring.agreement.pairs import rater_names
from scoring.agreement.totals import icc_of_totals
from scoring.blinding.leads import is_blind, show_results
from scoring.models import Card, Slot
from scoring.rating.progress import card_counts, rater_progress
from tomlab.core.schemas import parse
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.stats.apa import p_phrase
from tomlab.web.pages import problems_as_messages


@lead_page
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    threshold, user = drift.threshold_of(study), user_of(request)
    own = Card.objects.filter(test=OuterRef("pk"))
    dealt = study.tests.filter(Exists(own)).annotate(
        is_waiting=Exists(own.filter(ratings_due__gt=1))
    )
    names, tests, unpaired = rater_names(study.pk, in_tomlab=True), [], []
    for test, found in agreements_of(list(dealt), user).items():
        if found:
            noted = [(a, drift.notices(a, drift.courses(a, names), threshold)) for a in found]
            tests.append((test, noted))
        else:
            unpaired.append(test)
    cards = card_counts(study, user)
    replaced = Slot.objects.filter(
        successor__isnull=False, card__round__study=study, card__response__isnull=False
    )
    context = {
        "study": study,
        "raters": rater_progress(study),
        "cards": dict(cards),
        "away": cards["disputed"] and len(referred_in(study.pk)),
        "tests": tests,
        "unpaired": unpaired,
        "threshold": threshold,
        "has_replaced": replaced.exists(),
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, f"agreement/{'live' if is_refresh else 'agreement'}.html", context)


@lead_page
@require_POST
def set_threshold(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        kappa = forms.FloatField().clean(request.POST.get("kappa"))
    except forms.ValidationError:
        kappa = -1
    with problems_as_messages(request):
        drift.set_threshold(study, kappa, by=actor_of(request))
        messages.success(request, f"The threshold is now {kappa:.2f}.")
    return redirect("agreement", study.slug)


def _slice(request: HttpRequest) -> Slice:
    sent = {name: value for name, value in request.GET.items() if name in Slice.model_fields}
    return parse(Slice, sent)


@lead_page
def test_agreement(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown, chosen = get_object_or_404(study.tests, pk=test), _slice(request)
    names = rater_names(shown.study_id)
    found = agreement_of(shown, user_of(request))
    context = {"study": study, "test": shown, "agreements": found}
    if found:
        wanted = chosen.criterion, chosen.controls
        one = next((a for a in found if (a.criterion.name, a.controls) == wanted), found[0])
        threshold = drift.threshold_of(study)
        courses = drift.courses(one, rater_names(study.pk, in_tomlab=True))
        context |= {
            "agreement": one,
            "threshold": threshold,
            "notices": drift.notices(one, courses, threshold),
            "plots": drift.plots(courses, threshold),
            "has_disputes": disputes(study, user_of(request)).filter(test=shown).exists(),
            "breakdowns": breakdowns(shown, one, names),
            "habits": habits(one, names),
            "paces": paces(shown, names),
            "is_blind": is_blind(user_of(request), shown),
        }
    return render(request, "agreement/test.html", context)


@lead_page
def further(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """These figures take a pass over every rating, so they have a page of their own."""
    shown, user = get_object_or_404(study.tests, pk=test), user_of(request)
    context = {
        "study": study,
        "test": shown,
        "icc": icc_of_totals(shown, user),
        "before_discussion": before_discussion(shown, user),
        "reratings": reratings(shown, user),
    }
    return render(request, "agreement/further.html", context)


@lead_page
def list_disagreements(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown, chosen = get_object_or_404(study.tests, pk=test), _slice(request)
    page, rows = disagreements(shown, chosen, user_of(request), request.GET.get("page"))
    context = {
        "study": study,
        "test": shown,
        "chosen": chosen,
        "criterion": shown.scheme.criterion(chosen.criterion or "") or shown.scheme.main_criterion,
        "page": page,
        "rows": rows,
    }
    return render(request, "agreement/disagreements.html", context)


@lead_page
def pairs(request: HttpRequest, study: Study, test: int) -> FileResponse:
    return pairs_file(
        get_object_or_404(study.tests, pk=test), _slice(request), by=actor_of(request)
    )


@lead_page
def imported(request: HttpRequest, study: Study) -> HttpResponse:
    own, user = study.tests.all(), user_of(request)
    tests = [(test, found) for test in own if (found := imported_agreement(test, user))]
    return render(request, "agreement/imported.html", {"study": study, "tests": tests})


@lead_page
def blinding_check(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    show_results(shown, by=actor_of(request))
    guesses = guess_check(shown)
    context = {
        "study": study,
        "test": shown,
        "guesses": guesses,
        "p": guesses.pooled and p_phrase(guesses.pooled.p),
        "sources": agreement_by_source(shown),
        "consistency": consistency_of(shown),
    }
    return render(request, "agreement/blinding_check.html", context)
