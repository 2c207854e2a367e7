"""How an online run stands. Counts alone, so a blind lead may see all of it."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from runs.definitions.vocabulary import language_name
from runs.portal.ending import expire_idle
from runs.portal.models import Participant, Portal
from tomlab.web.bodies import Body

_State = Participant.State
_MOST_LEVELS = 12


class CellCount(Body):
    group: str
    condition: str
    language: str
    under_way: int
    finished: int
    dropped_out: int

    @property
    def language_name(self) -> str:
        return language_name(self.language)


class DemographicRow(Body):
    question: str
    level: str
    values: list[str]  # one for each of `OnlineProgress.columns`


class OnlineProgress(Body):
    state: str
    started: int
    under_way: int
    finished: int
    dropped_out: int
    not_started: int
    not_eligible: int
    erased: int
    median_seconds: float | None
    dropped_at: dict[str, int]
    cells: list[CellCount]
    columns: list[str]
    demographics: list[DemographicRow]


def participants_of(portal: Portal) -> QuerySet[Participant]:
    return portal.participants.select_related("sitting", "consent").defer(
        "route_definition", "consent__text"
    )


def progress_of(portal: Portal) -> OnlineProgress:
    expire_idle(portal)
    everyone = list(portal.participants.defer("route_definition"))
    states = Counter(person.state for person in everyone)
    started = [person for person in everyone if person.sitting_id]
    finished = [person for person in started if person.state == _State.FINISHED]
    columns = _by_group(finished)
    dropped = Counter(person.reached for person in started if person.state == _State.ABANDONED)
    return OnlineProgress(
        state=_state(portal, states),
        started=len(started),
        under_way=states[_State.ANSWERING],
        finished=len(finished),
        dropped_out=states[_State.ABANDONED],
        not_started=states[_State.ENTERING],
        not_eligible=states[_State.SCREENED_OUT],
        erased=portal.entries.filter(participant=None).count(),
        median_seconds=statistics.median(p.seconds or 0 for p in finished) if finished else None,
        dropped_at=dict(dropped.most_common()),
        cells=_cells(started),
        columns=[f"{name} (n = {len(people)})" for name, people in columns],
        demographics=list(_demographics(finished, [people for _, people in columns])),
    )


def _state(portal: Portal, states: Counter[str]) -> str:
    quota = portal.plan.quota
    if quota and states[_State.FINISHED] >= quota:
        return "complete"
    if not portal.is_open:
        return "closed"
    return (
        "full" if quota and states[_State.FINISHED] + states[_State.ANSWERING] >= quota else "open"
    )


def _cells(started: Sequence[Participant]) -> list[CellCount]:
    cells: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for person in started:
        cells[person.group, person.condition, person.language][person.state] += 1
    return [
        CellCount(
            group=group,
            condition=condition,
            language=language,
            under_way=states[_State.ANSWERING],
            finished=states[_State.FINISHED],
            dropped_out=states[_State.ABANDONED],
        )
        for (group, condition, language), states in sorted(cells.items())
    ]


def _by_group(finished: list[Participant]) -> list[tuple[str, list[Participant]]]:
    names = sorted({person.group for person in finished})
    groups = [(name or "No group", [p for p in finished if p.group == name]) for name in names]
    return [*(groups if len(groups) > 1 else []), ("All", finished)]


def about_names(people: Sequence[Participant]) -> list[str]:
    """The questions that any of them answered. Sorted, since a database may reorder JSON keys."""
    names = {name for person in people for name in person.about}
    return sorted(names, key=lambda name: (name != "age", name != "gender", name))


def _demographics(
    finished: list[Participant], columns: list[list[Participant]]
) -> Iterator[DemographicRow]:
    for name in about_names(finished):
        if name == "age":
            ages = [[int(p.about[name]) for p in people if name in p.about] for people in columns]
            yield DemographicRow(question=name, level="mean (SD)", values=list(map(_mean, ages)))
            ranges = [f"{min(given)}–{max(given)}" if given else "–" for given in ages]
            yield DemographicRow(question=name, level="range", values=ranges)
        for level, members in _levels(name, finished).items():
            counts = [(sum(p.pk in members for p in people), len(people)) for people in columns]
            values = [f"{count} ({count / size:.0%})" for count, size in counts]
            yield DemographicRow(question=name, level=level, values=values)


def _levels(name: str, people: list[Participant]) -> dict[str, set[int]]:
    """Who gave each answer, the commonest first. Typed answers match whatever their case."""
    spellings: dict[str, str] = {}
    given = defaultdict(set)
    for person in people:
        if name != "age" and (answer := person.about.get(name)):
            given[spellings.setdefault(answer.casefold(), answer)].add(person.pk)
    ranked = sorted(given.items(), key=lambda item: (-len(item[1]), item[0]))
    rest = {
        "(other answers)": {pk for _, members in ranked[_MOST_LEVELS:] for pk in members},
        "(not given)": {person.pk for person in people if name not in person.about},
    }
    return dict(ranked[:_MOST_LEVELS]) | {level: who for level, who in rest.items() if who}


def _mean(ages: list[int]) -> str:
    if len(ages) < 2:
        return f"{ages[0]:.1f}" if ages else "–"
    return f"{statistics.fmean(ages):.1f} ({statistics.stdev(ages):.1f})"
