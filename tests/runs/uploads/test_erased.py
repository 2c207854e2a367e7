"""Someone who was erased does not come back with a later export."""

import io

import pytest

from runs.erasure import erase_sitting
from runs.models import Sitting
from runs.sources import edit_run
from runs.uploads.uploads import plan_of
from tests.runs.portal.test_admission import whole_database
from tests.runs.uploads.uploading import answers, draft, remarks, upload
from tests.tomlab.backups.filling import study_file
from tomlab.backups.study_files import import_study
from tomlab.labs.audit import COMMAND

HEAD = "respondent,S1.1,S1.2,S2.1,S2.2\n"
FIRST = HEAD + "R_gone7,a,b,,\nP2,e,f,g,h\n"
LATER = HEAD + "R_gone7,a,b,c,d\nP2,e,f,g,h\nP3,i,j,k,l\n"
OWN_WORDS = "She thinks that her brother has hidden it under the old sofa"


def erase(label):
    erase_sitting(Sitting.objects.get(label=label), by=COMMAND)


def test_a_later_export_leaves_them_out_and_says_so_without_their_id(test):
    upload(test, FIRST)
    erase("R_gone7")
    later = upload(test, LATER)
    assert list(answers(test)) == ["P2", "P3"]
    assert "Left out 1 participant who was erased" in remarks(later)
    assert "R_gone7" not in whole_database()


def test_they_stay_out_when_their_run_went_with_them(test):
    upload(test, HEAD + "R_gone7,a,b,,\n")
    erase("R_gone7")
    upload(test, LATER)
    assert list(answers(test)) == ["P2", "P3"]


def test_they_stay_out_of_a_renamed_run(test):
    upload(test, FIRST)
    erase("R_gone7")
    edit_run(test.runs.get(), source="Adults", kind="", factors={"wave": "1"}, by=COMMAND)
    upload(test, LATER, "Adults", factors={"wave": "1"})
    assert list(answers(test)) == ["P2", "P3"]


def test_another_source_s_namesake_with_the_same_short_answers_is_someone_else(test):
    upload(test, FIRST)
    erase("R_gone7")
    upload(test, FIRST, "Children")
    assert list(answers(test, "Children")) == ["R_gone7", "P2"]


def test_they_stay_out_of_a_moved_study_under_another_secret_key(test, study, settings):
    """An id that is an address becomes a code, which is another on every site."""
    coded = HEAD + f"ann@example.org,{OWN_WORDS},b,c,d\n"
    upload(test, coded + "R_gone7,a,b,,\n")
    for label in answers(test):
        erase(label)
    content, settings.SECRET_KEY = study_file(study), "another site's"
    copy, _ = import_study(io.BytesIO(content), "a.tomlab-study", by=COMMAND)
    plan = plan_of(draft(copy.tests.get(), coded + LATER.removeprefix(HEAD)))
    assert [new.key.label for new in plan.new] == ["P2", "P3"]


@pytest.mark.parametrize("name", ["answers.csv", "later.csv"])
def test_a_row_without_an_id_is_known_by_its_place_and_answers(test, name):
    first = "S1.1,S1.2,S2.1,S2.2\na,b,c,d\ne,f,g,h\n"
    upload(test, first)
    erase("1")
    upload(test, {name: first + "i,j,k,l\na,b,c,d\n"})  # the last is a newcomer who answers alike
    assert list(answers(test).values()) == [list("efgh"), list("ijkl"), list("abcd")]


def test_another_file_that_merely_begins_alike_loses_nobody(test):
    upload(test, "S1.1,S1.2,S2.1,S2.2\na,b,c,d\ne,f,g,h\n")
    erase("1")
    upload(test, {"other.csv": "S1.1,S1.2,S2.1,S2.2\na,b,c,d\ni,j,k,l\n"})
    assert len(answers(test)) == 3
