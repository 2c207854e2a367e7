import io

import pytest
from django.db import OperationalError, connection

from runs import people
from runs.erasure import erase_sitting
from runs.models import Participant, Person, Sitting
from runs.sources import edit_run
from runs.uploads.undo import undo_upload
from runs.uploads.uploads import plan_of, summary
from tests import making
from tests.cutting import restart
from tests.privacy.markers import found_in
from tests.runs.portal.taking import Visitor, online_run
from tests.runs.uploads.uploading import draft
from tests.tomlab.backups.filling import everything_stored, study_file, upload
from tomlab.backups.study_files import import_study
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND


@pytest.fixture
def tests(study):
    return [making.small_test(study, kinds=[""], name=name) for name in "ABC"]


def rows(*ids, head="respondent"):
    return f"{head},S1.1,S1.2\n" + "".join(f"{one},says {at},more\n" for at, one in enumerate(ids))


def store(test, content, source="Pupils", **choices):
    upload(test, content, source, kind="people", **choices)


def who_is_who(study):
    return sorted(
        (person.code, *(f"{s.run.test.name}:{s.label}" for s in person.own_sittings))
        for person in people.people_of(study)
    )


def from_panel(portal, panel_id):
    return Visitor(f"{portal.path}?PROLIFIC_PID={panel_id}")


def test_an_id_joins_within_a_source_however_a_spreadsheet_spelt_it(study, tests):
    store(tests[0], rows("k1", "007"))
    waiting = draft(tests[1], rows("7", "K1", "K2"), "Pupils")
    report = plan_of(waiting).report()
    assert report["joined"] == 2 and "earlier uploads: 2 people." in summary(report)
    store(tests[1], rows("7", "K1", "K2"))
    store(tests[2], rows("k1"), "Teachers")
    assert who_is_who(study) == [
        ("007", "A:007", "B:7"),
        ("K2", "B:K2"),
        ("k1", "A:k1", "B:K1"),
        ("k1", "C:k1"),
    ]


@pytest.mark.parametrize("content", ["S1.1,S1.2\na,b\nc,d\n", rows(1, 2, head="repetition")])
def test_rows_without_an_id_join_nobody(study, tests, content):
    for test in tests[:2]:
        store(test, content)
    assert who_is_who(study) == [("1", "A:1"), ("1 (2)", "B:1"), ("2", "A:2"), ("2 (2)", "B:2")]


def test_a_surveys_case_numbers_join_only_within_that_survey(study, tests):
    survey = "CASE,FINISHED,S1.1,S1.2\n1,1,a,b\n"
    store(tests[0], survey)
    store(tests[1], survey)
    store(tests[2], "CASE,FINISHED,TIME_SUM,S1.1,S1.2\n1,1,30,c,d\n")
    assert who_is_who(study) == [("1", "A:1", "B:1"), ("1 (2)", "C:1")]


def test_people_follow_a_run_to_its_source_and_go_with_their_upload(study, tests):
    store(tests[0], rows("K1"))
    store(tests[1], rows("K1"), "second file")
    run = tests[1].runs.get()
    edit_run(run, source="Pupils", kind="people", factors={}, by=COMMAND)
    assert who_is_who(study) == [("K1", "A:K1", "B:K1")]
    edit_run(run, source="A model", kind="model", factors={}, by=COMMAND)
    assert who_is_who(study) == [("K1", "A:K1")]
    undo_upload(tests[0].uploads.get(), by=COMMAND)
    assert not Person.objects.exists()


@pytest.mark.parametrize("goes_away", [False, True])
def test_someone_known_by_name_is_stored_once_wherever_the_study_goes(
    study, tests, settings, goes_away
):
    content = rows("anna@example.org", "ben@example.org", head="email")
    store(tests[0], content)
    file = io.BytesIO(study_file(study, with_panel_ids=goes_away))
    if goes_away:
        settings.SECRET_KEY = "the key of another installation, or of one that was set up again"
    copy, _ = import_study(file, "file", name="Copy", by=COMMAND)
    for home in (study, copy):
        for name in "AB":
            store(home.tests.get(name=name), content)
        assert [len(sittings) for _, *sittings in who_is_who(home)] == [2, 2]
    assert len(people.people_of(copy, "Anna@example.org")) == 1
    assert "example.org" not in repr(everything_stored())


def test_another_lab_can_neither_test_a_name_nor_store_its_bearer_twice(study, tests, settings):
    content = rows("anna@example.org", "ben@example.org", head="email")
    store(tests[0], content)
    store(tests[0], rows("T1"), "Teachers")
    file = study_file(study)
    assert not found_in(file, {"salt": study.salt})
    settings.SECRET_KEY = "the key of another lab"
    copy, _ = import_study(io.BytesIO(file), "file", name="Copy", by=COMMAND)
    assert not people.people_of(copy, "anna@example.org")
    first, second, _ = copy.tests.all()
    for test in (first, second):
        assert "stored twice" in plan_of(draft(test, content, "Pupils")).problems[0]
    store(second, rows(people.coded_id("anna@example.org", study)))
    store(second, content, "Teachers")
    assert sorted(len(sittings) for _, *sittings in who_is_who(copy)) == [1, 1, 1, 1, 2]


def test_a_panel_id_keeps_its_code_condition_and_language_in_a_later_run(study):
    plan = {
        "access": "panel",
        "languages": ["en", "de"],
        "assign_language": True,
        "conditions": [{"name": name} for name in "abc"],
    }
    first, second = (
        online_run(making.small_test(study, name=name, languages=("en", "de")), **plan)
        for name in "AB"
    )

    def given(portal, ids):
        found = {one: from_panel(portal, one).agree().participant for one in ids}
        return {one: (p.label, p.condition, p.language) for one, p in found.items()}

    assert given(first, "uvwxyz") == given(second, "zxvuwy")
    assert given(second, ["new"])["new"][0] == "P007" and Person.objects.count() == 7


@pytest.mark.parametrize("leaving_from", [0, 1])
def test_withdrawing_erases_every_sitting_and_bars_the_id_from_other_tests(
    study, tests, leaving_from
):
    portals = [online_run(test, access="panel") for test in tests[:2]]
    from_panel(portals[0], "stays").start().finish("of someone else")
    visitors = [from_panel(one, "zqpanelqz").start().finish("zqonlineqz") for one in portals]
    visitor, code = visitors[leaving_from], visitors[0].participant.personal_code
    store(tests[2], "prolific_pid,S1.1,S1.2\nzqpanelqz,zqpaperqz,b\nother,c,d\n")
    assert people.join_by_id(study, list(study.sources.all()), by=COMMAND) == 1
    assert repr(everything_stored()).count("zq") > 5
    visitor.open(f"{visitor.participant.path}withdraw/").send(code.lower())
    assert "Your answers are deleted" in visitor.text
    stored = repr(everything_stored())
    assert not [word for word in ("zqpanelqz", "zqonlineqz", "zqpaperqz") if word in stored]
    assert (Person.objects.count(), Sitting.objects.count(), Participant.objects.count()) == (
        2,
        2,
        1,
    )
    store(tests[0], rows("zqpanelqz", "other", head="prolific_pid"))
    assert Person.objects.count() == 2


def test_knowing_a_panel_id_neither_shows_nor_erases_what_its_owner_answered(study, tests):
    first, second = (online_run(test, access="panel") for test in tests[:2])
    owner = from_panel(first, "known").start().finish("zqownqz").participant
    store(tests[2], rows("known", head="prolific_pid"))
    assert people.join_by_id(study, list(study.sources.all()), by=COMMAND) == 1
    stranger = from_panel(second, "known").start().finish()
    own = stranger.participant
    seen = "".join(
        stranger.open(own.path + page).text for page in ("", "information/", "withdraw/")
    )
    assert not [x for x in (owner.personal_code, owner.key, owner.code, "zqownqz") if x in seen]
    assert "Nothing has been deleted" in stranger.send(own.personal_code).text
    assert Sitting.objects.count() == 3
    assert "is still stored" in stranger.send("").text
    assert [s.run.test.name for s in owner.person.sittings.all()] == ["A", "C"]


def test_a_condition_holds_although_a_persons_first_run_had_none(tests):
    conditions = [{"name": name} for name in "abcdef"]
    plain = online_run(tests[0], access="panel")
    later = [online_run(test, access="panel", conditions=conditions) for test in tests[1:]]
    _, second, third = (
        {one: from_panel(portal, one).agree().participant.condition for one in "uvwxyz"}
        for portal in (plain, *later)
    )
    assert second == third


def test_a_panel_id_joins_online_runs_of_two_sources(study, tests):
    for test, source, ids in ((tests[0], "Spring", "ab"), (tests[1], "Autumn", "Bc")):
        portal = online_run(test, source, access="panel")
        for one in ids:
            from_panel(portal, one).agree()
    assert people.join_by_id(study, list(study.sources.all()), by=COMMAND) == 1
    assert ("P002", "A:P002", "B:P001") in who_is_who(study) and Person.objects.count() == 3
    # They bring the number that is next in that source to its next run.
    later = online_run(tests[2], "Autumn", access="panel")
    Person.objects.filter(code="P002", sittings__run__test=tests[0]).update(code="P003")
    assert [from_panel(later, one).agree().participant.label for one in "bd"] == ["P003", "P004"]


def test_erasing_one_sitting_erases_the_person(study, tests):
    for test in tests[:2]:
        store(test, rows("K1", "K2"))
    erase_sitting(Sitting.objects.filter(label="K1").last(), by=COMMAND)
    assert who_is_who(study) == [("K2", "A:K2", "B:K2")]


def test_an_erasure_that_is_cut_off_between_two_tests_is_finished(study, tests):
    def dying(execute, sql, *rest):
        if sql.startswith('DELETE FROM "runs_sitting"') and Sitting.objects.count() < 4:
            raise OperationalError
        return execute(sql, *rest)

    for test in tests[:2]:
        store(test, rows("K1", "K2"))
    with connection.execute_wrapper(dying), pytest.raises(OperationalError):
        erase_sitting(Sitting.objects.filter(label="K1").last(), by=COMMAND)
    assert Sitting.objects.filter(label="K1").count() == 1
    restart()
    assert who_is_who(study) == [("K2", "A:K2", "B:K2")]


def test_a_lead_joins_an_upload_to_online_participants_and_parts_them_again(study, tests):
    portal = online_run(tests[0])
    _, second = (Visitor(portal.path).start().finish().participant for _ in range(2))
    store(tests[1], rows("p001", second.code, "P003"))
    assert len(who_is_who(study)) == 5
    assert people.join_by_id(study, list(study.sources.all()), by=COMMAND) == 2
    store(tests[2], rows("P001"))
    assert who_is_who(study) == [
        ("P001", "A:P001", "B:p001", "C:P001"),
        ("P002", "A:P002", f"B:{second.code}"),
        ("P003", "B:P003"),
    ]
    parted = people.part(second.sitting, by=COMMAND)
    assert list(parted.participations.all()) == [second]
    assert {("P002", "A:P002"), (second.code, f"B:{second.code}")} < set(who_is_who(study))


def test_an_id_that_two_online_participants_have_joins_nobody(study, tests):
    for test, source in zip(tests[:2], ("Adults", "Children"), strict=True):
        Visitor(online_run(test, source).path).start()
    store(tests[2], rows("P001"))
    assert people.same_ids(study, list(study.sources.all())) == []
    with pytest.raises(InputError, match="at least two"):
        people.join_people(study, [Person.objects.first().pk, 10**9], by=COMMAND)
