"""Knowing an erased participant again in a later file, by salted hashes alone."""

import hmac
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable

from runs.definitions.models import Question, Test
from runs.responses import Response, Sitting
from runs.uploads.models import Erasure
from runs.uploads.parts import digest
from runs.uploads.sittings import Incoming

_ANYWHERE = ""
_FEWEST_OWN_WORDS = 10  # with fewer, two people may well answer alike


def remember_erasure(sitting: Sitting) -> None:
    """Call it before the sitting is deleted."""
    run = sitting.run
    texts = _plain(sitting.responses.values_list("text", flat=True))
    marks: list[list[object]] = []
    for origin, above in sitting.arrivals.exclude(origin="").values_list("origin", "fingerprint"):
        marks += [["row", origin, texts], ["rows", above]]
    marks = marks or [["id", sitting.label]]
    place = _place(run.source.label, run.factors)
    placed = [(place, [sitting.language, *mark]) for mark in marks]
    if _has_own_words(sitting):  # which find them even under another source or code
        placed.append((_ANYWHERE, ["answers", texts]))
    # One salt for a test, so that a file's row is hashed once however many were erased.
    salt = run.test.erasures.values_list("salt", flat=True).first() or secrets.token_hex(16)
    for where, mark in placed:
        Erasure.objects.update_or_create(
            test=run.test,
            place=where,
            digest=_salted(salt, mark),
            defaults={"salt": salt, "run": run if where else None},
        )


def _has_own_words(sitting: Sitting) -> bool:
    written = sitting.responses.filter(wording__question__type=Question.Type.OPEN)
    others = Response.objects.filter(sitting__run__test=sitting.run.test).exclude(sitting=sitting)
    own = written.exclude(text__in=others.values("text")).values_list("text", flat=True)
    return len({word for text in own for word in text.split()}) >= _FEWEST_OWN_WORDS


class Erased:
    """Those who were erased from a test, as an upload with these factors could meet them."""

    def __init__(self, test: Test, factors: dict[str, str]) -> None:
        self._factors = factors
        self._by_salt: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for erasure in test.erasures.select_related("run__source"):
            known = self._by_salt[erasure.salt]
            known.add((erasure.place, erasure.digest))
            if run := erasure.run:  # which may have been renamed since
                known.add((_place(run.source.label, run.factors), erasure.digest))

    def includes(self, incoming: Incoming) -> bool:
        if not self._by_salt:
            return False
        texts = _plain(answer.text for answer in incoming.read.answers.values())
        mark = ["row", incoming.origin, texts] if incoming.origin else ["id", incoming.key.label]
        return (
            incoming.repeats_erased_row
            or self._has_at_home(incoming, mark)
            or self._has(_ANYWHERE, ["answers", texts])
        )

    def had_the_rows_down_to(self, incoming: Incoming) -> bool:
        return bool(self._by_salt) and self._has_at_home(incoming, ["rows", incoming.fingerprint])

    def _has_at_home(self, incoming: Incoming, mark: Iterable[object]) -> bool:
        place = _place(incoming.key.source, self._factors)
        return self._has(place, [incoming.key.language, *mark])

    def _has(self, place: str, mark: object) -> bool:
        return any((place, _salted(salt, mark)) in known for salt, known in self._by_salt.items())


def _place(source: str, factors: dict[str, str]) -> str:
    return digest([source, sorted(factors.items())])


def _plain(texts: Iterable[str]) -> list[str]:
    return sorted(filter(None, (" ".join(text.split()) for text in texts)))


def _salted(salt: str, mark: object) -> str:
    return hmac.new(salt.encode(), json.dumps(mark).encode(), "sha256").hexdigest()
