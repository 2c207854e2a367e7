import json
import zlib

import pytest

from runs.models import DraftTables, Sitting, Source
from tests.runs.uploads.uploading import (
    answers,
    as_csv,
    draft,
    problems,
    remarks,
    upload,
    with_questions,
    workbook,
)

WHERE, WHY = "Where will Mira look?", "Why does she look there?"
QUALTRICS = [
    line.split(",")
    for line in (
        "StartDate,Status,IPAddress,Finished,ResponseId,RecipientLastName,RecipientEmail,"
        "LocationLatitude,Q1,Q7,Q8,contact",
        f"Start,Type,IP,Done,ID,Last,Mail,Lat,I agree,{WHERE},{WHY},Stay in touch?",
        ",".join(["{'ImportId': 'x'}"] * 12),
        "2024-01-01,1,,1,R_0,,,,1,trying,it,",
        "2024-01-02,0,192.0.2.7,1,R_1,Quux,q@example.org,48.137,1,box,-99,z@example.org",
        "2024-01-03,0,192.0.2.8,0,R_2,,,,1,bag,,",
    )
]


@pytest.fixture
def test(study):
    return with_questions(study, {"A": {"1": WHERE, "2": WHY}})


def finished():
    return {sitting.label: sitting.factors.get("finished") for sitting in Sitting.objects.all()}


def test_qualtrics_loses_its_header_rows_and_previews_and_marks_the_unfinished(test):
    made = upload(test, as_csv(QUALTRICS), empty_means_blank=True)
    assert answers(test) == {"R_1": ["box", "<blank>"], "R_2": ["bag", "<missing>"]}
    assert finished() == {"R_1": "yes", "R_2": "no"}
    assert "Left out rows 2, 3: further header rows." in remarks(made)
    assert "Left out row 4: a preview" in remarks(made)
    assert Source.objects.get().kind == "people"


def test_identifiers_do_not_even_reach_the_draft(test):
    draft(test, as_csv(QUALTRICS))
    held = zlib.decompress(DraftTables.objects.get().packed).decode()
    assert "box" in held
    assert not [secret for secret in ("192.0.2", "Quux", "@example", "48.137") if secret in held]


def test_an_identifier_cannot_be_chosen_as_an_attribute(test):
    said = problems(test, as_csv(QUALTRICS), columns={"RecipientEmail": "attribute"})
    assert "does not store e-mail addresses" in said


@pytest.mark.parametrize("header", ["Name", "respondent"])
def test_respondents_known_only_by_an_identifier_get_a_lasting_code(test, header):
    content = f"{header},A.1\nq@example.org,box\n"
    upload(test, content)
    upload(test, content + "z@example.org,bag")
    assert [texts[0] for texts in answers(test).values()] == ["box", "bag"]
    assert "example" not in str(answers(test))


def test_a_longer_export_adds_only_the_new_people_and_reports_what_changed(test):
    upload(test, as_csv(QUALTRICS))
    later = [*QUALTRICS[:5], [*QUALTRICS[5][:9], "tin", "", ""]]
    made = upload(test, as_csv([*later, [*later[5][:4], "R_3", *later[5][5:]]]))
    assert {label: texts[0] for label, texts in answers(test).items()} == {
        "R_1": "box",
        "R_2": "bag",
        "R_3": "tin",
    }
    assert (made.report["sittings"], made.report["already_stored"]) == (1, 2)
    assert "1 answer differs from what is stored" in remarks(made)
    assert "R_2 (A.1)" in remarks(made)
    assert "tin" not in json.dumps(made.report).replace("sitting", "")


def test_legacy_qualtrics_names_its_columns_in_the_second_row(test):
    rows = [["V1", "V7", "V10", "Q1"], ["ResponseID", "Status", "Finished", WHERE]]
    upload(test, as_csv([*rows, ["R_1", "0", "1", "box"]]))
    assert (answers(test), finished()) == ({"R_1": ["box", "<missing>"]}, {"R_1": "yes"})


@pytest.mark.parametrize("labels", [[], [["Interview number", "Mode", "Where", "Why", "Done"]]])
def test_sosci_is_read_from_utf16_with_or_without_labels(test, labels):
    rows = [["7", "interview", "Küche", "-9", "1"], ["8", "pretest", "x", "y", "1"]]
    content = as_csv([["CASE", "MODE", "A_01", "A_02", "FINISHED"], *labels, *rows], "\t")
    upload(test, content.encode("utf-16"))
    assert answers(test) == {"7": ["Küche", "<blank>"]}


def test_limesurvey_counts_those_without_a_date_as_unfinished(test):
    header = ["id. Response ID", "submitdate. Date submitted", f"G1Q1. {WHERE}", "G1Q1Time. Time"]
    upload(test, as_csv([header, ["3", "2024-01-01", "box", "4"], ["6", "", "", ""]]))
    assert answers(test) == {"3": ["box", "<missing>"], "6": ["<missing>", "<missing>"]}
    assert finished() == {"3": "yes", "6": "no"}


def test_redcap_counts_only_the_form_with_the_questions(test):
    upload(test, "kid,age,intake_complete,a_1,a_2,story_complete\n1,9,0,box,so,2\n2,8,2,bag,,0")
    assert finished() == {"1": "yes", "2": "no"}


def test_google_forms_respondents_are_known_by_their_time(test):
    rows = [["Timestamp", WHERE + " ", WHY], ["1/2/2024 9:00:01", "box", "so"]]
    upload(test, as_csv(rows))
    upload(test, as_csv([*rows, ["1/2/2024 9:00:01", "bag", "thus"]]))
    assert list(answers(test).values()) == [["box", "so"], ["bag", "thus"]]


def test_microsoft_forms_keeps_the_id_and_not_the_name(test):
    header = ["ID", "Start time", "Completion time", "Email", "Name", WHERE, WHY]
    row = ["2", "9:00", "9:05", "q@example.org", "Quux", "box", "so"]
    made = upload(test, {"form.xlsx": workbook({"Sheet1": [header, row]})})
    assert answers(test) == {"2": ["box", "so"]}
    assert 'Left out column "Name": tomlab never stores names.' in remarks(made)


def trials(rt, *replies, **added):
    return [
        {"rt": rt, "trial_type": "survey-text", "trial_index": index, "response": reply, **added}
        for index, reply in enumerate(replies)
    ]


def test_jspsych_files_without_ids_are_one_respondent_each(test):
    first, second = (json.dumps(trials(rt, {"A.1": "box"}, {"A.2": "007"})) for rt in (812, 977))
    upload(test, {"data.json": first})
    upload(test, {"data.json": second, "copy.json": first})
    assert list(answers(test).values()) == [["box", "007"], ["box", "007"]]


def test_joined_jspsych_trials_are_split_by_subject_and_named_by_story(test):
    joined = [
        *trials(1, {"Q0": "box", "Q1": "so"}, subject_id="s1", story_id="A", group="young"),
        *trials(2, {"Q0": "bag", "Q1": "thus"}, subject_id="s2", story_id="A", group="old"),
    ]
    upload(test, {"all.json": json.dumps(joined)}, columns={"group": "attribute"})
    assert answers(test) == {"s1": ["box", "so"], "s2": ["bag", "thus"]}
    assert [sitting.factors["group"] for sitting in Sitting.objects.all()] == ["young", "old"]


def test_unnamed_jspsych_answers_can_be_mapped_in_their_order(test):
    content = json.dumps(trials(1, {"Q0": "box"}, {"Q0": "so"}))
    upload(test, {"one.json": content}, columns={"Q0": "A.1", "Q0 (2)": "A.2"})
    assert list(answers(test).values()) == [["box", "so"]]
