"""Cohen's kappa of a test's raters, from their independent ratings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, F, Sum

from runs.definitions.schemes import Criterion, Level
from runs.models import Test
from scoring.rating.models import ImportedRating, Rater, Rating
from scoring.results.scores import scored_responses
from tomlab.stats.agreement import Kappa, cohen_kappa

_Cells = Counter[tuple[int, int]]  # (first rater's value, second rater's value) -> how often


@dataclass
class Agreement:
    criterion: Criterion
    raters: tuple[str, str]
    controls: bool = False  # of the control questions, which are reported apart
    distinct: _Cells = field(default_factory=Counter)
    by_response: _Cells = field(default_factory=Counter)
    pairs: list["Agreement"] = field(default_factory=list)  # where it pools several pairs

    def _table(self, cells: _Cells) -> list[list[int]]:
        values = self.criterion.values
        return [[cells[first, second] for second in values] for first in values]

    @property
    def matrix(self) -> list[list[int]]:
        return self._table(self.distinct)

    @property
    def labelled_matrix(self) -> list[tuple[Level, list[int]]]:
        return list(zip(self.criterion.levels, self.matrix, strict=True))

    @cached_property
    def kappa(self) -> Kappa:
        return cohen_kappa(self.matrix)

    @cached_property
    def kappa_by_response(self) -> Kappa:
        return cohen_kappa(self._table(self.by_response))

    @cached_property
    def weighted(self) -> dict[str, Kappa]:
        if not self.criterion.ordered or len(self.criterion.levels) < 3:
            return {}
        return {
            "linear": cohen_kappa(self.matrix, weights="linear"),
            "quadratic": cohen_kappa(self.matrix, weights="quadratic"),
        }


class _Tally(NamedTuple):
    criterion: str
    role: str
    is_repeat: bool
    first_rater: int
    second_rater: int
    first_value: int
    second_value: int
    answers: int
    responses: int


def _tallies(test: Test) -> Iterator[_Tally]:
    """The database pairs the ratings and counts the pairs; a live page cannot afford each row."""
    # Conditions in one filter() call share their join, and values() reuses it.
    paired = Rating.objects.filter(
        slot__card__test=test,
        slot__ratings__criterion=F("criterion"),
        slot__ratings__submission__counted_for__rater__gt=F("submission__counted_for__rater"),
    )
    rows = paired.values_list(
        *("criterion", "slot__wording__question__role", "slot__card__is_repeat"),
        *("submission__counted_for__rater", "slot__ratings__submission__counted_for__rater"),
        *("value", "slot__ratings__value"),
    )
    return map(_Tally._make, rows.annotate(Count("pk"), Sum("slot__weight")))


def agreement_of(test: Test) -> list[Agreement]:
    """One for each criterion that has a complete pair, and those of control questions after."""
    scheme = test.scheme
    names = {r.pk: str(r) for r in Rater.objects.filter(study=test.study_id).select_related("user")}
    groups: dict[tuple[bool, str], list[_Tally]] = defaultdict(list)
    for tally in _tallies(test):
        groups[tally.role in scheme.control_roles, tally.criterion].append(tally)
    return [
        _pool(criterion, controls, tallies, names)
        for controls in (False, True)
        for criterion in scheme.criteria
        if (tallies := groups[controls, criterion.name])
    ]


def _pool(
    criterion: Criterion, controls: bool, tallies: list[_Tally], names: Mapping[int, str]
) -> Agreement:
    pooled = Agreement(criterion, ("First rater", "Second rater"), controls)
    pairs = {
        (first, second): Agreement(criterion, (names[first], names[second]), controls)
        for first, second in sorted({(t.first_rater, t.second_rater) for t in tallies})
    }
    for tally in tallies:
        cell = tally.first_value, tally.second_value
        for agreement in (pooled, pairs[tally.first_rater, tally.second_rater]):
            agreement.distinct[cell] += 0 if tally.is_repeat else tally.answers
            agreement.by_response[cell] += tally.responses
    pooled.pairs = list(pairs.values())
    return pooled if len(pairs) > 1 else pooled.pairs[0]


def imported_agreement(test: Test) -> list[Agreement]:
    """Each imported rater against the final scores of the study's raters, response by response."""
    imported = ImportedRating.objects.filter(
        response__sitting__run__test=test, response__holding__isnull=False
    )
    rows = list(imported.values_list("response", "rater__label", "criterion", "value"))
    if not rows:
        return []
    scores = {scored.id: scored.scores for scored in scored_responses(test, with_imported=False)}
    agreements: dict[tuple[str, str], Agreement] = {}
    for response, rater, name, value in rows:
        score, criterion = scores[response].get(name), test.scheme.criterion(name)
        if criterion and score and score.value is not None:
            blank = Agreement(criterion, (f"{rater} (imported)", "Final score"))
            agreements.setdefault((rater, name), blank).distinct[value, score.value] += 1
    return [agreements[key] for key in sorted(agreements)]
