import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import machine, making

expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    path = machine.chromium()
    # Playwright keeps an event loop running, which Django takes for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser, tmp_path):
    """Opens a page with cookies of its own. A script error or a blocked resource fails the test."""
    contexts, faults = [], []

    def opened(width=1280, height=800):
        context = browser.new_context(viewport={"width": width, "height": height})
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        return page

    yield opened
    for number, context in enumerate(contexts):
        for page in context.pages if os.environ.get("TOMLAB_SCREENSHOTS") else ():
            page.screenshot(path=tmp_path / f"last-{number}.png", full_page=True)
        context.close()
    assert not faults


@pytest.fixture
def page_of(live_server, new_page):
    """A page of `live_server`, signed in as a user from `tests.making`."""

    def signed_in(user, **size):
        page = new_page(**size)
        page.goto(f"{live_server.url}/sign-in/")
        page.get_by_label("Username").fill(user.username)
        page.get_by_label("Password").fill(making.PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{live_server.url}/")
        return page

    return signed_in
