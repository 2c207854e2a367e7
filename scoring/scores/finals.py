"""The scores that people gave to a test's answers, as arrays: a large test has 300,000."""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from runs.models import Test
from scoring.models import Card, Slot
from scoring.scores.final import BY_PEOPLE, ScoredResponse, ScoredSitting, ScoredTest
from scoring.scores.rules import UNRATED, Origin, Score

Array = Any  # NumPy's, which is loaded only when it is needed
NOWHERE = -1


class Final(NamedTuple):
    response: ScoredResponse
    criterion: str
    value: int
    origin: Origin
    slot: int | None  # None while a file's score stands in for a round's


def numbers(values: Iterable[int]) -> Array:
    import numpy as np

    return np.fromiter(values, np.int64)


def firsts(keys: Array) -> Array:
    """Where each key first stands, in order."""
    import numpy as np

    return np.sort(np.unique(keys, return_index=True)[1])


class Finals:
    """Each array has one place for each score: criterion by criterion, in the responses' order.

    Pass the cards that are `hidden` from the reader.
    """

    def __init__(self, test: Test, hidden: Collection[int] = ()) -> None:
        import numpy as np

        scored = ScoredTest(test, hidden=hidden)
        own, self.asked = scored.sittings, scored.wordings
        self.names = [criterion.name for criterion in test.scheme.criteria]
        self._replies = list(chain.from_iterable(one.replies for one in own.values()))
        parts = [one.derived("finals", partial(_columns, one, self.names)) for one in own.values()]
        columns = np.concatenate(parts or [_columns(ScoredSitting([]), self.names)], axis=1)
        order = np.argsort(columns[0], kind="stable")
        given = columns[4:, order]
        self.criteria, places = np.nonzero((given != NOWHERE) & (columns[1, order] > 0))
        self.values, self._at = given[self.criteria, places], order[places]
        self.responses, self.lengths, self.wordings, slots = columns[:4, self._at]
        self.sittings = np.repeat(numbers(own), numbers(map(len, own.values())))[self._at]
        self.slots = np.where(is_on(slots, test.cards.filter(state=Card.State.OPEN)), 0, slots)
        # Such a card is one response's alone, however many are identical.
        self.is_imported = (self.slots == 0) | is_on(slots, test.cards.exclude(response=None))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, place: int) -> Final:
        return next(self.at([place]))

    def at(self, places: Array) -> Iterator[Final]:
        columns = self._at, self.criteria, self.responses, self.sittings, self.values, self.slots
        own = (column[places].tolist() for column in columns)
        for at, criterion, pk, sitting, value, slot in zip(*own, strict=True):
            (_, wording, text, status, scores), name = self._replies[at], self.names[criterion]
            response = ScoredResponse(pk, sitting, self.asked[wording], text, status, scores)
            yield Final(response, name, value, scores[name].origin, slot or None)

    def texts(self, places: Array) -> list[str]:
        return [self._replies[at].text for at in self._at[places].tolist()]

    def places_of(self, criterion: str, responses: Array) -> Array:
        """`NOWHERE` for those without a score."""
        import numpy as np

        number = self.names.index(criterion) if criterion in self.names else NOWHERE
        start, end = np.searchsorted(self.criteria, [number, number + 1])
        if start == end:
            return np.full(len(responses), NOWHERE)
        places = np.minimum(start + np.searchsorted(self.responses[start:end], responses), end - 1)
        return np.where(self.responses[places] == responses, places, NOWHERE)

    def by_response(self) -> dict[tuple[int, str], int]:
        """The values, by response and criterion."""
        names = map(self.names.__getitem__, self.criteria.tolist())
        keys = zip(self.responses.tolist(), names, strict=True)
        return dict(zip(keys, self.values.tolist(), strict=True))

    @cached_property
    def acts(self) -> Array:
        """Equal for the scores that were given at one stroke, on one card."""
        import numpy as np

        return np.where(self.slots, self.slots, -self.responses) * len(self.names) + self.criteria

    def answers(self, context: Callable[[int, int], Hashable] = lambda *whose: None) -> Array:
        """Equal for one distinct answer. `context` takes an imported one's sitting and wording."""
        keys, known = self.slots.copy(), dict[Hashable, int]()
        places = self.is_imported.nonzero()[0]
        columns = (
            column[places].tolist() for column in (self.sittings, self.wordings, self.values)
        )
        keys[places] = [
            known.setdefault((wording, text.strip(), value, context(sitting, wording)), ~len(known))
            for text, sitting, wording, value in zip(self.texts(places), *columns, strict=True)
        ]
        return keys * len(self.names) + self.criteria

    @cached_property
    def digest(self) -> str:
        found = hashlib.blake2b(repr(self.names).encode(), digest_size=16)
        for column in (self.criteria, self.responses, self.values):
            found.update(column.astype("<i8").tobytes())
        return found.hexdigest()


def is_on(slots: Array, cards: Any) -> Array:
    """For each of these slots' ids, whether it is on one of these cards."""
    import numpy as np

    on_them = Slot.objects.filter(card__in=cards).order_by().values_list("pk", flat=True)
    return np.isin(slots, numbers(on_them))


def _columns(sitting: ScoredSitting, criteria: list[str]) -> Array:
    """Its responses' ids, lengths, wordings and slots, and their values on each criterion."""
    import numpy as np

    replies = sitting.replies
    rows = [
        sitting.ids,
        [len(reply.text.strip()) for reply in replies],
        [reply.wording for reply in replies],
        [slot or 0 for slot in sitting.slots],
        *([_by_people(reply.scores.get(name, UNRATED)) for reply in replies] for name in criteria),
    ]
    return np.array(rows, np.int64)


def _by_people(score: Score) -> int:
    return score.value if score.value is not None and score.origin in BY_PEOPLE else NOWHERE
