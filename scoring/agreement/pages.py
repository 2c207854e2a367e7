import io

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.models import Test
from scoring.adjudication.cases import under_way
from scoring.agreement import earlier, listing, watching
from scoring.agreement.breakdowns import breakdowns, habits, paces
from scoring.agreement.counting import agreements_from, imported_agreement
from scoring.agreement.following import live_tallies
from scoring.agreement.on_totals import icc_of_totals
from scoring.agreement.pairing import rater_names, raters_of
from scoring.agreement.plotting import plots
from scoring.rating.models import Card, Rater
from scoring.rating.progress import card_counts, rater_progress
from scoring.rating.sight import is_blind
from tomlab.labs.access import lead_page
from tomlab.labs.audit import Actor, actor_of, record, user_of
from tomlab.labs.models import Study
from tomlab.prepared import prepared
from tomlab.tables import FORMATS, write_table
from tomlab.together import remembering, together
from tomlab.web.bodies import parse
from tomlab.web.forms import problems_as_messages


@prepared
def _tests_with_cards(study_id: int) -> QuerySet[Test]:
    cards = Card.objects.filter(test=OuterRef("pk"))
    due_twice = cards.filter(ratings_due__gt=1)
    return Test.objects.filter(Exists(cards), study=study_id).annotate(is_waiting=Exists(due_twice))


@lead_page
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    threshold, tests, unpaired = watching.threshold_of(study), [], []
    raters, user = raters_of(study.pk), user_of(request)
    names = {rater.pk: str(rater) for rater in raters}
    for test in together(_tests_with_cards(study.pk)):
        if found := agreements_from(test, live_tallies(test, user), names):
            noted = [(a, watching.notices(a, watching.courses(a, names), threshold)) for a in found]
            tests.append((test, noted))
        else:
            unpaired.append(test)
    cards = card_counts(study, user)
    context = {
        "study": study,
        "raters": rater_progress(study),
        "cards": dict(cards),
        "away": cards["disputed"] and _with_raters(study),
        "tests": tests,
        "unpaired": unpaired,
        "threshold": threshold,
        "has_imported": any(rater.kind == Rater.Kind.IMPORTED for rater in raters),
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, f"agreement/{'live' if is_refresh else 'agreement'}.html", context)


def _with_raters(study: Study) -> int:
    return under_way().filter(card__test__study=study).count()


@lead_page
@require_POST
def set_threshold(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        kappa = forms.FloatField().clean(request.POST.get("kappa"))
    except forms.ValidationError:
        kappa = -1
    with problems_as_messages(request):
        watching.set_threshold(study, kappa, by=actor_of(request))
        messages.success(request, f"The threshold is now {kappa:.2f}.")
    return redirect("agreement", study.slug)


def _slice(request: HttpRequest) -> listing.Slice:
    sent = {
        name: value for name, value in request.GET.items() if name in listing.Slice.model_fields
    }
    return parse(listing.Slice, sent)


@lead_page
def test_agreement(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown, chosen = get_object_or_404(study.tests, pk=test), _slice(request)
    names = rater_names(shown)
    found = agreements_from(shown, live_tallies(shown, user_of(request)), names)
    context = {"study": study, "test": shown, "agreements": found}
    if found:
        wanted = chosen.criterion, chosen.controls
        one = next((a for a in found if (a.criterion.name, a.controls) == wanted), found[0])
        threshold, courses = watching.threshold_of(study), watching.courses(one, names)
        context |= {
            "agreement": one,
            "threshold": threshold,
            "notices": watching.notices(one, courses, threshold),
            "plots": plots(courses, threshold),
            "fewest": 2 * watching.FEWEST_PAIRS,
            "breakdowns": breakdowns(one, names),
            "habits": habits(one, names),
            "paces": paces(shown, names),
            "is_blind": is_blind(user_of(request), shown),
        }
    return render(request, "agreement/test.html", context)


@lead_page
def further(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    """These figures take a pass over every rating, so they have a page of their own."""
    shown, user = remembering(get_object_or_404(study.tests, pk=test)), user_of(request)
    context = {
        "study": study,
        "test": shown,
        "icc": icc_of_totals(shown, user),
        "before_discussion": earlier.before_discussion(shown, user),
        "reratings": earlier.reratings(shown, user),
    }
    return render(request, "agreement/further.html", context)


@lead_page
def disagreements(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown, chosen = get_object_or_404(study.tests, pk=test), _slice(request)
    rows = listing.disagreements(shown, chosen, user_of(request))
    page = Paginator(rows, 50).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "test": shown,
        "chosen": chosen,
        "criterion": shown.scheme.criterion(chosen.criterion or "") or shown.scheme.main_criterion,
        "page": page,
        "rows": listing.shown(shown, list(page), user_of(request)),
    }
    return render(request, "agreement/disagreements.html", context)


@lead_page
def pairs(request: HttpRequest, study: Study, test: int) -> FileResponse:
    return pairs_file(get_object_or_404(study.tests, pk=test), _slice(request), actor_of(request))


def pairs_file(test: Test, chosen: listing.Slice, by: Actor) -> FileResponse:
    out = io.BytesIO()
    rows = listing.pair_rows(test, chosen, by.user)
    write_table(listing.PAIR_COLUMNS, rows, format="csv", out=out)
    record(by, "exported the counted pairs", test.study, test=test.pk)
    out.seek(0)
    name = f"{test.study.slug}-pairs.csv"
    return FileResponse(out, as_attachment=True, filename=name, content_type=FORMATS["csv"])


@lead_page
def imported(request: HttpRequest, study: Study) -> HttpResponse:
    own, user = together(study.tests.all()), user_of(request)
    tests = [(test, found) for test in own if (found := imported_agreement(test, user))]
    return render(request, "agreement/imported.html", {"study": study, "tests": tests})
