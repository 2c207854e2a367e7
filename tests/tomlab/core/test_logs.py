import logging
import sqlite3
import threading

import pytest
from django.db import IntegrityError, OperationalError
from django.urls import reverse

from tests.blinding.world import served_routes
from tomlab.core import logs

SECRET = "-".join(["MARKER", "SECRET"])  # a stack shows lines of source


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(logs.Discreet("%(name)s: %(message)s"))
    return logging.getLogger("tomlab.test")


def store_answer():
    try:
        int(SECRET)
    except ValueError as error:
        raise IntegrityError(f"Failing row contains ({SECRET})") from error


def test_a_traceback_shows_types_and_places_but_no_value(log, caplog):
    try:
        store_answer()
    except IntegrityError as error:
        log.exception("Job %s failed: %r", 7, error)
        log.warning(error)
        log.error("Task raised %(exc)s", {"exc": repr(error)})
    assert SECRET not in caplog.text
    for useful in ("Job 7 failed", "ValueError", "IntegrityError", "in store_answer", __file__):
        assert useful in caplog.text


@pytest.mark.parametrize(
    "error, told",
    [
        (OperationalError(f"database is locked\nDETAIL: {SECRET}"), "database is locked"),
        (OSError(28, "No space left on device", f"/uploads/{SECRET}.csv"), "No space left"),
        (sqlite3.OperationalError(f"Could not decode 'a' with text '{SECRET}'"), "not decode"),
    ],
)
def test_trouble_with_the_machine_is_spelled_out(log, caplog, error, told):
    log.warning("Failed: %s", error)
    assert told in caplog.text and SECRET not in caplog.text


def test_no_route_with_a_secret_in_its_address_is_logged_whole(log, caplog):
    with_secrets = {
        n: found for n, found in served_routes().items() if {"key", "secret"} & {*found}
    }
    assert {"link", "take-part", "participant-save"} <= set(with_secrets)
    for name, parameters in with_secrets.items():
        values = {one: SECRET if one in ("key", "secret") else 1 for one in parameters}
        log.error("Failed: http://localhost%s", reverse(name, kwargs=values))
    for line in ("/sign-in/?next={}", "redis://:{}@redis:6379", "Bearer {}", "sk-{}", "ip={}"):
        log.error(line.format(SECRET))
    assert SECRET not in caplog.text and "/p/[hidden]/1/save/" in caplog.text


def test_a_dying_thread_is_logged_the_same_way(log, caplog, capsys, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    logs.log_failed_threads()
    thread = threading.Thread(target=store_answer, name="sweeper")
    thread.start()
    thread.join()
    assert "Thread sweeper failed" in caplog.text
    assert SECRET not in caplog.text + capsys.readouterr().err


def test_a_long_line_does_not_hold_up_the_server(log, caplog):
    """A wrong Host header is logged. A pattern that starts anew at each slash would need hours."""
    log.error("Invalid header: %s", "/" * 2_000_000)
    assert caplog.text.count("/") == 2_000_000
