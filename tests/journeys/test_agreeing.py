"""Raters practise, look back, and settle a difference, in a real browser."""

from playwright.sync_api import expect

from runs.definitions.outlines import WordingOutline
from runs.definitions.revisions import change_manual
from runs.models import Test
from scoring.adjudication.referrals import refer
from scoring.agreement.kappa import agreement_of
from scoring.models import Post, PracticeRating, Rating
from scoring.rating.calibration import calibrations
from tests import making
from tests.rating import deal, one_question, rate_by_digits, totals, waiting


def test_two_raters_settle_a_card_by_discussion(study, lead, rater, partner, page_of, live_server):
    test = one_question(study, ["02 She forgot."], "sct")
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    leading = page_of(lead)
    leading.on("dialog", lambda dialog: dialog.accept())
    leading.goto(f"{live_server.url}{study.url}adjudication/")
    leading.get_by_role("button", name="Pass all to discussion").click()
    expect(leading.get_by_text("1 card with raters")).to_be_visible()
    first, second = page_of(rater), page_of(partner)
    for page in (first, second):
        page.get_by_role("link", name="Settle").click()
    first.get_by_label("Message").fill("No belief is named.")
    first.keyboard.press("Enter")
    expect(second.get_by_text("No belief is named.")).to_be_visible()
    expect(first.get_by_text("No belief is named.")).to_be_visible()
    first.wait_for_load_state()
    first.keyboard.type("so be it")
    second.keyboard.type("1Half of it is there.")
    expect(second.get_by_role("button", name="Propose Enter")).to_be_visible()
    second.keyboard.press("Enter")
    expect(second.get_by_text("once your partner confirms")).to_be_visible()
    assert totals(test) == {"0": (0, 2, False)}
    first.get_by_role("button", name="Confirm the proposal").click()
    expect(second.get_by_text("This card is settled.")).to_be_visible()
    assert totals(test) == {"0": (1, 2, True)}
    assert Post.objects.get(kind="confirmation").text == "so be it"
    assert agreement_of(test)[0].distinct == {(0, 2): 1}


def test_the_disputed_answer_of_a_long_card_stays_in_view_with_the_discussion(
    study, rater, partner, by, page_of
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    making.run(test, "a", {"1": ["10 in dispute", *["11"] * 7]})
    deal(test, [rater, partner])
    rate_by_digits(study, rater, partner)
    refer(study, test.cards.all(), third_rater=None, by=by)
    page = page_of(rater)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.get_by_role("link", name="Settle").click()
    page.get_by_label("Message").fill("It names the remark.")
    page.keyboard.press("Enter")
    for text in ("It names the remark.", "10 in dispute"):
        expect(page.get_by_text(text)).to_be_in_viewport()


def test_a_rater_passes_the_practice_then_rates_and_revises(study, rater, by, page_of):
    test = one_question(study, ["A real answer"], "sct")
    deal(test, [rater], overlap=0)
    calibration = calibrations.start_calibration(test, by=by)
    card = {"text": "She forgot.", "reference": {"score": 1}, "explanation": "Half of it."}
    calibrations.add_card(calibration, wording=test.current_wordings().get(), **card)
    calibrations.open_calibration(calibration, raters=[rater], pass_mark=100, by=by)
    page = page_of(rater)
    page.get_by_role("link", name="Practise").click()
    for key, onward in (("2", "Try again"), ("1", "Go to your desk")):
        assert waiting(study, rater) == []
        page.get_by_role("button", name="Check").wait_for()
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.get_by_text("Half of it.")).to_be_visible()
        page.get_by_text("See how you did").click()
        page.get_by_text(onward).click()
    assert not Rating.objects.exists()
    expect(page.locator(".current .given")).to_have_text("A real answer")
    page.keyboard.press("2")
    expect(page.get_by_text("Everything that you rated is saved")).to_be_visible()
    page.get_by_role("link", name="Review your ratings").click()
    page.get_by_role("link", name="Question 1.1?").click()
    page.get_by_role("button", name="0 Missed").click()
    expect(page.get_by_role("button", name="2 Complete")).to_be_visible()
    assert totals(test) == {"0": (0, 2, True)}


def test_the_desk_marks_what_changed_in_the_manual(study, rater, by, page_of):
    test = one_question(study, ["one", "two"])
    deal(test, [rater], overlap=0)
    page = page_of(rater)
    page.get_by_role("link", name="Start rating").click()
    expect(page.locator(".given")).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator("#saving")).to_have_text("Saved")
    worded = WordingOutline(text="Question 1.1?", key="Key anew")
    change_manual(test.current_wordings().get(), worded, revision=1, by=by)
    page.reload()
    expect(page.locator("#manual ins")).to_have_text("anew")
    expect(page.locator("#manual del")).to_have_text("1.1")


def test_the_desks_keys_work_on_a_practice_card_of_several_answers(study, rater, by, page_of):
    test = making.small_test(study, "sct", kinds=[""], questions=3)
    test.scheme_definition["card"] = "story"
    test.save()
    calibration = calibrations.start_calibration(Test.objects.get(), by=by)
    for wording in test.current_wordings():
        card = {"text": "Maybe.", "reference": {"score": 1}, "explanation": "Half of it."}
        calibrations.add_card(calibration, joins=True, wording=wording, **card)
    calibrations.open_calibration(calibration, raters=[rater], by=by)
    page = page_of(rater)
    page.get_by_role("link", name="Practise").click()
    page.get_by_role("button", name="Check").wait_for()
    page.wait_for_load_state()
    for key in (*"2z0u1uza", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("See how you did")).to_be_visible()
    assert [rating.values for rating in PracticeRating.objects.order_by("card")] == [
        {"score": 0, "uncertainty": 0},
        {"score": 1, "uncertainty": 1},
        {"score": 2, "uncertainty": 0},
    ]
