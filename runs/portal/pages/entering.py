"""The page behind a shared or a personal link: information and consent."""

import re
from dataclasses import replace

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from runs.portal import admitting, limiting
from runs.portal.admitting import Ticket, TurnedAway
from runs.portal.asking import Prompt
from runs.portal.models import Participant, PersonalLink, Portal, new_key
from runs.portal.pages.screens import Screen, own_name, preferred_language, public_page
from runs.portal.phrases import speaking

_COOKIE = "tomlab_participant"
_COOKIE_SECONDS = 90 * 24 * 3600
# Leaves out a placeholder that the panel did not fill in, such as {{%PROLIFIC_PID%}}.
_ID = re.compile(r"[\w.@:+=-]{1,100}")
_FORM_KEY = re.compile(r"[\w-]{20,40}", re.ASCII)


def group_path(portal: Portal, group: str) -> str:
    return f"{portal.path}?g={_group_token(portal, group)}"


def _group_token(portal: Portal, group: str) -> str:
    """Not the group's name, which would tell people what they are compared on."""
    return admitting.salted(portal, "group", group)[:8]


@public_page
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    limiting.ARRIVALS.count(limiting.address_of(request))
    link = PersonalLink.objects.filter(key=key).select_related("portal").first()
    portal = link.portal if link else Portal.objects.filter(key=key).first()
    if portal is None:
        raise Http404
    screen = Screen(request, preferred_language(request, portal.plan.languages), portal.plan)
    if portal.plan.access == "personal" and not link:
        return screen.show("notice", reason="personal")
    ticket = Ticket("link", link.key, link.group) if link else _ticket(request, portal)
    try:
        if known := ticket and admitting.holder_of(portal, ticket):
            return _go_on(known, portal, ticket)
        if not link and (earlier := _earlier_in_this_browser(request, portal)):
            return replace(screen, language=earlier.language).show("back", earlier=earlier)
        admitting.require_room(portal)
        return _ask_consent(screen, portal, ticket)
    except TurnedAway as refusal:
        # The first of a double click may have taken the last place a moment ago.
        if refusal.reason != "withdrawn" and ticket:
            twin = portal.participants.filter(entry__digest=ticket.digest(portal)).first()
            if twin:
                return _go_on(twin, portal, ticket)
        return screen.show("notice", reason=refusal.reason)


def _ticket(request: HttpRequest, portal: Portal) -> Ticket | None:
    plan = portal.plan
    tokens = {_group_token(portal, group.name): group.name for group in plan.groups}
    group = tokens.get(request.GET.get("g", ""), "")
    if plan.access != "panel":
        sent = request.POST.get("form_key", "")
        return Ticket("form", sent, group) if _FORM_KEY.fullmatch(sent) else None
    person, study, session = (_id(request.GET.get(name, "")) for name in plan.panel_parameters)
    person = person or _id(request.POST.get("panel_id", ""))
    return Ticket("panel", person, group, study, session) if person else None


def _id(sent: str) -> str:
    return sent.strip() if _ID.fullmatch(sent.strip()) else ""


def _earlier_in_this_browser(request: HttpRequest, portal: Portal) -> Participant | None:
    if request.method == "POST" or "anew" in request.GET or portal.plan.access != "link":
        return None
    key = request.COOKIES.get(_COOKIE, "")
    return portal.participants.filter(key=key).first() if _FORM_KEY.fullmatch(key) else None


def _ask_consent(screen: Screen, portal: Portal, ticket: Ticket | None) -> HttpResponse:
    request, consents = screen.request, portal.consents.filter(language=screen.language)
    # The version that they read, even if the lead has changed it since.
    read = request.POST.get("consent", "")
    consent = next((c for c in portal.consents.all() if str(c.pk) == read), None)
    has_agreed = request.POST.get("agree") == "yes"
    if consent and has_agreed and ticket:
        limiting.CONSENTS.count(limiting.address_of(request))
        return _go_on(admitting.enter(portal, ticket, consent), portal, ticket)
    if request.POST.get("agree") == "no":
        return screen.show("notice", reason="declined")
    id_prompt = None
    if portal.plan.access == "panel" and ticket is None:
        with speaking(screen.language):
            id_prompt = Prompt("panel_id", _("Your participant ID from the panel"), widget="line")
            if has_agreed:
                id_prompt.error = _("Please copy your ID from the site that sent you here.")
    return screen.show(
        "consent",
        consent=consents.latest("version"),
        form_key=new_key(),
        id_prompt=id_prompt,
        other_languages=[(c, own_name(c)) for c in portal.plan.languages if c != screen.language],
    )


def _go_on(participant: Participant, portal: Portal, ticket: Ticket | None) -> HttpResponse:
    response = redirect(participant.path)
    if ticket and ticket.kind == "form":  # the other tickets find their holder by themselves
        response.set_cookie(
            _COOKIE,
            participant.key,
            max_age=_COOKIE_SECONDS,
            path=portal.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response
