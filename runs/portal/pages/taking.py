"""The pages behind a participant's own link."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from runs.portal import admitting, answering, ending, erasing, limiting, screening
from runs.portal.models import PanelIds, Participant
from runs.portal.pages import sessions
from runs.portal.pages.screens import Screen, move_in, public_page
from runs.portal.phrases import speaking
from tomlab.web.addresses import shareable_url

_State = Participant.State


def _own_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Finds the participant. Their own link moves on to its alias, and so out of the history."""

    @wraps(view)
    def found(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        participant = _arrived(sessions.find(request, key))
        if key != participant.key:
            return view(request, participant, key, **arguments)
        if request.method == "GET" and sessions.keeps_cookies(request):
            address = request.get_full_path().replace(key, sessions.alias_of(key), 1)
            return sessions.hold(redirect(address), participant)
        return sessions.hold(view(request, participant, key, **arguments), participant)

    return public_page(found)


def _arrived(participant: Participant) -> Participant:
    limiting.OWN_REQUESTS.count(participant.key)
    seen_at = participant.seen_at if participant.state == _State.ANSWERING else None
    if seen_at and seen_at < ending.idle_since(participant.portal):
        ending.expire_idle(participant.portal)
        participant.refresh_from_db()
    return participant


def _screen(request: HttpRequest, participant: Participant, key: str) -> Screen:
    common = {
        "key": key,
        "alias": sessions.alias_of(participant.key),
        "save_key": sessions.save_key_of(participant),
        "own_link": shareable_url(request, participant.path),
        "personal_code": participant.personal_code,
    }
    return Screen(request, participant.language, participant.portal.plan, common)


@_own_page
def resume(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    screen, plan = _screen(request, participant, key), participant.portal.plan
    if participant.state == _State.ANSWERING:
        return redirect("participant-step", key, answering.current_step(participant))
    if participant.state == _State.ENTERING:
        return _ask_about(screen, participant, key)
    way_back = bool(_return_address(participant))
    if participant.state == _State.FINISHED:
        code = plan.completion_code or participant.code
        return screen.show("done", code=code, way_back=way_back, goes_on=plan.has_next_part)
    return screen.show("notice", reason=participant.state, way_back=way_back)


def _ask_about(screen: Screen, participant: Participant, key: str) -> HttpResponse:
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
    return redirect("participant-resume", key)


@_own_page
def show_step(request: HttpRequest, participant: Participant, key: str, step: int) -> HttpResponse:
    if request.method == "POST":
        return _turn(request, participant, key, step)
    page = answering.page_of(participant, step)
    if page is None:
        return redirect("participant-resume", key)
    answering.keep_place(participant)
    if "review" in request.GET:
        with speaking(participant.language):
            page.check("next")
    return _screen(request, participant, key).step(page, participant.condition)


def _turn(request: HttpRequest, participant: Participant, key: str, step: int) -> HttpResponse:
    with speaking(participant.language):
        outcome = answering.turn_page(participant, step, request.POST.dict(), move_in(request))
    if outcome is None:
        return redirect("participant-resume", key)
    if isinstance(outcome, int):
        return redirect("participant-step", key, outcome)
    if all(prompt.can_be_stored for prompt in outcome.prompts):
        # Shown from a GET: a reload would otherwise send these answers again, over newer ones.
        return redirect(f"{request.path}?review")
    return _screen(request, participant, key).step(outcome, participant.condition)


@public_page
@require_POST
def save_step(request: HttpRequest, key: str, step: int) -> HttpResponse:
    participant = _arrived(sessions.find_to_save(request, key))
    is_taken = answering.save_draft(participant, step, request.POST.dict())
    return HttpResponse(status=204 if is_taken else 409)


@public_page
def return_to_panel(request: HttpRequest, key: str) -> HttpResponse:
    address = _return_address(_arrived(sessions.find(request, key)))
    return redirect(address) if address else redirect("participant-resume", key)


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


@_own_page
def show_information(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    return _screen(request, participant, key).show("information", participant=participant)


@_own_page
def withdraw(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    if request.method != "POST":
        return _screen(request, participant, key).show("withdraw")
    erasing.withdraw(participant)
    screen = Screen(request, participant.language, participant.portal.plan)
    return screen.show("notice", reason="erased")
