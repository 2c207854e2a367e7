"""Templates from files, and back."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from runs.definitions.experiment_checks import with_experiment
from runs.definitions.experiments import fits_of
from runs.definitions.files import TEST_FORMATS, ImportChoices, export_test, read_test
from runs.definitions.outlines import Outline, fingerprint, outline_of
from runs.definitions.validation import validated
from runs.models import Test
from runs.models.experiments import Modification
from tests.experiments import LOOKS, PLAIN, experiment, small_experiment

SHEET = """\
ID;Scenario;Contents;Label;Question;Options;Answer
A;A jar holds [contents], marked [label].;nuts;tea;It holds ____;[contents]|[label];[contents]
B;A box holds [contents], marked [label].;pins;wool;It holds ____;[contents]|[label];[contents]
"""
LINE = {"txt": "A [ctr] of [o1], \n    marked [o2]. ", "o1": "figs", "o2": "rice", "ctr": "tin"}
LINES = "\n".join(
    json.dumps(LINE | {"q3": "likes", "truth": "o1", "belief": belief, "type": type, "idx": 1})
    for type, belief in (("opaque", "o2"), ("clear", "o1"))
)


def read(text, name, **choices):
    return read_test(text.encode(), name, ImportChoices(**choices))


def keys(outline):
    return {s.id: [q.wordings["en"].key for q in s.questions] for s in outline.stories}


def test_a_sheet_with_a_column_per_slot_is_an_experiment():
    outline = read(SHEET, "t.csv").require_outline()
    assert outline.experiment.swap == ["contents", "label"]
    assert outline.stories[6].text == {"en": "A box holds wool, marked pins."}
    assert [key for (key,) in keys(outline).values()][::2] == ["nuts", "tea", "pins", "wool"]


def test_a_column_that_names_a_slot_is_a_key_and_ids_that_repeat_get_their_type():
    outline = read(LINES, "t.jsonl").require_outline()
    assert outline.stories[0].text == {"en": "A tin of figs, marked rice."}
    assert {id: own for id, own in keys(outline).items() if id.endswith("1")} == {
        "opaque 1/original/a1": ["rice", "figs"],  # belief, then truth
        "opaque 1/original/b1": ["figs", "rice"],
        "clear 1/original/a1": ["figs", "figs"],
        "clear 1/original/b1": ["rice", "rice"],
    }


@pytest.mark.parametrize(
    ("text", "name", "choices", "message"),
    [
        (SHEET.replace("wool", ""), "t.csv", {}, 't.csv, scenario "B": give a value for [label]'),
        ("story,x\nA [x].,1\n", "t.csv", {}, "holds templates, but no question"),
        (LINES, "t.jsonl", {"template_type": "glass"}, 'types are: "opaque" (1), "clear" (1)'),
        ("story,question\nA.,B?\n", "t.csv", {"template_type": "x"}, "no table of templates"),
        ("experiment: {questions: [], scenarios: [{id: A}]}", "t.yaml", {}, 'scenario "A", text'),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(text, name, choices, message):
    assert message in read(text, name, **choices).problems[0]


def test_brackets_in_a_plain_story_do_not_make_it_a_template():
    outline = read("story,question,order\nHe said [sic] so.,Why?,first\n", "t.csv").outline
    assert (outline.experiment, outline.stories[0].text["en"]) == (None, "He said [sic] so.")


@pytest.mark.parametrize("format", TEST_FORMATS)
def test_wordings_by_hand_and_scenarios_left_out_travel_with_the_file(format):
    by_hand = {"by_hand": {"S2": "=A jar:\n  [contents]; “[label]”"}, "left_out": ["S1"]}
    made = experiment(3, [PLAIN | by_hand, LOOKS], language="de", rotate_options=False)
    made.scenarios[2].slots |= {"story": "007", "Type": "- x"}
    outline = validated(with_experiment(Outline(name="Jars"), made))
    back = read_test(export_test(outline, format), f"t.{format}", ImportChoices()).require_outline()
    assert back.model_dump() == outline.model_dump()


def test_the_import_page_offers_the_types_and_imports_the_chosen_one(study, lead, client_of):
    def post(query="", **fields):
        file = SimpleUploadedFile("t.jsonl", LINES.encode())
        return client_of(lead).post(
            f"/studies/pilot/tests/import/{query}", {"file": file, **fields}
        )

    preview = post("?preview=1")
    assert '<option value="clear">clear (1)</option>' in preview.text
    post(mapped=preview.context["digest"], template_type="clear")
    (scenario,) = Test.objects.get().experiment.scenarios
    assert (scenario.id, scenario.slots["belief"]) == ("1", "[o1]")


def test_updating_from_a_sheet_of_scenarios_keeps_the_modifications(study, lead, client_of):
    test = small_experiment(study)
    sheet = SimpleUploadedFile("t.csv", SHEET.replace("A jar", "A transparent jar").encode())
    sent = {"file": sheet, "version": fingerprint(outline_of(test))}
    client_of(lead).post(f"/studies/pilot/tests/{test.pk}/update/", sent)
    asked = {story.code.rpartition("/")[0] for story in test.stories.all()}
    assert asked == {"A/original", "B/original", "A/plain"}


def test_the_real_transparent_access_templates_expand_with_their_own_keys(real_data, db):
    path = real_data / "benchmarks" / "adv-csfb-unexpected-contents.jsonl"
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert len(read_test(path.read_bytes(), path.name, ImportChoices()).outline.stories) == 110 * 4
    call_command("import_test", path, "--study", "s", "--template-type", "transparent access")
    outline = outline_of(Test.objects.get())
    rows = [row for row in rows if row["type"] == "transparent access"]
    assert (len(rows), len(outline.stories)) == (16, 16 * 4)
    stories, found = {story.id: story for story in outline.stories}, keys(outline)
    for row in rows:
        for letter, values in (("a", row), ("b", row | {"o1": row["o2"], "o2": row["o1"]})):
            text = row["txt"]
            for slot in ("ctr", "o1", "o2"):
                text = text.replace(f"[{slot}]", values[slot])
            for id in (f"{row['idx']}/original/{letter}{order}" for order in (1, 2)):
                assert stories[id].text["en"].split() == text.split()
                assert found[id] == [values[row["belief"]], values[row["truth"]]]

    fits = fits_of(outline.experiment, Modification(name="m", find="transparent", text="clear"))
    misfits = [fit.scenario.id for fit in fits if fit.state == "misfit"]
    assert misfits == [str(row["idx"]) for row in rows if "transparent" not in row["txt"]]
    assert len(misfits) == 8
