from datetime import timedelta

import pytest
from django.utils import timezone

from runs import cleanup
from runs.models import DraftTables, ImportedTotal, Response, Run, Sitting, Source, Upload
from runs.overview import visible_runs
from runs.uploads import uploads
from runs.uploads.undo import undo_upload
from scoring.rating.cards import Pick
from scoring.rating.rounds import RoundOptions, open_round
from tests import making
from tests.runs.uploads.uploading import WIDE, answers, draft, problems, remarks, upload, workbook
from tomlab.errors import ConflictError
from tomlab.jobs.leases import shutting_down, work
from tomlab.jobs.workers import do_upkeep
from tomlab.labs.audit import COMMAND

STORIES = "ID,Answer 1,Score 1,Answer 2\nS1,a,1,b\nS2,c,0,d"
BOTH = {"P1": list("abcd"), "P2": list("efgh")}


def is_empty():
    return not any(model.objects.exists() for model in (Response, Sitting, Run, Source))


@pytest.fixture
def midway(monkeypatch):
    """Have something happen once, after the first sitting is staged."""
    monkeypatch.setattr(uploads, "_ROWS_PER_TRANSACTION", 1)
    monkeypatch.setattr(uploads, "_ROWS_IN_A_CROWD", 1)

    def arrange(event):
        pending = [event]
        monkeypatch.setattr(uploads, "let_others_write", lambda: pending and pending.pop()())

    return arrange


def test_the_same_upload_again_adds_nothing(test):
    upload(test, WIDE)
    again = upload(test, {"renamed.csv": WIDE})
    assert (again.report["sittings"], again.report["already_stored"]) == (0, 2)
    assert answers(test) == BOTH


def test_identical_files_are_different_repetitions_but_only_once(test):
    files = {"m_3.csv": STORIES, "m_1.csv": STORIES, "other.csv": STORIES}
    upload(test, files, "Model")
    for name in files:
        upload(test, {name: STORIES}, "Model")
    assert list(answers(test)) == ["3", "1", "2"]


def test_a_stated_repetition_decides_whatever_the_file_is_called(test):
    for repetition in (1, 2, 2):
        upload(test, STORIES, "Model", repetition=repetition)
    assert list(answers(test)) == ["1", "2"]


def test_an_edited_file_without_ids_is_reported_and_not_counted_twice(test):
    upload(test, STORIES)
    assert "another repetition" in remarks(upload(test, STORIES.replace("a,1", "z,1")))
    assert answers(test) == {"1": list("abcd")}


def test_sources_and_repetitions_come_from_the_files_names(test):
    names = ["ToM_responses_big-4_1.csv", "ToM_responses_big-4_2.csv", "ToM_responses_tiny-003.csv"]
    upload(test, dict.fromkeys(names, STORIES), "", kind="model")
    stored = Sitting.objects.values_list("run__source__label", "label")
    assert list(stored) == [("big-4", "1"), ("big-4", "2"), ("tiny-003", "1")]


@pytest.mark.parametrize(
    "files",
    [
        {"Anna_Meier.csv": STORIES},
        {"Anna_Meier.csv": "id,S1.1\nP1,a"},
        {"Anna_Meier_1.csv": STORIES, "Anna_Meier_2.csv": STORIES},
        {"Anna_Meier.csv": "id,repetition,S1.1\nP1,1,a\nP1,2,b"},
        {"Anna_Meier.csv": "repetition,S1.1\n1,a\n2,b"},
        {"Anna_Meier.csv": "id,S1.1\nP9,a", "Adults.csv": WIDE},
        {"book.xlsx": workbook({"Anna Meier": [["Left", "Right", "Above", "Below"]]})},
    ],
)
def test_one_respondent_s_file_needs_a_source_unless_it_is_a_model_s(test, files):
    refusal = problems(test, files, "")
    assert "Name the source" in refusal
    assert "Anna" not in refusal
    assert not problems(test, files, "Pupils")
    assert not problems(test, files, "", kind="model")


@pytest.mark.parametrize(
    "files",
    [
        {"Adults.csv": "S1.1,S1.2\na,b\nc,d"},
        {"Adults_1.csv": "id,S1.1\nP1,a", "Adults_2.csv": "id,S1.1\nP2,b"},
        {"Anna_Meier.csv": "id,source,S1.1\nP1,Adults,a"},
    ],
)
def test_a_file_of_several_people_or_with_its_own_source_needs_none(test, files):
    assert upload(test, files, "").report["sources"] == ["Adults"]


def test_one_source_has_one_run_for_each_set_of_factors(test):
    for repetition, prompt in ((1, "short"), (2, "short"), (1, "long")):
        upload(test, STORIES, repetition=repetition, factors={"prompt": prompt})
    runs = {run.factors["prompt"]: run.sittings.count() for run in Run.objects.all()}
    assert runs == {"short": 2, "long": 1}


def test_files_with_halves_of_a_test_are_joined_unless_they_disagree(test):
    first = "id,S1.1,S1.2\nP1,a,b"
    assert "differ in S1.1" in problems(test, {"a.csv": first, "b.csv": "id,S1.1\nP1,z"})
    upload(test, {"a.csv": first, "b.csv": "id,S2.1,S2.2\nP1,c,d"})
    assert answers(test) == {"P1": list("abcd")}


def test_nothing_is_visible_until_the_end(test, midway):
    seen = []
    midway(lambda: seen.extend([Sitting.objects.count(), answers(test), *visible_runs(test.study)]))
    upload(test, WIDE)
    assert seen == [1, {}]
    assert answers(test) == BOTH
    assert not DraftTables.objects.exists()


def test_a_cancelled_upload_leaves_nothing_and_can_be_confirmed_again(test, midway):
    made = draft(test, WIDE)
    midway(lambda: cleanup.cancel_upload(made, by=COMMAND))
    work(uploads.confirm_upload(made, by=COMMAND).pk)
    assert is_empty()
    work(uploads.confirm_upload(made, by=COMMAND).pk)
    assert answers(test) == BOTH


def test_a_failure_midway_leaves_nothing(test, midway):
    midway(lambda: 1 / 0)
    job = uploads.confirm_upload(draft(test, WIDE), by=COMMAND)
    work(job.pk)
    job.refresh_from_db()
    assert job.state == "failed"
    assert is_empty()


def test_a_job_that_a_shutdown_interrupted_stores_everything_once(test, midway):
    midway(shutting_down.set)
    job = uploads.confirm_upload(draft(test, WIDE), by=COMMAND)
    try:
        work(job.pk)
    finally:
        shutting_down.clear()
    assert (Sitting.objects.count(), answers(test)) == (1, {})
    work(job.pk)
    assert (Sitting.objects.count(), answers(test)) == (2, BOTH)


def test_two_uploads_of_the_same_people_at_once_store_them_once(test, midway):
    midway(lambda: upload(test, WIDE))
    assert upload(test, WIDE + "P3,i,j,k,l").report["sittings"] == 1
    assert (Sitting.objects.count(), Response.objects.count()) == (3, 12)


def test_confirming_twice_starts_one_job(test):
    made = draft(test, WIDE)
    assert uploads.confirm_upload(made, by=COMMAND) == uploads.confirm_upload(made, by=COMMAND)


def test_undoing_removes_only_what_that_upload_added(test):
    first = upload(test, WIDE)
    second = upload(test, WIDE + "P3,i,j,k,l")
    totals = upload(test, "respondent,total\nP1,3")
    for made in (totals, second, second):
        undo_upload(made, by=COMMAND)
    assert answers(test) == BOTH
    assert not ImportedTotal.objects.exists()
    undo_upload(first, by=COMMAND)
    assert is_empty()


def test_a_draft_is_dropped_after_a_day(test):
    draft(test, WIDE)
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    fresh = draft(test, WIDE)
    assert [tables.upload for tables in DraftTables.objects.all()] == [fresh]


def test_an_old_draft_goes_although_nobody_opens_its_study(test):
    old, fresh = draft(test, WIDE), draft(test, STORIES)
    Upload.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(hours=25))
    do_upkeep()
    assert [tables.upload for tables in DraftTables.objects.all()] == [fresh]


def test_the_job_follows_the_plan_that_was_checked(test, monkeypatch):
    job = uploads.confirm_if_sound(draft(test, WIDE), by=COMMAND)
    monkeypatch.delattr(uploads, "make_plan")
    work(job.pk)
    assert answers(test) == BOTH


def test_the_job_plans_anew_if_the_study_has_changed_since_the_check(test):
    job = uploads.confirm_if_sound(waiting := draft(test, WIDE), by=COMMAND)
    upload(test, WIDE, factors={"wave": "2"})
    work(job.pk)
    waiting.refresh_from_db()
    assert waiting.report["joined"] == 2


def test_queries_do_not_grow_with_the_rows(test, django_assert_max_num_queries):
    content = WIDE + "".join(f"Q{number},a,b,c,d\n" for number in range(100))
    with django_assert_max_num_queries(75):
        upload(test, content)


def test_a_longer_file_without_ids_adds_only_its_new_rows_under_any_name(test):
    content = "S1.1,S1.2,S2.1,S2.2\na,b,c,d\ne,f,g,h\n"
    upload(test, {"monday.csv": content})
    upload(test, {"friday.csv": content + "a,b,c,d"})
    assert answers(test) == {"1": list("abcd"), "2": list("efgh"), "3": list("abcd")}


def test_another_group_that_shares_a_row_is_not_taken_for_the_first(test):
    upload(test, {"class a.csv": "S1.1\nyes\nno\nyes"})
    upload(test, {"class b.csv": "S1.1\nyes\nyes\nyes"})
    assert len(answers(test)) == 6


def test_a_file_that_may_be_a_copy_is_stored_with_a_warning(test):
    upload(test, STORIES)
    assert "exactly the answers of a stored one" in remarks(upload(test, {"copy.csv": STORIES}))
    assert "exactly the answers" not in remarks(upload(test, {"model_7.csv": STORIES}))


HALF = "respondent,finished,S1.1,S1.2,S2.1,S2.2\nP1,no,a,,,"
WHOLE = "respondent,finished,S1.1,S1.2,S2.1,S2.2\nP1,yes,changed,b,c,"


def test_gaps_are_filled_only_on_request_and_undoing_opens_them_again(test):
    before = {"P1": ["a", "<missing>", "<missing>", "<missing>"]}
    upload(test, HALF)
    assert "stored as missing for P1" in remarks(upload(test, WHOLE))
    assert answers(test) == before
    made = upload(test, WHOLE, fill_gaps=True, empty_means_blank=True)
    assert answers(test) == {"P1": ["a", "b", "c", "<blank>"]}
    assert Sitting.objects.get().factors == {"finished": "yes"}
    undo_upload(made, by=COMMAND)
    assert (answers(test), Sitting.objects.get().factors) == (before, {"finished": "no"})


def test_a_gap_on_a_card_that_raters_have_is_not_filled(study, rater):
    test = making.small_test(study, "faux-pas-child", kinds=["faux pas"])
    upload(test, "id,S1.1,S1.2\nP1,yes,")
    open_round(
        study=study,
        picks=[Pick(test, test.runs.all())],
        raters=[rater],
        options=RoundOptions(overlap=0),
        by=COMMAND,
    )
    assert "gaps of P1 stay" in remarks(upload(test, "id,S1.1,S1.2\nP1,yes,Ann", fill_gaps=True))
    assert answers(test)["P1"][1] == "<missing>"


def test_attributes_can_be_added_later_but_not_changed(test):
    both = {"age": "attribute", "group": "attribute"}
    upload(test, "id,age,group,S1.1\nP1,30,old,a", columns={"age": "attribute"})
    made = upload(test, "id,age,group,S1.1\nP1,31,old,a", columns=both)
    assert Sitting.objects.get().factors == {"age": "30", "group": "old"}
    assert "attributes of P1 differ" in remarks(made)
    undo_upload(made, by=COMMAND)
    assert Sitting.objects.get().factors == {"age": "30"}


def test_an_upload_that_a_round_holds_cannot_be_undone(test, rater):
    made = upload(test, WIDE)
    picks = [Pick(test, test.runs.all())]
    open_round(
        study=test.study, picks=picks, raters=[rater], options=RoundOptions(overlap=0), by=COMMAND
    )
    with pytest.raises(ConflictError, match="A round holds"):
        undo_upload(made, by=COMMAND)
    assert answers(test) == BOTH


def test_a_draft_of_many_cells_and_files_is_read_back_whole(test):
    many = WIDE + "".join(f'Q{number},"a, ""b""",ü,[c],d{number}\n' for number in range(5000))
    made = draft(test, {"many.csv": many, "few.csv": WIDE})
    tables = [part.table for part in uploads.parts_of(Upload.objects.get(pk=made.pk))]
    assert [len(table.rows) for table in tables] == [5002, 2]
    last = tables[0].rows[-1]
    assert (last.number, last.cells) == (5003, ["Q4999", 'a, "b"', "ü", "[c]", "d4999"])
