from typing import cast, get_args

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.models import Connection
from scoring.assist.machines import judging, listing
from scoring.assist.machines.comparing import comparison_of
from scoring.assist.machines.forms import CapForm, JudgeForm
from scoring.assist.machines.look_pages import PAGE_SIZE
from scoring.assist.machines.progress import calls_of, problems_of, with_calls
from tomlab.errors import InputError
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.forms import problems_as_messages, problems_on

_TABS = {"differing": "Differ from the score", "unrated": "No rating", "all": "All"}


@lead_page
def machine_raters(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    context = {
        "study": study,
        "test": shown,
        "judges": with_calls(judging.judges_of(study).filter(test=shown)),
        "comparison": comparison_of(shown, user_of(request)),
    }
    return render(request, "machines/raters.html", context)


@lead_page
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
                judge = judging.start_judge(*choice, by=actor_of(request))
                return redirect("machine-rater", study.slug, judge.pk)
            estimate = judging.estimate(*choice, judging.unfinished_judge(*choice))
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
    shown = get_object_or_404(judging.judges_of(study), pk=judge)
    if request.method == "POST":
        with problems_as_messages(request):
            if (action := request.POST.get("action")) == "remove":
                judging.remove_judge(shown, by=actor_of(request))
                messages.success(request, f'"{shown}" is removed.')
                return redirect("machine-raters", study.slug, shown.test_id)
            if action in ("resume", "retry") and "token_cap" in request.POST:
                if not (form := CapForm(request.POST)).is_valid():
                    raise InputError("Cap on tokens: give 1 or more, or leave it empty.")
                judging.set_token_cap(shown, form.cleaned_data["token_cap"], by=actor_of(request))
            if action in get_args(judging.Action):
                judging.steer_judge(shown, cast(judging.Action, action), by=actor_of(request))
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
    found = listing.verdicts(shown, user_of(request), show)
    context |= {
        "further": 0 if shown.job.is_active else judging.calls_left(shown),
        "cap_form": CapForm(initial=shown.settings),
        "tabs": _TABS,
        "show": show,
        "listing": found,
        "page": Paginator(found.rows, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "machines/rater.html", context)
