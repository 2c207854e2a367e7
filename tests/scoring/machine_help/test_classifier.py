"""The answers here are model-written."""

import random
from itertools import product

import numpy as np
import pytest

from scoring.machine_help import classifier
from scoring.machine_help.chances import weigh
from scoring.scores.words import gist

WORDS = ("she looks", "she will search", "surely she goes"), ("basket", "drawer"), "abcde"
LESSON = [(" ".join(words), int("basket" in words)) for words in product(*WORDS)]


def predicted(lesson):
    return [max(leaning, key=lambda one: one[1])[0] for leaning in classifier.leanings(lesson)]


def test_identical_answers_cannot_teach_their_own_score():
    """Scores that are pure chance, each answer five times: a leak would give them all away."""
    chance = random.Random(1)
    texts = ["".join(chance.choices("abcdefghijklmnop", k=9)) for _ in range(80)]
    spellings = (str, str.upper, str.title, "{}.".format, " {} !".format)
    scored = [(text, chance.randrange(2)) for text in texts]
    lesson = [(gist(spell(text)), value) for text, value in scored for spell in spellings]
    right = sum(guess == value for guess, (_, value) in zip(predicted(lesson), lesson, strict=True))
    assert right / len(lesson) < 0.7


def test_a_level_given_once_and_answers_without_words_are_no_trouble():
    lesson = [*LESSON, (gist("?"), 0), (gist("…"), 0), ("both", 2)]
    assert dict(classifier.leanings(lesson)[-1])[2] == 0


def test_a_scored_answer_is_predicted_as_if_it_had_no_score():
    unscored = [(LESSON[0][0], None), *LESSON[1:]]
    with_score, without = (dict(classifier.leanings(one)[0]) for one in (LESSON, unscored))
    assert with_score == pytest.approx(without, abs=1e-5)


def test_answers_beyond_the_most_that_it_learns_from_are_predicted_too(monkeypatch):
    monkeypatch.setattr(classifier, "MOST_TAUGHT", 12)
    assert predicted(LESSON) == [value for _, value in LESSON]


def test_a_machine_is_as_sure_as_it_is_right_though_raters_slip():
    """One machine is right 9 times in 10, the other guesses, and each rater slips once in 20."""
    chance, count = np.random.default_rng(0), 3000
    truth = chance.integers(2, size=count)

    def wrong_on(share):
        return truth ^ (chance.random(count) < share)

    said = np.stack([np.eye(2)[wrong_on(0.1)], np.eye(2)[wrong_on(0.5)]], axis=2)
    chances, weights = weigh(said, np.stack([wrong_on(0.05), wrong_on(0.05)], axis=1).tolist())
    assert chances.max(axis=1).mean() == pytest.approx(0.9, abs=0.02)
    assert weights[1] < 0.2


def test_an_unscored_answer_learns_from_its_scored_twin():
    lesson = [*LESSON, ("in the oven", 1), ("in the oven", None), ("in the ovens", 0)]
    assert predicted(lesson)[-3:-1] == [0, 1]
