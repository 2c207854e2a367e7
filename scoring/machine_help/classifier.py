"""Predicting each score from the other answers to its question. No Django.

It is kernel ridge regression, for which one matrix inversion gives every answer's prediction by a
model that never saw that answer's score.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

METHOD = "character n-grams with kernel ridge regression"
FEWEST_ANSWERS = 20  # distinct ones, to a question
FEWEST_OF_A_LEVEL = 3
MOST_TAUGHT = 2000  # distinct answers to a question; the inversion's time grows with the cube
_RIDGE = 0.2
_LONGEST_RUN = 5  # of characters; runs forgive spelling
_MOST_COMMON, _COMMON_SHARE = 4096, 0.03  # runs that are compared in a dense matrix
_HASH_FACTOR = 0x9E3779B97F4A7C15  # Fibonacci hashing
_HASH, _OWNER = 2**64 - 2**44, 2**44 - 1  # the bits of a run's number that tell it, and its text

# One question's answers: a `gist`, and its score if it has one.
Lesson = Sequence[tuple[str, int | None]]
Leaning = list[tuple[int, float]]  # to each level that was given; roughly from 0 to 1
_Solve = Callable[[tuple[str, ...], int], tuple[Callable[[slice], Any], Any]]


def is_enough(lesson: Lesson) -> bool:
    levels = Counter(value for _, value in set(lesson))
    usable = sum(count >= FEWEST_OF_A_LEVEL for count in levels.values())
    return usable >= 2 and len({text for text, _ in lesson}) >= FEWEST_ANSWERS


def leanings(lesson: Lesson, solve: _Solve | None = None) -> list[Leaning]:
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
    likeness, inverse = (solve or _solve)(tuple(texts), taught)
    weights = inverse @ shares
    left_out = shares - weights / np.diag(inverse)[:, None]
    found = [shares - _RIDGE * weights]
    for start in range(taught, len(texts), MOST_TAUGHT):
        found.append(likeness(slice(start, start + MOST_TAUGHT)) @ weights)
    scored = dict(zip(texts[:taught], left_out.round(6).tolist(), strict=True))
    by_text = dict(zip(texts, np.vstack(found).round(6).tolist(), strict=True))
    rows = (by_text[t] if value is None else scored.get(t, by_text[t]) for t, value in lesson)
    return [list(zip(levels, row, strict=True)) for row in rows]


def learn(lessons: Iterable[Lesson], should_stop: Callable[[], bool]) -> Iterator[list[Leaning]]:
    """Each lesson's `leanings`. It ends early when it should stop."""
    import scipy.linalg  # noqa: F401 (threads can be limited only in a library that is loaded)
    from threadpoolctl import threadpool_limits

    solve = lru_cache(1)(_solve)  # a question's criteria follow each other, with the same answers
    with threadpool_limits(1):  # the other cores are for raters
        for lesson in lessons:
            if should_stop():
                return
            yield leanings(lesson, solve)


def _solve(texts: tuple[str, ...], taught: int) -> tuple[Callable[[slice], Any], Any]:
    """All that follows from the answers alone."""
    import numpy as np
    from scipy.linalg.lapack import dpotrf, dpotri

    likeness = _likeness(_runs_in(texts), taught)
    half, _ = dpotri(dpotrf(likeness(slice(taught)) + _RIDGE * np.eye(taught))[0])
    return likeness, half + np.triu(half, 1).T


def _likeness(runs: Any, taught: int) -> Callable[[slice], Any]:
    """Of some texts to each of the first `taught`, by the runs that they share.

    All weigh the same: TF-IDF would stress rare runs, and in short answers those are misspellings.
    A longer text counts somewhat more, since saying more tends to earn more.
    """
    import numpy as np

    lengths = np.sqrt(np.diff(runs.indptr))
    scales = (lengths * lengths.mean()) ** -0.5
    # A sparse product takes time with the square of how many texts hold a run.
    holders = np.bincount(runs[:taught].indices, minlength=runs.shape[1])
    order = np.argsort(-holders, kind="stable")[: np.count_nonzero(holders)]
    split = min(_MOST_COMMON, int((holders > _COMMON_SHARE * taught).sum()))
    common, rare = runs[:, order[:split]], runs[:, order[split:]]
    known_common, known_rare = common[:taught].toarray(), rare[:taught].T.tocsr()

    def likeness(rows: slice) -> Any:
        own = known_common if rows == slice(taught) else common[rows].toarray()  # half the work
        counts = own @ known_common.T + (rare[rows] @ known_rare).toarray()
        shared = counts * np.outer(scales[rows], scales[:taught])
        return 1 + (shared + shared**2) / 2

    return likeness


def _runs_in(texts: Sequence[str]) -> Any:
    """A row for each text, and a 1 for each run of characters that it holds."""
    import numpy as np
    from scipy.sparse import csc_array

    padded = [f" {text} " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), list(map(len, padded)))
    hashes, found = letters * np.uint64(_HASH_FACTOR), []
    for last in range(1, _LONGEST_RUN):
        hashes = (hashes[:-1] + letters[last:]) * np.uint64(_HASH_FACTOR)
        whose = hashes & _HASH | owners[last:]
        found.append(whose[owners[:-last] == owners[last:]])
    held = np.sort(np.concatenate(found))
    held = held[np.append(True, held[1:] != held[:-1])]
    starts = np.flatnonzero(np.diff(held & _HASH)) + 1
    places = (held & _OWNER).astype(np.int32), np.r_[0, starts, len(held)].astype(np.int32)
    ones = np.ones(len(held), np.float32)
    return csc_array((ones, *places), shape=(len(texts), len(starts) + 1)).tocsr()
