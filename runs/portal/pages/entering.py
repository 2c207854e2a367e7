"""The ways in: consent behind a shared or a personal link, and coming back by a code."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from runs.portal import admitting, limiting
from runs.portal.admitting import Ticket, TurnedAway
from runs.portal.asking import Prompt
from runs.portal.models import Participant, PersonalLink, Portal, as_personal_code, new_key
from runs.portal.pages import sessions
from runs.portal.pages.screens import Screen, own_name, preferred_language, public_page
from runs.portal.phrases import TRANSLATED, speaking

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
    outcome = _arrive(screen, portal, link)
    if isinstance(outcome, Participant):
        return sessions.let_in(request, outcome)
    return sessions.hold(outcome, None)


@public_page
def come_back(request: HttpRequest) -> HttpResponse:
    """Opening this page is also how someone signs out."""
    screen = Screen(request, preferred_language(request, TRANSLATED))
    if request.method != "POST":
        return sessions.hold(screen.show("code"), None)
    limiting.CODES.count(limiting.address_of(request))
    code = as_personal_code(request.POST.get("code", ""))
    if participant := Participant.objects.filter(personal_code=code).first():
        return sessions.let_in(request, participant)
    return screen.show("code", reason="wrong")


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
        holder = admitting.holder_of(portal, ticket) or _agreed(screen.request, portal, ticket)
        if holder and ticket.opens(holder):
            return holder
        if holder and ticket.kind == "panel":
            return screen.show("code", reason="used")
        return _ask_consent(screen, portal, ticket)
    except TurnedAway as refusal:
        return screen.show("notice", reason=refusal.reason)


def _ticket(request: HttpRequest, portal: Portal) -> Ticket | None:
    plan = portal.plan
    tokens = {_group_token(portal, group.name): group.name for group in plan.groups}
    group = tokens.get(request.GET.get("g", ""), "")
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
    limiting.CONSENTS.count(limiting.address_of(request))
    return admitting.enter(portal, ticket, consent)


def _ask_consent(screen: Screen, portal: Portal, ticket: Ticket | None) -> HttpResponse:
    request, consents = screen.request, portal.consents.filter(language=screen.language)
    admitting.require_room(portal)
    if request.POST.get("agree") == "no":
        return screen.show("notice", reason="declined")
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
