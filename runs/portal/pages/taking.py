"""The pages behind a participant's own link."""

from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from runs.portal import admitting, answering, ending, erasing, limiting, screening
from runs.portal.models import PanelIds, Participant
from runs.portal.pages.screens import Screen, move_in, public_page
from runs.portal.phrases import speaking
from tomlab.web.addresses import shareable_url

_State = Participant.State


def _find(key: str) -> Participant:
    participant = get_object_or_404(Participant.objects.select_related("portal"), key=key)
    limiting.OWN_REQUESTS.count(key)
    seen_at = participant.seen_at if participant.state == _State.ANSWERING else None
    if seen_at and seen_at < ending.idle_since(participant.portal):
        ending.expire_idle(participant.portal)
        participant.refresh_from_db()
    return participant


def _screen(request: HttpRequest, participant: Participant) -> Screen:
    common = {"key": participant.key, "own_link": shareable_url(request, participant.path)}
    return Screen(request, participant.language, participant.portal.plan, common)


@public_page
def resume(request: HttpRequest, key: str) -> HttpResponse:
    participant = _find(key)
    screen, plan = _screen(request, participant), participant.portal.plan
    if participant.state == _State.ANSWERING:
        return redirect("participant-step", key, answering.current_step(participant))
    if participant.state == _State.ENTERING:
        return _ask_about(screen, participant)
    way_back = bool(_return_address(participant))
    if participant.state == _State.FINISHED:
        code = plan.completion_code or participant.code
        return screen.show("done", code=code, way_back=way_back, goes_on=plan.has_next_part)
    return screen.show("notice", reason=participant.state, way_back=way_back)


def _ask_about(screen: Screen, participant: Participant) -> HttpResponse:
    plan, request = participant.portal.plan, screen.request
    if screen.language not in plan.languages:
        screen.language = plan.languages[0]
    with speaking(screen.language):
        prompts = screening.about_prompts(plan, screen.language)
        about = screening.read_about(prompts, request.POST.dict()) if request.POST else None
    if about is None:
        return screen.show("about", prompts=list(prompts.values()))
    try:
        admitting.screen(participant, about)
    except admitting.TurnedAway as refusal:
        return screen.show("notice", reason=refusal.reason)
    return redirect(participant.path)


@public_page
def show_step(request: HttpRequest, key: str, step: int) -> HttpResponse:
    participant = _find(key)
    if request.method == "POST":
        return _turn(request, participant, step)
    page = answering.page_of(participant, step)
    if page is None:
        return redirect(participant.path)
    answering.keep_place(participant)
    if "review" in request.GET:
        with speaking(participant.language):
            page.check("next")
    return _screen(request, participant).step(page, participant.condition)


def _turn(request: HttpRequest, participant: Participant, step: int) -> HttpResponse:
    with speaking(participant.language):
        outcome = answering.turn_page(participant, step, request.POST.dict(), move_in(request))
    if outcome is None:
        return redirect(participant.path)
    if isinstance(outcome, int):
        return redirect("participant-step", participant.key, outcome)
    if all(prompt.can_be_stored for prompt in outcome.prompts):
        # Shown from a GET: a reload would otherwise send these answers again, over newer ones.
        return redirect(f"{request.path}?review")
    return _screen(request, participant).step(outcome, participant.condition)


@public_page
@require_POST
def save_step(request: HttpRequest, key: str, step: int) -> HttpResponse:
    is_taken = answering.save_draft(_find(key), step, request.POST.dict())
    return HttpResponse(status=204 if is_taken else 409)


@public_page
def return_to_panel(request: HttpRequest, key: str) -> HttpResponse:
    participant = _find(key)
    return redirect(_return_address(participant) or participant.path)


def _return_address(participant: Participant) -> str:
    """A participant is `finished` from the transaction that stores their last page."""
    plan = participant.portal.plan
    addresses: dict[str, str] = {
        _State.FINISHED: plan.completion_url,
        _State.SCREENED_OUT: plan.screen_out_url,
    }
    address = addresses.get(participant.state, "")
    if "{id}" in address:
        ids = PanelIds.objects.filter(participant=participant).first()
        address = address.replace("{id}", quote(ids.person if ids else "", safe=""))
    if participant.state == _State.FINISHED and plan.has_next_part:
        address += f"{'&' if '?' in address else '?'}lang={quote(participant.language)}"
    return address


@public_page
def show_information(request: HttpRequest, key: str) -> HttpResponse:
    participant = _find(key)
    return _screen(request, participant).show("information", participant=participant)


@public_page
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    participant = _find(key)
    if request.method != "POST":
        return _screen(request, participant).show("withdraw")
    erasing.withdraw(participant)
    screen = Screen(request, participant.language, participant.portal.plan)
    return screen.show("notice", reason="erased")
