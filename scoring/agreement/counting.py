"""Cohen's kappa of a test's raters, from their independent ratings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from urllib.parse import urlencode

from django.db.models import QuerySet

from runs.definitions.schemes import Criterion, Level
from runs.models import Test
from scoring.agreement.pairing import Cells, Tally, rater_names, table_of
from scoring.agreement.tallying import tallies_of
from scoring.rating.models import ImportedRating
from scoring.results.scores import scored_responses
from tomlab.labs.models import User
from tomlab.stats import reliability
from tomlab.stats.agreement import Kappa, cohen_kappa, drawn_coefficients, gwet_ac1, pabak
from tomlab.stats.posterior import Clusters, drawn_tables, limits
from tomlab.together import rows_per


@dataclass
class Agreement:
    criterion: Criterion
    raters: tuple[str, str]
    controls: bool = False  # of the control questions, which are reported apart
    distinct: Cells = field(default_factory=Counter)
    by_response: Cells = field(default_factory=Counter)
    pairs: list["Agreement"] = field(default_factory=list)  # where it pools several pairs
    tallies: list[Tally] = field(default_factory=list, repr=False)
    has_story_cards: bool = False

    @property
    def query(self) -> str:
        """Selects this kappa among a test's, in an address."""
        return urlencode({"criterion": self.criterion.name, "controls": int(self.controls)})

    @cached_property
    def matrix(self) -> list[list[int]]:
        return table_of(self.distinct, self.criterion)

    @property
    def differences(self) -> int:
        return sum(count for (first, second), count in self.distinct.items() if first != second)

    @property
    def labelled_matrix(self) -> list[tuple[Level, list[int]]]:
        return list(zip(self.criterion.levels, self.matrix, strict=True))

    @cached_property
    def kappa(self) -> Kappa:
        return cohen_kappa(self.matrix, clusters=self._cards)

    @cached_property
    def kappa_by_response(self) -> Kappa:
        return cohen_kappa(table_of(self.by_response, self.criterion))

    @cached_property
    def weighted(self) -> dict[str, Kappa]:
        if not self.criterion.ordered or len(self.criterion.levels) < 3:
            return {}
        return {
            "linear": cohen_kappa(self.matrix, weights="linear", clusters=self._cards),
            "quadratic": cohen_kappa(self.matrix, weights="quadratic", clusters=self._cards),
        }

    @property
    def kappa_by_card(self) -> Kappa | None:
        return self.kappa if self.has_story_cards else None

    @cached_property
    def _cards(self) -> Clusters | None:
        """The answers on a story card hang together, which an interval must respect."""
        import numpy as np

        tallies = [t for t in self.tallies if not t.is_repeat] if self.has_story_cards else []
        if not tallies:
            return None
        values, cells = self.criterion.values, sorted({tally.cell for tally in tallies})
        places = [(values.index(first), values.index(second)) for first, second in cells]
        sent = np.fromiter(chain.from_iterable(t.submissions[0] for t in tallies), dtype=np.int64)
        cards, card = np.unique(sent, return_inverse=True)
        cell = np.repeat([cells.index(t.cell) for t in tallies], [t.answers for t in tallies])
        counts = np.zeros((len(cards), len(cells)))
        np.add.at(counts, (card, cell), 1)
        return {
            tuple(sorted((*at, n) for at, n in zip(places, row, strict=True) if n)): count
            for row, count in Counter(map(tuple, counts.tolist())).items()
        }

    @cached_property
    def gwet_ac1(self) -> Kappa:
        return gwet_ac1(self.matrix, clusters=self._cards)

    @cached_property
    def pabak(self) -> Kappa:
        return pabak(self.matrix, clusters=self._cards)

    @cached_property
    def fleiss_kappa(self) -> Kappa:
        kappa = reliability.fleiss_kappa(self.distinct)
        if kappa.value is None or not self._cards:
            return kappa
        tables = drawn_tables(self._cards, len(self.matrix))
        low, high = limits(kappa.value, drawn_coefficients(tables, lambda share: share))
        return replace(kappa, low=low, high=high)

    @cached_property
    def krippendorff_alpha(self) -> Kappa:
        level: reliability.Level = "ordinal" if self.criterion.ordered else "nominal"
        return reliability.krippendorff_alpha(self.distinct, level=level)

    @property
    def commonest(self) -> tuple[Level, float]:
        """The level that raters gave most often, and its share of all ratings."""
        given: Counter[int] = Counter()
        for (first, second), count in self.distinct.items():
            given[first] += count
            given[second] += count
        level = max(self.criterion.levels, key=lambda level: given[level.value])
        return level, given[level.value] / (given.total() or 1)


def agreement_of(test: Test, reader: User | None = None) -> list[Agreement]:
    """One for each criterion that has a complete pair, and those of control questions after."""
    return agreements_from(test, tallies_of(test, reader=reader))


def agreements_from(
    test: Test, tallies: Iterable[Tally], names: Mapping[int, str] | None = None
) -> list[Agreement]:
    scheme, names = test.scheme, names or rater_names(test)
    groups: dict[tuple[bool, str], list[Tally]] = defaultdict(list)
    for tally in tallies:
        groups[tally.asked.role in scheme.control_roles, tally.criterion].append(tally)
    found = [
        _pool(criterion, controls, group, names)
        for controls in (False, True)
        for criterion in scheme.criteria
        if (group := groups[controls, criterion.name])
    ]
    for agreement in found:
        for one in (agreement, *agreement.pairs):
            one.has_story_cards = scheme.card == "story"
    return found


def _pool(
    criterion: Criterion, controls: bool, tallies: list[Tally], names: Mapping[int, str]
) -> Agreement:
    pairs = {
        (first, second): Agreement(criterion, (names[first], names[second]), controls)
        for first, second in sorted({tally.raters for tally in tallies})
    }
    for tally in tallies:
        pair = pairs[tally.raters]
        pair.distinct[tally.cell] += 0 if tally.is_repeat else tally.answers
        pair.by_response[tally.cell] += tally.responses
        pair.tallies.append(tally)
    if len(pairs) == 1:
        return pair
    pooled = Agreement(criterion, ("First rater", "Second rater"), controls, tallies=tallies)
    for pair in pairs.values():
        pooled.distinct.update(pair.distinct)
        pooled.by_response.update(pair.by_response)
        pooled.pairs.append(pair)
    return pooled


def imported_agreement(test: Test, reader: User | None = None) -> list[Agreement]:
    """Each imported rater against the final scores of the study's raters, response by response."""
    if not (rows := _imported_and_held(test)):
        return []
    scored = scored_responses(test, with_imported=False, reader=reader)
    scores = {response.id: response.scores for response in scored}
    agreements: dict[tuple[str, bool, str], Agreement] = {}
    for response, role, rater, name, value in rows:
        score, criterion = scores[response].get(name), test.scheme.criterion(name)
        if criterion and score and score.value is not None:
            controls = role in test.scheme.control_roles
            blank = Agreement(criterion, (f"{rater} (imported)", "Final score"), controls)
            agreements.setdefault((rater, controls, name), blank).distinct[value, score.value] += 1
    return [agreements[key] for key in sorted(agreements)]


@rows_per("response__sitting__run__test")
def _imported_and_held() -> QuerySet[ImportedRating, tuple[int, str, str, str, int]]:
    return ImportedRating.objects.filter(response__holding__isnull=False).values_list(
        "response", "response__wording__question__role", "rater__label", "criterion", "value"
    )
