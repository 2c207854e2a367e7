"""What the classifier made of the scores as they stand, and their ranking by its doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from runs.models import Test
from scoring.machine_help.predictions import predictions_of
from scoring.models.machines import finished_look
from scoring.scores.finals import NOWHERE, Array, Final, Finals
from tomlab.core.database import batches

_AT_ONCE = 1000


class Doubt(NamedTuple):
    final: Final
    suggested: int
    doubt: float  # the chance that the classifier gives to all other levels together


@dataclass(frozen=True)
class Ranking:
    """Most doubtful first. Ties go by the text: the order of ids would follow the sources."""

    finals: Finals
    places: Array  # in `finals`
    suggested: Array
    doubts: Array

    def only(self, chosen: Array) -> "Ranking":
        """By a mask, or by rising positions."""
        return Ranking(
            self.finals, *(a[chosen] for a in (self.places, self.suggested, self.doubts))
        )

    def positions(self, start: int, stop: int) -> list[int]:
        """In the arrays, of these ranks. Only the ties that they touch are put in order."""
        if start >= (stop := min(stop, len(self))):
            return []
        rising = self._rising
        low = int(rising.searchsorted(rising[start]))
        high = int(rising.searchsorted(rising[stop - 1], "right"))
        places = self.places[low:high]
        ties = self.finals.texts(places), self.finals.responses[places].tolist()
        ranked = sorted(zip(rising[low:high].tolist(), *ties, range(low, high), strict=True))
        return [row[-1] for row in ranked[start - low : stop - low]]

    def between(self, start: int, stop: int) -> list[Doubt]:
        return list(self._at(self.positions(start, stop)))

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Doubt]:
        start = 0
        while start < len(self):  # in stretches that split no tie
            last = self._rising[min(start + _AT_ONCE, len(self) - 1)]
            stop = int(self._rising.searchsorted(last, "right"))
            for some in batches(self.positions(start, stop)):
                yield from self._at(some)
            start = stop

    @cached_property
    def _rising(self) -> Array:
        return -self.doubts

    def _at(self, positions: list[int]) -> Iterator[Doubt]:
        suggested, doubts = self.suggested[positions].tolist(), self.doubts[positions].tolist()
        return map(Doubt, self.finals.at(self.places[positions]), suggested, doubts)


def doubts_of(test: Test, finals: Finals) -> Ranking:
    """By the last training, if there is one, and the scores as they stand. It trains nothing."""
    import numpy as np

    predictions = predictions_of(look) if (look := finished_look(test)) else {}
    suggested, doubts = np.full(len(finals), NOWHERE), np.zeros(len(finals))
    for name, (responses, _, levels, chances) in predictions.items():
        places = finals.places_of(name, responses)
        places, chances = places[places != NOWHERE], chances[places != NOWHERE]
        suggested[places] = levels[chances.argmax(axis=1)]
        is_given = levels == finals.values[places, None]
        doubts[places] = (1 - (chances * is_given).sum(axis=1)).round(6)
    known = (suggested != NOWHERE).nonzero()[0]
    order = known[np.argsort(-doubts[known], kind="stable")]
    return Ranking(finals, order, suggested[order], doubts[order])
