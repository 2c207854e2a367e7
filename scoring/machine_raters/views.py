"""The lead's pages for machine raters."""

from typing import cast, get_args

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.llm.forms import CapForm
from runs.models import Connection
from scoring.machine_raters import raters, verdicts
from scoring.machine_raters.comparison import comparison_of
from scoring.machine_raters.forms import MachineRaterForm
from scoring.machine_raters.raters import calls_of, problems_of, with_calls
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.web.pages import problems_as_messages, problems_on

_PAGE_SIZE = 25
_TABS = {"differing": "Differ from the score", "unrated": "No rating", "all": "All"}


@lead_page
def machine_raters(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    context = {
        "study": study,
        "test": shown,
        "raters": with_calls(raters.machine_raters_of(study).filter(test=shown)),
        "comparison": comparison_of(shown, user_of(request)),
    }
    return render(request, "machine_raters/raters.html", context)


@lead_page
@when_archived("hidden")
def new_machine_rater(request: HttpRequest, study: Study, test: int) -> HttpResponse:
    shown = get_object_or_404(study.tests, pk=test)
    names = list(Connection.objects.values_list("model_names", flat=True))
    first_model = {"model": names[0][0]} if names and names[0] else {}
    form, estimate = MachineRaterForm(request.POST or None, initial=first_model), None
    if form.is_valid():
        with problems_on(form):
            choice = shown, form.cleaned_data["connection"], form.settings()
            # Only what was estimated is started.
            if "start" in request.POST and request.POST.get("estimated") == _spelled(form):
                rater = raters.start_machine_rater(*choice, by=actor_of(request))
                return redirect("machine-rater", study.slug, rater.pk)
            estimate = raters.estimate(*choice, raters.unfinished_machine_rater(*choice))
    context = {
        "study": study,
        "test": shown,
        "form": form,
        "estimate": estimate,
        "estimated": estimate and _spelled(form),
        "has_connections": bool(names),
        "model_names": sorted({name for some in names for name in some}),
    }
    return render(request, "machine_raters/new_rater.html", context)


def _spelled(form: MachineRaterForm) -> str:
    return f"{form.cleaned_data['connection'].pk} {form.settings().model_dump_json()}"


@lead_page
def machine_rater_page(request: HttpRequest, study: Study, machine_rater: int) -> HttpResponse:
    shown = get_object_or_404(raters.machine_raters_of(study), pk=machine_rater)
    if request.method == "POST":
        with problems_as_messages(request):
            if (action := request.POST.get("action")) == "remove":
                raters.remove_machine_rater(shown, by=actor_of(request))
                messages.success(request, f'"{shown}" is removed.')
                return redirect("machine-raters", study.slug, shown.test_id)
            if action in ("resume", "retry") and "token_cap" in request.POST:
                if not (form := CapForm(request.POST)).is_valid():
                    raise InputError("Cap on tokens: give 1 or more, or leave it empty.")
                raters.set_token_cap(shown, form.cleaned_data["token_cap"], by=actor_of(request))
            if action in get_args(raters.Action):
                raters.steer_machine_rater(shown, cast(raters.Action, action), by=actor_of(request))
        return redirect("machine-rater", study.slug, machine_rater)
    context = {
        "study": study,
        "test": shown.test,
        "rater": shown,
        "calls": calls_of(shown),
        "problems": problems_of(shown),
    }
    if "HX-Request" in request.headers:
        if shown.job.is_active:
            return render(request, "machine_raters/rater_progress.html", context)
        return HttpResponse(headers={"HX-Refresh": "true"})
    show = chosen if (chosen := request.GET.get("show", "")) in _TABS else "differing"
    found = verdicts.verdicts(shown, user_of(request), show)
    context |= {
        "further": 0 if shown.job.is_active else raters.calls_left(shown),
        "cap_form": CapForm(initial=shown.settings),
        "tabs": _TABS,
        "show": show,
        "listing": found,
        "page": Paginator(found.rows, _PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "machine_raters/rater.html", context)
