"""What every analysis starts from and ends in: the groups of each test, and a conclusion."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from runs.models.schemes import MAIN_SCALE, Scale
from scoring.results.blocks import Paragraph, ShownTable
from scoring.results.dataset import Dataset
from scoring.results.designs import AnalysedSample, Unit, story_means
from scoring.results.estimates import Statistic
from scoring.results.groups import SittingGroup, groups_of, is_repetition, question_parts
from scoring.results.labels.names import SOURCE
from scoring.results.mixed_models import Fitted
from scoring.scores.totals import Part
from tomlab.stats.apa import listed

AFTER_HOLM = "After Holm’s correction"


@dataclass
class Conclusion:
    method: str  # which test was chosen, and why
    sentences: list[str]
    tables: list[ShownTable]
    estimates: list[Statistic]
    warnings: list[str] = field(default_factory=list)
    fits: list[tuple["Cohort", Fitted]] = field(default_factory=list)  # each with its reference

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [Paragraph(sentence) for sentence in self.sentences]


@dataclass(eq=False)
class Cohort:
    """One group's observations on one test. A person counts once, with all their sittings."""

    sample: AnalysedSample
    group: SittingGroup
    units: dict[Hashable, Unit]

    @property
    def name(self) -> str:
        return self.group.name

    @property
    def dataset(self) -> Dataset:
        return self.sample.split.dataset

    @property
    def scale(self) -> Scale:
        return self.sample.split.scale

    @property
    def test(self) -> str:
        is_main = self.scale.name == MAIN_SCALE
        return self.dataset.name if is_main else f"{self.dataset.name}, {self.scale.label}"

    @property
    def by(self) -> tuple[str, ...]:
        return self.sample.split.by

    @cached_property
    def are_people(self) -> bool:
        return all(unit[0].kind == "people" for unit in self.units.values())

    @cached_property
    def is_model(self) -> bool:
        return all(is_repetition(unit[0]) for unit in self.units.values())

    @property
    def is_fixed(self) -> bool:
        """Whether it is one observation that would be the same again."""
        first, *others = self.units.values()
        return not others and first[0].is_deterministic

    @cached_property
    def percents(self) -> dict[Hashable, float]:
        totals = {
            key: [s.totals[self.scale.name] for s in unit] for key, unit in self.units.items()
        }
        return {
            key: round(fmean(100 * total.points / total.maximum for total in own), 10)
            for key, own in totals.items()
        }

    @cached_property
    def stories(self) -> dict[str, float]:
        return story_means(self.sample.split, self.units.values())

    @property
    def has_stories(self) -> bool:
        own = (self.dataset.parts(s, self.scale) for unit in self.units.values() for s in unit)
        return any(part.complete for parts in own for part in parts.values())

    @property
    def has_whole_stories(self) -> bool:
        """Whether one answer decides on the others of its story, which is then the item."""
        is_by_story = self.scale.reduce in ("all right", "first right")
        return bool(self.scale.gate or is_by_story or self.dataset.drop_failed_controls)

    @cached_property
    def items(self) -> dict[Hashable, dict[str, Part]]:
        """What each unit's first sitting got on each item."""
        found, items, asked = {}, self.dataset.items, question_parts(self.dataset, self.scale)
        for key, (sitting, *_) in self.units.items():
            if self.has_whole_stories:
                parts = {str(s): p for s, p in self.dataset.parts(sitting, self.scale).items()}
            else:
                parts = {
                    f"{items[pk].story}, {items[pk].code}": p for pk, p in asked(sitting).items()
                }
            found[key] = {item: part for item, part in parts.items() if part.complete}
        return found

    @cached_property
    def profile(self) -> dict[Hashable, float]:
        """The mean share of the maximum on each item."""
        shares: dict[Hashable, list[float]] = defaultdict(list)
        for own in self.items.values():
            for item, part in own.items():
                shares[item].append(part.points / part.maximum)
        return {item: round(fmean(own), 10) for item, own in shares.items()}


def cohorts_of(sample: AnalysedSample) -> list[Cohort]:
    units = {unit[0]: unit for unit in sample.units}
    cohorts = []
    for group in groups_of(units, sample.split.by, sample.split.dataset.labels):
        own: dict[Hashable, Unit] = defaultdict(list)
        for first in group.sittings:
            own[first.respondent if first.kind == "people" else first.id] += units[first]
        cohorts.append(Cohort(sample, group, dict(own)))
    return cohorts


def against_people(cohorts: Sequence[Cohort]) -> Iterator[tuple[Cohort, Cohort]]:
    """Each model with the people who share most of its conditions, such as its language."""
    people = [one for one in cohorts if one.are_people and len(one.units) > 1]

    def levels(cohort: Cohort) -> set[tuple[str, str]]:
        factors = next(iter(cohort.units.values()))[0].factors
        return {(name, factors[name]) for name in cohort.by if name != SOURCE and name in factors}

    for model in (one for one in cohorts if one.is_model):
        shared = {one: len(levels(one) & levels(model)) for one in people}
        yield from ((model, one) for one in people if shared[one] == max(shared.values()))


def left_out(tests: Sequence[list[Cohort]], used: Set[Cohort]) -> Iterator[str]:
    for cohorts in (own for own in tests if not used.isdisjoint(own)):
        if others := [cohort.name for cohort in cohorts if cohort not in used]:
            yield (
                f"In “{cohorts[0].test}”, this leaves out {listed(others)}: a group must be marked "
                "as a model or people, and people must be two or more, in a model’s conditions."
            )


def without_kinds(scale: Scale) -> Scale:
    """The main scale, over the kinds of story that it leaves out too, such as control stories."""
    if scale.name != MAIN_SCALE:
        return scale
    return scale.model_copy(update={"select": scale.select.model_copy(update={"kinds": ()})})


def verdicts(
    findings: Iterable[tuple[str, str, str]], opening: str, *, among: Sequence[list[Cohort]] = ()
) -> list[str]:
    """A paragraph with a sentence for each subject, from its verdict on each test.

    One that holds for all the tests `among` is said of "every test".
    """
    tests: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for subject, verdict, test in findings:
        tests[subject][verdict].append(f"“{test}”")
    sentences = []
    for subject, found in tests.items():
        clauses = []
        for verdict, own in found.items():
            is_denial = bool({"no", "not"} & set(verdict.split()))
            where = listed(own, "or" if is_denial else "and")
            if len(found) == 1 and len(own) == len(among) > 2:
                where = "any test" if is_denial else "every test"
            clauses.append(f"{verdict} on {where}")
        sentences.append(f"{subject} {', and '.join(clauses)}.")
    return [f"{opening}, {' '.join(sentences)}"] if sentences else []
