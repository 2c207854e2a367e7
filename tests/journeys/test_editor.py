import pytest
from playwright.sync_api import expect

from runs.definitions.outlines import outline_of
from runs.models import Manual, Response, Test, Wording
from runs.models.schemes import built_in_scheme
from tests import making

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def page(live_server, page_of, study, lead):
    page = page_of(lead)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{live_server.url}{study.url}tests/")
    return page


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_lead_writes_a_test_in_two_languages(page):
    follow(page, "Write a test")
    page.get_by_label("Name").fill("Keys")
    press(page, "Write the first story")
    page.get_by_label("Story", exact=True).fill("Mia hides a key.\nTom is out.")
    page.get_by_label("Question", exact=True).fill("Where is it?")
    press(page, "Add a question")
    page.keyboard.type("Who is out?")
    added = page.get_by_role("group", name="New question")
    added.get_by_label("Type").select_option("Multiple choice")
    added.get_by_label("Options").fill("Mia\nTom")
    added.get_by_label("Key").fill("C")
    press(added, "Move this question up")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text('"C" is none of the options')
    page.locator("[aria-invalid]").fill("B")
    page.get_by_text("Add or remove a language").click()
    page.get_by_label("Language to add").fill("German")
    press(page, "Add language")
    page.get_by_label("Story (German)").fill("Mia versteckt einen Schlüssel.")
    page.get_by_label("Question (German)").first.fill("Wer ist fort?")
    page.get_by_label("Options (German)").first.fill("Mia\nTom")
    page.get_by_label("Question (German)").last.fill("Wo ist er?")
    press(page, "Save and preview")
    expect(page.get_by_role("group", name="Who is out?").get_by_role("radio")).to_have_count(2)
    follow(page, "As a rater")
    expect(page.get_by_text("Mia hides a key.").first).to_be_visible()

    [story] = outline_of(Test.objects.get()).stories
    assert story.text["en"] == "Mia hides a key.\nTom is out."
    assert [(q.id, q.wordings["en"].key, q.wordings["de"].text) for q in story.questions] == [
        ("2", "Tom", "Wer ist fort?"),
        ("1", "", "Wo ist er?"),
    ]


def test_opening_and_saving_a_library_test_changes_nothing(page):
    press(page, "Add Faux pas to the study")
    follow(page, "Edit FP01")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Nothing was changed.")
    assert Manual.objects.count() == Wording.objects.count() == 320
    follow(page, "See or change the scheme")
    press(page, "Save the scheme")
    expect(page.get_by_role("status")).to_have_text("Nothing was changed.")
    assert Test.objects.get().full_scheme == built_in_scheme("faux-pas")


def test_the_second_of_two_edits_is_refused_and_keeps_its_text(page, page_of, study):
    making.run(making.small_test(study), "people", {"p1": list("abcd")})
    page.reload()
    follow(page, "correct")
    follow(page, "Edit S1")
    other = page_of(making.member(study, "co-lead", lead=True))
    other.goto(page.url)
    for editor, text in ((page, "Mine?"), (other, "Theirs?")):
        editor.get_by_label("Question", exact=True).first.fill(text)
        press(editor, "Save")
        editor.get_by_text("new revision of 1 question").or_(editor.get_by_role("alert")).wait_for()
    expect(other.get_by_role("alert")).to_contain_text("Someone else changed this")
    expect(other.get_by_label("Question", exact=True).first).to_have_value("Theirs?")

    follow(page, "Edit S1")
    follow(page, "History")
    page.get_by_text("Change the key or guidance").click()
    page.get_by_label("Key").fill("Mended")
    press(page, "Save")
    expect(page.get_by_role("status")).to_be_visible()
    wording = Response.objects.get(text="a").wording
    assert (wording.text, wording.manuals.latest("revision").key) == ("Question 1.1?", "Mended")


def test_a_lead_corrects_a_column_in_the_import_preview(page, tmp_path):
    path = tmp_path / "ours.csv"
    path.write_text("Tale;Question;Lsg\nMia hides a key.;Where is it?;In the jar\n")
    follow(page, "Import a file")
    page.get_by_label("File").set_input_files(path)
    expect(page.get_by_role("alert")).to_contain_text('has no column "story"')
    page.get_by_label("Read Tale as").select_option("Story text")
    expect(page.get_by_role("status")).to_contain_text("1 story and 1 question")
    page.get_by_label("Read Lsg as").select_option("answer")
    expect(page.get_by_text("Key: In the jar")).to_be_visible()
    page.get_by_label("Name").fill("Ours")
    press(page, "Import")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ours")
    assert Manual.objects.get().key == "In the jar"


def test_a_lead_builds_a_scheme_in_the_form(page, study):
    making.small_test(study)
    page.reload()
    follow(page, "correct")
    follow(page, "See or change the scheme")
    press(page, "Add a criterion")
    page.keyboard.type("Depth")
    criterion = page.get_by_role("group", name="New criterion")
    criterion.get_by_label("Name in exports").fill("depth")
    criterion.get_by_label("Ordered").check()
    press(criterion, "Add a level")
    page.keyboard.type("Deep")
    page.keyboard.press("Tab")
    page.keyboard.type("2")
    press(page, "Add a scale")
    scale = page.get_by_role("group", name="New scale")
    scale.get_by_label("Scale", exact=True).fill("Depth")
    scale.get_by_label("Name in exports").fill("depth")
    scale.get_by_label("From the criterion named").fill("depth")
    press(page.get_by_role("group", name="Scale by tag"), "Remove this scale")
    press(page, "Save the scheme")
    expect(page.get_by_role("status")).to_have_text("The scheme is saved.")

    scheme = Test.objects.get().scheme
    assert (scheme.criteria[1].values, scheme.criteria[1].ordered) == ((0, 1, 2), True)
    assert [(s.name, s.criterion) for s in scheme.scales] == [
        ("total", "score"),
        ("depth", "depth"),
    ]
