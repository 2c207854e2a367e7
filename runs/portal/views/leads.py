"""The lead's pages: an online run's settings, its preview and its participants."""

import io
from random import Random
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from runs import erasure, overview
from runs.definitions.findings import stories_left_out
from runs.hooks import scoring
from runs.models import Portal, Test, Visit
from runs.models.portal import OnlinePlan
from runs.models.vocabulary import language_name
from runs.portal import admission, participants, portals, routes
from runs.portal.answers import Page
from runs.portal.forms import ConditionForm, PlanForm, QuestionForm, TextsForm
from runs.portal.participants import find_portal
from runs.portal.plans import page_language, speaking, template_texts
from runs.portal.views.participants import Screen, group_path, move_in, own_name, preferred_language
from tomlab.core.schemas import parse
from tomlab.errors import InputError
from tomlab.labs.access import lead_page, when_archived
from tomlab.labs.audit import actor_of, user_of
from tomlab.labs.models import Study
from tomlab.tables import FORMATS, write_table
from tomlab.web.pages import is_on_this_machine, problems_as_messages, problems_on, shareable_url

_ROWS: dict[str, type[QuestionForm | ConditionForm]] = {
    "questions": QuestionForm,
    "conditions": ConditionForm,
}
_MOST_ROWS = 50

_PER_PAGE = 50
_ERASED = "The participant is erased, and the results no longer count them."


class _Settings:
    """The page's forms. "Add" comes back with one more row, so that it needs no script."""

    def __init__(
        self, request: HttpRequest, test: Test, plan: OnlinePlan, source: str = ""
    ) -> None:
        """Only a new run has a `source` to name."""
        data, stored, languages = request.POST or None, plan.model_dump(), test.languages()
        self.adding = request.POST.get("add", "")
        initial = stored | {"source": source}
        self.main = PlanForm(data, test=test, is_new=bool(source), initial=initial)
        self.texts = {
            code: TextsForm(
                data,
                prefix=f"texts-{code}",
                initial=(plan.texts.get(code) or template_texts(code)).model_dump(),
            )
            for code in languages
        }
        self.rows: dict[str, list[QuestionForm | ConditionForm]] = {}
        for name, form in _ROWS.items():
            parts = [form.initial_from(part) for part in stored[name]]
            if data:
                sent = sum(f"{name}-{at}-name" in data for at in range(_MOST_ROWS))
                parts = [{}] * min(sent + (self.adding == name), _MOST_ROWS)
            self.rows[name] = [
                form(data, prefix=f"{name}-{at}", initial=part, languages=languages)
                for at, part in enumerate(parts)
            ]

    @property
    def has_errors(self) -> bool:
        rows = (row for rows in self.rows.values() for row in rows)
        return any(form.errors for form in (self.main, *self.texts.values(), *rows))

    def is_ready(self) -> bool:
        return self.main.is_bound and not self.has_errors and not self.adding

    def plan(self) -> OnlinePlan:
        given = {name: v for name, v in self.main.cleaned_data.items() if name != "source"}
        given["attention_checks"] = given["attention_checks"] or 0
        given["texts"] = {code: form.cleaned_data for code, form in self.texts.items()}
        for name, rows in self.rows.items():
            given[name] = [row.part() for row in rows if row.is_filled]
        return parse(OnlinePlan, given)

    def context(self) -> dict[str, Any]:
        texts = [
            (language_name(code), code.split("-")[0] == page_language(code), form)
            for code, form in self.texts.items()
        ]
        return {"form": self.main, "texts": texts, "has_errors": self.has_errors, **self.rows}


@lead_page
@when_archived("hidden")
def new_online_run(request: HttpRequest, study: Study) -> HttpResponse:
    tests = list(study.tests.all())
    named = [test for test in tests if str(test.pk) == request.GET.get("test")] or tests
    if len(named) != 1:
        return render(request, "portal/choose_test.html", {"study": study, "tests": tests})
    test = named[0]
    earlier = Portal.objects.filter(run__test__study=study).select_related(
        "run__source", "run__test"
    )
    last = None if "blank" in request.GET else earlier.order_by("pk").last()
    name = last.run.source.label if last else "Participants"
    settings = _Settings(request, test, _plan_after(last, test), name)
    if settings.is_ready():
        with problems_on(settings.main):
            source = settings.main.cleaned_data["source"]
            portal = portals.create_online_run(
                test, source=source, plan=settings.plan(), by=actor_of(request)
            )
            return redirect("online-run", study.slug, portal.run_id)
    context = {"study": study, "test": test, "last": last, **settings.context()}
    return render(request, "portal/settings.html", context)


def _plan_after(last: Portal | None, test: Test) -> OnlinePlan:
    """A study's runs mostly share their consent text and sample, but each ends in its own way."""
    known = test.languages()
    if last is None:
        return OnlinePlan(contact="", languages=known[:1], demographics=["age", "gender"])
    languages = [code for code in last.plan.languages if code in known] or known[:1]
    own = {"languages": languages, "completion_code": "", "completion_url": ""}
    return last.plan.model_copy(update=own)


@lead_page
def edit_online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = find_portal(study, run)
    settings = _Settings(request, portal.run.test, portal.plan)
    if settings.is_ready():
        with problems_on(settings.main):
            portals.change_plan(portal, settings.plan(), by=actor_of(request))
            messages.success(request, "The settings are saved.")
            return redirect("online-run", study.slug, run)
    context = {"study": study, "test": portal.run.test, "portal": portal, **settings.context()}
    return render(request, "portal/settings.html", context)


@lead_page
def preview(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = find_portal(study, run)
    plan, languages = portal.plan, admission.languages_on_offer(portal)
    if not languages:
        return redirect("edit-online-run", study.slug, run)
    conditions = [condition.name for condition in plan.conditions]
    condition = request.GET.get("condition", next(iter(conditions), ""))
    bar = {
        "study": study,
        "run": run,
        "languages": [(code, own_name(code)) for code in languages],
        "conditions": conditions,
        "condition": condition,
    }
    screen = Screen(request, preferred_language(request, languages), plan, {"preview": bar})
    at = request.GET.get("at", "")
    if at == "end":
        code = plan.completion_code or "PREVIEW"
        way_back = bool(plan.completion_url)
        return screen.show("done", code=code, way_back=way_back, goes_on=plan.has_next_part)
    if at == "about":
        return _about(screen, portal)
    if at.isdecimal() and len(at) < 7:
        return _step(screen, portal, int(at), condition)
    if request.POST.get("agree") == "no":
        return screen.show("notice", reason="declined")
    if request.POST:
        return _go(screen, "about")
    consent = portal.consents.filter(language=screen.language).latest("version")
    return screen.show("consent", consent=consent)


def _go(screen: Screen, at: int | str, said: str = "") -> HttpResponse:
    query = screen.request.GET.dict() | {"lang": screen.language, "at": str(at), "said": said}
    return redirect(f"{screen.request.path}?{urlencode(query)}")


def _about(screen: Screen, portal: Portal) -> HttpResponse:
    posted = screen.request.POST.dict()
    with speaking(screen.language):
        prompts = routes.about_prompts(portal.plan, screen.language)
        about = routes.read_about(prompts, posted) if posted or not prompts else None
    if about is None:
        return screen.show("about", prompts=list(prompts.values()))
    if not routes.is_eligible(portal.plan, about):
        return screen.show("notice", reason="screened out")
    return _go(screen, 0)


def _step(screen: Screen, portal: Portal, number: int, condition: str) -> HttpResponse:
    request, test = screen.request, portal.run.test
    wordings = routes.choose_wordings(test, screen.language)
    route = routes.lay_out(test, portal.plan, screen.language, wordings, Random(portal.key))
    if number >= len(route.steps):
        return _go(screen, "end")
    step = route.steps[number]
    answers = {step.gate: request.GET.get("said", "")} if step.gate else {}
    page = Page(route, number, answers, Visit())
    if request.POST:
        move = move_in(request)
        page.take(request.POST.dict())
        with speaking(screen.language):
            page.check(move)
        if not page.has_faults:
            target = page.preceding if move == "back" else page.following
            if target is None:
                return _go(screen, "end")
            same_story = route.steps[target].gate == step.gate
            return _go(screen, target, page.answers.get(step.gate or 0, "") * same_story)
    return screen.step(page, condition)


@lead_page
def online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = participants.find_portal(study, run)
    progress = participants.progress_of(portal)
    context = {
        "study": study,
        "portal": portal,
        "progress": progress,
        "median_minutes": progress.median_seconds and progress.median_seconds / 60,
    }
    if "HX-Request" in request.headers:
        return render(request, "portal/figures.html", context)
    is_blind = scoring().is_blind(user_of(request), portal.run.test)
    flags = {} if is_blind else participants.flags_of(portal)
    people = list(participants.matching(portal, request.GET.get("find", "")))
    if "flagged" in request.GET:
        people = [person for person in people if person.pk in flags]
    page = Paginator(people, _PER_PAGE).get_page(request.GET.get("page"))
    address = shareable_url(request, portal.path)
    context |= {
        "warnings": stories_left_out(portal.run.test, portal.plan.languages),
        "is_blind": is_blind,
        "flagged": len(flags),
        "page": page,
        "people": [(person, flags.get(person.pk, [])) for person in page],
        "links": [(name, _link(request, portal, name)) for name in _linked_groups(portal)],
        "is_local": is_on_this_machine(address),
        "personal_links": portal.links.count(),
        "consents": portal.consents.all(),
    }
    return render(request, "portal/run.html", context)


def _linked_groups(portal: Portal) -> list[str]:
    """Those with a link of their own; "" stands for the link that names no group."""
    groups = portal.plan.groups
    named = [group.name for group in groups if not group.ages]
    return named if groups and len(named) == len(groups) else ["", *named]


def _link(request: HttpRequest, portal: Portal, group: str) -> str:
    return shareable_url(request, group_path(portal, group) if group else portal.path)


@lead_page
def qr_code(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    import segno

    portal, group = participants.find_portal(study, run), request.GET.get("group", "")
    picture = io.BytesIO()
    segno.make_qr(_link(request, portal, group), error="m").save(picture, kind="png", scale=16)
    return HttpResponse(picture.getvalue(), content_type="image/png")


@lead_page
@require_POST
def steer_online_run(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal, by = participants.find_portal(study, run), actor_of(request)
    action = request.POST.get("action")
    with problems_as_messages(request):
        if action in ("open", "close"):
            portals.set_open(portal, action == "open", by=by)
        elif action == "end":
            portals.end_open_sittings(portal, by=by)
        elif action == "links":
            count, group = _count(request.POST.get("count")), request.POST.get("group", "")
            portals.add_personal_links(portal, count, group=group, by=by)
            messages.success(request, "The links are made. Download them, and send one each.")
    return redirect("online-run", study.slug, run)


def _count(sent: str | None) -> int:
    try:
        return forms.IntegerField().clean(sent) or 0
    except forms.ValidationError:
        raise InputError("Personal links: say how many to make.") from None


@lead_page
def download_participants(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    rows = participants.participants_table(
        participants.find_portal(study, run),
        with_panel_ids=request.GET.get("panel_ids") == "yes",
        by=actor_of(request),
    )
    return _download(request, f"{study.slug}-run-{run}-participants", rows)


@lead_page
def download_links(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = participants.find_portal(study, run)
    rows = participants.links_table(portal, lambda path: shareable_url(request, path))
    return _download(request, f"{study.slug}-run-{run}-links", rows)


def _download(request: HttpRequest, name: str, table: participants.Rows) -> HttpResponse:
    format, file = request.GET.get("format", "csv"), io.BytesIO()
    if format not in FORMATS:
        raise Http404
    write_table(*table, format=format, out=file)
    disposition = content_disposition_header(True, f"{name}.{format}") or ""
    return HttpResponse(
        file.getvalue(), content_type=FORMATS[format], headers={"Content-Disposition": disposition}
    )


@lead_page
def show_participant(
    request: HttpRequest, study: Study, run: int, participant: int
) -> HttpResponse:
    portal = participants.find_portal(study, run)
    person = participants.find_participant(portal, participant)
    theirs = portal.run.sittings.filter(participant=person)
    scoring().show_answers(portal.run.test, sittings=theirs, by=actor_of(request))
    if request.method == "POST":
        with problems_as_messages(request):
            portals.set_group(person, request.POST.get("group", ""), by=actor_of(request))
            messages.success(request, "The group is saved.")
        return redirect("participant", study.slug, run, participant)
    context = {
        "study": study,
        "portal": portal,
        "person": person,
        "about": [(name, person.about[name]) for name in participants.about_names([person])],
        "flags": participants.flags_of(portal).get(person.pk, []),
        "visits": [(person.route.steps[visit.step], visit) for visit in person.visits.all()],
    }
    return render(request, "portal/participant.html", context)


@lead_page
@require_POST
@when_archived("open")
def erase_participant(
    request: HttpRequest, study: Study, run: int, participant: int
) -> HttpResponse:
    person = participants.find_participant(participants.find_portal(study, run), participant)
    erasure.erase_participant(person, by=actor_of(request))
    messages.success(request, _ERASED)
    return redirect("online-run", study.slug, run)


@lead_page
@require_POST
@when_archived("open")
def erase_sitting(request: HttpRequest, study: Study, run: int, sitting: int) -> HttpResponse:
    with problems_as_messages(request):
        erasure.erase_sitting(participants.find_sitting(study, run, sitting), by=actor_of(request))
        messages.success(request, _ERASED)
    is_left = overview.visible_runs(study).filter(pk=run).exists()
    return redirect("run", study.slug, run) if is_left else redirect("runs", study.slug)
