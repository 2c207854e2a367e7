import pytest

from runs.definitions import revisions
from runs.definitions.outlines import fingerprint, outline_of
from runs.models import ImportedTotal, Question
from runs.models.schemes import Scale, Selection
from scoring.results.groups import caveats
from scoring.scores.totals import sitting_totals
from tests import making
from tests.rating import totals
from tests.scoring.results.scored import scored_run, split

TOTAL = Scale(name="total", label="Total")


@pytest.fixture
def edit(by):
    def edited(test, change):
        outline = outline_of(test)
        version = fingerprint(outline)
        change(outline)
        revisions.replace_test(test, outline, version=version, by=by)
        return test.study.tests.get(pk=test.pk)

    return edited


def scales(*scales):
    def change(outline):
        outline.scheme = outline.scheme.model_copy(update={"scales": scales})

    return change


def with_total(study, points):
    """Out of 12: one sitting with unscored answers, and one without answers."""
    test = making.small_test(study, kinds=[""] * 6)
    run = making.run(test, "a", {"answers": ["x"] * 12})
    run.sittings.create(label="total only", language="en", state="ended")
    for sitting in run.sittings.all():
        ImportedTotal.objects.create(sitting=sitting, points=points)
    return test


def test_two_scales_that_split_by_a_tag_both_keep_their_totals(study, edit):
    test = making.small_test(study, kinds=[""], questions=3)
    Question.objects.update(tags={"order": "first"})
    scored_run(test, "a", {"1": "110"})
    right = Scale(name="right", label="Right", per_tag=True)
    wrong = Scale(name="wrong", label="Wrong", per_tag=True, reduce="count", value=0)
    [(_, found)] = sitting_totals(edit(test, scales(TOTAL, right, wrong)))
    assert [total[:3] for total in found.values()] == [
        ("total", "Total", 2),
        ("order: first", "Right, order: first", 2),
        ("wrong, order: first", "Wrong, order: first", 1),
    ]


@pytest.mark.parametrize("points", [11, 5])
@pytest.mark.parametrize("rule", [{"reduce": "all right"}, {"reduce": "count", "value": 0}])
def test_an_imported_total_counts_only_under_the_rule_that_it_came_in(study, edit, points, rule):
    test = edit(with_total(study, points), scales(TOTAL.model_copy(update=rule)))
    assert [complete for *_, complete in totals(test).values()] == [False, False]
    assert "a change in what counts" in caveats(split(test))[0]
    test = edit(test, scales(TOTAL.model_copy(update={"label": "Sum"})))
    assert set(totals(test).values()) == {(points, 12, True)}


def test_an_imported_total_keeps_its_maximum_when_a_story_is_removed(study, edit):
    test = edit(with_total(study, 11), lambda outline: outline.stories.pop())
    assert set(totals(test).values()) == {(11, 12, True)}


def test_an_imported_total_lapses_when_its_answers_leave_the_scale(study, edit):
    test = making.small_test(study)
    test = edit(test, scales(TOTAL.model_copy(update={"select": Selection(tags={"in": "yes"})})))
    test.stories.update(tags={"in": "yes"})
    sitting = making.run(test, "a", {"1": "wxyz"}).sittings.get()
    ImportedTotal.objects.create(sitting=sitting, points=2)
    test = edit(test, lambda outline: outline.stories[0].tags.clear())
    assert totals(test) == {"1": (0, 2, False)}


def test_a_stored_total_above_the_maximum_is_not_used(study):
    assert [complete for *_, complete in totals(with_total(study, 13)).values()] == [False, False]
