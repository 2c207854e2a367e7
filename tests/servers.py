"""Throw-away PostgreSQL and Redis servers on loopback.

`python -m tests.servers COMMAND...` runs a command with TOMLAB_TEST_DATABASE_URL naming one.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import redis

from tests.machine import free_port, program

_POSTGRES_OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "autovacuum": "off",  # it sees no rows in a test's transaction, and so misleads the planner
    "full_page_writes": "off",
    "log_min_messages": "fatal",
    "log_min_error_statement": "fatal",
}


def _postgres_folder():
    """Debian keeps the server's programs off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return Path(program("initdb", *debian)).resolve().parent


def _wait_for(process, connect, refusal):
    deadline = time.monotonic() + 120
    while True:
        try:
            return connect()
        except refusal:
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@contextmanager
def postgres_server(**own_options):
    """Yields the URL of a new server's own database."""
    programs, port, password = _postgres_folder(), free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="tomlab-postgres-") as folder:
        Path(folder, "password").write_text(password)
        where = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root
            where["user"] = "nobody"
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, "nobody")
        # English collation, as in most installations: it sorts text otherwise than SQLite does.
        making = "-D data -U tomlab -A scram-sha-256 --pwfile password --no-sync -E UTF8"
        locale = "--locale C --locale-provider icu --icu-locale en-US"
        subprocess.run([programs / "initdb", *making.split(), *locale.split()], check=True, **where)
        options = [f"--{name}={value}" for name, value in (_POSTGRES_OPTIONS | own_options).items()]
        command = [programs / "postgres", "-D", "data", "-p", str(port), *options]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **where) as process:
            try:
                url = f"postgres://tomlab:{password}@127.0.0.1:{port}/postgres"
                _wait_for(process, lambda: psycopg.connect(url).close(), psycopg.OperationalError)
                yield url
            finally:
                process.send_signal(signal.SIGINT)  # does not wait for clients to leave


@contextmanager
def postgres_database(server_url):
    """Yields the URL of a new, empty database on that server."""
    name = f"tomlab_test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as server:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class RedisServer:
    """Keeps nothing on disk, so a restart loses the queue."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(
            [program("redis-server"), *options], stdout=subprocess.DEVNULL, cwd=self._folder.name
        )
        with redis.Redis.from_url(self.url) as client:
            _wait_for(self.process, client.ping, redis.ConnectionError)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="tomlab-redis-")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        self._folder.cleanup()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with postgres_server() as url:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TOMLAB_TEST_DATABASE_URL": url})
    sys.exit(status)
