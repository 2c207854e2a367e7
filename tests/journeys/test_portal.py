"""The participants' pages in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from runs.definitions.library import library_test
from runs.definitions.tests import create_test
from runs.models import Participant, Response, Source, Visit
from runs.portal.portals import add_personal_links
from tests import making
from tests.rating import deal, rate_all, totals
from tests.runs.portal.taking import online_run

PHONE = {"width": 390, "height": 780}


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def fill_all(page, text):
    for field in page.locator("textarea").all():
        field.fill(text)
    for choice in page.locator("fieldset").all():
        choice.get_by_role("radio").first.check()


def cut_off(page):
    # Playwright's offline mode lets the request of a closing page through.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")


@pytest.fixture
def first_story(live_server, study, new_page):
    page = new_page(**PHONE)
    page.goto(live_server.url + online_run(making.small_test(study), word_limit=5).path)
    press(page, "I agree")
    press(page, "Start")
    return page


def test_a_german_participant_on_a_phone_reaches_a_round_beside_a_model(
    live_server, study, by, lead, rater, partner, page_of, new_page
):
    outline = library_test("faux-pas")
    kinds = ("control", "faux pas")
    outline.stories = [next(s for s in outline.stories if s.kind == kind) for kind in kinds]
    test = create_test(study=study, outline=outline, by=by)

    desk = page_of(lead)
    desk.goto(f"{live_server.url}{study.url}runs/")
    desk.get_by_role("link", name="Invite participants").click()
    desk.get_by_label("Contact", exact=True).fill("labor@example.org")
    desk.get_by_role("checkbox", name="German").check()
    desk.get_by_label("Skip the follow-up questions").check()
    press(desk, "Set up the run")
    press(desk, "Open the run")
    assert desk.get_by_alt_text("QR code").evaluate("async i => (await i.decode(), i.naturalWidth)")

    page = new_page(**PHONE)
    page.goto(desk.get_by_label("Link to share").input_value())
    page.get_by_role("link", name="Deutsch").click()
    expect(page.locator("html")).to_have_attribute("lang", "de")
    press(page, "Ich willige ein")
    page.get_by_label("Wie alt sind Sie").fill("34")
    press(page, "Weiter")
    press(page, "Beginnen")
    page.get_by_label("Nein", exact=True).check()
    press(page, "Weiter")
    expect(page.locator(".prompt")).to_have_count(2)  # the control questions alone
    fill_all(page, "Im Museum")
    press(page, "Weiter")
    page.get_by_label("Ja", exact=True).check()
    press(page, "Weiter")
    expect(page.locator(".prompt")).to_have_count(7)
    page.locator("textarea").first.fill("Die Nachbarin,\nglaube ich")
    page.reload()
    expect(page.locator("textarea").first).to_have_value("Die Nachbarin,\nglaube ich")
    fill_all(page, "Die Nachbarin,\nglaube ich")
    expect(page.get_by_text("Geschichte anzeigen")).to_be_in_viewport()
    press(page, "Abschließen")
    expect(page.locator(".code")).to_have_text(Participant.objects.get().code)
    assert Response.objects.filter(status="skipped").count() == 5

    making.run(
        test, "A model", {"1": ["Nein.", *["Modell"] * 7, "Ja.", *["Modell"] * 7]}, language="de"
    )
    Source.objects.filter(label="A model").update(kind="model")
    deal(test, [rater, partner])
    rating = page_of(rater)
    cards = rating.request.get(f"{live_server.url}/api/v1/studies/{study.slug}/desk/").json()[
        "cards"
    ]
    assert len(cards) == 4 and "\\r" not in json.dumps(cards)
    by_story = {}
    for card in cards:
        del card["id"]
        card.pop("position", None)
        gate = card["face"]["answers"][0]["text"]
        for answer in card["face"]["answers"]:
            del answer["text"]
        if gate.startswith("Nein"):  # the desk shows no follow-up after a "no", whoever said it
            card["face"]["answers"] = [a for a in card["face"]["answers"] if not a["follows_up"]]
            assert len(card["face"]["answers"]) == 3
        by_story.setdefault(card["face"]["story_id"], []).append(card)
    assert [one == other for one, other in by_story.values()] == [True, True]
    for user in (rater, partner):
        rate_all(study, user, lambda text: 1)
    assert totals(test) == {"P001": (6, 6, True), "1": (6, 6, True)}


def test_typing_is_saved_without_sending_the_page(first_story):
    first_story.get_by_label("Question 1.1?").fill("one two three")
    expect(first_story.get_by_text("3 / 5")).to_be_visible()
    expect(first_story.get_by_text("Saved", exact=True)).to_be_visible()
    assert Response.objects.get(status="answered").text == "one two three"


def test_what_is_typed_without_a_connection_survives_closing_the_tab(first_story):
    context, address = first_story.context, first_story.url
    cut_off(first_story)
    first_story.get_by_label("Question 1.1?").fill("typed in a tunnel")
    expect(first_story.get_by_text("no connection")).to_be_visible()
    first_story.close()
    assert not Response.objects.filter(status="answered").exists()
    page = context.new_page()
    page.goto(address)
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert Response.objects.get(status="answered").text == "typed in a tunnel"


def test_an_unsent_correction_on_an_earlier_page_survives_reopening_the_link(first_story):
    context, own = first_story.context, first_story.locator(".own-link a").get_attribute("href")
    fill_all(first_story, "at first")
    press(first_story, "Next")
    press(first_story, "Back")
    cut_off(first_story)
    first_story.get_by_label("Question 1.1?").fill("corrected")
    expect(first_story.get_by_text("no connection")).to_be_visible()
    first_story.close()
    page = context.new_page()
    page.goto(own)
    fill_all(page, "later")
    press(page, "Finish")
    texts = Response.objects.order_by("pk").values_list("text", flat=True)
    assert list(texts) == ["corrected", "at first", "later", "later"]


def test_two_people_at_one_browser_never_meet_each_others_answers(live_server, study, new_page):
    shared = live_server.url + online_run(making.small_test(study)).path
    page = new_page(**PHONE)
    page.goto(shared)
    press(page, "I agree")
    code, first = page.locator("main .personal-code").inner_text(), Participant.objects.get()
    press(page, "Start")
    fill_all(page, "FIRST sent")
    press(page, "Next")
    forgotten = page.context.new_page()
    forgotten.goto(live_server.url + first.path)
    cut_off(forgotten)
    forgotten.get_by_label("Question 2.1?").fill("FIRST unsent")

    page.goto(shared)
    expect(forgotten.get_by_text("This page has been closed")).to_be_visible()
    assert first.key not in forgotten.url
    page.wait_for_function("() => localStorage.length === 0")
    for _ in range(3):
        page.go_back()
        expect(page.get_by_text("This page has been closed")).to_be_visible()
        assert first.key not in page.url
    page.goto(shared)
    press(page, "I agree")
    press(page, "Start")
    expect(page.get_by_label("Question 1.1?")).to_be_empty()
    page.get_by_role("link", name="Withdraw").click()
    press(page, "Withdraw and delete my answers")
    assert Participant.objects.get() == first

    page.goto(shared)
    page.get_by_role("link", name="Enter your personal code").click()
    page.get_by_label("Your personal code").fill(code.lower())
    press(page, "Go on")
    expect(page.get_by_label("Question 2.1?")).to_have_value("FIRST unsent")


def test_going_back_does_not_reach_a_personal_link(live_server, study, by, new_page):
    [link] = add_personal_links(online_run(making.small_test(study)), 1, by=by)
    page = new_page()
    page.goto(live_server.url + link.path)
    press(page, "I agree")
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Your personal code")).to_be_visible()


def test_reloading_after_a_reminder_keeps_what_was_typed_since(first_story):
    press(first_story, "Next")
    first_story.get_by_label("Question 1.1?").fill("on second thoughts")
    expect(first_story.get_by_text("Saved", exact=True)).to_be_visible()
    first_story.reload()
    expect(first_story.get_by_label("Question 1.1?")).to_have_value("on second thoughts")


def test_a_forgotten_tab_does_not_overwrite_answers_given_elsewhere(first_story, new_page):
    elsewhere = new_page()
    elsewhere.goto(first_story.locator(".own-link a").get_attribute("href"))
    for page, question in ((elsewhere, "Question 1.1?"), (first_story, "Question 1.2?")):
        page.get_by_label(question).fill("kept")
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert Response.objects.filter(text="kept").count() == 2


def test_pasting_and_coming_back_to_the_tab_are_counted_but_a_reload_is_not(first_story):
    page = first_story
    page.reload()
    page.get_by_label("Question 1.1?").fill("Unquestionably, indubitably so.")
    for key in ("ControlOrMeta+a", "ControlOrMeta+c", "Tab", "ControlOrMeta+v"):
        page.keyboard.press(key)
    page.evaluate(
        "document.dispatchEvent(new Event('visibilitychange'))"
    )  # headless tabs never hide
    press(page, "Next")
    assert Visit.objects.values_list("pastes", "absences").get(step=1) == (1, 1)


def test_the_keyboard_alone_finishes_the_test_without_javascript(live_server, study, browser):
    test = making.small_test(study, "faux-pas", kinds=["control"])
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        page.goto(live_server.url + online_run(test, skip_after_no=True).path)
        for keys in (
            "Tab Tab",  # past the contact's address
            "Tab",
            "Tab Tab ArrowDown Tab",  # past the story, to "No"
            "Tab Tab Tab g Tab h Tab",
        ):
            for key in keys.split():
                page.keyboard.press(key)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        expect(page.get_by_text("Your completion code")).to_be_visible()
    texts = Response.objects.order_by("pk").values_list("text", flat=True)
    assert list(texts) == ["No", "", "", "", "", "", "g", "h"]


def test_a_proxy_s_empty_reply_is_not_taken_for_saved(first_story):
    first_story.route("**/save/", lambda route: route.fulfill(status=200))
    first_story.get_by_label("Question 1.1?").fill("an answer")
    expect(first_story.locator("[data-offline]")).to_be_visible()


def test_an_answer_that_was_saved_and_then_deleted_is_gone_when_the_page_is_sent(first_story):
    first_story.get_by_label("Question 1.1?").fill("a slip")
    expect(first_story.get_by_text("Saved", exact=True)).to_be_visible()
    first_story.route("**/save/", lambda route: route.abort())
    first_story.get_by_label("Question 1.1?").clear()
    press(first_story, "Next")
    assert not Response.objects.exclude(text="").exists()
