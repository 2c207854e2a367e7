"""Generated stories, from a mock model to a table of counts and a new test, in the browser."""

import csv
import re

from playwright.sync_api import expect

from runs.llm.connections import save_connection
from runs.models import Call, Test
from tests.mock_model import mock_model
from tests.scoring.results.generation.stories import PAIRS, headed
from tomlab.jobs.leases import work
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND

(F1, C1), (F2, C2), (F3, C3) = PAIRS
SPELT_OUT = " She did not know that he had painted it."
ASIDE = "That was a hard one to write."
RAMBLE = "Tall. The bus was a Tuesday."
# "fluent" adds an aside that the splitter takes for part of a story. "terse" writes three stories.
REPLIES = {
    "fluent": headed([(F1, f"{C1}\n\n{ASIDE}"), (F2 + SPELT_OUT, C2)]),
    "terse": f"1. Faux pas: {RAMBLE}\nControl: {C3}\n2. Faux pas: {F3}",
}
# Keys for coherent, full and explicit; or for coherent and valid. The raters differ on F3.
KEYS = {F1: "110", C1: "11", F2 + SPELT_OUT: "101", C2: "11", RAMBLE: "000", C3: "10"}
TABLE = [
    ["Model", "Coherent", "Full faux pas", "Explicit faux pas", "Valid control"],
    ["fluent wrote 4 of 4 stories", "4 of 4", "1 of 2", "1 of 2", "2 of 2"],
    ["terse wrote 3 of 4 stories", "2 of 4", "1 of 2", "0 of 2", "0 of 2"],
]
_SELECT = """(words) => {
    const mark = [...document.querySelectorAll("mark")]
      .find((one) => one.textContent.startsWith(words));
    getSelection().setBaseAndExtent(mark.firstChild, 0, mark.firstChild, words.length);
    return new Promise((done) => document.addEventListener("selectionchange", () => done()));
}"""


def go_to(page, section):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=section).click()


def plain(story):
    """A round of several models shows their stories without capitals or a last full stop."""
    return re.sub(r'\.("?)$', r"\1", story.lower())


def rate(page, study, keys):
    keys = {plain(story): typed for story, typed in keys.items()}
    page.goto(f"{page.url}{study.url[1:]}desk/")
    for done in range(4):
        expect(page.locator("#count")).to_contain_text(f"{done} of 4")
        assert not [model for model in REPLIES if model in page.content()]
        stories = [text for text in page.locator(".given").all_inner_texts() if text != "No answer"]
        page.keyboard.type("".join(keys[story] for story in stories))
    expect(page.get_by_text("Everything that you rated is saved")).to_be_visible()


def test_generated_stories_are_split_rated_counted_and_made_into_a_test(
    page_of, study, lead, rater, partner, monkeypatch
):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    page = page_of(lead)
    with mock_model(lambda _: REPLIES[model.current.request["model"]]) as model:
        save_connection(name="Mock", address=model.url, model_names=list(REPLIES), by=COMMAND)
        page.get_by_role("link", name="Pilot").click()
        go_to(page, "Tests")
        page.get_by_role("link", name="Have models write stories").click()
        page.get_by_label("Pairs of stories").fill("2")
        page.get_by_label("Definition").fill("A faux pas hurts by accident.")
        for name in REPLIES:
            page.get_by_role("button", name=name).click()
        page.get_by_role("button", name="Ask for the stories").click()
        expect(page.get_by_text("The models are writing")).to_be_visible()
        for job in Job.objects.order_by("pk"):
            assert work(job.pk)
    for request in model.requests:
        (message,) = request["messages"]
        assert message["content"].startswith("A faux pas hurts by accident.\n\nSome examples:")
        assert "Now write new stories: 2 with a faux pas" in message["content"]
    assert len(model.requests) == 2

    page.get_by_role("link", name="Check the split").click()
    for left in ("2 replies left", "1 reply left"):
        expect(page.get_by_text(left)).to_be_visible()
        assert not [name for name in REPLIES if name in page.content()]
        if ASIDE in page.content():
            page.evaluate(_SELECT, C1)
            page.get_by_role("button", name="Use selection as control story 1").click()
        page.get_by_role("button", name="Confirm").click()
    assert Call.objects.filter(raw_reply__contains=ASIDE).count() == 1

    page.get_by_role("link", name="Open a round").click()
    expect(page.locator("#round-preview")).to_contain_text("7 responses on 4 cards")
    page.get_by_role("button", name="Open the round").click()
    expect(page.get_by_text("Round 1 is open")).to_be_visible()
    rate(page_of(rater), study, KEYS | {F3: "110"})
    rate(page_of(partner), study, KEYS | {F3: "100"})
    go_to(page, "Agreement")
    # Full faux pas: yes and yes once, no and no twice, yes and no once. Chance agreement is
    # (2 * 1 + 2 * 3) / 16, so kappa is (3/4 - 1/2) / (1/2).
    expect(page.locator("main")).to_contain_text("0.500")
    go_to(page, "Overview")
    page.get_by_role("link", name="Settle differences").click()
    page.get_by_role("button", name="Start deciding").click()
    expect(page.locator(".answer.current .given")).to_have_text(plain(F3))
    page.keyboard.type("1The uncle came late, and had not heard.\n")
    expect(page.get_by_role("heading", name="Nothing left to decide")).to_be_visible()

    go_to(page, "Results")
    page.get_by_role("link", name="See each model’s counts").click()
    expect(page.locator("#counts")).to_be_visible()
    rows = [row.locator("th, td").all_inner_texts() for row in page.locator("#counts tr").all()]
    assert [[" ".join(cell.split()) for cell in row] for row in rows] == TABLE
    with page.expect_download() as download:
        page.get_by_role("link", name="counts as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        counts = [(r["source"], r["coherent"], r["valid_control"]) for r in csv.DictReader(file)]
    assert counts == [("fluent", "4", "2"), ("terse", "2", "0")]
    page.get_by_role("row", name="fluent").get_by_role("link", name="1 of 2").last.click()
    expect(page.locator(".story")).to_have_text([F2 + SPELT_OUT])

    page.get_by_role("link", name="New test").click()
    page.get_by_label("Name of the new test").fill("Our own")
    page.get_by_label("Text of the faux pas story of fluent, reply 1, pair 2").fill(F2)
    page.get_by_role("button", name="Make the test").click()
    expect(page.get_by_text("5 stories have questions to fill in")).to_be_visible()
    made = Test.objects.get(name="Our own")
    assert {(s.kind, s.texts.get().text, s.questions.count()) for s in made.stories.all()} == {
        *(("faux pas", text, 8) for text in (F1, F2, F3)),
        *(("control", text, 8) for text in (C1, C2)),
    }
    expect(page.locator(".facts")).to_contain_text(
        "Model-written and not validated: 4 stories by fluent (served as mock-2026) and 1 story by "
        "terse (served as mock-2026), accepted in the rating of “Generated stories”. 1 was rated "
        "an explicit faux pas. 1 was edited after the rating."
    )
