"""axe-core on every kind of page: wide and light, then narrow and dark.

A lead's and a rater's pages are found by following links, so a new page is checked unasked.
"""

from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import Resolver404, resolve
from playwright.sync_api import expect

from runs.models import Portal, Test
from runs.portal.configuring import add_personal_links
from scoring.demo.study import prepare_demo
from tests.rating import rate_all
from tests.runs.portal.taking import Visitor, online_run
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import User

LOOKS = (("light", 1280, 800), ("dark", 390, 780))
NOT_OURS = {"api-browser"}  # Swagger UI
QUESTION = {"name": "hand", "text": {"en": "Which hand?"}, "options": {"en": ["Left", "Right"]}}


def violations(page):
    found = []
    for scheme, width, height in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": height})
        found += [
            f"{urlsplit(page.url).path} ({scheme}): {rule['id']}: {rule['nodes'][0]['html'][:150]}"
            for rule in Axe().run(page).response["violations"]
            if rule["impact"] in ("serious", "critical")
        ]
    return found


def route_of(address, server):
    try:
        return resolve(urlsplit(address).path).url_name if address.startswith(server) else None
    except Resolver404:
        return None


def walk(page, server, seen):
    """Check the open page, and one page of each route that links lead to and `seen` lacks."""
    found, waiting = [], [page.url]
    while waiting:
        address = waiting.pop(0)
        reply = page.request.get(address)
        if reply.status >= 500:
            found.append(f"{address}: the server failed")
        if "text/html" not in reply.headers.get("content-type", "") or (
            "attachment" in reply.headers.get("content-disposition", "")
        ):
            continue
        page.goto(address, wait_until="networkidle" if "/desk/" in address else "load")
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        found += violations(page)
        for link in page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
            if (route := route_of(link, server)) and route not in seen | NOT_OURS:
                seen.add(route)
                waiting.append(link.partition("#")[0])
    return found


@pytest.fixture
def demo(live_server, monkeypatch):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    return {role: live_server.url + path for role, path in prepare_demo().items()}


def test_the_check_finds_a_field_without_a_label(new_page):
    page = new_page()
    page.set_content("<html lang=en><title>A page</title><main><input></main>")
    assert [": label: " in found for found in violations(page)] == [True, True]


def test_a_participants_pages_have_no_serious_violation(demo, live_server, new_page):
    portal = online_run(
        Portal.objects.get().run.test,
        access="panel",
        demographics=["education", "first language"],
        min_age=18,
        skip_after_no=True,
        word_limit=50,
        attention_checks=1,
        completion_url="https://panel.example/done",
    )
    page, found = new_page(), []

    def check_and_press(name):
        found.extend(violations(page))
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    page.goto(live_server.url + portal.path)
    check_and_press("I agree")
    page.get_by_role("textbox").fill("p1")
    check_and_press("I agree")
    check_and_press("Next")
    page.get_by_label("How old").fill("30")
    check_and_press("Next")
    check_and_press("Start")
    for _ in range(2):
        page.get_by_label("Yes", exact=True).check()
        check_and_press("Next")
        with page.expect_navigation():
            page.locator("button.primary").click()
        check_and_press("Go on without answering")
        if page.get_by_label("Yellow").count():
            page.get_by_label("Yellow", exact=True).check()
            check_and_press("Next")
    expect(page.get_by_text("Your completion code")).to_be_visible()
    found += walk(page, live_server.url, {"participant-resume", "participant-return"})
    check_and_press("Withdraw and delete my answers")
    assert not found + violations(page)


def test_a_raters_pages_have_no_serious_violation(demo, live_server, new_page):
    page, seen = new_page(), set()
    page.goto(f"{live_server.url}/sign-in/")
    found = violations(page)
    page.goto(demo["rater"])
    found += walk(page, live_server.url, seen)
    assert "desk" in seen
    assert not found, "\n".join(found)


def test_a_leads_pages_have_no_serious_violation(demo, live_server, new_page):
    rated = Test.objects.first()
    portal = online_run(
        rated,
        demographics=["age"],
        questions=[QUESTION],
        groups=[{"name": "students"}],
        conditions=[{"name": "a"}, {"name": "b"}],
    )
    add_personal_links(portal, 2, by=COMMAND)
    for _ in range(2):
        Visitor(portal.path).agree().send("30", 0).finish()
    # Some disagreements, so that there is something to decide.
    rate_all(rated.study, User.objects.get(username="demo:rater"), lambda text: len(text) % 2)

    page, seen, found = new_page(), set(), []
    page.goto(demo["lead"])
    home = page.url
    for address in (f"{live_server.url}{rated.study.url}runs/{portal.run_id}/online/", home):
        page.goto(address)
        found += walk(page, live_server.url, seen)
    page.goto(f"{live_server.url}{rated.study.url}runs/invite/?test={rated.pk}")
    with page.expect_navigation():
        page.get_by_role("button", name="Set up the run").click()  # and see what is missing
    found += violations(page)
    assert {"tests", "runs", "rounds", "agreement", "results", "participant"} <= seen
    print(f"{len(seen)} routes")
    assert not found, "\n".join(found)
