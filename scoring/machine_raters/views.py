from typing import cast, get_args
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.llm.forms import CapForm
from runs.models import Connection, Test
from scoring.adjudication import rechecks
from scoring.blinding.locks import hidden_ids
from scoring.machine_raters import raters, verdicts
from scoring.machine_raters.comparison import comparison_of
from scoring.machine_raters.forms import JudgeForm, SendingForm
from scoring.machine_raters.raters import calls_of, problems_of, with_calls
from scoring.scores.final import finals_of
from scoring.scores.rules import waiting_rechecks
from scoring.second_look import looks
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages, problems_on

PAGE_SIZE = 25

_TABS = {"differing": "Differ from the score", "unrated": "No rating", "all": "All"}


@lead_page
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
            return render(request, "machines/look_progress.html", context)
        return HttpResponse(headers={"HX-Refresh": "true"})
    finals, look = finals_of(shown, hidden_ids(shown, user)), looks.finished_look(shown)
    usable = sum(len(act) for topic in looks.topics_of(finals) for act in topic)
    doubtful, done = verdicts.doubtful_scores(shown, user, finals), verdicts.outcomes(shown, user)
    shows_done = request.GET.get("show") == "judged"
    rows = done if shows_done else doubtful.rows
    sheets = comparison_of(shown, user, finals).sheets if look else []
    context |= {
        "look": look,
        "scores": len(finals),
        "usable": usable,
        "most_answers": 0 if usable else looks.most_answers(finals),
        "left_out": len(finals) - usable,
        "what_it_takes": looks.WHAT_IT_TAKES,
        "is_stale": look and looks.is_stale(look, shown, finals, user),
        # The classifier is the last of the machines.
        "kappas": [(s.what, s.pooled.machines[-1]) for s in sheets if s.pooled.machines[-1].n],
        "listing": doubtful,
        "judged": len(done),
        "changed": sum(outcome.before != outcome.value for outcome in done),
        "shows_done": shows_done,
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "waiting": rechecks.count_of(waiting_rechecks().filter(test=shown)),
        "form": SendingForm(),
    }
    return render(request, "machines/second_look.html", context)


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
            raise InputError(f"How many: give a number from 1 to {verdicts.MOST_SENT}.")
        count = verdicts.send_most_doubtful(test, form.cleaned_data["count"], by=by)
        messages.success(request, f"You sent {counted(count, 'answer')} for a second look.")
    elif "again" in request.POST:
        try:
            chosen = UUID(request.POST["again"])
        except ValueError:
            raise Http404 from None
        rechecks.send_back_again(test.study, chosen, by=by)
        messages.success(request, "The answer waits for another look.")


@lead_page
def machine_raters(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    context = {
        "study": study,
        "test": shown,
        "judges": with_calls(raters.judges_of(study).filter(test=shown)),
        "comparison": comparison_of(shown, user_of(request)),
    }
    return render(request, "machines/raters.html", context)


@lead_page
@when_archived("hidden")
def new_judge(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    names = list(Connection.objects.values_list("model_names", flat=True))
    first_model = {"model": names[0][0]} if names and names[0] else {}
    form, estimate = JudgeForm(request.POST or None, initial=first_model), None
    if form.is_valid():
        with problems_on(form):
            choice = shown, form.cleaned_data["connection"], form.settings()
            # Only what was estimated is started.
            if "start" in request.POST and request.POST.get("estimated") == _spelled(form):
                judge = raters.start_judge(*choice, by=actor_of(request))
                return redirect("machine-rater", study.slug, judge.pk)
            estimate = raters.estimate(*choice, raters.unfinished_judge(*choice))
    context = {
        "study": study,
        "test": shown,
        "form": form,
        "estimate": estimate,
        "estimated": estimate and _spelled(form),
        "has_connections": bool(names),
        "model_names": sorted({name for some in names for name in some}),
    }
    return render(request, "machines/new_rater.html", context)


def _spelled(form: JudgeForm) -> str:
    return f"{form.cleaned_data['connection'].pk} {form.settings().model_dump_json()}"


@lead_page
def judge_page(request: HttpRequest, study: Study, judge: int) -> HttpResponse:
    shown = get_object_or_404(raters.judges_of(study), pk=judge)
    if request.method == "POST":
        with problems_as_messages(request):
            if (action := request.POST.get("action")) == "remove":
                raters.remove_judge(shown, by=actor_of(request))
                messages.success(request, f'"{shown}" is removed.')
                return redirect("machine-raters", study.slug, shown.test_id)
            if action in ("resume", "retry") and "token_cap" in request.POST:
                if not (form := CapForm(request.POST)).is_valid():
                    raise InputError("Cap on tokens: give 1 or more, or leave it empty.")
                raters.set_token_cap(shown, form.cleaned_data["token_cap"], by=actor_of(request))
            if action in get_args(raters.Action):
                raters.steer_judge(shown, cast(raters.Action, action), by=actor_of(request))
        return redirect("machine-rater", study.slug, judge)
    context = {
        "study": study,
        "test": shown.test,
        "judge": shown,
        "calls": calls_of(shown),
        "problems": problems_of(shown),
    }
    if "HX-Request" in request.headers:
        if shown.job.is_active:
            return render(request, "machines/rater_progress.html", context)
        return HttpResponse(headers={"HX-Refresh": "true"})
    show = chosen if (chosen := request.GET.get("show", "")) in _TABS else "differing"
    found = verdicts.verdicts(shown, user_of(request), show)
    context |= {
        "further": 0 if shown.job.is_active else raters.calls_left(shown),
        "cap_form": CapForm(initial=shown.settings),
        "tabs": _TABS,
        "show": show,
        "listing": found,
        "page": Paginator(found.rows, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "machines/rater.html", context)
