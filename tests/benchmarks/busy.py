"""Saving a rating while the same server imports 50,000 responses, or collects from a model."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks import uploads
from tests.benchmarks._desk import Desk, make_study, prepare
from tests.benchmarks.collecting import AT_ONCE, SECONDS_PER_CALL
from tests.benchmarks.yardstick import report, yardstick
from tests.machine import serving
from tests.mock_model import mock_model

TARGET, SECONDS_BETWEEN_SAVES = 500, 0.05


def rate_until(is_done, desk, stick, label):
    """The yardstick is timed before and after, so that the work does not slow it too."""
    seconds, before = [], stick.median()
    while not is_done():
        seconds.append(desk.rate())
        time.sleep(SECONDS_BETWEEN_SAVES)
    work = f"save a rating during {label}, longest of {len(seconds)}"
    report(work, max(seconds), (before + stick.median()) / 2, TARGET)


def during_imports(server, desk, stick, lead, test, folder):
    from tomlab.labs.audit import COMMAND
    from tomlab.labs.tokens import create_token

    token, files = create_token(lead, name="benchmark", by=COMMAND), uploads.files(folder)

    def import_each():
        for layout, path in files.items():
            uploads.by_api(server, token, path, layout, test=test.pk)

    with ThreadPoolExecutor() as pool:
        importing = pool.submit(import_each)
        rate_until(importing.done, desk, stick, "an import")
        importing.result()


def answer_calls(line):
    """Sends its address, a word at the first call, and after the last how many came at once."""

    def reply(messages):
        time.sleep(SECONDS_PER_CALL)
        return "An answer of the usual length. " * 8

    with mock_model(reply) as model:
        line.send(model.url)
        for calls in (1, 2000):
            while len(model.requests) < calls:
                time.sleep(0.05)
            line.send(model.most_in_flight)
        line.recv()


def during_a_run(desk, stick, test):
    from runs.llm.connections import save_connection
    from runs.llm.grids import GridPlan, Target, start_grid
    from runs.llm.settings import CallSettings
    from tomlab.labs.audit import COMMAND

    # In a process of its own, or its threads would hold up the rater whom we time.
    context = multiprocessing.get_context("spawn")
    line, other_end = context.Pipe()
    model = context.Process(target=answer_calls, args=[other_end], daemon=True)
    model.start()
    try:
        address = line.recv()
        connection = save_connection(
            name="Mock", address=address, key="", concurrency=AT_ONCE, by=COMMAND
        )
        targets = [Target("mock", connection)]
        plan = GridPlan(
            test=test, languages=["en"], targets=targets, settings=CallSettings(), repetitions=20
        )
        start_grid(plan, by=COMMAND)
        line.recv()  # the server's sweeper has found the job
        rate_until(line.poll, desk, stick, "a run")
        assert line.recv() == AT_ONCE
    finally:
        model.kill()


def main():
    with tempfile.TemporaryDirectory() as folder, yardstick() as stick:
        prepare(folder)
        from tests import making

        study, lead, raters = make_study("s", 5_000)
        test = making.small_test(
            study, name="t", kinds=[""] * uploads.STORIES, questions=uploads.QUESTIONS
        )
        with serving(folder) as server:
            desk = Desk(int(server.url.rsplit(":", 1)[1]), study, raters[0])
            desk.rate()
            during_imports(server, desk, stick, lead, test, Path(folder))
            during_a_run(desk, stick, test)


if __name__ == "__main__":
    main()
