"""The participants' pages as the lead tries them. Its address holds all that it remembers."""

from random import Random
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from runs.portal import admitting, routing, screening
from runs.portal.answering import Page
from runs.portal.finding import find_portal
from runs.portal.models import Portal, Visit
from runs.portal.pages.screens import Screen, move_in, own_name, preferred_language
from runs.portal.phrases import speaking
from tomlab.labs.access import lead_page
from tomlab.labs.models import Study


@lead_page
def preview(request: HttpRequest, study: Study, run: int) -> HttpResponse:
    portal = find_portal(study, run)
    plan, languages = portal.plan, admitting.languages_on_offer(portal)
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
        prompts = screening.about_prompts(portal.plan, screen.language)
        about = screening.read_about(prompts, posted) if posted or not prompts else None
    if about is None:
        return screen.show("about", prompts=list(prompts.values()))
    if not screening.is_eligible(portal.plan, about):
        return screen.show("notice", reason="screened out")
    return _go(screen, 0)


def _step(screen: Screen, portal: Portal, number: int, condition: str) -> HttpResponse:
    request, test = screen.request, portal.run.test
    wordings = routing.choose_wordings(test, screen.language)
    route = routing.lay_out(test, portal.plan, screen.language, wordings, Random(portal.key))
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
