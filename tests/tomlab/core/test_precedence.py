import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tomlab.core import precedence
from tomlab.core.precedence import give_way, going_first, has_anybody_saved


@pytest.fixture
def clock(monkeypatch):
    """It moves only while somebody sleeps."""
    clock = SimpleNamespace(now=1e9, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(precedence, "time", clock)
    monkeypatch.setattr(precedence, "_own", threading.local())
    monkeypatch.setattr(precedence, "_last_save", 0)
    monkeypatch.setattr(precedence, "connection", SimpleNamespace(in_atomic_block=False))
    return clock


@contextmanager
def anothers_request(*, is_save=True):
    began, over = threading.Event(), threading.Event()

    def serve():
        with going_first(is_save=is_save):
            began.set()
            over.wait()

    (thread := threading.Thread(target=serve)).start()
    began.wait()
    try:
        yield
    finally:
        over.set()
        thread.join()


def wait_of(clock):
    start = clock.now
    give_way()
    return round(clock.now - start, 2)


def test_long_work_waits_for_a_new_request_but_keeps_a_share_of_the_time(clock):
    assert wait_of(clock) == 0
    with anothers_request():
        assert [wait_of(clock), wait_of(clock)] == [0.1, 0]
        clock.sleep(0.03)
        assert wait_of(clock) == 0.1
        clock.sleep(1)  # by now that request is long work too
        assert wait_of(clock) == 0


def test_neither_a_new_request_nor_a_transaction_waits(clock):
    with anothers_request():
        with going_first(is_save=False):
            assert wait_of(clock) == 0
        precedence.connection.in_atomic_block = True
        assert wait_of(clock) == 0


def test_only_a_later_save_counts_as_company(clock):
    with anothers_request():
        clock.sleep(1)
    began = clock.now
    clock.sleep(1)
    with anothers_request(is_save=False):
        assert not has_anybody_saved(since=began)
    with anothers_request():
        assert has_anybody_saved(since=began)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no groups of sessions")
@pytest.mark.parametrize("is_alone", [True, False])
def test_a_job_lowers_the_share_of_its_own_session_and_of_no_other(is_alone):
    script = "from tomlab.core.precedence import *; stand_back(); print(os.nice(0), flush=True)"
    group = Path("/proc/self/autogroup")
    before = group.exists() and group.read_text()
    script += f"; print({bool(before)} and open('{group}').read())"
    said = subprocess.check_output([sys.executable, "-c", script], start_new_session=is_alone)
    assert int(said.split()[0]) > os.nice(0)
    if before:  # containers are grouped otherwise
        assert said.split()[-1] == (b"5" if is_alone else before.encode().split()[-1])
        assert group.read_text() == before
