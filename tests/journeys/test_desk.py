"""The desk in a real browser: its keys, and what it does when the server is out of reach."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from runs.definitions.outlines import WordingOutline
from runs.definitions.revisions import change_manual
from runs.models import Response, Wording
from scoring.blinding.locks import close_round
from scoring.models import Assignment, Rating, Submission
from scoring.rating.assignment import hand_over, rater_for
from tests import making
from tests.rating import deal, rate_all, send, waiting
from tomlab.labs.models import Study

SUBMISSIONS = "**/desk/submissions/"


@pytest.fixture
def desk_for(live_server, study, rater, partner, page_of):
    def opened(test, sittings):
        making.run(test, "a", sittings)
        deal(test, [rater, partner])
        page = page_of(rater)
        page.get_by_role("link", name="Start rating").click()
        expect(page.locator(".given").first).to_be_visible()
        return page

    return opened


@pytest.fixture
def desk(study, desk_for):
    """Four cards of one answer each, scored 0 to 2."""
    test = making.small_test(study, "sct", kinds=[""], questions=1)
    return desk_for(test, {name: [f"answer {name}"] for name in "abcd"})


def shown(page):
    return page.locator(".current .given").inner_text()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, criterion="score"):
    """The ratings that count, by answer, once the desk says that all is saved."""
    expect(page.locator("#saving")).to_have_text("Saved")
    counted = Rating.objects.filter(submission__counted_for__isnull=False, criterion=criterion)
    return dict(counted.values_list("slot__text", "value"))


def test_a_key_rates_a_card_and_the_marker_is_absent_unless_pressed(desk):
    first = shown(desk)
    press(desk, "7", "u", "2")
    second = shown(desk)
    press(desk, "0")
    assert saved(desk) == {first: 2, second: 0}
    assert saved(desk, "uncertainty") == {first: 1, second: 0}
    press(desk, "1")
    expect(desk.locator("#count")).to_have_text("3 of 4 · about 1 min left")
    press(desk, "1")
    expect(desk.get_by_text("Everything that you rated is saved")).to_be_visible()


def test_undo_brings_the_card_back_and_withdraws_its_rating(desk):
    first = shown(desk)
    press(desk, "2", "z")
    assert (shown(desk), saved(desk)) == (first, {})
    press(desk, "1")
    assert saved(desk) == {first: 1}


def test_going_back_changes_a_rating_even_after_a_reload(desk):
    first = shown(desk)
    press(desk, "2")
    second = shown(desk)
    saved(desk)
    desk.reload()
    expect(desk.locator(".given")).to_have_text(second)
    press(desk, "ArrowLeft")
    expect(desk.locator(".given")).to_have_text(first)
    expect(desk.get_by_role("button", name="2 Complete")).to_have_attribute("aria-pressed", "true")
    press(desk, "0")
    assert (shown(desk), saved(desk)) == (second, {first: 0})


def test_a_flagged_and_skipped_card_returns_at_the_end(desk):
    first = shown(desk)
    press(desk, "f")
    desk.keyboard.type("Is 2 safe?")  # these letters and the digit are no shortcuts in here
    press(desk, "Enter", "s", "1", "1", "1")
    expect(desk.locator(".given")).to_have_text(first)
    expect(desk.get_by_text("Flagged: Is 2 safe?")).to_be_visible()
    press(desk, "2")
    assert saved(desk)[first] == 2
    assert Assignment.objects.get(latest__flagged=True).latest.note == "Is 2 safe?"


def test_help_lists_the_schemes_keys(desk):
    press(desk, "?")
    expect(desk.get_by_role("dialog")).to_contain_text("missed, incomplete, complete")
    press(desk, "1", "Escape")
    assert saved(desk) == {}


def test_ratings_made_offline_survive_the_tab_and_arrive_once(desk, live_server, study):
    desk.context.set_offline(True)
    given = {}
    for value in (2, 0, 1):
        given[shown(desk)] = value
        press(desk, str(value))
    expect(desk.locator("#saving")).to_have_text("3 unsaved")
    assert (len(given), Submission.objects.count()) == (3, 0)
    context = desk.context
    desk.close()
    context.set_offline(False)
    later = context.new_page()
    later.goto(f"{live_server.url}{study.url}desk/")
    expect(later.locator("#count")).to_have_text(re.compile("^3 of 4"))
    assert (saved(later), Submission.objects.count()) == (given, 3)


def test_a_rating_whose_reply_is_lost_is_not_stored_twice(desk):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    desk.route(SUBMISSIONS, lose_the_reply, times=1)
    first = shown(desk)
    press(desk, "2")
    expect(desk.locator("#saving")).to_have_text("1 unsaved")
    assert Submission.objects.count() == 1
    assert (saved(desk), Submission.objects.count()) == ({first: 2}, 1)


def test_a_rating_made_after_the_login_expired_is_sent_after_signing_in(desk, rater):
    Session.objects.all().delete()
    first = shown(desk)
    press(desk, "2")
    expect(desk.locator("#saving")).to_have_text("1 unsaved")
    desk.get_by_role("link", name="Sign in again").click()
    desk.get_by_label("Username").fill(rater.username)
    desk.get_by_label("Password").fill(making.PASSWORD)
    press(desk, "Enter")
    expect(desk.locator("#count")).to_have_text("1 of 4")
    assert (saved(desk), Submission.objects.count()) == ({first: 2}, 1)


def test_a_queue_longer_than_the_cards_in_hand_is_rated_to_its_end(study, desk_for):
    test = making.small_test(study, kinds=[""], questions=1)
    desk = desk_for(test, {str(number): [f"{number % 2} {number}"] for number in range(40)})
    for _ in range(40):
        expect(desk.locator("#card")).to_be_visible()
        press(desk, shown(desk)[0])
    expect(desk.get_by_text("No cards are waiting")).to_be_visible()
    assert saved(desk) == {f"{number % 2} {number}": number % 2 for number in range(40)}


def test_a_half_rated_story_card_survives_a_reload_and_all_right_fills_the_rest(study, desk_for):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    desk = desk_for(test, {"1": [f"<b>{number}</b>" for number in range(8)]})
    press(desk, "1", "0")
    desk.reload()
    expect(desk.locator(".current .given")).to_have_text("<b>2</b>")
    press(desk, "a")
    assert saved(desk) == {f"<b>{number}</b>": int(number != 1) for number in range(8)}


def test_in_a_round_with_skips_follow_ups_show_only_after_a_yes(study, desk_for):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    person = ["Hm.", "u", *[Response.Status.SKIPPED] * 4, "c1", "c2"]
    desk = desk_for(test, {"person": person, "model": ["Hm", *"vwxyz", "c1", "c2"]})
    for _ in range(2):
        expect(desk.locator(".answer")).to_have_count(3)
        answered = {"Hm.": 4, "Hm": 8}[shown(desk)]
        press(desk, "1")
        expect(desk.locator(".answer")).to_have_count(answered)
        press(desk, "z", "0", "a")
    assert saved(desk) == {"Hm": 0, "Hm.": 0, "c1": 1, "c2": 1}


def test_a_double_click_rates_one_card(desk):
    first = shown(desk)
    desk.get_by_role("button", name="2 Complete").dblclick(delay=40)
    assert saved(desk) == {first: 2}


def test_cards_in_hand_get_a_changed_manual(desk, by):
    change_manual(
        Wording.objects.get(), WordingOutline(text="Question 1.1?", key="Anew"), revision=1, by=by
    )
    for _ in range(2):
        press(desk, "2")
        expect(desk.locator(".current .key")).to_have_text("Key Anew")
    saved(desk)
    shown_with = Rating.objects.filter(criterion="score").order_by("pk")
    assert list(shown_with.values_list("manual__revision", flat=True)) == [1, 2]


def test_an_open_desk_learns_of_a_hand_over_and_a_lock_unasked(desk, study, rater, partner, by):
    press(desk, "2")
    saved(desk)
    round = study.rounds.get()
    hand_over(round, leaver=rater_for(study, rater), successors=[], by=by)
    desk.evaluate("dispatchEvent(new Event('focus'))")
    expect(desk.get_by_text("No cards are waiting")).to_be_visible()
    expect(desk.get_by_text("no longer yours to rate")).to_be_visible()
    rate_all(study, partner, lambda text: 2)
    close_round(round, by=by)
    press(desk, "ArrowLeft")
    expect(desk.get_by_role("button", name="0 Missed")).to_be_disabled()
    assert not Submission.objects.filter(stale=True).exists()


def test_a_rating_waits_in_the_browser_while_its_study_is_archived(desk):
    Study.objects.update(archived_at=timezone.now())
    first = shown(desk)
    press(desk, "2")
    expect(desk.get_by_role("alert")).to_contain_text("archived")
    press(desk, "1")
    expect(desk.locator("#saving")).to_have_text("1 unsaved")
    Study.objects.update(archived_at=None)
    desk.reload()
    expect(desk.locator("#count")).to_have_text("1 of 4")
    assert saved(desk) == {first: 2}


def test_a_window_that_is_behind_cannot_overwrite_a_rating_by_correcting_its_own(
    desk, study, rater
):
    first = shown(desk)
    desk.context.set_offline(True)
    send(study, rater, waiting(study, rater)[0], 2)  # as from another window
    press(desk, "0", "ArrowLeft", "1")
    desk.context.set_offline(False)
    expect(desk.get_by_text("does not count")).to_be_visible()
    assert (saved(desk), Submission.objects.filter(stale=True).count()) == ({first: 2}, 2)


def test_withheld_follow_ups_stay_away_when_the_gate_is_rated_as_a_yes(study, desk_for):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"])
    follow_ups = {"person": [Response.Status.SKIPPED] * 5, "model": ["a reason"] * 5}
    desk = desk_for(test, {who: ["no", *given, who, "b"] for who, given in follow_ups.items()})
    for _ in follow_ups:
        press(desk, "1")
        expect(desk.locator(".current .given")).to_have_text(re.compile("person|model"))
        expect(desk.locator(".given")).to_have_count(3)
        press(desk, "1", "1")
    assert saved(desk) == {"no": 1, "person": 1, "model": 1, "b": 1}
