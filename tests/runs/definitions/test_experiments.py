"""Slots, edits, differences and counterbalancing."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.definitions.experiment_checks import cautions, checked
from runs.definitions.experiments import differences, fit_of, stories_of
from runs.definitions.library import library_test
from runs.models.experiments import Modification, Scenario
from tests.experiments import LOOKS, PLAIN, experiment
from tomlab.errors import InputError

JAR = Scenario(
    id="S1",
    text="A transparent jar holds [contents].\nIts label says [label]. She reads\n the label.",
    slots={"contents": "nuts", "label": "tea"},
)


def shown(story):
    worded = story.questions[0].wordings["en"]
    return story.text["en"], worded.text, worded.options, worded.key


def test_contents_and_label_and_the_options_trade_places_and_the_key_follows():
    stories = stories_of(experiment(1, []))
    nuts = "A transparent jar holds nuts 1. Its label says tea 1. She reads it."
    tea = "A transparent jar holds tea 1. Its label says nuts 1. She reads it."
    assert {story.id: shown(story) for story in stories} == {
        "S1/original/a1": (nuts, "She expects ____", ["nuts 1", "tea 1"], "nuts 1"),
        "S1/original/a2": (nuts, "She expects ____", ["tea 1", "nuts 1"], "nuts 1"),
        "S1/original/b1": (tea, "She expects ____", ["tea 1", "nuts 1"], "tea 1"),
        "S1/original/b2": (tea, "She expects ____", ["nuts 1", "tea 1"], "tea 1"),
    }


@given(counts=st.lists(st.integers(2, 5), min_size=1, max_size=3))
def test_the_key_is_in_each_place_equally_often_whatever_the_number_of_options(counts):
    questions = [
        {"id": at, "text": "Which?", "options": ["[contents]", *"vwxyz"[1:n]], "key": "[contents]"}
        for at, n in enumerate(counts)
    ]
    stories = stories_of(checked(experiment(1, [], questions=questions)))
    for at, count in enumerate(counts):
        asked = [story.questions[at].wordings["en"] for story in stories]
        places = Counter(worded.options.index(worded.key) for worded in asked)
        assert places == dict.fromkeys(range(count), len(stories) / count)


@pytest.mark.parametrize(
    ("edit", "find", "text", "expected"),
    [
        ("replace", "transparent", "glass", "A glass jar holds [contents].\nIts"),
        ("replace", "transparent", "", "A jar holds [contents].\nIts"),
        ("insert before", "jar", "old", "A transparent old jar holds"),
        ("insert after", "holds [contents]", ", as all can see", "[contents], as all can see.\n"),
        ("insert after", "reads the label.", "She looks.", "reads\n the label. She looks."),
        ("replace", "[label]", "“[label]”", "Its label says “[label]”. She"),
    ],
)
def test_an_edit_changes_just_its_words(edit, find, text, expected):
    assert expected in fit_of(JAR, Modification(name="m", edit=edit, find=find, text=text)).text


@pytest.mark.parametrize(
    ("find", "text", "reason"),
    [
        ("glass", "clear", "It does not contain “glass”."),
        ("parent", "child", "It does not contain “parent”."),
        ("contents", "things", "It does not contain “contents”."),  # only the slot
        ("label", "tag", "It has “label” 2 times."),
        ("jar", "[vessel]", "It has no value for [vessel]."),
        ("jar", "jar", "The edit changes nothing, or leaves nothing."),
    ],
)
def test_an_edit_that_does_not_fit_says_why(find, text, reason):
    assert fit_of(JAR, Modification(name="m", find=find, text=text))[1:] == ("misfit", "", reason)


def test_an_edit_everywhere_leaves_the_slot_of_that_name_alone():
    fit = fit_of(JAR, Modification(name="m", find="label", text="tag", everywhere=True))
    assert fit.text.endswith("Its tag says [label]. She reads\n the tag.")


def test_a_misfit_is_named_and_not_asked_until_it_is_worded_by_hand_or_left_out():
    made = experiment(4)
    for scenario in made.scenarios[1:]:
        scenario.text = scenario.text.replace("transparent", "glass")
    made.modifications[0].by_hand = {"S2": "A clear glass jar holds [contents], not [label]."}
    made.modifications[0].left_out = ["S3"]
    (caution,) = cautions(checked(made))
    assert "“plain” does not fit: S4." in caution
    plain = {s.id: s.text["en"] for s in stories_of(made) if s.tags["modification"] == "plain"}
    assert {id[:2] for id in plain} == {"S1", "S2"}
    assert plain["S2/plain/b1"] == "A clear glass jar holds tea 2, not nuts 2."


def test_differences_are_whole_words():
    assert differences("A transparent jar.", "A see-through jar.") == [
        ("same", "A "),
        ("removed", "transparent"),
        ("added", "see-through"),
        ("same", " jar."),
    ]
    assert differences("She reads the label.", "She eyes the jar and reads the label.") == [
        ("same", "She "),
        ("added", "eyes the jar and "),
        ("same", "reads the label."),
    ]


@given(*[st.text("ab [].\n-", max_size=30)] * 2)
def test_differences_spell_out_both_texts(before, after):
    pieces = differences(before, after)
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after


def asking(**changes):
    return {"questions": [experiment().questions[0].model_dump() | changes]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (asking(key="nuts 1"), "would not follow the swap"),
        (asking(key="[who]"), 'the key of question "1", "she", is none of its options'),
        (asking(text="[Name] expects ____"), 'Scenario "S1": give a value for [Name]'),
        (asking(options=["[contents]"]), "give 2 to 26 options"),
        ({"swap": ["contents"]}, "name two different slots"),
        ({"swap": ["contents", "lid"]}, "give a value for [lid]"),
        ({"modifications": [PLAIN | {"name": "Original"}]}, "another modification has this name"),
        ({"modifications": [PLAIN | {"name": "a/b"}]}, "without a slash"),
        ({"modifications": [PLAIN | {"left_out": ["S9"]}]}, 'there is no scenario "S9"'),
        ({"modifications": [PLAIN | {"by_hand": {"S1": "A [lid]."}}]}, "no value for [lid]"),
        ({"modifications": [LOOKS | {"text": ""}]}, "give the words to insert"),
        ({"modifications": [PLAIN | {"text": "a\0"}]}, "broken character"),
        ({"scenarios": 2501}, "the limit is 20,000"),
    ],
)
def test_a_faulty_experiment_is_refused_with_the_place(changes, message):
    with pytest.raises(InputError) as refusal:
        checked(experiment(**{"scenarios": 1, **changes}))
    assert message in str(refusal.value)


def test_a_swapped_value_that_is_also_written_out_gets_a_caution():
    made = experiment(2, [])
    made.scenarios[1].text += " She loves nuts 2."
    assert cautions(made)[0].endswith("where it is not swapped, in: S2.")


def test_so_does_one_written_out_by_hand_by_an_edit_or_in_a_question():
    by_hand = PLAIN | {"by_hand": {"S1": "A clear jar holds nuts 1. Its label says [label]."}}
    in_question = experiment(2, [])
    in_question.questions[0].text = "Is it tea 1? She expects ____"
    edit = LOOKS | {"text": "She sees nuts 1."}
    for made in (experiment(2, [by_hand]), experiment(2, [edit]), in_question):
        assert cautions(made)[0].endswith("where it is not swapped, in: S1.")


def test_an_edit_finds_an_accent_however_the_file_spelt_it():
    made = experiment(1, [{"name": "bar", "find": "caf\u00e9", "text": "bar"}])
    made.scenarios[0].text += " She is in a cafe\u0301."
    assert stories_of(checked(made))[-1].text["en"].endswith("She is in a bar.")


def test_a_wording_that_the_swap_does_not_reach_gets_a_caution():
    made = experiment(2, [PLAIN | {"by_hand": {"S1": "A clear jar holds sweets."}}])
    assert cautions(made) == [
        "Swapping the slots changes the key but not the text, in some wording of: S1. "
        "Use the slots there."
    ]


def test_the_library_has_fourteen_scenarios_under_the_papers_eight_conditions():
    outline = library_test("transparent-container")
    conditions = "original see-through see-inside read_look look_read recognize_content"
    assert Counter(story.tags["modification"] for story in outline.stories) == dict.fromkeys(
        [*conditions.split(), "recognize_label", "visualize"], 14 * 4
    )
    assert cautions(outline.experiment) == []
    for story in outline.stories:
        text, _, _, key = shown(story)
        assert f"filled with {key}" in text
    texts = {story.id: story.text["en"].split() for story in outline.stories}
    for control in ("recognize_label", "visualize"):  # each differs from it by one word
        pairs = zip(texts["TC01/recognize_content/a1"], texts[f"TC01/{control}/a1"], strict=True)
        assert sum(a != b for a, b in pairs) == 1
