"""Predicting each score from the other answers to its question. No Django.

It is kernel ridge regression, for which one matrix inversion gives every answer's prediction by a
model that never saw that answer's score.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

METHOD = "character n-grams with kernel ridge regression"
FEWEST_ANSWERS = 20  # distinct ones, to a question
FEWEST_OF_A_LEVEL = 3
MOST_TAUGHT = 2000  # distinct answers to a question; the inversion's time grows with the cube
_RIDGE = 0.2
_LONGEST_RUN = 5  # of characters; runs forgive spelling
_HASH_BITS, _HASH_FACTOR = 20, 0x9E3779B97F4A7C15  # Fibonacci hashing

# One question's answers: a `gist`, and its score if it has one.
Lesson = Sequence[tuple[str, int | None]]
Leaning = list[tuple[int, float]]  # to each level that was given; roughly from 0 to 1


def is_enough(lesson: Lesson) -> bool:
    levels = Counter(value for _, value in set(lesson))
    usable = sum(count >= FEWEST_OF_A_LEVEL for count in levels.values())
    return usable >= 2 and len({text for text, _ in lesson}) >= FEWEST_ANSWERS


def leanings(lesson: Lesson) -> list[Leaning]:
    """A scored answer's owes nothing to its own score, or to that of an identical answer."""
    import numpy as np

    given: dict[str, list[int]] = defaultdict(list)
    for text, value in lesson:
        given[text] += [] if value is None else [value]
    # Scored ones first, in an order that neither follows the alphabet nor how they were stored.
    texts = sorted(given, key=lambda text: (not given[text], zlib.crc32(text.encode()), text))
    if not (taught := min(sum(map(bool, given.values())), MOST_TAUGHT)):
        return [[] for _ in lesson]
    levels = sorted({value for values in given.values() for value in values})
    if len(levels) == 1 and taught > 1:  # as is usual for a marker
        return [[(levels[0], 1.0)] for _ in lesson]
    counts = np.array([[given[text].count(level) for level in levels] for text in texts[:taught]])
    shares = counts / counts.sum(axis=1, keepdims=True)
    features = _features(texts)
    known = features[:taught].T.tocsr()

    def likeness(rows: Any) -> Any:
        shared = (rows @ known).toarray()
        return 1 + (shared + shared**2) / 2

    inverse = np.linalg.inv(likeness(features[:taught]) + _RIDGE * np.eye(taught))
    weights = inverse @ shares
    left_out = shares - weights / np.diag(inverse)[:, None]
    found = [shares - _RIDGE * weights]
    for start in range(taught, len(texts), MOST_TAUGHT):
        found.append(likeness(features[start : start + MOST_TAUGHT]) @ weights)
    scored = dict(zip(texts[:taught], left_out.round(6).tolist(), strict=True))
    by_text = dict(zip(texts, np.vstack(found).round(6).tolist(), strict=True))
    rows = (by_text[t] if value is None else scored.get(t, by_text[t]) for t, value in lesson)
    return [list(zip(levels, row, strict=True)) for row in rows]


def learn(lessons: Iterable[Lesson], should_stop: Callable[[], bool]) -> Iterator[list[Leaning]]:
    """Each lesson's `leanings`. It ends early when it should stop."""
    import numpy  # noqa: F401 (threads can be limited only in a library that is loaded)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # the other cores are for raters
        for lesson in lessons:
            if should_stop():
                return
            yield leanings(lesson)


def _features(texts: list[str]) -> Any:
    """A row for each text: which runs of characters it holds.

    All weigh the same: TF-IDF would stress rare runs, and in short answers those are misspellings.
    A longer text has a somewhat longer row, since saying more tends to earn more.
    """
    import numpy as np
    from scipy.sparse import csr_array

    padded = [f" {text} " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, padded)))
    hashes, rows, columns = letters * np.uint64(_HASH_FACTOR), [], []
    for last in range(1, _LONGEST_RUN):
        hashes = (hashes[:-1] + letters[last:]) * np.uint64(_HASH_FACTOR)
        is_within = owners[:-last] == owners[last:]
        rows.append(owners[last:][is_within])
        columns.append((hashes[is_within] >> np.uint64(64 - _HASH_BITS)).astype(np.int32))
    places = np.concatenate(rows), np.concatenate(columns)
    held = csr_array((np.ones(len(places[0])), places), shape=(len(texts), 2**_HASH_BITS))
    counts = np.diff(held.indptr)
    lengths = np.sqrt(counts)
    held.data = np.repeat((lengths * lengths.mean()) ** -0.5, counts)
    return held
