"""Readers give each test its own rows, whether it is alone or together with others."""

import pytest
from django.db.models import Count

from runs.models import Question, Story
from tests import making
from tomlab.core.together import remembering, rows_per, stream_per, together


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
