"""A study's navigation and steps. Upper packages add theirs in `AppConfig.ready()`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tomlab.labs.models import Membership


@dataclass(frozen=True)
class Standing:
    """Where one step of a study stands, and what to do about it."""

    state: Literal["waiting", "to do", "under way", "done"]
    summary: str
    action: str = ""
    action_url: str = ""


@dataclass(frozen=True)
class Section:
    order: int
    title: str
    url_name: str  # a route that takes the study's slug alone
    standing: Callable[[Membership], Standing] | None = None  # makes the section a step
    also_under: tuple[str, ...] = ()  # other paths below the study that belong to it

    @property
    def is_step(self) -> bool:
        return self.standing is not None


@dataclass(frozen=True)
class Task:
    """Work that waits for one member."""

    summary: str
    action: str
    url: str


_sections: dict[str, Section] = {}
_TaskFinder = Callable[[Sequence[Membership]], Mapping[int, list[Task]]]  # by study
_task_finders: list[_TaskFinder] = []


def register_section(section: Section) -> None:
    _sections[section.url_name] = section


def all_sections() -> list[Section]:
    return sorted(_sections.values(), key=lambda section: section.order)


def register_tasks(finder: _TaskFinder) -> None:
    _task_finders.append(finder)


def tasks_of(membership: Membership) -> list[Task]:
    return tasks_by_study([membership])[membership.study_id]


def tasks_by_study(memberships: Sequence[Membership]) -> dict[int, list[Task]]:
    """For the memberships of one user, in as many queries as for one of them."""
    found = [finder(memberships) for finder in _task_finders]
    return {
        one.study_id: [task for tasks in found for task in tasks.get(one.study_id, [])]
        for one in memberships
    }
