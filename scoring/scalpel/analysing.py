"""An experiment's results for one question: accuracies, and each modification against another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from runs.variants.templates import MODIFICATION, ORIGINAL, SCENARIO
from scoring.results.analysis.grouping import Group, Split
from scoring.results.dataset import Dataset, Item, Reply, SittingRecord
from tomlab.errors import InputError
from tomlab.stats.corrections import holm
from tomlab.stats.descriptives import proportion_interval
from tomlab.stats.mixed_model import MixedModel, Term, fit_mixed_model


class Sample(NamedTuple):
    sitting: SittingRecord
    item: Item
    reply: Reply
    is_right: bool | None  # None while it has no score

    @property
    def scenario(self) -> str:
        return self.item.tags[SCENARIO]

    @property
    def modification(self) -> str:
        return self.item.tags[MODIFICATION]


@dataclass(frozen=True)
class Accuracy:
    """Of one group under one modification. Only answers with a score count."""

    modification: str
    by_scenario: dict[str, tuple[int, int]]  # how many are right, of how many

    @property
    def right(self) -> int:
        return sum(right for right, _ in self.by_scenario.values())

    @property
    def n(self) -> int:
        return sum(n for _, n in self.by_scenario.values())

    @property
    def share(self) -> float:
        return self.right / self.n

    @property
    def interval(self) -> tuple[float, float]:
        return proportion_interval(self.right, self.n) or (0, 1)

    @property
    def solved(self) -> int:
        return sum(right == n for right, n in self.by_scenario.values())

    def shared_with(self, other: "Accuracy") -> "Accuracy":
        """On the scenarios that both have."""
        shared = {id: counts for id, counts in self.by_scenario.items() if id in other.by_scenario}
        return Accuracy(self.modification, shared)


class Contrast(NamedTuple):
    modification: str
    model: MixedModel
    term: Term
    p_holm: float | None


@dataclass(frozen=True)
class GroupResult:
    group: Group
    samples: list[Sample]
    order: list[str]  # of the modifications
    reference: str

    @cached_property
    def accuracies(self) -> dict[str, Accuracy]:
        counts: dict[str, dict[str, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))
        for sample in self.samples:
            if sample.is_right is not None:
                counts[sample.modification][sample.scenario][sample.is_right] += 1
        return {
            name: Accuracy(name, {id: (c[True], c.total()) for id, c in counts[name].items()})
            for name in self.order
            if name in counts
        }

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """A model for each pair, so that a follow-up changes no earlier estimate."""
        reference = self.accuracies.get(self.reference)
        if reference is None:
            return []
        others = [one for one in self.accuracies.values() if one is not reference]
        models = [self._model(one.modification) for one in others]
        terms = [
            Term(one.modification, undefined=_why_not(model)) if model.undefined else model.terms[1]
            for one, model in zip(others, models, strict=True)
        ]
        adjusted = holm([term.p for term in terms])
        return [
            Contrast(term.name, model, term, p)
            for model, term, p in zip(models, terms, adjusted, strict=True)
        ]

    def outcomes(self, modification: str) -> list[tuple[int, str, str]]:
        """For its model against the reference: each answer's outcome, modification and scenario.

        On the scenarios that both have, so that a scenario left out is no part of the effect.
        """
        reference, other = self.accuracies[self.reference], self.accuracies[modification]
        return [
            (int(at < right), one.modification, scenario)
            for one in (reference.shared_with(other), other.shared_with(reference))
            for scenario, (right, n) in one.by_scenario.items()
            for at in range(n)
        ]

    def _model(self, modification: str) -> MixedModel:
        rows = self.outcomes(modification)
        outcomes, conditions, scenarios = zip(*rows, strict=True) if rows else ((), (), ())
        reference = self.reference if rows else None
        return fit_mixed_model(
            outcomes, conditions, scenarios, reference=reference, group_name="scenario"
        )


def _why_not(model: MixedModel) -> str:
    return model.undefined if model.n else "The two have no scenario in common."


@dataclass(frozen=True)
class Analysis:
    split: Split
    question: str
    reference: str

    @property
    def dataset(self) -> Dataset:
        return self.split.dataset

    @cached_property
    def items(self) -> dict[int, Item]:
        return {pk: item for pk, item in self.dataset.items.items() if item.code == self.question}

    @cached_property
    def scenarios(self) -> list[str]:
        return list(dict.fromkeys(item.tags[SCENARIO] for item in self.items.values()))

    @cached_property
    def modifications(self) -> list[str]:
        return modifications_of(self.dataset)

    @cached_property
    def chance(self) -> float | None:
        """What guessing among the options gives. An open question has no such level."""
        counts = [len(item.options) for item in self.items.values()]
        return fmean(1 / count for count in counts) if counts and all(counts) else None

    @cached_property
    def groups(self) -> list[GroupResult]:
        found = (
            GroupResult(group, list(self._samples(group)), self.modifications, self.reference)
            for group in self.split.groups
        )
        return [result for result in found if result.samples]

    @property
    def scored(self) -> list[GroupResult]:
        return [result for result in self.groups if result.accuracies]

    def _samples(self, group: Group) -> Iterator[Sample]:
        main = self.dataset.scheme.main_criterion
        for sitting in group.sittings:
            for reply in sitting.replies:
                if item := self.items.get(reply.item):
                    value = reply.scores[main.name].value
                    is_right = None if value is None else value == main.values[-1]
                    yield Sample(sitting, item, reply, is_right)


def questions_of(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys(item.code for item in dataset.items.values()))


def modifications_of(dataset: Dataset) -> list[str]:
    """With any that was answered and then removed."""
    asked = (item.tags[MODIFICATION] for item in dataset.items.values())
    return list(dict.fromkeys([*dataset.modifications, *asked]))


def analyse(split: Split, question: str = "", reference: str = "") -> Analysis:
    dataset = split.dataset
    if not dataset.modifications:
        raise InputError(f'"{dataset.name}" is not an experiment, so it has no modifications.')
    questions, modifications = questions_of(dataset), modifications_of(dataset)
    for noun, wanted, known in (
        ("question", question, questions),
        ("modification", reference, modifications),
    ):
        if wanted and wanted not in known:
            raise InputError(
                f'"{dataset.name}" has no {noun} "{wanted}". It has: {", ".join(known)}.'
            )
    return Analysis(split, question or next(iter(questions), ""), reference or ORIGINAL)
