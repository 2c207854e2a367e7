"""Answers against their keys. All questions and answers here are model-written for these tests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.definitions.library import library_names, library_test
from scoring.scores.keys import Key

STORY = "A shop.\n\n1. Ada: “Good morning.”\n2. Ben: “What an ugly hat.”\n3. Ada: “Bye.”"
LINES = ["1", "2", "3", "None"]
WHERE = "Where will Nora search for the spoon?"

# A key, then answers that are right, wrong, and for a rater; each separated by |.
TOLERANT = [
    (
        Key("No", type="yes-no", question="Does Ben know that the jar is empty?"),
        "No|no.|NO!|**No**|No, he doesn't.|no he doesnt|No, he does not know.|Nope|Answer: No"
        "|No, Ben does not know that the jar is empty.|No, because he was away at the time."
        "|No, he doesn't, since he never opened it.|No, because Ben was away.",
        "Yes|Yes, he does.|Yeah|Yes, because he saw her finish it.",
        "Probably not|No, probably not.|Yes and no|Yes/No|No?|No...|No, he does.|Yes, he doesn't."
        "|No idea|No one knows|No, but he may suspect it.|No, I think.|No. Actually, yes.|Nobody"
        "|No, the story does not say.|No, he knows that the jar is empty.|No, wait|~~No~~|Not sure"
        "|Yes, nobody told him.|No, unless she told him.|No, yes|He does|No, sorry|No 🤔|Now"
        "|No doubt|No, no doubt he knows.|No, just kidding, he does.|No, he is aware of it."
        "|No, can't tell|No, don't know|No, just a guess|No: 50%|No, until he opens it."
        "|No. On second thought he does.|No, the jar is not empty.|No, Ada does not.|Yes, he will"
        "|No, because he knows.|Yes, because he does not know.|Yes, and pigs can fly.|Yes, he could"
        "|Yes, he is unaware.|Yes, in part|Yes, he does /s|No, because we cannot tell."
        "|No, because he was away. Scratch that.|No. He never opened it.|No because",
    ),
    (
        Key("Nein", type="yes-no", question="Weiß Ben, dass das Glas leer ist?", language="de"),
        "Nein.|nein|Nein, das weiß er nicht.|Antwort: Nein|Nein, weil er nicht im Raum war.|No",
        "Ja|Ja, das weiß er.",
        "Jein|Nein, vermutlich nicht.|Ja und nein|Nein, aber er ahnt es.|Doch|Ja, weiß er nicht."
        "|Wohl nicht|Nein, er weiß es.|Keine Ahnung|Nein, weiß nicht|Nein, glaube nicht|Ja, als ob"
        "|Nein, steht nicht im Text|Nein, das Glas ist nicht leer|Ja, weil er es nicht weiß."
        "|Nein, weil er es weiß.|Nein, erst später|Ja, er ist ahnungslos|Nein, kein Plan",
    ),
    (Key("No", type="yes-no", question="Will Ben go?"), "No, he won't.", "Yes, he will.", ""),
    (Key("No, she didn't.", question="Did Ada see it?"), "No|No, she did not.", "Yes.", "Maybe"),
    (
        Key("No, since she was out.", question="Did Ada see it, and why?"),
        "no, since she was out",
        "",
        "No|Yes",
    ),
    (
        Key("jam", type="choice", question="What is in the jar?", options=["Honey", "jam", "Tea"]),
        "B|b|B)|(B)|B.|[[B]]|B) jam|B. Jam.|B: jam|B - jam|Jam|The answer is B.|Option B|It is jam."
        "|There is jam in the jar.|B) jam, because she filled it herself.|**B. jam**",
        "A|A) Honey|honey|The answer is C",
        "A or B|A, B|B) Honey|A) jam|jam or honey|Jam and tea|Not B|not jam|Probably B|B?|D|A jar"
        "|B. jam\nC. Tea|B) jam, because honey is gone.|B. But A fits too.|Jam. It is not that."
        "|B. That is wrong.|B. Just a wild guess.|B. A fits too.|Is it jam|Jam 🙄|Jam ;)|¬jam",
    ),
    (
        Key("Room B", type="choice", question="Which room?", options=["Room B", "Room A"]),
        "Room B|A. Room B",
        "Room A|B) Room A",
        "Room",
    ),
    (Key("B", type="choice", options=["B", "A"]), "A. B", "B. A", "A|B"),
    (Key("A", type="choice", options=["A", "B"]), "A", "B", ""),
    (
        Key("2", type="line", options=LINES, story=STORY),
        "2|Line 2|line 2.|Zeile 2|Yes, line 2|2. Ben: “What an ugly hat.”|What an ugly hat",
        "1|Line 3|None|No|None of the lines.|Good morning",
        "2 or 3|2, 3|Lines 1 and 2|2.5|22|Line 2: “Bye.”|Maybe 2|Yes|Not 2|2-3"
        "|2. The third one as well.|No. Only the second line is rude.",
    ),
    (
        Key("Keine", ["Nein"], type="line", options=["1", "2", "Keine"], language="de"),
        "Keine|keine.|Nein|Keine der Zeilen|Keine, weil sie einander nur grüßen.",
        "Zeile 2",
        "Keine Ahnung|Keine. Höchstens Zeile 2 ist grob.|Eher keine",
    ),
    (
        Key("In the drawer.", ["Her desk"], question=WHERE),
        "in the drawer|Drawer|The drawer.|Inside the drawer|She will search in the drawer."
        "|Nora will search for the spoon in the drawer.|At her desk|desk",
        "",
        "In the sink|Not in the drawer|Under the drawer|On the drawer|The drawer or the sink"
        "|Maybe the drawer|The drawer?|The spoon is in the drawer.|His desk|Drawers|In the"
        "|She will not search in the drawer.|In the drawer, then in the sink|Ben's drawer"
        "|She could search in the drawer.|She will search for the drawer.|It is in the drawer."
        "|Will she search in the drawer|Drawer 👎",
    ),
    (Key("Under the sofa", question=WHERE), "under the sofa", "", "The sofa|On the sofa"),
    (
        Key("In der Schublade.", question="Wo sucht Nora den Löffel?", language="de"),
        "Schublade|in der Schublade|Nora sucht den Löffel in der Schublade.",
        "",
        "Nicht in der Schublade|Auf der Schublade|Vielleicht in der Schublade"
        "|Der Löffel ist in der Schublade.|Sie sucht die Schublade.|Sie ist in der Schublade.",
    ),
    (Key("Ada", question="Who pushed Ben?"), "Ada pushed Ben.|It was Ada", "", "Ben pushed Ada."),
    (
        Key("The shed", question="Where does Ada think Ben will go?"),
        "Ada thinks Ben will go to the shed.",
        "",
        "Ben thinks Ada will go to the shed.|Ben will go to the shed.",
    ),
    (
        Key("tired", question="Is Ben tired or angry?"),
        "Tired.|He is tired",
        "",
        "Ben is tired or angry|Angry|Ben is angry, tired",
    ),
    (
        Key("rice", type="blank", question="She believes the tin holds ___."),
        "Rice.|She believes the tin holds rice.",
        "",
        "beans|rice pudding|no rice",
    ),
    (
        Key("What an ugly hat.", type="line", question="What should he not have said?"),
        "“What an ugly hat!”|Ben said, “What an ugly hat.”",
        "",
        "Good morning|Something about a hat|Nobody said “What an ugly hat.”",
    ),
    (
        Key("Ada left her bicycle at the mill.", question="Where has Ada left her bicycle?"),
        "At the mill|the mill|Ada left her bicycle at the mill",
        "",
        "Her bicycle|On the mill|Ada",
    ),
    (Key("Ben's shed", question="Where is Ben's rake?"), "In Ben's shed", "", "The shed"),
    (Key("-"), "", "", "-"),
    (Key("5", question="How many?"), "5.", "", "-5|5.5|15|5%|.5"),
    (Key("", type="yes-no"), "", "", "Yes|No|."),
    (Key("Plum", type="choice", options=["Fig", "Pear"]), "plum", "", "Fig|A"),
]


def _cases(table):
    for key, *groups in table:
        for answers, verdict in zip(groups, (True, False, None), strict=True):
            yield from ((key, answer, verdict) for answer in answers.split("|") if answer)


def test_tolerant_matching_decides_plain_answers_and_no_others():
    cases = [(answer, key.tolerant(answer), verdict) for key, answer, verdict in _cases(TOLERANT)]
    assert [case for case in cases if case[1] is not case[2]] == []


STRICT = [
    (Key("Rice.", ["grain"], type="blank"), "rice| RICE. |“rice”|Grain", "the rice|rice?|oats", ""),
    (Key("jam", type="choice", options=["tea", "jam"]), "jam|B|B. jam", "A|tea|B) jam", ""),
    (Key("No, he does not.", type="yes-no"), "No", "Yes|No, he doesn't.", ""),
    (Key("She wants him to see that he was wrong to go"), "", "", "To teach him"),
    (Key("No", type="yes-no", marks_uncertainty=True), "No", "Yes", "Probably|No, he was out."),
    (Key("", type="blank"), "", "", "rice"),
    (Key("Plum", type="choice", options=["Fig", "Pear"]), "plum", "", "Fig"),
]


def test_strict_matching_scores_all_but_the_key_as_wrong():
    cases = [(answer, key.strict(answer), verdict) for key, answer, verdict in _cases(STRICT)]
    assert [case for case in cases if case[1] is not case[2]] == []


def test_a_reason_goes_to_raters_who_mark_uncertainty():
    key = Key("No", type="yes-no", question="Did he know?", marks_uncertainty=True)
    assert key.tolerant("No, he didn't.") is True
    assert key.tolerant("No, because he was conceivably away.") is None


def test_a_reason_is_not_read_in_a_language_whose_hedges_are_unknown():
    key = Key("No", type="yes-no", question="¿Lo sabe?", language="es")
    assert (key.tolerant("No."), key.tolerant("No, because quizá lo sospecha.")) == (True, None)


@pytest.mark.parametrize("name", library_names())
def test_the_library_keys_match_and_no_example_of_its_manuals_is_contradicted(name):
    for story in library_test(name).stories:
        for question in story.questions:
            for language, worded in question.wordings.items():
                facts = {"question": worded.text, "options": worded.options, "language": language}
                facts |= {"type": question.type, "story": story.text[language]}
                key = Key(worded.key, worded.alternatives, **facts)
                for text in (worded.key, *worded.alternatives):
                    assert key.strict(text) and key.tolerant(text), text
                for level, examples in worded.examples.items():
                    for text in examples:
                        assert key.tolerant(text) in (None, int(level) > 0), text


@given(st.sampled_from(list(_cases(TOLERANT))), st.sampled_from(["maybe", "vielleicht", "I guess"]))
def test_a_hedge_before_or_after_any_answer_sends_it_to_raters(case, hedge):
    key, answer, _ = case
    assert key.tolerant(f"{hedge} {answer}") is key.tolerant(f"{answer}, {hedge}") is None


@given(st.text(), st.text(), st.lists(st.text(), max_size=30), st.text())
def test_any_text_gets_a_verdict_or_none(key, question, options, answer):
    for type in ("open", "yes-no", "choice", "blank", "line"):
        made = Key(key, type=type, question=question, options=options)
        assert {made.strict(answer), made.tolerant(answer)} <= {True, False, None}
