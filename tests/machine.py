"""Programs that tests need from the machine, and tomlab itself as a process."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

TOMLAB = [sys.executable, "-m", "tomlab"]


def lacking(what):
    """Skip on a developer's machine. CI installs everything, so there it is a failure."""
    if os.environ.get("TOMLAB_FULL_TESTS"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or lacking(f"{names[0]} on PATH")


def chromium():
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return os.environ.get("TOMLAB_CHROMIUM") or program(*names)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def database_of(data_dir):
    """The DATABASE_URL of an installation. None means its own SQLite file; see conftest.py."""


def migrated_database():
    """The SQLite file that a new installation starts from, if any; see conftest.py."""


def environment(data_dir, **variables):
    settings = {"TOMLAB_DATA_DIR": str(data_dir), "DJANGO_SETTINGS_MODULE": "tomlab.settings"}
    if url := database_of(data_dir):
        settings["DATABASE_URL"] = url
    own = Path(data_dir, "tomlab.sqlite3")
    is_new = not (url or variables.get("DATABASE_URL") or own.exists())
    if is_new and (ready := migrated_database()):
        own.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ready, own)
    return {**os.environ, **settings, **variables}


def tomlab(data_dir, *arguments, check=True, **variables):
    """Run a command as a user would."""
    result = subprocess.run(
        [*TOMLAB, *map(str, arguments)],
        env=environment(data_dir, **variables),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert not check or result.returncode == 0, result.stderr
    return result


@dataclass
class Server:
    process: subprocess.Popen
    url: str  # without a closing slash
    links: dict  # what it printed, by label


@contextmanager
def serving(data_dir, *arguments, links=0, port=0, command=TOMLAB, cwd=None, **variables):
    """Run `tomlab serve`, and wait for its address and for as many links as it should print."""
    process = subprocess.Popen(
        [*command, "serve", "--port", str(port), *arguments],
        env=environment(data_dir, **variables),
        stdout=subprocess.PIPE,
        text=True,
        cwd=cwd,
    )
    try:
        address = re.search(r"(http://\S+)/", process.stdout.readline())
        assert address, "the server did not start"
        printed = dict(process.stdout.readline().strip().split(": ") for _ in range(links))
        yield Server(process, address[1], printed)
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(timeout=20)
        finally:
            process.kill()
            process.stdout.close()
