from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from scoring.blinding import checking, guessing
from scoring.rating.sight import show_results
from tomlab.labs.access import lead_page, membership_of, rater_page
from tomlab.labs.audit import actor_of
from tomlab.labs.models import Study
from tomlab.stats.apa import p_phrase
from tomlab.web.bodies import parse
from tomlab.web.forms import problems_as_messages


@lead_page
def check(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    show_results(shown, by=actor_of(request))
    guesses = checking.guess_check(shown)
    context = {
        "study": study,
        "test": shown,
        "guesses": guesses,
        "p": guesses.pooled and p_phrase(guesses.pooled.p),
        "sources": checking.agreement_by_source(shown),
    }
    return render(request, "blinding/check.html", context)


@rater_page
def guess(request: HttpRequest, study: Study) -> HttpResponse:
    member = membership_of(request)
    if request.method == "POST":
        with problems_as_messages(request):
            fields = {name: request.POST.get(name) for name in guessing.NewGuess.model_fields}
            guessing.guess(member, parse(guessing.NewGuess, fields))
        return redirect(request.path)
    riddle = guessing.next_riddle(member)
    context = {"study": study, "riddle": riddle, "face": riddle and riddle.face}
    return render(request, "blinding/guess.html", context)
