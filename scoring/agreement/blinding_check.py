"""Whether the blinding held: how well raters guessed, and whether kappa depends on the source.

These are results by source, so whoever shows them calls `show_results` first.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from runs.models import Source, Test
from scoring.agreement.kappa import Agreement
from scoring.agreement.pairs import VALUES, paired, rater_names
from scoring.models import Guess
from tomlab.stats.proportions import Share, against_a_half

_SOURCE = "slot__holdings__response__sitting__run__source__label"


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
    main = test.scheme.main_criterion
    pairs = paired([test]).filter(criterion=main.name)
    pairs = pairs.exclude(slot__wording__question__role__in=test.scheme.control_roles)
    # Where identical cards were rated each on its own, a source's first one stands for the rest.
    rows = pairs.order_by("-slot").values_list(
        _SOURCE, "slot__card__fingerprint", "slot__position", "slot", *VALUES
    )
    cells: dict[str, dict[tuple[str, int], tuple[int, int]]] = defaultdict(dict)
    for source, fingerprint, position, _, first, second in rows:
        cells[source][fingerprint, position] = first, second
    seats = ("First rater", "Second rater")
    return [
        (source, Agreement(main, seats, distinct=Counter(cells[source].values())))
        for source in sorted(filter(None, cells))
    ]
