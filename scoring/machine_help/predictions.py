"""What a finished look predicted, as arrays."""

from collections.abc import Iterator
from typing import NamedTuple

from scoring.models import Look
from scoring.scores.finals import Array
from scoring.scores.versions import identity_of
from tomlab.core.cache import cached
from tomlab.core.database import Joined

_ONLY_NUMBERS = str.maketrans('{}":,', "     ")


class Predictions(NamedTuple):
    """Of one criterion."""

    responses: Array
    values: Array  # by the other answers alone
    levels: Array
    chances: Array  # by response and level, with its twins' scores


def predictions_of(look: Look) -> dict[str, Predictions]:
    """By criterion, of a finished look."""
    version = look.pk, look.finished_at, [criterion.name for criterion in look.test.scheme.criteria]
    return cached(("predictions", identity_of(look.test)), version, lambda: dict(_read(look)))


def _read(look: Look) -> Iterator[tuple[str, Predictions]]:
    """As one text for each column: row by row, it would take five times as long."""
    import numpy as np

    for criterion in look.test.scheme.criteria:
        own = look.predictions.filter(criterion=criterion.name)
        texts = own.aggregate(ids=Joined("response"), best=Joined("value"), all=Joined("chances"))
        if texts["ids"]:
            responses, values, stored = texts.values()
            ids, values = (np.fromstring(one, np.int64, sep=",") for one in (responses, values))
            pairs = np.fromstring(stored.translate(_ONLY_NUMBERS), sep=" ").reshape(len(ids), -1, 2)
            levels, chances = pairs[0, :, 0].astype(int), pairs[:, :, 1].copy()
            yield criterion.name, Predictions(ids, values, levels, chances)
