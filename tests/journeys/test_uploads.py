import pytest
from playwright.sync_api import expect

from tests import making
from tests.machine import serving, tomlab

TEST = """story_id,story,question_id,question,answer
A,Mira leaves her key in a tin. Jon moves it to a box.,1,Where will Mira look?,In the tin
A,Mira leaves her key in a tin. Jon moves it to a box.,2,Where is the key?,In the box
"""
SURVEY = """ID,Start time,Completion time,Email,Age,look,key
1,9:00,9:05,q@example.org,31,<i>tin</i>,Schächtelchen 🙂
2,9:10,9:12,z@example.org,17,box,
"""
_ADD_LEAD = (
    "from tests import making; from tomlab.labs.models import Study; "
    "making.member(Study.objects.get(), 'lead', lead=True)"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    (folder / "test.csv").write_text(TEST, encoding="utf-8")
    tomlab(folder / "data", "import-test", folder / "test.csv", "--study=pilot", "--name=Keys")
    tomlab(folder / "data", "shell", "-c", _ADD_LEAD)
    with serving(folder / "data") as running:
        yield running


@pytest.fixture
def page(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/studies/pilot/runs/")
    page.get_by_label("Username").fill("lead")
    page.get_by_label("Password").fill(making.PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/pilot/runs/")
    return page


def test_a_lead_maps_a_survey_stores_it_through_a_worker_and_undoes_it(page, tmp_path):
    (survey := tmp_path / "survey.csv").write_text(SURVEY, encoding="utf-8")
    page.get_by_role("link", name="Upload files").click()
    page.get_by_label("Files", exact=True).set_input_files(survey)
    page.get_by_label("Source").fill("Students")
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_role("alert")).to_contain_text("no column is matched")
    for header, use in (("Age", "attribute"), ("look", "answer:A.1")):
        page.get_by_label(header, exact=True).focus()
        page.get_by_label(header, exact=True).select_option(use)
    page.get_by_role("button", name="Match the next column in order").click()
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("1 response is missing")).to_be_visible()
    assert "example.org" not in page.content()

    page.get_by_text("Gaps in the file").click()
    page.get_by_label("Empty cells mean blank").check()
    expect(page.get_by_role("button", name="Store")).to_be_hidden()
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("3 answered · 1 blank")).to_be_visible()
    page.get_by_role("button", name="Store").click()
    expect(page.get_by_text("Stored 4 responses in 2 sittings from Students.")).to_be_visible()
    report = page.url

    page.get_by_role("link", name="Students").click()
    expect(page.get_by_text("Age: 17")).to_be_visible()
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_role("definition")).to_have_text(["<i>tin</i>", "Schächtelchen 🙂"])

    page.goto(report)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo this upload").click()
    expect(page.get_by_text("No responses yet")).to_be_visible()


def test_a_sheet_leads_to_kappa_in_two_clicks(server, page, tmp_path):
    # The raters agree on 6 of 8, and each gives half the answers a point: (.75 - .5) / (1 - .5).
    scores = ["1,1", "1,1", "1,1", "0,0", "0,0", "0,0", "1,0", "0,1"]
    rows = "".join(f"P{n},Where is it?,there,{both}\n" for n, both in enumerate(scores))
    (sheet := tmp_path / "pilot.csv").write_text(f"child,question,answer,R1,R2\n{rows}")
    page.goto(server.url)
    page.get_by_role("link", name="Start from a sheet").click()
    page.get_by_label("Files", exact=True).set_input_files(sheet)
    page.get_by_role("button", name="Preview").click()
    # The progress bar asks twice a second, and must not restart a slower page again and again.
    page.route("**/*?onward=", lambda route: (page.wait_for_timeout(700), route.continue_()))
    page.get_by_role("button", name="Store").click()
    expect(page.get_by_role("definition").first).to_contain_text("0.500")
    expect(page.get_by_text("Stored 8 responses")).to_have_count(1)
    page.get_by_role("link", name="Settle differences").click()
    expect(page.get_by_role("heading", name="2 cards to decide")).to_be_visible()
