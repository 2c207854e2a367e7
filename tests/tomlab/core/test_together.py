"""Readers give each test its own rows, whether it is alone or together with others."""

import pytest
from django.db.models import Count

from runs.models import Question, Story
from scoring.blinding.leads import is_blind, lift_blinding
from scoring.blinding.locks import lock_own_ratings
from scoring.rating.desk import progress_of
from tests import making
from tests.rating import deal, rate_all
from tomlab.core.together import remembering, rows_per, stream_per, together
from tomlab.labs.audit import COMMAND, Actor
from tomlab.labs.navigation import tasks_of
from tomlab.labs.studies import create_study, set_roles


@rows_per("test")
def _stories(kind):
    return Story.objects.filter(kind=kind)


@rows_per("story__test")
def _questions_by_code():
    return Question.objects.values_list("code").annotate(Count("pk")).order_by("code")


@stream_per("test")
def _codes():
    return Story.objects.values_list("code")


@pytest.fixture
def tests(study):
    return [
        making.small_test(study, name="Long", kinds=["a", "b", "a"]),
        making.small_test(study, name="Short", kinds=["b"], questions=1),
    ]


@pytest.mark.parametrize(("grouped", "queries"), [(list, 8), (together, 4)])
def test_each_gets_its_own_rows(tests, grouped, queries, django_assert_num_queries):
    with django_assert_num_queries(queries):
        found = [
            (
                *([story.code for story in _stories(test, kind)] for kind in "ab"),
                _questions_by_code(test),
                list(_codes(test)),
            )
            for test in grouped(tests)
        ]
    assert found == [
        (["S1", "S3"], ["S2"], [("1", 3), ("2", 3)], [("S1",), ("S2",), ("S3",)]),
        ([], ["S1"], [("1", 1)], [("S1",)]),
    ]


def test_only_the_copies_keep_what_was_read(tests):
    original = tests[0]
    kept = remembering(original)
    assert len(_stories(original, "a")) == len(_stories(kept, "a")) == 2
    original.stories.update(kind="a")
    assert (len(_stories(original, "a")), len(_stories(kept, "a"))) == (3, 2)


def _dealt(study, name, answers, raters):
    test = making.small_test(study, name=name, kinds=[""], questions=1)
    making.run(test, "a", {answer: [answer] for answer in answers})
    deal(test, raters)
    return test


def test_a_lead_is_blind_test_by_test(study, lead, rater, partner, by):
    pair = [rater, partner]
    settled = _dealt(study, "Settled", "x", pair)
    for user in pair:
        rate_all(study, user, lambda text: 1)
    under_way, lifted, dealt_again = (_dealt(study, name, "x", pair) for name in "ABC")
    lift_blinding(lifted, by=by)
    lift_blinding(dealt_again, by=by)
    making.run(dealt_again, "b", {"1": ["y"]})
    deal(dealt_again, pair)
    all_four = together([settled, under_way, lifted, dealt_again])
    assert [is_blind(lead, test) for test in all_four] == [False, True, False, True]
    lock_own_ratings(study, by=Actor(rater))
    assert [is_blind(rater, test) for test in all_four] == [False, True, True, True]


def test_each_study_has_its_own_tasks(study, rater, partner):
    others = [create_study(name=name, by=COMMAND) for name in ("Second", "Third")]
    for other in others:
        for user in (rater, partner):
            set_roles(other, user, lead=False, rater=True, by=COMMAND)
    _dealt(study, "Two", "xy", [rater, partner])
    _dealt(others[1], "Three", "xyz", [rater, partner])
    members = together(rater.memberships.order_by("study"))
    assert [[task.summary for task in tasks_of(member)] for member in members] == [
        ["2 cards waiting for you."],
        [],
        ["3 cards waiting for you."],
    ]


def test_different_users_are_never_read_together(study, rater, partner):
    with pytest.raises(ValueError, match="too many values"):
        progress_of(together(study.memberships.all())[0])
