"""A participant's pages, from the way in to the last one.

A browser's history outlasts its user. So a sitting's pages stand under an alias, which opens
nothing without the cookie, and the cookie is replaced as soon as someone else arrives.
"""

import hmac
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.crypto import constant_time_compare
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from runs import erasure
from runs.models import PanelIds, Participant, PersonalLink, Portal
from runs.models.portal import OnlinePlan, as_personal_code, new_key
from runs.portal import admission, answers, limits, routes
from runs.portal.admission import Ticket, TurnedAway
from runs.portal.answers import Move, Page, stamp_now
from runs.portal.plans import TRANSLATED, page_language, speaking
from runs.portal.routes import Prompt
from tomlab.core.outages import outage_behind
from tomlab.core.queries import instances_in, written_once
from tomlab.errors import InputError
from tomlab.web.outages import for_a_retry
from tomlab.web.pages import shareable_url

_COOKIE = "tomlab_sitting"
_NOBODY = "nobody"
_ALIAS_LENGTH = 16  # an own link's key is longer
_SAVE_PREFIX = "save-for-"

_View = Callable[..., HttpResponse]

# Leaves out a placeholder that the panel did not fill in, such as {{%PROLIFIC_PID%}}.
_ID = re.compile(r"[\w.@:+=-]{1,100}")
_FORM_KEY = re.compile(r"[\w-]{20,40}", re.ASCII)

_State = Participant.State


@dataclass
class Screen:
    request: HttpRequest
    language: str  # of the test and of the lead's texts
    plan: OnlinePlan | None = None
    common: dict[str, Any] = field(default_factory=dict)

    def show(self, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
        context |= {
            "language": self.language,
            "page_language": page_language(self.language),
            "texts": self.plan.texts.get(self.language) if self.plan else None,
            "contact": self.plan.contact if self.plan else "",
        }
        with speaking(self.language):
            response = render(
                self.request, f"portal/{template}.html", self.common | context, status=status
            )
        response["X-Robots-Tag"] = "noindex"
        return response

    def about(self) -> dict[str, str] | HttpResponse:
        """What was sent about the person, or else the page that asks for it."""
        assert self.plan
        posted = self.request.POST.dict()
        with speaking(self.language):
            prompts = routes.about_prompts(self.plan, self.language)
            about = routes.read_about(prompts, posted) if posted else None
        return self.show("about", prompts=list(prompts.values())) if about is None else about

    def done(self, code: str, *, way_back: str) -> HttpResponse:
        assert self.plan
        return self.show("done", code=self.plan.shared_code or code, way_back=way_back)

    def turn_away(self, reason: str, panel_id: str = "") -> HttpResponse:
        assert self.plan
        return self.show("notice", reason=reason, way_back=self.plan.way_back(reason, panel_id))

    def step(self, page: Page, condition: str) -> HttpResponse:
        assert self.plan
        route = page.route
        after = route.steps[page.number + 1 : page.number + 2]
        is_open_ended = page.step.is_gate and any(step.part == page.step.part for step in after)
        now = timezone.now()
        with speaking(self.language):
            longest_break = timesince(now - timedelta(minutes=self.plan.idle_minutes), now)
        return self.show(
            "step",
            page=page,
            story=page.wordings[0].story_text.text if page.wordings else "",
            instructions=self.plan.instructions(self.language, condition, page.step.part),
            longest_break=longest_break,
            ends_part=page.ends_part and not is_open_ended,
            is_last=page.following is None and not is_open_ended,
            may_leave_empty=not route.require_answers
            and any(prompt.error and prompt.is_empty for prompt in page.prompts),
            stamp=stamp_now(),
        )


def move_in(request: HttpRequest) -> Move:
    moves: dict[str, Move] = {"back": "back", "leave empty": "leave empty"}
    return moves.get(request.POST.get("move", ""), "next")


def preferred_language(request: HttpRequest, languages: Iterable[str]) -> str:
    """The link's `lang`, or else the browser's choice, or else the first."""
    offered = list(languages)
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    for wish in (request.GET.get("lang", "").lower(), *(code for code, _weight in accepted)):
        exact = (code for code in offered if code.lower() == wish)
        near = (code for code in offered if code.lower().split("-")[0] == wish.split("-")[0])
        if found := next(exact, None) or next(near, None):
            return found
    return offered[0]


def own_name(language: str) -> str:
    try:
        return str(translation.get_language_info(language.lower())["name_local"]).capitalize()
    except KeyError:
        return language


def _public_page(view: _View) -> _View:
    """A page that needs no account. Its address cannot be guessed, so it needs no CSRF token."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        screen = Screen(request, preferred_language(request, TRANSLATED))
        try:
            try:
                return view(request, **arguments)
            except _NotHeld:
                response = screen.show("code", reason="closed")
                return response if _keeps_cookies(request) else _hold(response, None)
            except Http404:
                limits.ARRIVALS.count(limits.address_of(request))
                return screen.show("notice", status=404, reason="unknown")
        except limits.TooMany as limit:
            response = screen.show("notice", status=429, reason="busy")
            response["Retry-After"] = limit.seconds
            return response
        except Exception as error:
            if not outage_behind(error):
                raise
            return for_a_retry(request, screen.show("notice", reason="outage"))

    return csrf_exempt(guarded)


def _own_page(view: _View) -> _View:
    """Finds the participant. Their own link moves on to its alias, and so out of the history."""

    @wraps(view)
    def found(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        participant = _present(_find(request, key))
        if key != participant.key:
            return view(request, participant, key, **arguments)
        if request.method == "GET" and _keeps_cookies(request):
            address = request.get_full_path().replace(key, alias_of(key), 1)
            return _hold(redirect(address), participant)
        return _hold(view(request, participant, key, **arguments), participant)

    return _public_page(found)


@_public_page
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    limits.ARRIVALS.count(limits.address_of(request))
    portal, link = Portal.objects.filter(key=key).first(), None
    if portal is None:
        link = get_object_or_404(PersonalLink.objects.select_related("portal"), key=key)
        portal = link.portal
    screen = Screen(request, preferred_language(request, portal.plan.languages), portal.plan)
    outcome = _arrive(screen, portal, link)
    if isinstance(outcome, Participant):
        return _let_in(request, outcome)
    return _hold(outcome, None)


@_public_page
def come_back(request: HttpRequest) -> HttpResponse:
    """Opening this page is also how someone signs out."""
    screen = Screen(request, preferred_language(request, TRANSLATED))
    if request.method != "POST":
        return _hold(screen.show("code"), None)
    limits.CODES.count(limits.address_of(request))
    code = as_personal_code(request.POST.get("code", ""))
    if participant := Participant.objects.filter(personal_code=code).first():
        return _let_in(request, participant)
    return screen.show("code", reason="wrong")


@_own_page
def resume(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    if participant.state == _State.ANSWERING:
        return _onward(participant, key)
    screen = _screen(request, participant, key)
    if participant.state == _State.ENTERING:
        return _ask_about(screen, participant, key)
    way_back = _return_address(participant) and reverse("participant-return", args=[key])
    if participant.state == _State.FINISHED:
        return screen.done(participant.code, way_back=way_back)
    return screen.show("notice", reason=participant.state, way_back=way_back)


@_own_page
def show_step(request: HttpRequest, participant: Participant, key: str, step: int) -> HttpResponse:
    if request.method == "POST":
        return _turn(request, participant, key, step)
    page = answers.page_of(participant, step)
    if page is None:
        return redirect("participant-resume", key)
    answers.keep_place(participant)
    if "review" in request.GET:
        with speaking(participant.language):
            page.check("next")
    return _screen(request, participant, key).step(page, participant.condition)


@_public_page
@require_POST
def save_step(request: HttpRequest, key: str, step: int) -> HttpResponse:
    participant = _present(_find_to_save(request, key))
    is_taken = answers.save_draft(participant, step, request.POST.dict())
    return HttpResponse(status=204 if is_taken else 409)


@_public_page
def return_to_panel(request: HttpRequest, key: str) -> HttpResponse:
    address = _return_address(_present(_find(request, key)))
    return redirect(address) if address else redirect("participant-resume", key)


@_own_page
def show_information(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    return _screen(request, participant, key).show("information", participant=participant)


@_own_page
def withdraw(request: HttpRequest, participant: Participant, key: str) -> HttpResponse:
    screen = _screen(request, participant, key)
    if request.method != "POST":
        is_later = erasure.first_participation(participant) != participant
        return screen.show("withdraw", is_later=is_later)
    if code := request.POST.get("code", "").strip():
        limits.CODES.count(limits.address_of(request))
    try:
        is_whole = erasure.withdraw(participant, code and as_personal_code(code))
    except InputError:
        return screen.show("withdraw", is_later=True, is_wrong=True)
    screen = Screen(request, participant.language, participant.portal.plan)
    return screen.show("notice", reason="erased" if is_whole else "erased here")


def _arrive(
    screen: Screen, portal: Portal, link: PersonalLink | None
) -> Participant | HttpResponse:
    """Whom to let in, or else what to show."""
    if portal.plan.access == "personal" and not link:
        return screen.show("notice", reason="personal")
    ticket = Ticket("link", link.key, link.group) if link else _ticket(screen.request, portal)
    try:
        if ticket is None:
            return _ask_consent(screen, portal, None)
        holder = admission.holder_of(portal, ticket) or _agreed(screen.request, portal, ticket)
        if holder and ticket.opens(holder):
            return holder
        if holder and ticket.kind == "panel":
            return screen.show("code", reason="used")
        return _ask_consent(screen, portal, ticket)
    except TurnedAway as refusal:
        return screen.turn_away(refusal.reason, ticket.panel_id if ticket else "")


def _ticket(request: HttpRequest, portal: Portal) -> Ticket | None:
    plan = portal.plan
    group = admission.group_by_token(portal, request.GET.get("g", ""))
    sent = request.POST.get("form_key", "")
    form_key = sent if _FORM_KEY.fullmatch(sent) else None
    if plan.access != "panel":
        return Ticket("form", form_key, group, form_key=form_key) if form_key else None
    person, study, session = (_id(request.GET.get(name, "")) for name in plan.panel_parameters)
    person = person or _id(request.POST.get("panel_id", ""))
    return Ticket("panel", person, group, study, session, form_key or new_key()) if person else None


def _id(sent: str) -> str:
    return sent.strip() if _ID.fullmatch(sent.strip()) else ""


def _agreed(request: HttpRequest, portal: Portal, ticket: Ticket) -> Participant | None:
    if request.POST.get("agree") != "yes":
        return None
    # The version that they read, even if the lead has changed it since.
    read = request.POST.get("consent", "")
    consent = next((c for c in portal.consents.all() if str(c.pk) == read), None)
    if consent is None:
        return None
    limits.CONSENTS.count(limits.address_of(request))
    return admission.enter(portal, ticket, consent)


def _ask_consent(screen: Screen, portal: Portal, ticket: Ticket | None) -> HttpResponse:
    request, consents = screen.request, portal.consents.filter(language=screen.language)
    if request.POST.get("agree") == "no":
        return screen.turn_away("declined", ticket.panel_id if ticket else "")
    admission.require_room(portal)
    id_prompt = None
    if portal.plan.access == "panel" and ticket is None:
        with speaking(screen.language):
            id_prompt = Prompt("panel_id", _("Your participant ID from the panel"), widget="line")
            if request.POST.get("agree") == "yes":
                id_prompt.error = _("Please copy your ID from the site that sent you here.")
    return screen.show(
        "consent",
        consent=consents.latest("version"),
        form_key=new_key(),
        id_prompt=id_prompt,
        is_personal=ticket is not None and ticket.kind == "link",
        other_languages=[(c, own_name(c)) for c in portal.plan.languages if c != screen.language],
    )


def _present(participant: Participant) -> Participant:
    limits.OWN_REQUESTS.count(participant.key)
    seen_at = participant.seen_at if participant.state == _State.ANSWERING else None
    if seen_at and seen_at < answers.idle_since(participant.portal):
        answers.expire_idle(participant.portal)
        participant.refresh_from_db()
    return participant


def _screen(request: HttpRequest, participant: Participant, key: str) -> Screen:
    common = {
        "key": key,
        "alias": alias_of(participant.key),
        "save_key": _save_key(participant),
        "own_link": shareable_url(request, participant.path),
        "personal_code": participant.personal_code,
    }
    return Screen(request, participant.language, participant.portal.plan, common)


def _ask_about(screen: Screen, participant: Participant, key: str) -> HttpResponse:
    plan = participant.portal.plan
    if screen.language not in plan.languages:
        screen.language = plan.languages[0]
    about = screen.about()
    if isinstance(about, HttpResponse):
        return about
    try:
        admission.screen(participant, about)
    except TurnedAway as refusal:
        return screen.turn_away(refusal.reason, _panel_id(participant))
    return redirect("participant-resume", key)


def _turn(request: HttpRequest, participant: Participant, key: str, step: int) -> HttpResponse:
    with speaking(participant.language):
        outcome = answers.turn_page(participant, step, request.POST.dict(), move_in(request))
    if outcome is None:
        return redirect("participant-resume", key)
    if isinstance(outcome, int):
        return redirect("participant-step", key, outcome)
    if all(prompt.can_be_stored for prompt in outcome.prompts):
        # Shown from a GET: a reload would otherwise send these answers again, over newer ones.
        return redirect(f"{request.path}?review")
    return _screen(request, participant, key).step(outcome, participant.condition)


def _panel_id(participant: Participant) -> str:
    ids = PanelIds.objects.filter(participant=participant).first()
    return ids.person if ids else ""


def _return_address(participant: Participant) -> str:
    """A participant is `finished` from the transaction that stores their last page."""
    return participant.portal.plan.way_back(participant.state, _panel_id(participant))


# The cookie and the alias


class _NotHeld(Exception):
    """This address belongs to a sitting that the browser no longer holds."""


def alias_of(key: str) -> str:
    return _derived(key, "alias", _ALIAS_LENGTH)


def _save_key(participant: Participant) -> str:
    """Lets unsent answers be saved after their owner has left. It reads nothing."""
    return f"{_SAVE_PREFIX}{participant.pk}-{_derived(participant.key, 'save', 32)}"


def _derived(key: str, purpose: str, length: int) -> str:
    return hmac.new(key.encode(), purpose.encode(), "sha256").hexdigest()[:length]


@written_once
def _participant_rows(key: str | int) -> QuerySet:
    whose = Q(key=key) if isinstance(key, str) else Q(pk=key)
    return Participant.objects.filter(whose).select_related("portal")


def _with_portal(key_or_id: str | int) -> Participant:
    if not (rows := _participant_rows(key_or_id)):
        raise Http404
    participant: Participant
    participant, participant.portal = instances_in(rows[0], Participant, Portal)
    return participant


def _find(request: HttpRequest, key: str) -> Participant:
    """By the key of their own link, or by its alias together with the cookie."""
    if len(key) == _ALIAS_LENGTH:
        held = request.COOKIES.get(_COOKIE, "")
        if alias_of(held) != key or "\0" in held:
            raise _NotHeld
        key = held
    return _with_portal(key)


def _find_to_save(request: HttpRequest, key: str) -> Participant:
    if not key.startswith(_SAVE_PREFIX):
        try:
            return _find(request, key)
        except _NotHeld:
            raise Http404 from None
    number = key.removeprefix(_SAVE_PREFIX).partition("-")[0]
    if not (number.isdecimal() and len(number) < 18):
        raise Http404
    participant = _with_portal(int(number))
    if not constant_time_compare(key, _save_key(participant)):
        raise Http404
    return participant


def _keeps_cookies(request: HttpRequest) -> bool:
    return _COOKIE in request.COOKIES


def _let_in(request: HttpRequest, participant: Participant) -> HttpResponse:
    key = alias_of(participant.key) if _keeps_cookies(request) else participant.key
    return _hold(_onward(participant, key), participant)


def _onward(participant: Participant, key: str) -> HttpResponse:
    if participant.state == _State.ANSWERING:
        return redirect("participant-step", key, answers.current_step(participant))
    return redirect("participant-resume", key)


def _hold(response: HttpResponse, participant: Participant | None) -> HttpResponse:
    """Until the browser is closed, it holds this person's sitting or nobody's."""
    response.set_cookie(
        _COOKIE,
        participant.key if participant else _NOBODY,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
