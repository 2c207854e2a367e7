"""The list of one's studies, and a study's home page, settings and log."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from tomlab.keeping.pages.log import show_log
from tomlab.labs import studies
from tomlab.labs.access import admin_page, lead_page, member_page, membership_of
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.forms import StudyForm
from tomlab.labs.models import Study
from tomlab.labs.sections import all_sections, tasks_of
from tomlab.together import together
from tomlab.web.forms import problems_as_messages, problems_on


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    memberships = user.memberships.filter(left_at=None).select_related("study")
    memberships = memberships.order_by("study__name")
    active = together(one for one in memberships if not one.study.archived_at)
    context = {
        "entries": [(one, tasks_of(one)) for one in active],
        "archived": [one for one in memberships if one.study.archived_at],
        "unled": studies.studies_without_lead() if user.is_admin else [],
    }
    return render(request, "labs/home.html", context)


@login_required
def new_study(request: HttpRequest) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_valid():
        with problems_on(form):
            return redirect(studies.create_study(**form.cleaned_data, by=actor_of(request)).url)
    return render(request, "labs/new_study.html", {"form": form})


@admin_page
@require_POST
def take_up_study(request: HttpRequest, study: str) -> HttpResponse:
    with problems_as_messages(request):
        return redirect(studies.take_up_study(study, by=actor_of(request)).url)
    return redirect("home")


@member_page
def study_home(request: HttpRequest, study: Study) -> HttpResponse:
    membership = membership_of(request)
    if not membership.is_lead:
        context = {"study": study, "tasks": [] if study.archived_at else tasks_of(membership)}
        return render(request, "labs/study_for_raters.html", context)
    steps = [
        (section, reverse(section.url_name, args=[study.slug]), section.standing(membership))
        for section in all_sections()
        if section.standing
    ]
    to_do = (section for section, _, standing in steps if standing.state == "to do")
    next_step = None if study.archived_at else next(to_do, None)
    return render(request, "labs/study.html", {"study": study, "steps": steps, "next": next_step})


@lead_page
def edit_study(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {"name": study.name, "description": study.description}
    form = StudyForm(request.POST or None, initial=initial)
    if form.is_valid():
        with problems_on(form):
            studies.edit_study(study, **form.cleaned_data, by=actor_of(request))
            messages.success(request, "The study is saved.")
            return redirect(study.url)
    return render(request, "labs/edit_study.html", {"study": study, "form": form})


@lead_page
def audit_log(request: HttpRequest, study: Study) -> HttpResponseBase:
    return show_log(request, study)
