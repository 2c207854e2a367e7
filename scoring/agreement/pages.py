from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from scoring.agreement.counting import agreement_of, imported_agreement
from scoring.rating.models import Rater
from scoring.rating.progress import card_counts, rater_progress
from tomlab.labs.access import lead_page
from tomlab.labs.models import Study


@lead_page
def agreement(request: HttpRequest, study: Study) -> HttpResponse:
    context = {
        "study": study,
        "raters": rater_progress(study),
        "cards": dict(card_counts(study)),
        "tests": [(test, found) for test in study.tests.all() if (found := agreement_of(test))],
        "has_imported": study.raters.filter(kind=Rater.Kind.IMPORTED).exists(),
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, f"agreement/{'live' if is_refresh else 'agreement'}.html", context)


@lead_page
def imported(request: HttpRequest, study: Study) -> HttpResponse:
    tests = [(test, found) for test in study.tests.all() if (found := imported_agreement(test))]
    return render(request, "agreement/imported.html", {"study": study, "tests": tests})
