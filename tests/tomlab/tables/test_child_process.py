import gc
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tomlab.errors import InputError
from tomlab.tables import limits, read_document
from tomlab.tables.child_process import parse_in_child


def process_id(content, filename):
    return os.getpid()


def hoard_and_spin(content, filename):
    kept = b"x" * (int(content) * limits.MEGABYTE)
    while kept:
        pass


def kill_the_parent_and_spin(content, filename):
    psutil.Process(int(content)).kill()
    hoard_and_spin(b"1", filename)


def die(content, filename):
    os._exit(1)


def fail(content, filename):
    raise KeyError(content)


def child():
    return parse_in_child(process_id, b"", "a")


def test_one_child_reads_one_small_file_after_another():
    assert child() == child() != os.getpid()


@pytest.mark.parametrize(
    ("limit", "value", "megabytes"),
    [("MAX_PARSER_BYTES", 100 * limits.MEGABYTE, b"150"), ("MAX_PARSER_SECONDS", 0.2, b"1")],
)
def test_a_parser_that_takes_too_much_is_ended(monkeypatch, limit, value, megabytes):
    monkeypatch.setattr(limits, limit, value)
    first = child()
    with pytest.raises(InputError, match=r"a\.xlsx is damaged or too large"):
        parse_in_child(hoard_and_spin, megabytes, "a.xlsx")
    assert not psutil.pid_exists(first)
    assert read_document(b"a: b", "a.yaml") == {"a": "b"}


def test_a_parser_that_dies_takes_nothing_with_it():
    with pytest.raises(InputError, match="damaged or too large"):
        parse_in_child(die, b"", "a.xlsx")
    assert read_document(b"a: b", "a.yaml") == {"a": "b"}


def test_a_parser_does_not_outlive_a_parent_that_is_killed():
    script = (
        f"import os, {__name__} as t\n"
        "print(t.child(), flush=True), input()\n"
        "t.parse_in_child(t.kill_the_parent_and_spin, b'%d' % os.getpid(), 'a')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.communicate(b"\n")
    with suppress(psutil.NoSuchProcess):
        for _ in range(400):
            if orphan.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        orphan.kill()
        pytest.fail("It is still running, and nobody watches its memory.")


def test_a_fault_of_the_program_is_not_blamed_on_the_file():
    with pytest.raises(KeyError):
        parse_in_child(fail, b"", "a.xlsx")


@pytest.mark.parametrize("parse", [die, fail])
def test_a_refused_file_leaves_the_memory_at_once(parse):
    content = b"x" * 1_000
    holders = sys.getrefcount(content)
    gc.disable()
    try:
        with suppress(InputError, KeyError):
            parse_in_child(parse, content, "a.xlsx")
        assert sys.getrefcount(content) == holders
    finally:
        gc.enable()


def test_files_that_are_read_at_once_do_not_mix():
    def read(number):
        return read_document(b"[%d]" % number, "a.json")

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(read, range(6))) == [[str(number)] for number in range(6)]
