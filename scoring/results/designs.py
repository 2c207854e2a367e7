"""What a lead chooses for a comparison, and the observations that follow from it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from runs.definitions.lists import LIST
from runs.models.schemes import MAIN_SCALE
from scoring.results.dataset import SittingRecord
from scoring.results.groups import Split, is_repetition, level_name, levels_of
from scoring.results.mixed_models import MIXED_MODELS, PUBLISHED_MODEL, StoryOutcome
from tomlab.errors import InputError
from tomlab.stats.comparisons import Observation
from tomlab.stats.descriptives import natural_key

REPETITIONS = {
    "auto": "As one if identical or at temperature 0",
    "merge": "Always as one",
    "each": "Always singly",
}
PAIRINGS = {
    "": "Automatic",
    "none": "Not paired",
    "sitting": "By participant or repetition",
    "story": "By story",
}


class Design(BaseModel):
    """A requested analysis. Only this is stored: its numbers follow the data."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    analysis: str = ""  # a key of ANALYSES, or none for a comparison of any groups
    scale: str = MAIN_SCALE
    by: tuple[str, ...] = ()  # none: the source, and what sets its runs apart
    sources: tuple[str, ...] = ()  # none: all
    repetitions: Literal["auto", "merge", "each"] = "auto"
    pairing: Literal["", "none", "sitting", "story"] = ""  # "": by person, if that fits
    method: str = ""  # a key of TEST_NAMES or MIXED_MODELS, or none for the proposed test
    reference: str = ""  # the mixed model's
    margin: float = Field(default=0, ge=0, le=100)  # of equivalence, in percentage points
    tags: tuple[str, ...] = ()  # to cross; none: each on its own
    attributes: tuple[str, ...] = ()  # to correlate with; none: age

    @property
    def choices(self) -> str:
        """In a few words, how it differs from the standard analysis."""
        chosen = self.model_dump(exclude_defaults=True, exclude={"analysis"})
        words = {k: ", ".join(v) if isinstance(v, tuple) else v for k, v in chosen.items()}
        return "; ".join(f"{name} {value}".removesuffix(".0") for name, value in words.items())

    def query(self) -> str:
        return urlencode(self.model_dump(exclude_defaults=True), doseq=True)

    def digest(self) -> str:
        return hashlib.sha256(self.query().encode()).hexdigest()


# Saved for an experiment, these have the report fit tomlab's model, or SCALPEL's published one.
BY_MODIFICATION = Design(analysis="modifications")
AS_PUBLISHED = Design(analysis=BY_MODIFICATION.analysis, method=PUBLISHED_MODEL)


def reported_method(saved: Sequence[Design]) -> str:
    return PUBLISHED_MODEL if AS_PUBLISHED in saved else ""


def checked_design(values: Mapping[str, Any]) -> Design:
    try:
        return Design.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        raise InputError(*(f"{e['loc'][0]}: {e['msg']}." for e in error.errors())) from None


def named_levels(factors: Mapping[str, str], by: Sequence[str]) -> tuple[str, ...]:
    return tuple(level_name(name, factors.get(name, "")) or f"no {name}" for name in by)


Unit = list[SittingRecord]  # sittings that count as one observation


@dataclass(frozen=True)
class AnalysedSample:
    split: Split
    design: Design

    @cached_property
    def chosen(self) -> list[SittingRecord]:
        sources, scale = self.design.sources, self.split.scale.name
        sittings = self.split.dataset.sittings
        return [s for s in sittings if (not sources or s.source in sources) and scale in s.totals]

    @cached_property
    def placed(self) -> list[SittingRecord]:
        """Those that have a level of at least one factor."""
        return [sitting for sitting in self.chosen if any(levels_of(sitting, self.split.by))]

    @cached_property
    def units(self) -> list[Unit]:
        units = defaultdict(list)
        for sitting in self.placed:
            total = sitting.totals[self.split.scale.name]
            if total.complete and total.maximum and not (self.needs_answers and total.imported):
                key: object = sitting.id
                if self._merges(sitting):
                    key = self._condition(sitting), sitting.factors.get(LIST)
                units[key].append(sitting)
        return list(units.values())

    @property
    def shown(self) -> Split:
        """For a figure of just the sittings that are compared."""
        used = [sitting for unit in self.units for sitting in unit]
        return replace(self.split, dataset=replace(self.split.dataset, all_sittings=used))

    @property
    def needs_answers(self) -> bool:
        return self.design.pairing == "story" or self.design.method in MIXED_MODELS

    @cached_property
    def in_percent(self) -> bool:
        maxima = {s.totals[self.split.scale.name].maximum for unit in self.units for s in unit}
        return len(maxima) > 1 or self.design.pairing == "story"

    def levels(self, sitting: SittingRecord) -> tuple[str, ...]:
        """As they are shown."""
        return self.labelled[named_levels(sitting.factors, self.split.by)]

    @cached_property
    def labelled(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Each group's levels as the data name them and as they are shown, in the chosen order."""
        by, labels = self.split.by, self.split.dataset.labels

        def order(levels: tuple[str, ...]) -> list[tuple[float, object]]:
            names = named_levels(dict(zip(by, levels, strict=True)), by)
            return list(zip(labels.places(by, levels), map(natural_key, names), strict=True))

        found = {}
        for levels in sorted(
            {levels_of(s, by) for s in self.split.dataset.all_sittings}, key=order
        ):
            own = dict(zip(by, levels, strict=True))
            shown = {name: labels.label(name, level) for name, level in own.items()}
            found[named_levels(own, by)] = named_levels(shown, by)
        # A later source may bear another's label. They must not become one group.
        return found if len(set(found.values())) == len(found) else {own: own for own in found}

    @cached_property
    def conditions(self) -> dict[str, str]:
        """The mixed model's: their names in a design, and as they are shown."""
        used = {self.levels(first) for first, *_ in self.units}
        return {"/".join(k): "/".join(shown) for k, shown in self.labelled.items() if shown in used}

    @cached_property
    def observations(self) -> list[Observation]:
        if self.design.pairing == "story":
            return [
                Observation(mean, levels, story)
                for levels, own in self.stories.items()
                for story, mean in own.items()
            ]
        return [
            Observation(fmean(map(self._value, unit)), self.levels(unit[0]), self._pair(unit[0]))
            for unit in self.units
        ]

    @cached_property
    def stories(self) -> dict[tuple[str, ...], dict[str, float]]:
        """By each group's levels."""
        groups = defaultdict(list)
        for unit in self.units:
            groups[self.levels(unit[0])].append(unit)
        return {levels: story_means(self.split, units) for levels, units in groups.items()}

    def outcomes(self) -> Iterator[StoryOutcome]:
        for first, *_ in self.units:
            yield from story_outcomes(self.split, first, "/".join(self.levels(first)))

    def _condition(self, sitting: SittingRecord) -> tuple[object, ...]:
        """Not the run: asking again in the same way only adds repetitions."""
        of_run = levels_of(sitting, self.split.dataset.run_factors)
        return sitting.source, sitting.language, of_run, self.levels(sitting)

    def _merges(self, sitting: SittingRecord) -> bool:
        if self.design.repetitions == "merge":
            return is_repetition(sitting)
        return self.design.repetitions == "auto" and sitting.is_deterministic

    def _value(self, sitting: SittingRecord) -> float:
        total = sitting.totals[self.split.scale.name]
        return 100 * total.points / total.maximum if self.in_percent else total.points

    def _pair(self, sitting: SittingRecord) -> str | None:
        label = self._repetitions.get(sitting.id, sitting.label)
        pairs = {"person": str(sitting.respondent), "sitting": label}
        return pairs.get(self.pairing)

    @cached_property
    def pairing(self) -> str:
        """What observations are matched by: "person", "sitting" (its label), "story" or ""."""
        asked = self.design.pairing
        if asked in ("none", "story"):
            return "" if asked == "none" else asked
        places = [(s.person, self.levels(s)) for s, *_ in self.units if s.person and s.kind]
        # Unasked, only where no two groups would be left without pairs.
        groups = 2 if asked else max(2, len({self.levels(unit[0]) for unit in self.units}))
        times = Counter(person for person, _ in places)
        matched = sum(count >= groups for count in times.values())
        fits = len(set(places)) == len(places) and matched > max(1, len(times) / 2)
        return "person" if fits else asked

    @cached_property
    def _repetitions(self) -> dict[int, str]:
        """Each run counts its repetitions from 1. Here, an equal run goes on from the last."""
        equal: dict[object, dict[int, list[SittingRecord]]] = defaultdict(dict)
        for sitting in self.split.dataset.all_sittings:
            if sitting.method == "api" and sitting.label.isdecimal():
                equal[self._condition(sitting)].setdefault(sitting.run, []).append(sitting)
        numbers: dict[int, str] = {}
        for runs in equal.values():
            before = 0
            for sittings in runs.values():
                numbers |= {one.id: str(before + int(one.label)) for one in sittings}
                before += max(int(one.label) for one in sittings)
        return numbers


def story_means(split: Split, units: Iterable[Unit]) -> dict[str, float]:
    """A group's mean percentage on each story."""
    means: dict[str, list[float]] = defaultdict(list)
    for unit in units:
        percents = defaultdict(list) if len(unit) > 1 else means
        for sitting in unit:
            for story, part in split.dataset.parts(sitting, split.scale).items():
                if part.complete:
                    percents[str(story)].append(100 * part.points / part.maximum)
        for story, found in percents.items() if len(unit) > 1 else ():
            means[story].append(fmean(found))
    # Rounded, so that equal means tie in a rank test however they were summed.
    return {story: round(fmean(found), 10) for story, found in means.items()}


def story_outcomes(split: Split, sitting: SittingRecord, condition: str) -> Iterator[StoryOutcome]:
    """For the mixed model."""
    is_person = sitting.kind == "people"
    respondent = sitting.respondent if is_person else sitting.id
    for story, part in split.dataset.parts(sitting, split.scale).items():
        if part.complete:
            yield StoryOutcome(*part[:2], condition, str(story), respondent, is_person)
