"""Cohen's kappa of a test's raters, now and earlier, and their agreement on totals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from django.db.models import Max, Min, Q

from runs.models import Test
from runs.models.schemes import Criterion, Level
from scoring.agreement.pairs import (
    Cells,
    PairCount,
    pair_counts,
    pair_counts_where,
    question_labels,
    rater_names,
    table_of,
)
from scoring.agreement.rater_matrix import RaterRow, rater_rows
from scoring.blinding.leads import story_codes
from scoring.blinding.locks import hidden_ids
from scoring.models import Card, Rater, Rating, Referral, Round, Slot, Submission
from scoring.scores.final import scored_responses
from tomlab.core.cache import cached_parts
from tomlab.labs.models import User
from tomlab.stats.agreement import (
    Clusters,
    Kappa,
    cohen_kappa,
    drawn_coefficients,
    drawn_tables,
    fleiss_kappa,
    gwet_ac1,
    krippendorff_alpha,
    limits,
    pabak,
)


@dataclass
class Agreement:
    criterion: Criterion
    raters: tuple[str, str]
    controls: bool = False  # of the control questions, which are reported apart
    distinct: Cells = field(default_factory=Counter)
    by_response: Cells = field(default_factory=Counter)
    pairs: list["Agreement"] = field(default_factory=list)  # where it pools several pairs
    counts: list[PairCount] = field(default_factory=list, repr=False)
    has_story_cards: bool = False
    courses: dict[int, Any] = field(default_factory=dict, repr=False, compare=False)  # see `drift`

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

    @property
    def rater_rows(self) -> list[RaterRow]:
        names: dict[int, str] = {}
        for pair in self.pairs:
            names.update(zip(pair.counts[0].raters, pair.raters, strict=True))
        return rater_rows({frozenset(p.counts[0].raters): p.kappa for p in self.pairs}, names)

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
        matrix, cards, values = self.matrix, self._cards, self.criterion.values
        return {
            "linear": cohen_kappa(matrix, weights="linear", clusters=cards, values=values),
            "quadratic": cohen_kappa(matrix, weights="quadratic", clusters=cards, values=values),
        }

    @cached_property
    def has_panels(self) -> bool:
        """Whether some card has three raters or more, as a file's may, and so several pairs."""
        import numpy as np

        seats = zip(*(count.submissions for count in self.counts), strict=True)
        if not self.pairs:
            return False
        firsts, seconds = map(np.concatenate, seats)
        return bool(np.isin(firsts, seconds).any())

    @cached_property
    def _cards(self) -> Clusters | None:
        """The pairs on one card hang together, which an interval must respect."""
        import numpy as np

        is_clustered = self.has_story_cards or self.has_panels
        counts = [t for t in self.counts if not t.is_repeat] if is_clustered else []
        if not counts:
            return None
        values, cells = self.criterion.values, sorted({count.cell for count in counts})
        places = [(values.index(first), values.index(second)) for first, second in cells]
        sent = np.concatenate([t.submissions[0] for t in counts])
        if self.has_panels:
            sent = _lowest_on_card(sent, np.concatenate([t.submissions[1] for t in counts]))
        cards, card = np.unique(sent, return_inverse=True)
        cell = np.repeat([cells.index(t.cell) for t in counts], [t.answers for t in counts])
        by_card = np.bincount(card * len(cells) + cell, minlength=len(cards) * len(cells))
        # Each card's row as one value, which sorts far faster than rows do.
        rows = by_card.astype(float).view(f"V{8 * len(cells)}")
        kinds, how_many = np.unique(rows, return_counts=True)
        tables = kinds.view(float).reshape(-1, len(cells)).tolist()
        return {
            tuple(sorted((*at, n) for at, n in zip(places, row, strict=True) if n)): count
            for row, count in zip(tables, how_many.tolist(), strict=True)
        }

    @cached_property
    def gwet_ac1(self) -> Kappa:
        return gwet_ac1(self.matrix, clusters=self._cards)

    @cached_property
    def pabak(self) -> Kappa:
        return pabak(self.matrix, clusters=self._cards)

    @cached_property
    def fleiss_kappa(self) -> Kappa:
        kappa = fleiss_kappa(self.distinct)
        if kappa.value is None or not self._cards:
            return kappa
        tables = drawn_tables(self._cards, len(self.matrix))
        low, high = limits(kappa.value, drawn_coefficients(tables, lambda share: share))
        return replace(kappa, low=low, high=high)

    @cached_property
    def krippendorff_alpha(self) -> Kappa:
        level: Literal["ordinal", "nominal"] = "ordinal" if self.criterion.ordered else "nominal"
        return krippendorff_alpha(self.distinct, level=level)

    @property
    def commonest(self) -> tuple[Level, float]:
        """The level that raters gave most often, and its share of all ratings."""
        given: Counter[int] = Counter()
        for (first, second), count in self.distinct.items():
            given[first] += count
            given[second] += count
        level = max(self.criterion.levels, key=lambda level: given[level.value])
        return level, given[level.value] / (given.total() or 1)


def _lowest_on_card(firsts: Any, seconds: Any) -> Any:
    """For pairs of submission ids, a number that all the pairs of one card share."""
    import numpy as np

    ids, places = np.unique(np.concatenate([firsts, seconds]), return_inverse=True)
    first, second = np.split(places, 2)
    lowest = np.arange(len(ids))
    np.minimum.at(lowest, first, second)
    np.minimum.at(lowest, second, first)
    return lowest[first]


def agreement_of(test: Test, reader: User | None = None) -> list[Agreement]:
    """One for each criterion that has a complete pair, and those of control questions after."""
    return agreements_of([test], reader)[test]


def agreements_of(tests: Sequence[Test], reader: User | None) -> dict[Test, list[Agreement]]:
    """`agreement_of` several tests of one study, in the queries that one takes."""
    if not tests:
        return {}
    counts, names = pair_counts(tests, reader), rater_names(tests[0].study_id)
    by_id = {test.pk: test for test in tests}
    found = cached_parts(
        ("agreements", tests[0].study_id, counts[tests[0].pk].whose),
        {pk: (counts[pk].version, names, test.scheme) for pk, test in by_id.items()},
        lambda due: {pk: _agreements(by_id[pk], counts[pk], names) for pk in due},
        is_whole=False,
    )
    return {test: found[test.pk] for test in tests}


def _agreements(
    test: Test, counts: Iterable[PairCount], names: Mapping[int, str]
) -> list[Agreement]:
    scheme = test.scheme
    groups: dict[tuple[bool, str], list[PairCount]] = defaultdict(list)
    for count in counts:
        groups[count.asked.role in scheme.control_roles, count.criterion].append(count)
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
    criterion: Criterion, controls: bool, counts: list[PairCount], names: Mapping[int, str]
) -> Agreement:
    pairs = {
        (first, second): Agreement(criterion, (names[first], names[second]), controls)
        for first, second in sorted({count.raters for count in counts})
    }
    for count in counts:
        pair = pairs[count.raters]
        pair.distinct[count.cell] += 0 if count.is_repeat else count.answers
        pair.by_response[count.cell] += count.responses
        pair.counts.append(count)
    if len(pairs) == 1:
        return pair
    pooled = Agreement(criterion, ("First rater", "Second rater"), controls, counts=counts)
    for pair in pairs.values():
        pooled.distinct.update(pair.distinct)
        pooled.by_response.update(pair.by_response)
        pooled.pairs.append(pair)
    return pooled


def imported_agreement(test: Test, reader: User | None = None) -> list[Agreement]:
    """Each imported rater against the scores that replaced theirs, response by response."""
    rater = "submission__counted_for__rater"
    replaced = Rating.objects.filter(
        slot__card__test=test,
        slot__successor__isnull=False,
        **{f"{rater}__kind": Rater.Kind.IMPORTED},
    )
    rows = replaced.values_list(
        "slot__card__response",
        "slot__wording__question__role",
        f"{rater}__label",
        "criterion",
        "value",
    )
    if not rows:
        return []
    scored = scored_responses(test, with_stand_ins=False, hidden=hidden_ids(test, reader))
    scores = {response.id: response.scores for response in scored}
    agreements: dict[tuple[str, bool, str], Agreement] = {}
    for response, role, rater, name, value in rows:
        score, criterion = scores[response].get(name), test.scheme.criterion(name)
        if criterion and score and score.value is not None:
            controls = role in test.scheme.control_roles
            blank = Agreement(criterion, (f"{rater} (imported)", "Final score"), controls)
            agreements.setdefault((rater, controls, name), blank).distinct[value, score.value] += 1
    return [agreements[key] for key in sorted(agreements)]


def before_discussion(test: Test, reader: User | None = None) -> list[Agreement] | None:
    """From each rater's last independent rating at the time; None if no card was discussed.

    Later ratings are still independent card by card, but the raters have by then compared notes.
    """
    discussions = Referral.objects.filter(card__test=test, third_rater=None)
    start = discussions.aggregate(first=Min("at"))["first"]
    if start is None:
        return None
    counting = Submission.objects.filter(
        assignment__card__test=test,
        action__in=[Submission.Action.RATE, Submission.Action.WITHDRAW],
        independent=True,
        stale=False,
        at__lt=start,
    )
    # Joined here: with stale statistics, PostgreSQL would run a subquery once for each rating.
    last = counting.values_list("assignment", "assignment__rater").annotate(Max("pk"))
    raters = {submission: rater for _, rater, submission in last}
    slots = Slot.objects.filter(
        card__test=test, card__is_repeat=False, card__route=Card.Route.USUAL
    )
    slots = slots.exclude(successor__card__round__opened_at__lt=start)
    hidden = hidden_ids(test, reader)
    placed = slots.values_list("pk", "wording", "card")
    wordings = {slot: wording for slot, wording, card in placed if card not in hidden}
    ratings = Rating.objects.filter(slot__card__test=test)
    rows = ratings.values_list("submission", "slot", "criterion", "value")
    given = defaultdict(list)
    by_rater = sorted((raters[sent], sent, *rest) for sent, *rest in rows if sent in raters)
    for rater, sent, slot, name, value in by_rater:
        if slot in wordings:
            given[slot, name].append((rater, value, [sent]))
    asked, scheme = question_labels([test]), test.scheme
    seats, by_story = ("First rater", "Second rater"), scheme.card == "story"
    found = {
        (controls, criterion.name): Agreement(criterion, seats, controls, has_story_cards=by_story)
        for controls in (False, True)
        for criterion in scheme.criteria
    }
    for (slot, name), both in given.items():
        if len(both) == 2:
            about, (who, cell, ids) = asked[wordings[slot]], zip(*both, strict=True)
            agreement = found[about.role in scheme.control_roles, name]
            agreement.distinct[cell] += 1
            agreement.counts.append(PairCount(about, name, False, who, cell, 1, 1, ids))
    return [agreement for agreement in found.values() if agreement.distinct]


class Rerating(NamedTuple):
    round: int
    questions: list[str]
    # Both on the main criterion; None while there is no complete pair.
    before: Agreement | None
    after: Agreement | None


def reratings(test: Test, reader: User | None = None) -> list[Rerating]:
    replaced = Slot.objects.filter(card__test=test, successor__isnull=False)
    rounds = Round.objects.filter(
        pk__in=replaced.values("successor__card__round"), settings__has_key="afresh"
    )
    found, stories = [], story_codes(test, reader)
    for round in rounds:
        slots = replaced.filter(successor__card__round=round)
        codes = slots.order_by("wording__question").values_list(
            "wording__question__story", "wording__question__code"
        )
        named = (f"{stories[story]}, question {question}" for story, question in codes.distinct())
        before = _main(test, Q(slot__successor__card__round=round), reader)
        after = _main(test, Q(slot__card__round=round), reader)
        found.append(Rerating(round.number, list(dict.fromkeys(named)), before, after))
    return found


def _main(test: Test, where: Q, reader: User | None) -> Agreement | None:
    name = test.scheme.main_criterion.name
    counts = pair_counts_where(test, where & Q(criterion=name), reader)
    found = _agreements(test, counts, rater_names(test.study_id))
    return found[0] if found else None
