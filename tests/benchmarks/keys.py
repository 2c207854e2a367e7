"""From a key press to the next card on screen, in Chromium; also on a slow line."""

import statistics
import tempfile

import pytest
from playwright.sync_api import sync_playwright

from tests.benchmarks._desk import make_study, prepare, signed_in
from tests.machine import chromium, serving

PRESSES, MILLISECONDS_BETWEEN = 30, 700
# The time runs until the frame with another answer in it has been drawn.
WATCH = """() => {
  const shown = () => document.querySelector(".current .given")?.textContent;
  window.waits = [];
  addEventListener("keydown", ({ timeStamp }) => {
    const before = shown();
    const look = () => !shown() || shown() === before ? requestAnimationFrame(look)
      : setTimeout(() => waits.push(performance.now() - timeStamp));
    requestAnimationFrame(look);
  }, true);
}"""


def measure(page, latency):
    line = {"offline": False, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", line)
    for _ in range(PRESSES):
        page.keyboard.press("1")
        page.wait_for_timeout(MILLISECONDS_BETWEEN)
    waits = page.evaluate("waits.splice(0)")
    assert len(waits) == PRESSES
    network.detach()
    work = f"key press to next card, with {latency} ms added to each request"
    print(
        f"{work:<62}{statistics.median(waits):>6.0f} ms  (at most {max(waits):.0f} ms)", flush=True
    )


def main():
    try:
        path = chromium()
    except pytest.skip.Exception as reason:
        print(f"skipped: {reason}")
        return
    with tempfile.TemporaryDirectory() as folder:
        prepare(folder)
        _, _, raters = make_study("s", 5_000)
        name, _, value = signed_in(raters[0])["Cookie"].partition(";")[0].partition("=")
        with serving(folder) as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
            page.goto(server.url)
            page.get_by_role("link", name="Start rating").click()
            page.locator(".current .given").wait_for()
            page.evaluate(WATCH)
            for latency in (0, 500):
                measure(page, latency)


if __name__ == "__main__":
    main()
