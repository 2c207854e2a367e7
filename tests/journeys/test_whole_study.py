"""From an empty installation to exported totals, in the browser, against `tomlab serve`."""

import csv
import re

from playwright.sync_api import expect

from tests.machine import serving
from tests.making import PASSWORD
from tests.mock_model import mock_model

STORIES = {"FP1": "faux pas", "FP2": "faux pas", "C1": "control"}
QUESTIONS = [f"{story}.{number}" for story in STORIES for number in range(1, 9)]

# Answers say how they are to be rated. The raters differ on "borderline", which is decided wrong.
MODEL = {"FP1.4": "right, maybe", "FP1.6": "wrong", "FP2.1": "wrong"}
PEOPLE = {"P1": {"FP2.3": "borderline"}, "P2": {"FP1.2": "wrong", "FP2.5": ""}}

# The model loses one point in FP1, and all of FP2 at the gate. P2 left FP2.5 unanswered.
TOTALS = {
    ("mock", "1"): ("5", "12", "true"),
    ("mock", "2"): ("5", "12", "true"),
    ("Adults", "P1"): ("11", "12", "true"),
    ("Adults", "P2"): ("10", "12", "false"),
}
# Nine cards hold 53 answers outside the control questions: both raters call 49 right and 3 wrong.
# Chance agreement is (50 * 49 + 3 * 4) / 53**2, so kappa is 294 / 347.
KAPPA = "0.847"


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def reply(messages):
    return MODEL.get(re.search(r"Question (\S+)\?", messages[-1]["content"])[1], "right")


def create_account(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Username").fill(name.replace(" ", "-"))
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("The same password again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    return page


def go_to(page, section):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=section).click()


def import_test(page, folder):
    rows = [("story_id", "kind", "story", "question_id", "question", "answer")]
    for question in QUESTIONS:
        story, number = question.split(".")
        rows.append(
            (story, STORIES[story], f"The story {story}.", number, f"Question {question}?", "Key")
        )
    go_to(page, "Tests")
    page.get_by_role("link", name="Import a file").click()
    page.get_by_label("Scheme").select_option("faux-pas")
    page.get_by_label("File").set_input_files(write_csv(folder / "Faux pas.csv", rows))
    expect(page.get_by_role("heading", name="How it begins")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()


def collect(page, model):
    page.get_by_role("link", name="Ask a model").click()
    page.get_by_role("link", name="Add a connection").click()
    page.get_by_label("Kind of server").select_option(label="Ollama")
    page.get_by_label("Address").fill(model.url)
    page.get_by_role("button", name="Save and test").click()
    page.get_by_label("Models on Ollama").fill("mock")
    page.get_by_label("Repetitions").fill("2")
    model.reply = reply
    page.get_by_role("button", name="Start collecting").click()
    expect(page.get_by_role("heading", name="Done")).to_be_visible()


def upload(page, folder):
    rows = [
        [who, *(own.get(q, f"right ({who})") for q in QUESTIONS)] for who, own in PEOPLE.items()
    ]
    go_to(page, "Responses")
    page.get_by_role("link", name="Upload").first.click()
    page.get_by_label("Files", exact=True).set_input_files(
        write_csv(folder / "people.csv", [["respondent", *QUESTIONS], *rows])
    )
    page.get_by_label("Source").fill("Adults")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Store", exact=True).click()
    expect(page.get_by_role("link", name="Go on to rating")).to_be_visible()


def invite(page):
    go_to(page, "Members")
    page.get_by_role("button", name="Make invitation link").click()
    return page.get_by_label("Secret to copy").input_value()


def rate_by_keyboard(page, borderline):
    page.reload()
    page.get_by_role("link", name="Start rating").press("Enter")
    for done in range(9):
        expect(page.locator("#count")).to_contain_text(f"{done} of 9")
        answers = [text for text in page.locator(".given").all_inner_texts() if text != "No answer"]
        keys = {"right, maybe": "u1", "wrong": "0", "borderline": borderline}
        pressed = "".join(keys.get(answer, "1") for answer in answers)
        page.keyboard.type(re.sub("1+$", "a", pressed))
    expect(page.get_by_text("Everything that you rated is saved")).to_be_visible()


def test_a_study_goes_from_nothing_to_totals_worked_out_beforehand(tmp_path, new_page):
    with serving(tmp_path / "data", links=1) as server, mock_model(lambda _: "OK") as model:
        lead = create_account(new_page(), server.links["Create the first account"], "The lead")
        lead.get_by_role("link", name="New study").click()
        lead.get_by_label("Name of the study").fill("Replication")
        lead.get_by_role("button", name="Create study").click()
        import_test(lead, tmp_path)
        collect(lead, model)
        upload(lead, tmp_path)
        raters = [create_account(new_page(), invite(lead), f"Rater {number}") for number in (1, 2)]

        go_to(lead, "Overview")
        lead.get_by_role("link", name="Open a round").click()
        expect(lead.locator("#round-preview")).to_contain_text("95 responses on 9 cards")
        lead.get_by_role("button", name="Open the round").click()
        go_to(lead, "Agreement")
        expect(lead.get_by_text("No card has two ratings yet")).to_be_visible()
        rate_by_keyboard(raters[0], borderline="1")
        rate_by_keyboard(raters[1], borderline="0")
        expect(lead.locator(".agreement dd").first).to_contain_text(KAPPA)  # with no reload

        go_to(lead, "Results")
        expect(lead.get_by_role("button", name="Lift my blinding")).to_be_visible()
        go_to(lead, "Overview")
        lead.get_by_role("link", name="Settle differences").click()
        lead.get_by_role("button", name="Start deciding").press("Enter")
        expect(lead.locator(".answer.current .given")).to_have_text("borderline")
        lead.keyboard.type("0It names no reason.\n")
        expect(lead.get_by_role("heading", name="Nothing left to decide")).to_be_visible()
        go_to(lead, "Agreement")
        expect(lead.locator(".agreement dd").first).to_contain_text(KAPPA)

        go_to(lead, "Results")
        lead.get_by_role("link", name="Report and data").first.click()
        with lead.expect_download() as download:
            lead.get_by_role("link", name="totals as CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))

    def scale(name):
        return {
            (row["source"], row["sitting"]): (row["points"], row["maximum"], row["complete"])
            for row in rows
            if row["scale"] == name
        }

    assert scale("total") == TOTALS
    assert scale("uncertainty")["mock", "1"] == ("1", "12", "true")
