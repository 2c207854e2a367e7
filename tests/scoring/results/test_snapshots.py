import io
import zlib

import pytest

from runs.erasure import erase_sitting
from runs.models import Question, Response, Sitting
from scoring.adjudication.cases import case_of
from scoring.adjudication.decisions import reopen
from scoring.models import FrozenSitting, FrozenTest
from scoring.rating.rounds import rate_afresh
from scoring.report import chapters
from scoring.report.bundle import report_file
from scoring.report.chapters import freeze
from scoring.results.dataset import name_instrument
from scoring.results.descriptives import summary_table
from scoring.results.exports import WIDE_TABLES, export
from scoring.results.groups import split_of
from scoring.results.snapshots import CARD_TABLES, FROZEN_TABLES, Scope
from scoring.scores.exclusions import exclude
from tests import making
from tests.rating import deal, decide_next, one_question, rate_by_digits
from tests.scoring.results.scored import scored_run, texts
from tomlab.errors import ConflictError, InputError


@pytest.fixture
def test(study):
    test = making.small_test(study)
    answers = {"P-one": "1111", "P-two": "1100", "P-gone": ["0 my own words", *"100"]}
    scored_run(test, "people", answers, kind="people").sittings.update(factors={"age": "30"})
    return test


def tables(scope, by):
    found = {}
    for name in (*FROZEN_TABLES, *WIDE_TABLES):
        export(scope, name, format="csv", out=(out := io.BytesIO()), by=by)
        found[name] = out.getvalue()
    return found


def mean(scope, by):
    (results,) = scope.results(by=by)
    return texts(summary_table(split_of(results.dataset)))[0][1:3]


def test_frozen_results_stay_as_they_were_whatever_changes(study, test, by):
    live = Scope(study)
    before, report = tables(live, by), report_file(live, "html", by=by)
    frozen = Scope(study, snapshot=freeze(live, "Submission", by=by))
    exclude(test, test.stories.last(), reason="Garbled.", by=by)
    name_instrument(test, "social-stories", by=by)
    scored_run(test, "people", {"P-late": "0000"}, kind="people")
    assert (mean(frozen, by), mean(live, by)) == (["3", "2.33"], ["4", "1.25"])
    test.runs.all().delete()
    test.delete()
    assert tables(frozen, by) == before
    assert report_file(frozen, "html", by=by).partition(b"<h2>")[2] == report.partition(b"<h2>")[2]


def test_an_erased_participant_is_gone_from_frozen_results_which_say_so(study, test, by):
    gone = test.runs.get().sittings.get(label="P-gone")
    first = Scope(study, snapshot=freeze(Scope(study), "With", by=by))
    exclude(test, gone, reason="P-gone asked to stop.", by=by)
    freeze(Scope(study), "Without", by=by)

    def stored():
        rows = [*FrozenTest.objects.all(), *FrozenSitting.objects.all()]
        return b"".join(zlib.decompress(row.packed) for row in rows)

    assert b"P-gone" in stored() and b"my own words" in stored()
    erase_sitting(gone, by=by)
    assert b"P-gone" not in stored() and b"my own words" not in stored()
    assert mean(first, by) == ["2", "3.00"]
    assert b"Erased since these results were frozen: 1 sitting" in report_file(first, "html", by=by)


def test_a_name_is_used_once_and_must_be_given(study, test, by):
    freeze(Scope(study), "Submission", by=by)
    with pytest.raises(ConflictError, match="already"):
        freeze(Scope(study), " Submission ", by=by)
    with pytest.raises(InputError, match="Name"):
        freeze(Scope(study), " ", by=by)
    assert study.snapshots.count() == 1


def test_results_that_change_while_they_are_read_are_not_frozen(study, test, by, monkeypatch):
    read = chapters._sittings

    def interrupted(results):
        Response.objects.filter(text="0").update(status="missing")
        return read(results)

    monkeypatch.setattr(chapters, "_sittings", interrupted)
    with pytest.raises(ConflictError, match="changed while"):
        freeze(Scope(study), "Torn", by=by)
    assert not study.snapshots.exists()


def test_decisions_and_history_are_frozen_once_and_go_with_the_last_who_gave_the_answer(
    study, rater, partner, by
):
    test = one_question(study, ["10 twice said", "10 twice said", "00"])
    deal(test, [rater, partner], with_scored=True)
    rate_by_digits(study, rater, partner)
    decide_next(study, by, 1)
    rate_afresh(study, list(Question.objects.all()), raters=[rater, partner], by=by)
    rate_by_digits(study, rater, partner)
    decide_next(study, by, 0)
    before, frozen = (
        tables(Scope(study), by),
        Scope(study, snapshot=freeze(Scope(study), "A", by=by)),
    )
    # Below the header: 2 decisions, and 2 cards by 2 raters in 2 rounds.
    assert [before[name].count(b"\n") - 1 for name in CARD_TABLES] == [2, 8]
    first, second, _ = Sitting.objects.order_by("pk")
    erase_sitting(first, by=by)
    assert all(tables(frozen, by)[name] == before[name] for name in CARD_TABLES)
    erase_sitting(second, by=by)
    assert [tables(frozen, by)[name].count(b"\n") - 1 for name in CARD_TABLES] == [0, 4]
    assert not any(b"twice said" in zlib.decompress(s.packed) for s in FrozenSitting.objects.all())


def test_frozen_results_share_only_the_replies_that_are_still_the_same(study, rater, partner, by):
    def replies(scope):
        (results,) = scope.results(by=by)
        return [sitting.replies[0] for sitting in results.dataset.sittings]

    deal(one_question(study, ["11", "01"]), [rater, partner])
    rate_by_digits(study, rater, partner)
    case = decide_next(study, by, 0)
    snapshot = freeze(Scope(study), "Submitted", by=by)
    reopen(case, reason="A slip.", based_on=case_of(case).revision, by=by)
    decide_next(study, by, 1)
    live, frozen = replies(Scope(study)), replies(Scope(study, snapshot=snapshot))
    assert [[r.scores["score"].value for r in own] for own in (live, frozen)] == [[1, 1], [1, 0]]
    assert frozen[0] is live[0]
