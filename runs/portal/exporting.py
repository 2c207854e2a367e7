"""An online run's participants and personal links, as tables."""

from collections.abc import Callable
from datetime import datetime

from runs.hooks import scoring
from runs.portal.admitting import Ticket
from runs.portal.flagging import flags_of
from runs.portal.models import PanelIds, Portal
from runs.portal.tallying import about_names, participants_of
from tomlab.labs.audit import Actor, record

Rows = tuple[list[str], list[list[object]]]


def participants_table(portal: Portal, *, with_panel_ids: bool = False, by: Actor) -> Rows:
    """`run` and `sitting` join it to the study's other exports."""
    run = portal.run
    scoring().require_sight(run.test, by=by)
    people, flags = list(participants_of(portal)), flags_of(portal)
    names = about_names(people)
    columns = [
        *("id", "test", "source", "run", "sitting"),
        *("language", "state", "group", "condition", "code"),
        *("consent_language", "consent_version", "consented_at", "seconds", "last_page", "flags"),
        *names,
    ]
    rows: list[list[object]] = [
        [
            *(p.pk, run.test.name, run.source.label, run.pk, p.sitting.label if p.sitting else ""),
            *(p.language, p.state, p.group, p.condition, p.code),
            *(p.consent.language, p.consent.version, _time(p.consented_at)),
            None if p.seconds is None else round(p.seconds),
            p.reached,
            "; ".join(flag.name for flag in flags.get(p.pk, ())),
            *(int(p.about[n]) if n == "age" and n in p.about else p.about.get(n) for n in names),
        ]
        for p in people
    ]
    if with_panel_ids:
        ids = PanelIds.objects.filter(participant__portal=portal)
        known = {
            pk: own for pk, *own in ids.values_list("participant", "person", "study", "session")
        }
        columns += portal.plan.panel_parameters
        for row, person in zip(rows, people, strict=True):
            row += known.get(person.pk, ["", "", ""])
    action = "exported participants with panel ids" if with_panel_ids else "exported participants"
    record(by, action, run.test.study, run=run.pk)
    return columns, rows


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def links_table(portal: Portal, address_of: Callable[[str], str]) -> Rows:
    """Says how far each link's holder is, so that they can be reminded; not who they became."""
    states = dict(portal.entries.values_list("digest", "participant__state"))
    return ["number", "link", "group", "state"], [
        [
            *(link.number, address_of(link.path), link.group),
            states.get(Ticket("link", link.key).digest(portal), "unused") or "erased",
        ]
        for link in portal.links.all()
    ]
