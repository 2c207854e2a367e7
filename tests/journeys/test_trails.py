import threading

import pytest
from playwright.sync_api import expect

from tomlab.jobs import control
from tomlab.jobs.leases import work_and_disconnect
from tomlab.trails.models import Experiment
from tomlab.trails.simulations import results_of


@pytest.fixture
def workers(monkeypatch):
    """A thread for each wake-up stands in for the queue."""
    threads = []

    def wake(job):
        threads.append(threading.Thread(target=work_and_disconnect, args=[job]))
        threads[-1].start()

    monkeypatch.setattr(control, "wake", wake)
    yield threads
    for experiment in Experiment.objects.all():
        experiment.job.delete()
    for thread in threads:
        thread.join()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(str(value))


def open_form(page, live_server, study):
    page.goto(live_server.url + study.url)
    page.get_by_role("link", name="Coloured Trails").click()
    page.get_by_text("Protocol", exact=True).click()


def test_a_lead_runs_an_experiment_and_replays_a_game(page_of, live_server, lead, study, workers):
    page = page_of(lead)
    open_form(page, live_server, study)
    fill(page, boards="wbgp", warm_up_games=5, self_play_games=5, runs=2, games_per_run=3)
    page.get_by_role("button", name="Start experiment").click()
    expect(page.locator(".errorlist")).to_contain_text("is not a board")
    fill(page, boards="2")
    page.get_by_role("button", name="Start experiment").click()

    expect(page.get_by_role("heading", name="Findings")).to_be_visible(timeout=120_000)
    expect(page.locator(".plot img")).to_have_count(4)
    for image in page.locator(".plot img").all():
        expect(image).not_to_have_js_property("naturalWidth", 0)
    with page.expect_download() as download:
        page.get_by_role("link", name="summary as CSV").click()
    assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 1 + 6

    game = results_of(Experiment.objects.get()).game(0, "max", 0, 1)
    page.get_by_role("link", name="Replay ToM, Max on board 2").click()
    page.get_by_role("link", name="Next game").click()
    page.wait_for_url("**game=2")
    expect(page.locator("#beliefs .true")).to_contain_text("8%")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text(f"Turn 1 of {len(game.turns)}")
    page.get_by_label("Turn").press("End")
    expect(page.locator("#event")).to_contain_text("ends" if game.outcome == 0 else "no trade")
    expect(page.locator("#beliefs .true")).to_contain_text(f"{game.belief:.0%}")
    expect(page.locator(".chip")).to_have_count(8)


def test_a_lead_follows_cancels_and_deletes_on_a_phone(page_of, live_server, lead, study, workers):
    page = page_of(lead, width=390)
    open_form(page, live_server, study)
    page.get_by_label("Paper: the whole protocol").check()
    page.get_by_role("button", name="Start experiment").click()
    expect(page.locator(".played")).to_contain_text("of 181,500 games")
    expect(page.get_by_label("Games played")).not_to_have_attribute("value", "0")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    workers[0].join(60)
    assert not workers[0].is_alive()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete experiment").click()
    expect(page.get_by_text("This study has none yet")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
