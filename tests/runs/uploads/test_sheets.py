import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from runs.cleanup import discard_draft
from runs.definitions import revisions
from runs.definitions.outlines import fingerprint, outline_of
from runs.models import ImportedTotal, Response, Run, Test, Upload, Wording
from runs.uploads import sheets, uploads
from runs.uploads.parts import checked_choices
from scoring.models import Decision, Rating
from tests import making
from tests.runs.uploads.test_views import send
from tests.runs.uploads.uploading import answers, remarks, upload
from tomlab.errors import InputError
from tomlab.jobs.leases import work
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import Study

LONG = "child,item,answer,score\nP1,1,a,2\nP1,2,b,0\nP2,1,c,1\nP2,2,d,2\n"
TOLD, ASKED = "Ada hides the red ball.", "Where will Ben look?"


def sheet(study, content, filename="pupils.csv", **choices):
    files = [(filename, content.encode())]
    return sheets.receive_sheet(study, "", files, checked_choices(**choices), by=COMMAND)


def stored(study, content, filename="pupils.csv", **choices):
    made = sheet(study, content, filename, **choices)
    assert uploads.plan_of(made).problems == []
    work(uploads.confirm_upload(made, by=COMMAND).pk)
    return Upload.objects.get(pk=made.pk)


def questions(test):
    return {
        f"{story.id}.{asked.id}": (story.text[code], worded.text, worded.key)
        for story in outline_of(test).stories
        for asked in story.questions
        for code, worded in asked.wordings.items()
    }


@pytest.mark.parametrize(
    ("content", "expected", "given"),
    [
        (
            LONG,
            {"1.1": ("", "Question 1", ""), "2.1": ("", "Question 2", "")},
            {"P1": ["a", "b"], "P2": ["c", "d"]},
        ),
        (
            f"ID,Question,Response\nP1,{ASKED},a\nP1,Why?,b\nP2,Why?,d\nP2,{ASKED},c\n",
            {"1.1": ("", ASKED, ""), "2.1": ("", "Why?", "")},
            {"P1": ["a", "b"], "P2": ["c", "d"]},
        ),
        (
            f"story,question,answer,model_output\n{TOLD},{ASKED},box,a\n{TOLD},Why?,he saw it,b\n"
            "Cem eats the last plum.,Why?,hunger,c\n",
            {
                "1.1": (TOLD, ASKED, "box"),
                "1.2": (TOLD, "Why?", "he saw it"),
                "2.1": ("Cem eats the last plum.", "Why?", "hunger"),
            },
            {"1": ["a", "b", "c"]},
        ),
        (
            "subject,age,S1_Q1,S1_Q2,S2_Q1,comments\nKey,,x,y,z,\nP1,7,a,b,c,was very tired today\n"
            "P2,8,d,e,f,\n",
            {
                "S1.1": ("", "Question S1.1", "x"),
                "S1.2": ("", "Question S1.2", "y"),
                "S2.1": ("", "Question S2", "z"),
            },
            {"P1": list("abc"), "P2": list("def")},
        ),
        (
            "id,What is your age?,Why?,Why did he send that email?,Why?\nP1,7,a,b,c\nP2,8,d,e,f\n",
            {
                "1.1": ("", "Why?", ""),
                "2.1": ("", "Why did he send that email?", ""),
                "3.1": ("", "Why?", ""),
            },
            {"P1": list("abc"), "P2": list("def")},
        ),
        (
            "ID,Description,Question 1,Answer 1,Correct answer 1,Question 2,Answer 2\n"
            f"A,{TOLD},{ASKED},a,box,Why?,b\nB,Cem eats the last plum.,Why?,c,,,\n",
            {
                "A.1": (TOLD, ASKED, "box"),
                "A.2": (TOLD, "Why?", ""),
                "B.1": ("Cem eats the last plum.", "Why?", ""),
            },
            {"1": list("abc")},
        ),
        (
            f"story,Q1,Q2\n{TOLD},a,b\nCem eats the last plum.,c,d\n",
            {
                f"{story}.{asked}": (text, f"Question {story}.{asked}", "")
                for story, text in enumerate([TOLD, "Cem eats the last plum."], 1)
                for asked in (1, 2)
            },
            {"1": list("abcd")},
        ),
        (
            "pid,film,response\nP1,cake,a\nP1,dog,b\nP2,cake,c\nP2,dog,d\n",
            {"cake.1": ("", "Question cake", ""), "dog.1": ("", "Question dog", "")},
            {"P1": ["a", "b"], "P2": ["c", "d"]},
        ),
        (
            f"pid,trial,response,belief question\nP1,1,a,{ASKED}\nP1,2,b,Why?\nP2,1,d,Why?\n"
            f"P2,2,c,{ASKED}\n",
            {"1.1": ("", ASKED, ""), "2.1": ("", "Why?", "")},
            {"P1": ["a", "b"], "P2": ["c", "d"]},
        ),
        (
            "pid,item,item_answers,response\nP1,1,box/bag,a\nP1,2,up/down,b\nP1,3,in/out,a\n"
            "P2,1,box/bag,b\nP2,2,up/down,b\nP2,3,in/out,a\n",
            {f"{n}.1": ("", f"Question {n}", "") for n in (1, 2, 3)},
            {"P1": list("aba"), "P2": list("bba")},
        ),
    ],
    ids=[
        "ids",
        "texts",
        "stories",
        "wide ids",
        "wide texts",
        "row per story",
        "bare",
        "unnamed column",
        "shuffled trials",
        "options beside",
    ],
)
def test_the_test_is_made_from_the_sheet(study, content, expected, given):
    test = stored(study, content).test
    assert (questions(test), answers(test)) == (expected, given)


def test_columns_that_are_said_to_hold_texts_need_no_ids_beside_them(study):
    content = f"pid,read,asked,response\nP1,{TOLD},{ASKED},a\nP1,{TOLD},Why?,b\n"
    test = stored(study, content, columns={"read": "story-text", "asked": "question-text"}).test
    assert questions(test) == {"1.1": (TOLD, ASKED, ""), "1.2": (TOLD, "Why?", "")}


def test_raters_may_stand_before_the_only_column_of_answers(study):
    made = stored(study, "Id,Grade,Score1,Score2,Writing\n1,2,0,1,Forgot.\n2,3,1,1,Moved.\n")
    assert (made.report["raters"], made.report["scores"]) == (2, 4)


def test_without_respondents_nobody_is_made_up_from_several_rows(study):
    made = stored(study, "question,answer\n1.1,a\n1.1,b\n1.2,c\n")
    assert answers(made.test) == {"1": ["a"], "2": ["b"], "3": ["c"]}
    assert "each row is a sitting of its own" in remarks(made)


@pytest.mark.parametrize(
    ("filename", "source"), [("Jo Bloggs.csv", "Respondent"), ("gpt-4.csv", "gpt-4")]
)
def test_one_respondents_file_names_the_source_only_after_a_model(study, filename, source):
    stored(study, "question,answer\n1,a\n2,b\n", filename)
    assert Run.objects.get().source.label == source


@pytest.mark.parametrize(
    ("scores", "scale", "levels"),
    [
        ("0 1", "", {0: "Wrong", 1: "Right"}),
        ("yes no", "", {0: "Wrong", 1: "Right"}),
        ("0 2", "", {0: "Wrong", 1: "Partly right", 2: "Right"}),
        ("2 4", "", {1: "1", 2: "2", 3: "3", 4: "4"}),
        ("0 10", "10,0,5", {0: "0", 5: "5", 10: "10"}),
        ("0.5 1", "", {0: "0", 1: "0.5", 2: "1"}),
        ("-1 1", "-1,0,1", {0: "-1", 1: "0", 2: "1"}),
        ("poor Good", "poor,fair,good", {0: "poor", 1: "fair", 2: "good"}),
    ],
)
def test_the_scheme_has_the_given_scale_or_else_the_sheets(study, scores, scale, levels):
    rows = "".join(f"P{n},1,a,{score}\n" for n, score in enumerate(scores.split()))
    made = stored(study, f"child,item,answer,score\n{rows}", scale=scale)
    assert {one.value: one.label for one in made.test.scheme.main_criterion.levels} == levels
    assert made.report["scores"] == 2


@pytest.mark.parametrize("content", ["id,item,answer\nP1,1,a\nP1,2,b\n", "Q1,Q2\na,b\n"])
def test_a_sheet_of_one_person_needs_no_source(study, content):
    stored(study, content, "Jo Bloggs.csv")
    assert Run.objects.get().source.label == "Respondent"


@pytest.mark.parametrize("scale", ["1", "0,1,1.0", "0,good", "0,5000", ",".join("abcdefghijkl")])
def test_an_impossible_scale_makes_no_test(study, scale):
    with pytest.raises(InputError, match="Scale"):
        sheet(study, LONG, scale=scale)
    assert not Test.objects.exists()


def test_a_story_its_question_and_key_are_added_under_the_stored_answers(study):
    test = stored(study, LONG).test
    before = list(Response.objects.values_list("pk", "wording", "text"))
    outline = outline_of(test).stories[0]
    version, worded = fingerprint(outline), outline.questions[0].wordings["en"]
    outline.text["en"], worded.text, worded.key = TOLD, ASKED, "box"
    revisions.change_story(test.stories.first(), outline, version=version, by=COMMAND)
    assert list(Response.objects.values_list("pk", "wording", "text")) == before
    answered = Response.objects.get(text="a").wording
    shown = answered.story_text.text, answered.text, answered.manuals.latest("revision").key
    assert shown == (TOLD, ASKED, "box")
    upload(test, "child,item,answer\nP3,1,e\nP3,2,f\n", "pupils")
    assert answers(test)["P3"] == ["e", "f"]


def test_what_tomlab_itself_asked_without_a_story_keeps_its_wording(study):
    test = stored(study, LONG).test
    Run.objects.update(method=Run.Method.API)
    outline = outline_of(test).stories[0]
    version, outline.text["en"] = fingerprint(outline), TOLD
    revisions.change_story(test.stories.first(), outline, version=version, by=COMMAND)
    assert Response.objects.get(text="a").wording.story_text.text == ""


def test_a_discarded_sheet_takes_its_test_along_unless_that_was_edited(study):
    untouched, edited = sheet(study, LONG), sheet(study, LONG, "other.csv")
    Wording.objects.filter(question__story__test=edited.test).update(text="Why?")
    for made in (untouched, edited):
        discard_draft(made, by=COMMAND)
    assert list(Test.objects.all()) == [edited.test]


def test_a_correction_in_the_preview_makes_the_test_anew(client_of, lead):
    client = client_of(lead)
    assert reverse("study-from-sheet") in client.get(reverse("home")).text
    file = SimpleUploadedFile("Year 4.csv", b"who,what,said\nP1,cake,a\nP1,dog,b\nP2,cake,c\n")
    preview = client.post(reverse("study-from-sheet"), {"files": file}, follow=True)
    columns = preview.context["shapes"][0].columns
    assert columns[1].sample == "cake · dog"
    said = dict(zip((c.field for c in columns), ("respondent", "question", "answer"), strict=True))
    said |= {"scale": "0,1,2,3", "language": "German"}
    preview = send(client, preview, **said)
    assert "The test has 2 questions, and the scale 0, 1, 2, 3." in preview.text
    waiting = send(client, preview, store="", **said | {"language": "de"})
    work(Job.objects.get().pk)
    test = Study.objects.get(name="Year 4").tests.get()
    assert answers(test) == {"P1": ["a", "b"], "P2": ["c", "<missing>"]}
    assert test.languages() == ["de"]
    onward = client.get(waiting.wsgi_request.get_full_path())
    assert onward.url == reverse("new-round", args=["year-4"], query={"test": test.pk})


def test_an_unreadable_sheet_leaves_no_study(client_of, lead):
    file = SimpleUploadedFile("paper.csv", b"%PDF-1.4")
    assert "is a PDF" in client_of(lead).post(reverse("study-from-sheet"), {"files": file}).text
    assert not Study.objects.filter(name="paper").exists()


def test_an_empty_study_offers_the_sheet(client_of, lead, study):
    assert reverse("new-sheet", args=[study.slug]) in client_of(lead).get(study.url).text


def test_two_studies_from_one_sheet_can_be_told_apart(client_of):
    client = client_of(making.user("first", is_admin=True))
    for _ in range(2):
        file = SimpleUploadedFile("pupils.csv", LONG.encode())
        client.post(reverse("study-from-sheet"), {"files": file})
    assert sorted(Study.objects.values_list("name", flat=True)) == ["pupils", "pupils (2)"]


def test_a_question_without_a_story_is_listed_by_its_own_name(client_of, lead, study):
    rows = b"respondent,question,answer,R1,R2\nP1,7,in the box,0,1\nP1,8,under it,1,1\n"
    client, sent = client_of(lead), {"files": SimpleUploadedFile("a.csv", rows), "confirm": "true"}
    client.post(f"/api/v1/studies/{study.slug}/sheets/", sent)
    work(Upload.objects.get().job_id)
    page = client.get(reverse("disagreements", args=[study.slug, study.tests.get().pk]))
    assert "<td>Question 7</td>" in page.text


def test_the_api_takes_a_sheet_and_corrects_it(client_of, lead, study):
    client, api = client_of(lead), f"/api/v1/studies/{study.slug}"
    file = SimpleUploadedFile("pupils.csv", LONG.encode())
    made = client.post(f"{api}/sheets/", {"files": file, "name": "Films"}).json()
    assert (made["state"], made["report"]["responses"]) == ("draft", 4)
    sent = {"scale": [0, 1, 2, 3], "columns": {"score": "ignore"}}
    made = client.patch(f"{api}/uploads/{made['id']}/", sent, "application/json").json()
    assert made["report"]["scores"] == 0
    assert study.tests.get(name="Films").scheme.main_criterion.values == (0, 1, 2, 3)


@pytest.mark.django_db
def test_the_command_makes_the_study_and_can_be_repeated(tmp_path, capsys):
    (path := tmp_path / "pupils.csv").write_text(LONG)
    call_command("import_sheet", path, "--study=New", "--dry-run")
    assert "Would store 4 responses in 2 sittings and 4 scores" in capsys.readouterr().out
    assert not Study.objects.exists()
    for expected in ("Stored 4 responses in 2 sittings and 4 scores from pupils.", "Nothing new."):
        call_command("import_sheet", path, "--study=New")
        assert expected in capsys.readouterr().out
    assert answers(Test.objects.get()) == {"P1": ["a", "b"], "P2": ["c", "d"]}


def test_a_refused_sheet_leaves_nothing(study, tmp_path):
    (path := tmp_path / "pupils.csv").write_text(LONG)
    with pytest.raises(InputError, match='"2" is not on the scale'):
        call_command("import_sheet", path, f"--study={study.slug}", "--scale=0,1")
    assert not Test.objects.exists()


def given(made):
    """Each imported rating: the answer's text, and the value by rater."""
    found = {}
    ratings = Rating.objects.filter(slot__card__test=made.test)
    whose = "submission__assignment__rater__label"
    for text, rater, value in ratings.values_list("slot__card__response__text", whose, "value"):
        found.setdefault(text, {})[rater] = value
    return found


TWO = {"a": {"Ann": 2, "Bo": 2}, "b": {"Ann": 0, "Bo": 1}, "c": {"Ann": 1, "Bo": 1}}


@pytest.mark.parametrize(
    ("content", "raters"),
    [
        ("child,age,item,answer,Ann,Bo\nP1,7,1,a,2,2\nP1,7,2,b,0,1\nP2,8,1,c,1,1\n", ""),
        ("child,item,answer,Ann,Bo,Cy\nP1,1,a,2,2,0\nP1,2,b,0,1,0\nP2,1,c,1,1,2\n", "Ann,Bo"),
        ("child,Q1,Q1 Ann,Q1 Bo,Q2,Q2 Ann,Q2 Bo\nP1,a,2,2,b,0,1\nP2,c,1,1,,,\n", ""),
        ("child,Q1,Ann_Q1,Bo_Q1,Cy_Q1\nP1,a,2,2,0\nP2,b,0,1,0\nP3,c,1,1,0\n", "Ann,Bo"),
        ("child,answer,Ann,Bo\nP1,a,2,2\nP2,b,0,1\nP3,c,1,1\n", ""),
        ("id,answer,Ann,Bo\n1,a,2,2\n1,b,0,1\n1,c,1,1\n", "Ann,Bo"),
        (
            "child,item,answer,coder,score\nP1,1,a,Ann,2\nP1,1,a,Bo,2\nP1,2,b,Ann,0\n"
            "P1,2,b,Bo,1\nP2,1,c,Ann,1\nP2,1,c,Bo,1\n",
            "",
        ),
    ],
    ids=["long", "named", "wide", "wide named", "one question", "no respondent", "row per rater"],
)
def test_raters_scores_become_their_ratings_and_lead_to_agreement(study, content, raters):
    made = stored(study, content, raters=raters)
    assert given(made) == TWO
    assert sheets.next_page(made) == reverse("test-agreement", args=[study.slug, made.test_id])


def test_columns_of_other_facts_are_not_taken_for_raters(study):
    rows = "P1,1,a,1,0\nP2,1,b,0,1\nP3,1,c,1,0\n"
    assert given(stored(study, f"child,item,answer,is_first,is_last\n{rows}")) == {}


def test_a_final_column_decides_and_a_mean_is_left_out(study):
    made = stored(study, "child,item,answer,R1,R2,mean,consensus\nP1,1,a,0,2,1,2\nP2,1,b,1,1,1,1\n")
    assert given(made) == {"a": {"R1": 0, "R2": 2}, "b": {"R1": 1, "R2": 1}}
    assert list(Decision.objects.values_list("value", flat=True)) == [2]


CODED = "child,item,answer,R1,R2\nP1,1,a,1,9\nP2,1,b,9.0,0\nP3,1,c,9,1\n"


def test_a_code_outside_the_scale_is_counted_and_explained_once(client_of, lead, study):
    made, client = sheet(study, CODED), client_of(lead)
    preview = client.get(reverse("upload", args=[study.slug, made.pk]))
    assert len(preview.context["problems"]) == 1
    assert "“9”, in 3 cells, means “not rated”" in preview.text
    send(client, send(client, preview, not_rated="9"), store="", not_rated="9")
    work(Job.objects.get().pk)
    assert given(made) == {"a": {"R1": 1}, "b": {"R2": 0}, "c": {"R2": 1}}
    later = upload(made.test, "child,item,answer,R1,R2\nP4,1,d,9,1\n", "pupils")
    assert given(later)["d"] == {"R2": 1}


def test_naming_the_scale_explains_a_usual_code_but_not_a_slip(study):
    made = stored(study, CODED, scale="0,1")
    assert 'Took "9" in 3 cells to mean "not rated".' in remarks(made)
    slip = sheet(study, "child,item,answer,R1,R2\nP9,1,a,1,2\n", scale="0,1", raters="R1,R2")
    assert "It is in 1 cell" in uploads.plan_of(slip).problems[0]


def test_a_code_is_asked_about_even_where_raters_never_differ_on_it(study):
    rows = "".join(f"P{n},1,a,-1,-1\n" for n in range(30))
    content = f"child,item,answer,R1,R2\n{rows}Q1,1,b,0,1\nQ2,1,c,1,1\n"
    (problem,) = uploads.plan_of(sheet(study, content)).problems
    assert "It is in 60 cells" in problem
    made = stored(study, content, not_rated="-1")
    assert 'Took "-1" in 60 cells to mean "not rated".' in remarks(made)


@pytest.mark.parametrize("scale", ["0,0.5,1", "-1,0,1"])
def test_an_exports_points_are_not_read_as_the_scales_labels(study, scale):
    test = stored(study, "child,item,answer\nP0,1,z\n", scale=scale).test
    header = "test,source,run,sitting,language,story_id,question_id,response,status,criterion,value"
    rows = "".join(f"t,kids,1,P{n + 1},en,1,1,{'abc'[n]},answered,score,{n}\n" for n in range(3))
    said = {"value": "score(score)"}
    made = upload(test, f"{header}\n{rows}", scores_by="Ann", columns=said)
    assert given(made) == {"a": {"Ann": 0}, "b": {"Ann": 1}, "c": {"Ann": 2}}


def test_a_total_on_a_scale_of_half_points_must_say_what_it_is_out_of(study):
    test = stored(study, "child,item,answer\nP0,1,y\nP0,2,z\n", scale="0,0.5,1").test
    for total in ("1.5", "1.5/2"):
        files = [("others.csv", f"respondent,total\nP1,{total}\nP2,3/4\n".encode())]
        draft = uploads.receive(test, files, checked_choices(), by=COMMAND)
        assert "counts 0, 0.5, 1 as 0, 1, 2 points" in uploads.plan_of(draft).problems[0]
    upload(test, "respondent,total\nP1,3/4\nP2,4/4\n", "others")
    assert sorted(ImportedTotal.objects.values_list("points", flat=True)) == [3, 4]


@pytest.mark.parametrize("asked", ["Q1,Q2", "detection,explanation"])
def test_answers_side_by_side_belong_to_their_rows_story(study, asked):
    rows = "P1,cake,a,b\nP1,dog,c,d\nP2,cake,e,f\nP2,dog,g,h\n"
    test = stored(study, f"child,story_id,{asked}\n{rows}").test
    assert list(questions(test)) == ["cake.1", "cake.2", "dog.1", "dog.2"]
    assert answers(test) == {"P1": list("abcd"), "P2": list("efgh")}


def test_raters_columns_follow_their_answer_in_a_row_per_story(study):
    content = "child,story,Q1,Q1 Ann,Q1 Bo,Q2,Q2 Ann,Q2 Bo\nP1,1,a,2,2,b,0,1\nP1,2,c,1,1,,,\n"
    assert given(stored(study, content)) == TWO


def test_a_scenario_beside_columns_that_name_their_stories_is_no_story(study):
    test = stored(study, "child,scenario,S1.1,S2.1\nP1,A,a,b\nP2,B,c,d\n").test
    assert list(questions(test)) == ["S1.1", "S2.1"]


def test_a_sheet_of_scores_alone_is_told_where_to_get_its_kappa(study):
    made = sheet(study, "child,item,R1,R2\nP1,1,0,1\nP1,2,1,1\nP2,1,0,0\n")
    (problem,) = uploads.plan_of(made).problems
    assert "has scores, but no column" in problem
    assert "tomlab agreement" in problem


def test_half_points_are_read_by_their_labels(study):
    made = stored(study, "child,item,answer,score\nP1,1,a,0\nP2,1,b,0.5\nP3,1,c,1\n")
    assert given(made) == {"a": {"Rater 1": 0}, "b": {"Rater 1": 1}, "c": {"Rater 1": 2}}


@pytest.mark.parametrize(("middle", "how"), [("0.5", "0 to 1"), ("-1", "-1 to 1")])
def test_totals_say_when_their_points_are_not_the_sheets_scores(study, middle, how):
    rows = f"child,item,answer,score\nP1,1,a,0\nP1,2,b,{middle}\nP1,3,c,1\n"
    made = stored(study, rows, scale=f"0,{middle},1")
    assert f"totals and exports have scores {how} counted as 0 to 2" in remarks(made)
    assert made.test.scheme.scales[0].label == f"Total (scores {how} counted as 0 to 2)"
    plain = stored(study, "child,item,answer,score\nP1,1,a,1\nP1,2,b,4\n", "plain.csv")
    assert "counted as" not in remarks(plain) + plain.test.scheme.scales[0].label


def test_a_row_of_means_adds_no_question_and_no_level(study):
    test = stored(study, f"{LONG}Mean,1.5,,1.5\nTotal,6,,4\n").test
    assert (list(questions(test)), test.scheme.name) == (["1.1", "2.1"], "points")
