import io
import json
import re
from pathlib import Path

import pytest

from runs.definitions.files import ImportChoices, read_test
from runs.definitions.library import library_names, library_test
from runs.definitions.validation import cautions, validated
from runs.models.schemes import built_in_scheme
from tomlab.tables import write_workbook

LONG = """story_id,story,question_id,question,answer
A,Mia hides a key.,1,Where is it?,In the jar
A,Mia hides a key.,2,Where will Tom look?,In the box
B,Ole moves a cup.,1,Where is it?,007
"""
SIX_ROLES = ["detection", "identification", "inappropriateness", "intention", "belief", "empathy"]


def reading(text, filename="t.csv", scheme=None, **choices):
    scheme = scheme and built_in_scheme(scheme)
    return read_test(text.encode(), filename, ImportChoices(scheme=scheme, **choices))


def outline(text, filename="t.csv", **choices):
    return reading(text, filename, **choices).require_outline()


def flat(test, language="en"):
    return [
        (story.id, story.text[language], asked.id, worded.text, worded.key)
        for story in test.stories
        for asked in story.questions
        if (worded := asked.wordings.get(language))
    ]


def faux_pas(first_keys, ids="12345678", kinds=None):
    rows = [
        f"S{n},Story {n}.,{number},Question {number}?,{key if number == '1' else 'x'}"
        + (f",{kinds[n]}" if kinds else "")
        for n, key in enumerate(first_keys)
        for number in ids
    ]
    return "\n".join(["story_id,story,question_id,question,answer" + ",kind" * bool(kinds), *rows])


EXPECTED = [
    ("A", "Mia hides a key.", "1", "Where is it?", "In the jar"),
    ("A", "Mia hides a key.", "2", "Where will Tom look?", "In the box"),
    ("B", "Ole moves a cup.", "1", "Where is it?", "007"),
]
SAME_TEST = {
    "a row per question": ("t.csv", LONG),
    "a row per story": (
        "t.csv",
        "ID;Description;Question 1;Correct Answer 1;Question 2;Correct Answer 2\r\n"
        "A;Mia hides a key.;Where is it?;In the jar;Where will Tom look?;In the box\r\n"
        "B;Ole moves a cup.;Where is it?;007;;\r\n",
    ),
    "short headers": (
        "t.tsv",
        "No\tVignette\tQ1\tA1\tQ2\tQ2 key\n"
        "A\tMia hides a key.\tWhere is it?\tIn the jar\tWhere will Tom look?\tIn the box\n"
        "B\tOle moves a cup.\tWhere is it?\t007\t\t\n",
    ),
    "merged cells under a title": (
        "t.csv",
        "Our test,,,\n\n Story ID ,STORY,Question,Key\nA,Mia hides a key.,Where is it?,In the jar\n"
        ",,Where will Tom look?,In the box\nB,Ole moves a cup.,Where is it?,007\n",
    ),
    "a story that differs in spaces": ("t.csv", LONG.replace("a key.,2", "a\tkey. ,2")),
    "ids as pandas writes them": ("t.csv", LONG.replace(",1,", ",1.0,").replace(",2,", ",2.0,")),
    "json lines": (
        "t.jsonl",
        "\n".join(
            json.dumps(dict(zip(["id", "story", "qid", "question", "key"], row, strict=True)))
            for row in EXPECTED
        ),
    ),
    "short yaml": (
        "t.yaml",
        """stories:
- id: A
  text: Mia hides a key.
  questions:
  - {text: "Where is it?", key: In the jar, guidance: }
  - {question: "Where will Tom look?", answer: In the box}
- {id: B, text: Ole moves a cup., questions: [{text: "Where is it?", key: 007}]}
""",
    ),
}


@pytest.mark.parametrize("layout", SAME_TEST)
def test_every_layout_gives_the_same_test(layout):
    filename, text = SAME_TEST[layout]
    assert flat(outline(text, filename)) == EXPECTED


def test_without_ids_stories_and_questions_are_numbered():
    test = outline("story,question\nOne.,a?\nOne.,b?\nTwo.,c?\n")
    assert [(row[0], row[2]) for row in flat(test)] == [("1", "1"), ("1", "2"), ("2", "1")]


def test_a_file_without_a_language_takes_the_one_given():
    assert outline(LONG).languages() == ["en"]
    assert outline(LONG, language="Deutsch").languages() == ["de"]
    assert "no language" in reading(LONG, language="Klingon!").problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "story_id,language,story,question,answer\nA,English,Hi.,Who?,Al\nA,DE,Hallo.,Wer?,Ali\n",
        "story_id,story,question,answer,story_de,Question (German),answer de\n"
        "A,Hi.,Who?,Al,Hallo.,Wer?,Ali\n",
    ],
)
def test_translations_stand_in_rows_or_side_by_side(text):
    test = outline(text)
    assert flat(test) == [("A", "Hi.", "1", "Who?", "Al")]
    assert flat(test, "de") == [("A", "Hallo.", "1", "Wer?", "Ali")]


def test_a_question_that_lacks_its_translation_is_named_by_row():
    text = (
        "story_id,language,story,question_id,question\n"
        "A,en,Hi.,1,Who?\n"
        "A,en,,2,Why?\n"
        "A,de,Hallo.,1,Wer?"
    )
    [problem] = reading(text).problems
    assert problem.startswith('t.csv, row 3, column "question": the story is there in de')


def test_short_columns_become_tags_of_the_story_or_the_question():
    text = (
        "story,question,Story_Type,Order,notes\n"
        f"S.,a?,transfer,first,{'x' * 99}\n"
        "S.,b?,transfer,second,\n"
    )
    read = reading(text)
    [story] = read.outline.stories
    assert story.tags == {"story type": "transfer"}
    assert [asked.tags for asked in story.questions] == [{"order": "first"}, {"order": "second"}]
    assert 'Columns left out: "notes".' in read.notes


@pytest.mark.parametrize(
    "text",
    [
        "story,question,order\nS.,a?,first\nS.,b?,\n",
        "story,Question 1,Order 1,Question 2\nS.,a?,first,b?\n",
    ],
)
def test_a_tag_of_one_question_stays_with_it(text):
    [story] = outline(text).stories
    assert [story.tags, *(asked.tags for asked in story.questions)] == [{}, {"order": "first"}, {}]


def test_all_problems_are_reported_at_once_by_row_and_column():
    text = (
        "story_id,kind,story,question_id,role,question\n"
        "A,FauxPas,One.,1,detection,a?\n"
        "A,FauxPas,Other.,2,mood,b?\n"
        "A,FauxPas,One.,2,belief,c?\n"
        "B,blunder,Two.,1,detection,\n"
    )
    places = [problem.split(":")[0] for problem in reading(text, scheme="faux-pas").problems]
    assert sorted(places) == [
        't.csv, row 3, column "role"',
        't.csv, row 3, column "story"',
        't.csv, row 4, column "question_id"',
        't.csv, row 5, column "kind"',
        't.csv, row 5, column "question"',
    ]


def test_a_repeated_story_is_refused_where_a_row_is_a_story():
    problems = reading("ID,Story,Question 1\nA,One.,a?\nA,One.,b?\n").problems
    assert problems[0].startswith('t.csv, row 3, column "ID": this story is in row 2 already')


def test_an_answer_without_its_question_is_refused():
    problems = reading("ID,Story,Question 1,Question 2,Answer 2\nA,One.,a?,,b\n").problems
    assert problems == ['t.csv, row 2, column "Question 2": write the question.']


def test_kinds_and_roles_are_known_by_their_synonyms():
    text = (
        "story,Type,role,question\n"
        "S.,FauxPas,Detection,a?\n"
        "S.,FauxPas,False belief,b?\n"
        "T.,no faux pas,Control 2,c?"
    )
    stories = outline(text, scheme="faux-pas").stories
    assert [(s.kind, [asked.role for asked in s.questions]) for s in stories] == [
        ("faux pas", ["detection", "belief"]),
        ("control", ["control"]),
    ]


def test_six_questions_take_the_six_scored_roles_with_a_caution():
    read = reading(faux_pas(["Yes"], "123456"), scheme="faux-pas")
    assert [asked.role for asked in read.outline.stories[0].questions] == SIX_ROLES
    assert any("No question has the role control" in note for note in read.notes)


def test_questions_1_7_and_8_are_detection_and_the_controls():
    [story] = outline(faux_pas(["No"], "178"), scheme="faux-pas").stories
    assert [asked.role for asked in story.questions] == ["detection", "control", "control"]


def test_more_questions_than_roles_need_a_role_column():
    [problem] = reading(faux_pas(["Yes"], "123456789"), scheme="faux-pas").problems
    assert "row 10" in problem
    assert "9 questions" in problem


def test_without_a_kind_column_the_detection_key_decides():
    read = reading(faux_pas(["Yes. Al did.", "no", "Nein"]), scheme="faux-pas")
    assert [story.kind for story in read.outline.stories] == ["faux pas", "control", "control"]
    assert any("1 faux pas, 2 control" in note for note in read.notes)


def test_a_kind_that_nothing_tells_is_not_guessed():
    [problem] = reading(faux_pas(["Yes", "Nora did"]), scheme="faux-pas").problems
    assert problem.startswith('t.csv, row 10 (there is no column "kind")')


def test_a_gated_story_needs_its_gate():
    [problem] = reading(
        "story,kind,role,question\nS.,faux pas,belief,a?", scheme="faux-pas"
    ).problems
    assert 'no questions with the role "detection"' in problem


@pytest.mark.parametrize(
    "columns, cells",
    [
        ("options,answer", "red | blue,blue"),
        ("options,answer", '"A. red\nB. blue",B. blue'),
        ("options,answer", '"[""red"", ""blue""]",(b)'),
        ("OPTION-A,OPTION-B,OPTION-C,answer", "red,blue,,B"),
    ],
)
def test_options_make_a_choice_whose_key_is_an_option(columns, cells):
    [asked] = outline(f"story,question,{columns}\nS.,Which?,{cells}\n").stories[0].questions
    worded = asked.wordings["en"]
    assert (asked.type, worded.options, worded.key) == ("choice", ["red", "blue"], "blue")


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("story,question,options,answer\nS.,a?,red|blue,C", "none of the options"),
        ("story,question,options,answer\nS.,a?,red|blue,1", "none of the options"),
        ("story,question,options\nS.,a?,red|red", "two options are the same"),
        ("story,question,type\nS.,a?,multiple choice", "needs 2 to 26 options"),
        ("story,question,option a,option b,option c\nS.,a?,x,,z", "Close the gap"),
        ("story,question,examples 2\nS.,a?,x", "no score 2"),
        ("story,question,question\nS.,a?,b?", "mean the same"),
        ("story,question 1,answer 2\nS.,a?,b", "no question column with the same"),
        ("tale,question\nS.,a?", 'no column "story"'),
        ("story,question\n" + "S.,a?\n" * 50_001, "too large for a test"),
        ("story,question\n", "there is no story"),
        ("story_id,story,question\nA,S.,a?\nB,,b?", "write the story's text"),
        ("story_id,story,question\nA,S.,a?\n,T.,b?", 'row 3, column "story_id": this is empty'),
        ("story_id,story,question\nA,S.,a?\na,T.,b?", "another story has the id"),
        (f"story,question\n{'x' * 30_001},a?", "Shorten it to 30,000"),
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_table_is_refused_with_its_cause(text, complaint):
    assert complaint in " ".join(reading(text).problems)


def test_a_correction_says_what_a_column_means():
    text = "tale,Frage 1,Lsg\nS.,a?,b\n"
    test = outline(text, corrections=["Tale=story", "Lsg=answer 1"])
    assert flat(test) == [("1", "S.", "1", "a?", "b")]
    assert "cannot mean" in reading(text, corrections=["tale=saga"]).problems[0]


def test_yaml_problems_name_the_story_the_question_and_the_field():
    text = (
        "stories:\n"
        "- id: A\n"
        "  text: S.\n"
        "  questions:\n"
        "  - {id: 7, text: a, keey: b}\n"
        "  - {type: essay}"
    )
    problems = reading(text, "t.yaml").problems
    assert [problem.split(":")[0] for problem in problems] == [
        't.yaml, story "A", question "7", keey',
        't.yaml, story "A", question "2", type',
        't.yaml, story "A", question "2", en, text',
    ]


@pytest.mark.parametrize("name", ["faux-pas", "sct", "ssq", "faux-pas-child", "false-belief"])
def test_each_library_test_passes_validation_without_a_caution(name):
    assert name in library_names()
    test = validated(library_test(name))
    assert cautions(test) == []
    assert "not validated" in test.provenance


def real(real_data, path, scheme=None):
    choices = ImportChoices(scheme=scheme and built_in_scheme(scheme))
    return read_test((real_data / path).read_bytes(), path, choices).require_outline()


def test_the_thesis_file_imports_as_it_is(real_data):
    test = real(real_data, "false-belief-thesis/ToM_tests.csv")
    assert [story.id for story in test.stories] == [f"FBT_{n}" for n in range(1, 13)]
    assert {tuple(asked.id for asked in s.questions) for s in test.stories} == {("1", "2", "3")}


def test_the_child_faux_pas_file_has_44_stories_and_176_questions(real_data):
    test = real(real_data, "faux-pas-eai/stories.csv", "faux-pas-child")
    assert (len(test.stories), test.question_count()) == (44, 176)
    assert [story.kind for story in test.stories].count("faux pas") == 22


def test_tombench_has_20_stories_and_80_choices(real_data):
    test = real(real_data, "benchmarks/tombench-faux-pas.jsonl")
    asked = [question for story in test.stories for question in story.questions]
    assert (len(test.stories), [question.type for question in asked]) == (20, ["choice"] * 80)
    keyed = [(w := q.wordings["en"]).options.index(w.key) for q in asked]
    assert [keyed.count(position) for position in range(4)] == [30, 31, 8, 11]


def test_the_examples_in_the_manual_import():
    manual = (Path(__file__).parents[3] / "docs/leads/tests.md").read_text(encoding="utf-8")
    examples = re.findall(r"```(csv|yaml)\n(.*?)```", manual, re.DOTALL)
    last = [flat(outline(text, f"t.{format}"))[-1][3:] for format, text in examples]
    assert last == [("Where will Mia look?", "In the box")] * 4


@pytest.mark.parametrize(
    "headers",
    [
        "Passage ID,Passage,Q No,Question,Answer",
        "Story No.,Story,Question #,Question,Answer",
        "text_id,text,prompt_id,prompt,key",
        "Geschichte Nr.,Geschichte,Frage-Nr.,Frage,Antwort",
    ],
)
def test_an_id_column_is_known_after_any_word_for_story_or_question(headers):
    test = outline(LONG.replace("story_id,story,question_id,question,answer", headers))
    assert (test.languages(), flat(test)) == (["en"], EXPECTED)


@pytest.mark.parametrize("letters", ["A,B,C", "Answer A,Answer B,Answer C"])
def test_lettered_columns_are_options(letters):
    [story] = outline(f"story,question,{letters},key\nMia hides it.,Where?,jar,box,bag,B").stories
    worded = story.questions[0].wordings["en"]
    assert (worded.options, worded.key, story.tags) == (["jar", "box", "bag"], "box", {})


def test_beside_a_correct_answer_a_plain_answer_is_not_the_key():
    test = outline("story,question,answer,correct answer\nMia hides it.,Where?,box,jar")
    assert flat(test)[0][-1] == "jar"


@pytest.mark.parametrize("headers", ["story,story_de,question", "notes,story_de,question"])
def test_a_translation_without_its_questions_is_not_dropped_in_silence(headers):
    [problem] = reading(f"{headers}\nMia hides it.,Mia versteckt es.,Where?").problems
    assert 'column "story_de": there is no question column in the same language' in problem


def test_without_ids_a_partial_translation_is_not_paired_by_guess():
    text = (
        "language,story,question\nen,Mia hides it.,Where?\nen,Ole lies.,Why?\nde,Ole lügt.,Warum?"
    )
    [problem] = reading(text).problems
    assert "2 in en, 1 in de" in problem and "story_id" in problem


def test_the_sheets_that_were_not_read_are_named():
    headers, out = ["story", "question", "answer"], io.BytesIO()
    sheets = {
        "Faux pas": ([*headers, "guidance"], [["Mia blurts.", "Did she?", "Yes", "Any yes."]]),
        "Control": (headers, [["Ole greets.", "Did he?", "No"]]),
    }
    write_workbook(sheets, out=out)
    notes = read_test(out.getvalue(), "t.xlsx", ImportChoices()).notes
    assert notes == ['Only the sheet "Faux pas" was read. Sheets left out: "Control".']
