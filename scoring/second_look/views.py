"""The lead's page for the second look."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.models import Test
from scoring.adjudication import rechecks
from scoring.blinding.locks import hidden_ids
from scoring.machine_raters.comparison import classifier_kappas
from scoring.models.machines import finished_look
from scoring.scores.finals import Finals
from scoring.scores.rules import waiting_rechecks
from scoring.second_look import doubts, looks
from scoring.second_look.forms import SendingForm
from tomlab.core.memory import reusing_large_blocks
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages

_PAGE_SIZE = 25


@lead_page
@reusing_large_blocks()
def second_look(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown, user = get_object_or_404(study.tests, pk=test), user_of(request)
    if request.method == "POST":
        with problems_as_messages(request):
            _act(request, shown)
        return redirect("second-look", study.slug, test)
    latest = shown.looks.select_related("job").last()
    job = latest.job if latest and not latest.finished_at else None
    context: dict[str, object] = {"study": study, "test": shown, "job": job}
    if "HX-Request" in request.headers:
        if job and job.is_active:
            return render(request, "second_look/progress.html", context)
        return HttpResponse(headers={"HX-Refresh": "true"})
    finals, look = Finals(shown, hidden_ids(shown, user)), finished_look(shown)
    if look:  # counting them all takes long, and its job has done that
        left_out, usable = look.job.details.get("left_out", 0), int(any(looks.topics_of(finals)))
    else:
        left_out = len(finals) - (usable := looks.usable_scores(finals))
    doubtful, done = (
        doubts.doubtful_scores(shown, user, finals),
        doubts.recheck_outcomes(shown, user),
    )
    shows_done = request.GET.get("show") == "judged"
    rows = done if shows_done else doubtful.rows
    context |= {
        "look": look,
        "scores": len(finals),
        "usable": usable,
        "most_answers": 0 if usable or look else looks.most_answers(finals),
        "left_out": left_out,
        "what_it_takes": looks.WHAT_IT_TAKES,
        "is_stale": look and looks.is_stale(look, shown, finals, user),
        "kappas": classifier_kappas(look, finals) if look else [],
        "listing": doubtful,
        "judged": len(done),
        "changed": sum(outcome.before != outcome.value for outcome in done),
        "shows_done": shows_done,
        "page": Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page")),
        "waiting": rechecks.count_of(waiting_rechecks().filter(test=shown)),
        "form": SendingForm(),
    }
    return render(request, "second_look/second_look.html", context)


def _act(request: HttpRequest, test: Test) -> None:
    by, action = actor_of(request), request.POST.get("action")
    if action == "start":
        looks.start_look(test, by=by)
    elif action == "cancel":
        looks.cancel_look(test, by=by)
    elif action == "take back":
        count = rechecks.take_back(test, by=by)
        messages.success(request, f"You took back {counted(count, 'answer')}. Their scores stand.")
    elif action == "send":
        if not (form := SendingForm(request.POST)).is_valid():
            raise InputError(f"How many: give a number from 1 to {doubts.MOST_SENT}.")
        count = doubts.send_most_doubtful(test, form.cleaned_data["count"], by=by)
        messages.success(request, f"You sent {counted(count, 'answer')} for a second look.")
    elif "again" in request.POST:
        try:
            chosen = UUID(request.POST["again"])
        except ValueError:
            raise Http404 from None
        rechecks.send_back_again(test.study, chosen, by=by)
        messages.success(request, "The answer waits for another look.")
