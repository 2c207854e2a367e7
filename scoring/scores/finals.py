"""The scores that people gave to a test's answers, as arrays: a large test has 300,000."""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from runs.models import Test
from scoring.models import Card, Slot
from scoring.scores.final import BY_PEOPLE, ScoredResponse, ScoredTest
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
        self._replies = replies = list(chain.from_iterable(one.replies for one in own.values()))
        ids = numbers(chain.from_iterable(one.ids for one in own.values()))
        lengths = numbers(map(len, map(str.strip, map(attrgetter("text"), replies))))
        # Replies share their few combinations of scores, so each is read once.
        shared = numbers(map(id, map(attrgetter("scores"), replies)))
        _, examples, kinds = np.unique(shared, return_index=True, return_inverse=True)
        given = numbers(
            _by_people(replies[at].scores.get(name, UNRATED))
            for name in self.names
            for at in examples
        )
        order = np.argsort(ids)
        values = given.reshape(len(self.names), len(examples))[:, kinds[order]]
        self.criteria, places = np.nonzero((values != NOWHERE) & (lengths[order] > 0))
        self.values, self._at = values[self.criteria, places], order[places]
        self.responses, self.lengths = ids[self._at], lengths[self._at]
        self.wordings = numbers(map(attrgetter("wording"), replies))[self._at]
        self.sittings = np.repeat(numbers(own), numbers(map(len, own.values())))[self._at]
        slots = numbers(slot or 0 for pk in own for slot in scored.slots_of(pk))[self._at]
        self.slots = np.where(is_on(slots, test.cards.filter(state=Card.State.OPEN)), 0, slots)
        # Such a card is one response's alone, however many are identical.
        self.is_imported = (self.slots == 0) | is_on(slots, test.cards.exclude(response=None))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, place: int) -> Final:
        reply, name = self._replies[self._at[place]], self.names[self.criteria[place]]
        whose = int(self.responses[place]), int(self.sittings[place]), self.asked[reply.wording]
        response = ScoredResponse(*whose, reply.text, reply.status, reply.scores)
        slot = int(self.slots[place]) or None
        return Final(response, name, int(self.values[place]), reply.scores[name].origin, slot)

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


def _by_people(score: Score) -> int:
    return score.value if score.value is not None and score.origin in BY_PEOPLE else NOWHERE
