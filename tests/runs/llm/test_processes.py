"""Collecting in real processes, which are killed and interrupted."""

import itertools
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import ExitStack, closing

import pytest

from tests.machine import TOMLAB, environment, program, serving, tomlab
from tests.mock_model import error

PREPARE = """
from tests import making
from tomlab.labs.audit import COMMAND
from tomlab.labs.studies import create_study
making.small_test(create_study(name="Pilot", by=COMMAND))
"""
START = """
from runs.llm.settings import CallSettings
from runs.llm.connections import save_connection
from runs.llm.grids import GridPlan, Target, start_grid
from runs.models import Test
from tomlab.labs.audit import COMMAND
targets = [
    Target(name, save_connection(name=name, address="{url}", concurrency=4, by=COMMAND))
    for name in "ab"
]
plan = GridPlan(Test.objects.get(), targets, ["en"], repetitions=25, settings=CallSettings(seed=1))
start_grid(plan, by=COMMAND)
"""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    tomlab(folder, "migrate")
    tomlab(folder, "shell", "--command", PREPARE)
    return folder


@pytest.fixture
def folder(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "data")


@pytest.fixture
def launch():
    with ExitStack() as stack:

        def launched(command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        yield launched


@pytest.fixture
def gate(server):
    """The mock answers 60 calls and holds the rest until the gate is set."""
    opened, count = threading.Event(), itertools.count()

    def reply(messages):
        request = server.current.request
        if next(count) >= 60:
            opened.wait(120)
        return f"{request['model']} {request['seed']} {messages[0]['content'][-4:-1]}"

    server.reply = reply
    yield opened
    opened.set()


def rows(folder, query):
    with closing(sqlite3.connect(folder / "tomlab.sqlite3", timeout=20)) as database:
        return database.execute(query).fetchall()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_mid_run(folder):
    wait_until(lambda: rows(folder, "SELECT count(*) FROM runs_call")[0][0] >= 30)


def assert_completes_with_each_response_once(folder, models):
    wait_until(lambda: rows(folder, "SELECT DISTINCT state FROM jobs_job") == [("done",)])
    stored = rows(
        folder,
        """SELECT r.text, o.label || ' ' || s.label || ' ' || substr(w.text, 10, 3)
        FROM runs_response r JOIN runs_wording w ON w.id = r.wording_id
        JOIN runs_sitting s ON s.id = r.sitting_id AND s.state = 'ended'
        JOIN runs_run u ON u.id = s.run_id JOIN runs_source o ON o.id = u.source_id
        JOIN runs_call_responses c ON c.response_id = r.id""",
    )
    questions = ("1.1", "1.2", "2.1", "2.2")
    planned = [f"{m} {n} {q}" for m in models for n in range(1, 26) for q in questions]
    assert sorted(stored) == sorted((name, name) for name in planned)


def command(server, *more):
    fixed = "collect --study pilot --test correct --model a --repetitions 25 --seed 1"
    return [*fixed.split(), "--base-url", server.url, *more]


def test_the_embedded_worker_completes_runs_after_kill_9(folder, server, gate):
    tomlab(folder, "shell", "--command", START.format(url=server.url))
    with serving(folder, TOMLAB_JOB_LEASE_SECONDS="3600") as first:
        wait_for_mid_run(folder)
        first.process.kill()
    gate.set()
    with serving(folder):  # it does not wait for the hour to pass
        assert_completes_with_each_response_once(folder, "ab")


def test_two_workers_on_redis_complete_runs_after_kill_9(folder, server, gate, launch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    redis = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    launch(redis, cwd=folder, stdout=subprocess.DEVNULL)
    tomlab(folder, "shell", "--command", START.format(url=server.url))
    settings = environment(folder, REDIS_URL=f"redis://127.0.0.1:{port}")

    def two_workers():
        return [launch([*TOMLAB, "worker", "--jobs", "1"], env=settings) for _ in range(2)]

    workers = two_workers()
    wait_for_mid_run(folder)
    wait_until(lambda: server.in_flight == 8)  # so each has a run
    for worker in workers:
        worker.kill()
    gate.set()
    two_workers()
    assert_completes_with_each_response_once(folder, "ab")


def test_ctrl_c_stops_the_server_within_seconds_with_slow_calls_in_flight(folder, server, gate):
    tomlab(folder, "shell", "--command", START.format(url=server.url))
    with serving(folder) as site:
        wait_until(lambda: len(server.requests) == 68)
        site.process.send_signal(signal.SIGINT)
        assert site.process.wait(timeout=10) == 0
    assert rows(folder, "SELECT state, lease FROM jobs_job") == [("pending", None)] * 2
    assert rows(folder, "SELECT count(*) FROM runs_call") == [(60,)]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_same_command_resumes_its_run(folder, server, gate, launch, stop, status):
    process = launch([*TOMLAB, *command(server)], env=environment(folder))
    wait_for_mid_run(folder)
    process.send_signal(stop)
    assert process.wait(timeout=10) == status
    gate.set()
    again = tomlab(folder, *command(server))
    assert again.stdout == "Run 1 (a, open): 100 answered; 5,000 tokens\n"
    assert_completes_with_each_response_once(folder, "a")


def test_the_command_fails_with_one_plain_message_and_uses_the_key_of_its_environment(
    folder, server
):
    server.reply = lambda messages: error(401)
    result = tomlab(folder, *command(server), check=False, OPENAI_API_KEY="sk-from-outside")
    assert result.returncode == 1
    assert result.stderr.endswith("The server does not accept the key. Check the key.\n")
    assert server.requests[0].headers["authorization"] == "Bearer sk-from-outside"
