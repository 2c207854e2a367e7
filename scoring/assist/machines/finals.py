"""The final scores that people gave: what machines learn from, and are measured against."""

from collections.abc import Hashable
from typing import NamedTuple

from django.db.models import QuerySet

from runs.models import Test
from scoring.rating.judging import Origin
from scoring.rating.models import Holding
from scoring.results.scores import ScoredResponse, scored_responses
from tomlab.labs.models import User
from tomlab.together import rows_per

BY_PEOPLE = (Origin.DECIDED, Origin.AGREED, Origin.SINGLE, Origin.IMPORTED)


class Final(NamedTuple):
    response: ScoredResponse
    criterion: str
    value: int
    origin: Origin
    slot: int | None  # None for a score from a file

    @property
    def act(self) -> Hashable:
        """Equal for the responses that were scored at one stroke, on one card."""
        return self.slot, None if self.slot else self.response.id, self.criterion

    @property
    def answer(self) -> Hashable:
        """Equal for one distinct answer, which is what a kappa counts."""
        from_file = self.response.wording.pk, self.response.text.strip(), self.value
        return self.slot or from_file, self.criterion


@rows_per("slot__card__test")
def _rated_in() -> QuerySet[Holding, tuple[int, int]]:
    return Holding.objects.exclude(slot__card__state="open").values_list("response", "slot")


def finals_of(test: Test, reader: User | None = None) -> dict[tuple[int, str], Final]:
    """By response and criterion."""
    slots = dict(_rated_in(test))
    return {
        (scored.id, name): Final(
            scored,
            name,
            score.value,
            score.origin,
            None if score.origin == Origin.IMPORTED else slots.get(scored.id),
        )
        for scored in scored_responses(test, reader=reader)
        if scored.text.strip()
        for name, score in scored.scores.items()
        if score.value is not None and score.origin in BY_PEOPLE
    }
