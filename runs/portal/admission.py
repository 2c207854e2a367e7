"""Letting people in: consent, one go each, the quota, and assignment in balance."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from runs.definitions.lists import LIST
from runs.models import (
    Consent,
    Entry,
    PanelIds,
    Participant,
    Person,
    Portal,
    Response,
    Run,
    Sitting,
    Source,
    Wording,
)
from runs.models.portal import HOLDING_A_PLACE, ORDER, POSITION, OnlinePlan, new_code, new_key
from runs.people import free_code, lock_sources
from runs.portal import balance, routes
from runs.portal.answers import expire_idle
from runs.portal.plans import shared_languages
from runs.portal.portals import locked
from tomlab.core.database import insert_rows
from tomlab.core.queries import save_fields

_PLACE = (
    *("state", "about", "group", "condition", "language", "route_definition", "reached"),
    *("started_at", "turned_at", "seen_at"),
)


class TurnedAway(Exception):
    def __init__(self, reason: Literal["closed", "full", "withdrawn"]) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Ticket:
    """What admits one person: a panel's id, a personal link's key, or a consent form's own key."""

    kind: Literal["panel", "link", "form"]
    value: str
    group: str = ""
    panel_study: str = ""
    panel_session: str = ""
    form_key: str = field(default_factory=new_key)  # of the consent form that it came with

    @property
    def panel_id(self) -> str:
        return self.value if self.kind == "panel" else ""

    def digest(self, portal: Portal) -> str:
        return _salted(portal, self.kind, self.value.casefold())

    def own_key(self, portal: Portal) -> str:
        """The key of the own link that it earns. Only the same form can earn it again."""
        return _salted(portal, "own link", self.digest(portal), self.form_key)[:32]

    def opens(self, holder: Participant) -> bool:
        """A personal link is a secret. A panel id is none, and a form stays in the browser.

        So those two open a sitting only as the second half of a double click.
        """
        if self.kind == "link":
            return True
        is_untouched = not (holder.about or holder.ended_at or holder.visits.exists())
        return holder.key == self.own_key(holder.portal) and is_untouched


@transaction.atomic
def enter(portal: Portal, ticket: Ticket, consent: Consent) -> Participant:
    """Record a consent. The same ticket again gives the same participant."""
    portal = locked(portal)
    if known := holder_of(portal, ticket):
        return known
    languages = _reserve_place(portal)
    participant = Participant.objects.create(
        portal=portal,
        person=_person_with(ticket, portal),
        consent=consent,
        language=consent.language,
        group=ticket.group,
        code=new_code(8),
        key=ticket.own_key(portal),
    )
    Entry.objects.create(portal=portal, digest=ticket.digest(portal), participant=participant)
    if ticket.kind == "panel":
        PanelIds.objects.create(
            participant=participant,
            person=ticket.value,
            study=ticket.panel_study,
            session=ticket.panel_session,
        )
    if not routes.about_prompts(portal.plan, portal.plan.languages[0]):
        _give_place(portal, participant, languages, {})
    return participant


@transaction.atomic
def screen(participant: Participant, about: Mapping[str, str]) -> None:
    """Give an eligible person a place. Of anyone else, these answers are not kept."""
    portal = locked(participant.portal)
    if portal.run.test.study.archived_at:
        raise TurnedAway("closed")
    entering = portal.participants.filter(pk=participant.pk, state=Participant.State.ENTERING)
    if fresh := entering.select_for_update().first():
        if routes.is_eligible(portal.plan, about):
            _give_place(portal, fresh, _reserve_place(portal), about)
        else:
            entering.update(state=Participant.State.SCREENED_OUT, ended_at=timezone.now())


def holder_of(portal: Portal, ticket: Ticket) -> Participant | None:
    entries = Entry.objects.filter(portal=portal, digest=ticket.digest(portal))
    entry = entries.select_related("participant").first()
    if entry and entry.participant is None:
        raise TurnedAway("withdrawn")
    return entry.participant if entry else None


def languages_on_offer(portal: Portal) -> list[str]:
    """The plan's, less any that a test has lost since."""
    known = shared_languages(portal.tests)
    return [language for language in portal.plan.languages if language in known]


def require_room(portal: Portal) -> list[str]:
    """Returns the languages on offer."""
    if not portal.is_open or not (languages := languages_on_offer(portal)):
        raise TurnedAway("closed")
    expire_idle(portal)
    quota = portal.plan.quota
    if quota and portal.participants.filter(state__in=HOLDING_A_PLACE).count() >= quota:
        raise TurnedAway("full")
    return languages


def group_path(portal: Portal, group: str) -> str:
    return f"{portal.path}?g={_group_token(portal, group)}" if group else portal.path


def group_by_token(portal: Portal, token: str) -> str:
    groups = {_group_token(portal, group.name): group.name for group in portal.plan.groups}
    return groups.get(token, "")


def _reserve_place(portal: Portal) -> list[str]:
    languages = require_room(portal)
    lock_sources(Source.objects.filter(pk=portal.run.source_id))
    return languages


def _give_place(
    portal: Portal, participant: Participant, languages: list[str], about: Mapping[str, str]
) -> None:
    """All their sittings and pages are settled now, so that nothing changes on the way."""
    plan = portal.plan
    _assign(portal, participant, languages, about)
    label, order = _label(portal, participant.person), balance.rarest_order(portal, participant)
    factors = {"group": participant.group, "condition": participant.condition}
    factors |= {q.name: about.get(q.name, "") for q in plan.questions if q.purpose == "factor"}
    parts = []
    for turn, place in enumerate(order, 1):
        run = portal.runs[place]
        own = {ORDER: balance.order_name(order), POSITION: str(turn)} if len(order) > 1 else {}
        design = plan.design(place, run.test)
        number, wordings = balance.rarest_list(run, design, participant, own.get(ORDER, ""))
        _open_sitting(run, participant, label, {LIST: number} | factors | own, wordings)
        parts.append(routes.PartToAsk(place, run.test, wordings))
    route = routes.lay_out(parts, plan, participant.language, balance.chance)
    participant.state, participant.about = Participant.State.ANSWERING, dict(about)
    participant.route_definition = route.model_dump(exclude_defaults=True)
    participant.reached = route.steps[0].label
    participant.started_at = participant.turned_at = participant.seen_at = timezone.now()
    save_fields(participant, *_PLACE)


def _open_sitting(
    run: Run, participant: Participant, label: str, factors: dict[str, str], asked: list[Wording]
) -> None:
    sitting = participant.sittings.create(
        run=run,
        person=participant.person,
        label=label,
        language=participant.language,
        factors={name: level for name, level in factors.items() if level},
        state=Sitting.State.OPEN,
    )
    insert_rows(
        Response,
        ["sitting", "wording", "text", "status"],
        ((sitting.pk, wording.pk, "", Response.Status.MISSING.value) for wording in asked),
    )


def _assign(
    portal: Portal, participant: Participant, languages: list[str], about: Mapping[str, str]
) -> None:
    """Their group, condition and language: those of an earlier run, where this one has them."""
    plan = portal.plan
    conditions = [condition.name for condition in plan.conditions]
    earlier = list(participant.person.participations.exclude(started_at=None))
    names = [group.name for group in plan.groups]
    groups = [one.group for one in earlier if one.group in names]
    participant.group = groups[0] if groups else participant.group or _group_by_age(plan, about)
    conditions = [one.condition for one in earlier if one.condition in conditions][:1] or conditions
    languages = [one.language for one in earlier if one.language in languages][:1] or languages
    if not plan.assign_language and participant.language in languages:
        languages = [participant.language]
    cell = balance.emptiest_cell(portal, participant.group, conditions, languages)
    participant.condition, participant.language = cell


def _person_with(ticket: Ticket, portal: Portal) -> Person:
    """A panel's id stands for one person in all of a source's runs."""
    run = portal.run
    if ticket.kind == "panel":
        earlier = Participant.objects.filter(
            portal__run__source=run.source_id, panel_ids__person__iexact=ticket.value
        )
        if known := earlier.first():
            return known.person
    return Person.objects.create(study_id=run.test.study_id)


def _label(portal: Portal, person: Person) -> str:
    """Their code. A newcomer's is the next number in the source, so no two runs have a P001."""
    source, sittings = portal.run.source_id, portal.run.sittings
    if person.code and not sittings.filter(label=person.code).exists():
        return person.code
    last = Portal.objects.filter(run__source=source).aggregate(last=Max("admitted"))["last"]
    # Someone who was joined to another source's person brings that one's number along.
    free = (n for n in count(last + 1) if not sittings.filter(label=f"P{n:03}").exists())
    portal.admitted = next(free)
    label = f"P{portal.admitted:03}"
    save_fields(portal, "admitted")
    if not person.code:
        alike = Person.objects.filter(sittings__run__source=source, code__startswith=label)
        person.code = free_code(label, set(alike.values_list("code", flat=True)))
        save_fields(person, "code")
    return label


def _group_by_age(plan: OnlinePlan, about: Mapping[str, str]) -> str:
    age = int(about.get("age", -1))
    return next((group.name for group in plan.groups if age in group.ages), "")


def _group_token(portal: Portal, group: str) -> str:
    """Not the group's name, which would tell people what they are compared on."""
    return _salted(portal, "group", group)[:8]


def _salted(portal: Portal, *parts: str) -> str:
    return hmac.new(portal.salt.encode(), ":".join(parts).encode(), "sha256").hexdigest()
