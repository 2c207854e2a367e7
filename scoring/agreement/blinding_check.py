"""Whether the blinding held: how well raters guessed, and whether kappa depends on the source.

These are results by source, so whoever shows them calls `show_results` first.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from runs.models import Response, Source, Test
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import Cells, pair_counts, question_labels, rater_names
from scoring.models import Assignment, Guess
from tomlab.core.database import Joined
from tomlab.stats.proportions import Share, against_a_half


@dataclass(frozen=True)
class GuessCheck:
    asked: int
    pooled: Share | None  # of right guesses
    by_rater: list[tuple[str, Share | None]]

    @property
    def points_above_chance(self) -> int:
        return round(100 * self.pooled.value - 50) if self.pooled else 0

    @property
    def could_tell(self) -> bool:
        # Guessing wrong more often than chance allows is telling the two apart as well.
        return bool(self.pooled and self.pooled.p < 0.05)


def guess_check(test: Test) -> GuessCheck:
    guesses = Guess.objects.filter(assignment__card__test=test)
    rows = list(
        guesses.values_list(
            "assignment__rater", "says_model", "response__sitting__run__source__kind"
        )
    )
    made: Counter[int] = Counter()
    right: Counter[int] = Counter()
    for rater, says_model, kind in rows:
        if says_model is not None and kind:
            made[rater] += 1
            right[rater] += says_model == (kind == Source.Kind.MODEL)
    names = rater_names(test.study_id)
    by_rater = [(names[r], against_a_half(right[r], made[r])) for r in sorted(made)]
    return GuessCheck(len(rows), against_a_half(right.total(), made.total()), by_rater)


def agreement_by_source(test: Test) -> list[tuple[str, Agreement]]:
    """On the main criterion. An answer that several sources gave counts once under each."""
    main, controls = test.scheme.main_criterion, test.scheme.control_roles
    card_of = dict(Assignment.objects.filter(card__test=test).values_list("counted", "card"))
    rated: dict[int, dict[Any, tuple[int, int]]] = defaultdict(dict)  # by question and card
    for count in pair_counts([test])[test.pk]:
        if count.criterion == main.name and count.asked.role not in controls:
            cards = map(card_of.get, count.submissions[0].tolist())  # None, if revised just now
            rated[count.asked.question].update(dict.fromkeys(cards, count.cell))
    questions = {pk: label.question for pk, label in question_labels([test]).items()}
    fingerprints = dict(test.cards.values_list("pk", "fingerprint"))
    held = Response.objects.filter(sitting__run__test=test, holding__isnull=False)
    by_sitting = held.values_list("sitting", "sitting__run__source__label").annotate(
        cards=Joined("holding__slot__card"), wordings=Joined("wording")
    )
    answers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for _, source, on_cards, wordings in by_sitting:
        own = answers[source]
        for wording, card in zip(wordings.split(","), on_cards.split(","), strict=True):
            own[wording].append(card)
    cells: dict[str, Cells] = defaultdict(Counter)
    for source, own in answers.items():
        by_question: dict[int, set[int]] = defaultdict(set)
        for wording, given in own.items():
            by_question[questions[int(wording)]].update(map(int, given))
        for question, theirs in by_question.items():
            # Where identical cards were rated each on its own, the first stands for the rest.
            firsts = sorted(theirs & rated[question].keys(), reverse=True)
            standing = dict(zip(map(fingerprints.get, firsts), firsts, strict=True))
            cells[source].update(map(rated[question].__getitem__, standing.values()))
    seats = ("First rater", "Second rater")
    return [
        (source, Agreement(main, seats, distinct=cells[source]))
        for source in sorted(cells)
        if cells[source]
    ]
