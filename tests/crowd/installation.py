"""An installation of tomlab as real processes, which can be killed and started again."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psycopg

from tests.machine import TOMLAB, environment, free_port, tomlab

PATIENCE = 600  # seconds: it ends a test that hangs, and measures nothing


def wait_until(condition, what, every=0.03):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(every)


class Installation:
    """`tomlab serve` on SQLite or, given their addresses, gunicorn and a worker on the servers."""

    def __init__(self, folder, database_url="", redis=None):
        self.folder, self.database_url, self.redis = folder, database_url, redis
        self.port, self.log = free_port(), folder / "log.txt"
        self.variables = {"DATABASE_URL": database_url, "REDIS_URL": redis.url if redis else ""}
        self.commands = {"web": [*TOMLAB, "serve", "--port", str(self.port)]}
        if redis:
            options = f"--config python:tomlab.gunicorn --bind 127.0.0.1:{self.port}"
            web = [sys.executable, "-m", "gunicorn", *options.split()]
            self.commands = {"web": web, "worker": [*TOMLAB, "worker"]}
        self.processes, self._file = {}, None
        self.turns = 0  # odd while the web server is away
        self.is_back = threading.Event()

    def command(self, *arguments):
        return tomlab(self.folder, *arguments, **self.variables).stdout

    def start(self, name):
        # With an hour's lease, only noticing a worker's death can free its jobs.
        variables = environment(self.folder, TOMLAB_JOB_LEASE_SECONDS="3600", **self.variables)
        with self.log.open("a") as log:
            self.processes[name] = subprocess.Popen(
                self.commands[name], env=variables, stdout=log, stderr=log, start_new_session=True
            )
        if name == "web":
            wait_until(self._answers, "the web server answered")

    def _answers(self):
        assert self.processes["web"].poll() is None, self.log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as line:
            line.sendall(b"GET /sign-in/ HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            return line.recv(5) == b"HTTP/"

    def kill(self, name):
        """kill -9, with its children. No connection is left to spare SQLite its recovery."""
        if self._file:
            self._file.close()
            self._file = None
        if name == "web":
            self.is_back.clear()
            self.turns += 1
        process = self.processes.pop(name)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def revive(self, name):
        self.start(name)
        if name == "web":
            self.turns += 1
            self.is_back.set()

    def rows(self, query):
        """Read without tomlab's code."""
        if self.database_url:
            return self._postgres.execute(query).fetchall()
        # Kept open, since each opening parses the whole schema.
        self._file = self._file or sqlite3.connect(self.folder / "tomlab.sqlite3", timeout=PATIENCE)
        return self._file.execute(query).fetchall()

    def count(self, rows):
        return self.rows(f"SELECT count(*) FROM {rows}")[0][0]

    def __enter__(self):
        if self.database_url:
            self._postgres = psycopg.connect(self.database_url, autocommit=True)
        return self

    def __exit__(self, *error):
        for name in list(self.processes):
            self.kill(name)
        if self.database_url:
            self._postgres.close()
