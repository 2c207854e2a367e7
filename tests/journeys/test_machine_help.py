"""A lead turns key matching and highlighting on, and a rater meets them at the desk."""

from playwright.sync_api import expect

from runs.models import Manual
from tests import making
from tests.rating import totals


def test_from_the_round_s_offer_to_a_card_with_a_highlighted_marker(
    page_of, live_server, study, lead, rater, partner
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    keys = list(Manual.objects.order_by("pk").values_list("key", flat=True))
    making.run(test, "a", {"1": keys, "2": ["<i>Maybe</i> the mayor, I’d say", *keys[1:]]})
    page = page_of(lead)
    page.goto(f"{live_server.url}{study.url}machine-help/")
    page.get_by_role("link", name="Set up the word list").click()
    page.get_by_label("Turn the word list on").check()
    page.get_by_label("Highlight these words").check()
    page.get_by_label("English").fill("maybe\nmay\nI'd sa*\n(so")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("highlighted at the desk")).to_be_visible()

    page.goto(f"{live_server.url}{study.url}rounds/new/")
    page.get_by_role("link", name="Set it up").click()
    page.get_by_label("Tolerant").check()
    page.get_by_label("Share to audit").fill("0")
    page.get_by_role("button", name="Save and return").click()
    expect(page.locator("#round-preview")).to_contain_text("1 of 2 cards and 15 of 16 answers")
    page.get_by_label("Second rater").uncheck()
    page.get_by_label("First rater").check()
    page.get_by_label("Share rated twice").fill("0")
    page.get_by_role("button", name="Open the round").click()
    expect(page.get_by_text("15 responses matched to the key")).to_be_visible()

    desk = page_of(rater)
    desk.goto(f"{live_server.url}{study.url}desk/")
    expect(desk.locator(".given mark")).to_have_text(["Maybe", "I’d say"])
    expect(desk.locator(".given").first).to_have_text("<i>Maybe</i> the mayor, I’d say")
    desk.keyboard.press("1")
    expect(desk.get_by_text("No cards are waiting")).to_be_visible()
    expect(desk.locator("#saving")).to_contain_text("Saved")
    assert totals(test) == {"1": (6, 6, True), "2": (6, 6, True)}
