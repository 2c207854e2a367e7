"""Predicting each score from the other answers to its question. No Django.

Run as a module, it reads a line of JSON with all lessons and writes a line for each, so that the
work stays out of the process that serves pages.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

FEWEST_ANSWERS = 20  # distinct ones, to a question
FEWEST_OF_A_LEVEL = 3
FOLDS = 10
_WORTH_IN_TWINS = 2  # the model's opinion counts as much as this many identical answers' scores

Lesson = Sequence[tuple[str, int]]  # one question's scored answers: a `gist` and a score
Guess = tuple[int, dict[int, float]]  # the predicted level, and each level's chance


def is_enough(lesson: Lesson) -> bool:
    levels = Counter(value for _, value in set(lesson))
    usable = sum(count >= FEWEST_OF_A_LEVEL for count in levels.values())
    return usable >= 2 and len({text for text, _ in lesson}) >= FEWEST_ANSWERS


def folds_of(lesson: Lesson) -> list[int]:
    """Identical answers share a fold. Texts are dealt in turn, so each fold gets every level."""
    # Sorted, so that the order in which the answers were stored changes nothing.
    level_of = dict(sorted(lesson))
    in_turn = sorted(level_of, key=lambda text: (level_of[text], text))
    fold_of = {text: place % FOLDS for place, text in enumerate(in_turn)}
    return [fold_of[text] for text, _ in lesson]


def cross_validate(lesson: Lesson) -> list[Guess]:
    """Word and character TF-IDF with logistic regression. The lesson must be `is_enough`."""
    import numpy as np
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    counts = _counts([text for text, _ in lesson])
    levels, scores = np.unique([value for _, value in lesson], return_inverse=True)
    folds, chances = np.array(folds_of(lesson)), np.zeros((len(lesson), len(levels)))
    with threadpool_limits(1):  # more threads are slower at this size
        for fold in range(FOLDS):
            apart, taught = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            if len(known := np.unique(scores[taught])) == 1:
                chances[apart, known[0]] = 1
                continue
            features = _features(counts, taught)
            model = LogisticRegression(C=15, tol=1e-3, max_iter=1000)
            model.fit(features[taught], scores[taught])
            chances[np.ix_(apart, known)] = model.predict_proba(features[apart])
    own = [dict(zip(levels.tolist(), row, strict=True)) for row in chances.tolist()]
    return list(zip(levels[chances.argmax(axis=1)].tolist(), _with_twins(lesson, own), strict=True))


def _counts(texts: list[str]) -> tuple[Any, Any]:
    """Of words and word pairs, and of runs of characters."""
    from sklearn.feature_extraction.text import CountVectorizer

    words = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\S+")
    letters = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    return words.fit_transform(texts), letters.fit_transform(texts)


def _features(counts: tuple[Any, Any], taught: Any) -> Any:
    """A row for each answer, but with the vocabulary and the weights of the taught ones alone."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfTransformer

    parts = []
    for counted, fewest_texts in zip(counts, (1, 2), strict=True):
        texts = counted[taught].getnnz(axis=0)
        known = counted[:, texts > 0]
        weighted = TfidfTransformer(sublinear_tf=True).fit(known[taught]).transform(known)
        parts.append(weighted[:, texts[texts > 0] >= fewest_texts])
    return hstack(parts).tocsr()


def _with_twins(lesson: Lesson, chances: list[dict[int, float]]) -> list[dict[int, float]]:
    """The model has seen no twin of an answer, yet a twin with another score is the best clue."""
    given: dict[str, Counter[int]] = defaultdict(Counter)
    for text, value in lesson:
        given[text][value] += 1
    blended = []
    for (text, value), own in zip(lesson, chances, strict=True):
        others = given[text] - Counter([value])
        weight = _WORTH_IN_TWINS + others.total()
        blended.append(
            {v: round((_WORTH_IN_TWINS * p + others[v]) / weight, 6) for v, p in own.items()}
        )
    return blended


if __name__ == "__main__":
    for sent in json.loads(sys.stdin.readline()):
        sys.stdout.write(json.dumps(cross_validate([tuple(pair) for pair in sent])) + "\n")
        sys.stdout.flush()
