"""Knowing an erased participant again in a later file, by salted hashes alone."""

import hmac
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from runs.definitions.models import Question, Test
from runs.responses import Response, Run, Sitting
from runs.uploads.models import Erasure
from runs.uploads.parts import digest
from runs.uploads.sittings import Incoming

_ANYWHERE = ""
_FEWEST_OWN_WORDS = 10  # with fewer, two people may well answer alike

_Mark = list[object]


def remember_erasure(sitting: Sitting) -> None:
    """Call it before the sitting is deleted."""
    run, texts, own_words = sitting.run, _texts_of(sitting), _own_words(sitting)
    placed = [(_home_of(run), mark) for mark in _marks_at_home(sitting, texts)]
    if own_words >= _FEWEST_OWN_WORDS:  # which find them even under another source or code
        placed.append((_ANYWHERE, ["answers", texts]))
    elif own_words and run.method == Run.Method.ONLINE:
        placed.append((_ANYWHERE, ["online", sitting.label, texts]))
    # One salt for a test, so that a file's row is hashed once however many were erased.
    salt = run.test.erasures.values_list("salt", flat=True).first() or secrets.token_hex(16)
    for where, mark in placed:
        Erasure.objects.update_or_create(
            test=run.test,
            place=where,
            digest=_salted(salt, mark),
            defaults={"salt": salt, "run": run if where else None},
        )


def _marks_at_home(sitting: Sitting, texts: list[str]) -> list[_Mark]:
    language, label = sitting.language, sitting.label
    if sitting.run.method == Run.Method.ONLINE:
        return [[language, "online", label], [language, "online", label, texts]]
    marks: list[_Mark] = []
    for origin, above in sitting.arrivals.exclude(origin="").values_list("origin", "fingerprint"):
        marks += [[language, "row", origin, texts], [language, "rows", above]]
    return marks or [[language, "id", label]]


def _texts_of(sitting: Sitting) -> list[str]:
    return _plain(sitting.responses.values_list("text", flat=True))


def _own_words(sitting: Sitting) -> int:
    written = sitting.responses.filter(wording__question__type=Question.Type.OPEN)
    others = Response.objects.filter(sitting__run__test=sitting.run.test).exclude(sitting=sitting)
    own = written.exclude(text__in=others.values("text")).values_list("text", flat=True)
    return len({word for text in own for word in text.split()})


class _Marks:
    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._by_salt: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for erasure in erasures:
            known = self._by_salt[erasure.salt]
            known.add((erasure.place, erasure.digest))
            if erasure.run:  # which may have been renamed since
                known.add((_home_of(erasure.run), erasure.digest))

    def __bool__(self) -> bool:
        return bool(self._by_salt)

    def has(self, place: str, mark: _Mark) -> bool:
        return any((place, _salted(salt, mark)) in known for salt, known in self._by_salt.items())


def sittings_marked_by(erasures: list[Erasure], test: Test) -> set[int]:
    """The ids of the uploaded sittings that these would have kept out."""
    marks, found = _Marks(erasures), set()
    uploaded = Sitting.objects.filter(run__test=test, run__method=Run.Method.UPLOAD)
    for sitting in uploaded.select_related("run__source") if marks else ():
        texts, home = _texts_of(sitting), _home_of(sitting.run)
        own = (mark for mark in _marks_at_home(sitting, texts) if mark[1] != "rows")
        if marks.has(_ANYWHERE, ["answers", texts]) or any(marks.has(home, mark) for mark in own):
            found.add(sitting.pk)
    return found


class Erased:
    """Those who were erased from a test, as an upload with these factors could meet them."""

    def __init__(self, test: Test, factors: dict[str, str]) -> None:
        self._test, self._factors = test, factors
        self._marks = _Marks(test.erasures.select_related("run__source"))

    def includes(self, incoming: Incoming) -> bool:
        if not self._marks:
            return False
        texts = _plain(answer.text for answer in incoming.read.answers.values())
        mark = ["row", incoming.origin, texts] if incoming.origin else ["id", incoming.key.label]
        return (
            incoming.repeats_erased_row
            or self._has_at_home(incoming, mark)
            or self._marks.has(_ANYWHERE, ["answers", texts])
            or self._took_part_online(incoming, texts)
        )

    def had_the_rows_down_to(self, incoming: Incoming) -> bool:
        return bool(self._marks) and self._has_at_home(incoming, ["rows", incoming.fingerprint])

    def _took_part_online(self, incoming: Incoming, texts: list[str]) -> bool:
        """Every online run has a P001, and so may a lab's own file.

        So the number is enough only in a file that names its source, as tomlab's exports do, and
        while no other online run of that source has it.
        """
        source, language, label = incoming.key
        mark: _Mark = [language, "online", label]
        if not incoming.read.source or (source, label) in self._still_online:
            if not texts:
                return False
            mark.append(texts)
        at_home = self._marks.has(_place(source, {}), mark)
        return at_home or self._marks.has(_ANYWHERE, ["online", label, texts])

    @cached_property
    def _still_online(self) -> set[tuple[str, str]]:
        online = Sitting.objects.filter(run__test=self._test, run__method=Run.Method.ONLINE)
        return set(online.values_list("run__source__label", "label"))

    def _has_at_home(self, incoming: Incoming, mark: Iterable[object]) -> bool:
        place = _place(incoming.key.source, self._factors)
        return self._marks.has(place, [incoming.key.language, *mark])


def _home_of(run: Run) -> str:
    """An export does not bring an online run's factors back as a run's."""
    return _place(run.source.label, {} if run.method == Run.Method.ONLINE else run.factors)


def _place(source: str, factors: dict[str, str]) -> str:
    return digest([source, sorted(factors.items())])


def _plain(texts: Iterable[str]) -> list[str]:
    return sorted(filter(None, (" ".join(text.split()) for text in texts)))


def _salted(salt: str, mark: object) -> str:
    return hmac.new(salt.encode(), json.dumps(mark).encode(), "sha256").hexdigest()
