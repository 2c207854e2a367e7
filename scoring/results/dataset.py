"""One test's results as plain data. Tables, figures and reports are all computed from this.

Snapshots store these classes as JSON, so a new field needs a default.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from runs.definitions.schemes import MAIN_SCALE, Criterion, Scale, Scheme
from scoring.rating.judging import Score
from scoring.results.totalling import Answer, Part, Stories, Total, by_story, scales_of, story_parts
from tomlab.errors import InputError

SOURCE, LANGUAGE, KIND, RUN = "source", "language", "kind of source", "run"


@dataclass(frozen=True)
class Item:
    """A question that counts."""

    story: str
    code: str
    kind: str
    role: str
    type: str
    tags: dict[str, str]
    options: tuple[str, ...] = ()

    def is_in(self, scale: Scale) -> bool:
        return scale.select.includes(role=self.role, kind=self.kind, type=self.type, tags=self.tags)


class Reply(NamedTuple):
    item: int  # its question's id
    wording: int
    text: str
    status: str
    scores: dict[str, Score]


@dataclass(eq=False)
class SittingRecord:
    id: int
    run: int
    label: str
    language: str
    kind: str  # of its source
    method: str  # of its run
    factors: dict[str, str]  # its run's and its own, with source and language
    at_temperature_zero: bool
    totals: dict[str, Total]
    replies: list[Reply]
    excluded_for: str = ""  # with the lead's own words, so only for the lab's pages
    demographics: dict[str, str] = field(default_factory=dict)  # given online; only ever summed up
    is_copy: bool = False  # uploaded, with the answers of every other in its run and language

    @property
    def is_deterministic(self) -> bool:
        """Whether it and its repetitions are one observation rather than several."""
        return self.at_temperature_zero or self.is_copy

    ground: str = ""  # of its exclusion: a key of `GROUNDS`, for the report

    @property
    def source(self) -> str:
        return self.factors[SOURCE]

    @property
    def respondent(self) -> tuple[str, str, int | None]:
        """Equal for one person's sittings. Each online run numbers its participants afresh."""
        return self.source, self.label, self.run if self.method == "online" else None


@dataclass(frozen=True)
class Norm:
    """A published result, in percent of the scale's maximum."""

    scale: str
    group: str
    citation: str
    percent: float
    n: int | None = None
    sd: float | None = None


@dataclass
class Dataset:
    name: str
    scheme: Scheme
    drop_failed_controls: bool
    items: dict[int, Item]  # by the question's id, in the test's order
    wordings: dict[int, str]
    run_factors: list[str]
    exclusions: list[tuple[str, str]]  # of stories and questions: what, and the lead's why
    unblindings: list[str]
    norms: list[Norm]
    all_sittings: list[SittingRecord] = field(default_factory=list)
    modifications: dict[str, str] = field(default_factory=dict)  # an experiment's, with hypotheses
    former_wordings: list[int] = field(default_factory=list)  # answered, but no longer asked
    grounds: dict[str, str] = field(default_factory=dict)  # of `exclusions`, for the report
    erased: int = 0  # sittings taken out since it was frozen
    # What an earlier version froze keeps Wald's intervals for kappa, and uncut ones for means.
    has_symmetric_intervals: bool = True

    @cached_property
    def sittings(self) -> list[SittingRecord]:
        """Those that are not excluded."""
        return [sitting for sitting in self.all_sittings if not sitting.excluded_for]

    @cached_property
    def languages(self) -> set[str]:
        return {sitting.language for sitting in self.sittings}

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """The main scale, and each other that some sitting was asked anything of."""
        used = {name for sitting in self.sittings for name in sitting.totals} | {MAIN_SCALE}
        scales = scales_of(self.scheme, (item.tags for item in self.items.values()))
        return {scale.name: scale for scale in scales if scale.name in used}

    def scale(self, name: str) -> Scale:
        if name not in self.scales:
            raise InputError(
                f'"{self.name}" has no scale "{name}". Its scales are: {", ".join(self.scales)}.'
            )
        return self.scales[name]

    def criterion(self, scale: Scale) -> Criterion:
        criterion = self.scheme.criterion(scale.criterion)
        assert criterion
        return criterion

    def parts(self, sitting: SittingRecord, scale: Scale) -> dict[object, Part]:
        """What each story, by its code, adds to this sitting's total."""
        stories, drop = self._stories[sitting.id], self.drop_failed_controls
        return story_parts(self.scheme, scale, stories, drop_failed_controls=drop)

    @cached_property
    def _stories(self) -> dict[int, Stories]:
        return {s.id: by_story(map(self._answer, s.replies)) for s in self.sittings}

    def _answer(self, reply: Reply) -> Answer:
        item = self.items[reply.item]
        values = {name: score.value for name, score in reply.scores.items()}
        return Answer(item.story, item.kind, item.role, item.type, item.tags, values)
