"""Runs what docker-compose.yml says, as plain processes on loopback.

Only names and ports that exist inside the containers' network are replaced.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.machine import program

ROOT = Path(__file__).parents[2]
_OF_POSTGRES = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
_PATH = os.pathsep.join(map(str, [Path(sys.executable).parent, *_OF_POSTGRES, os.environ["PATH"]]))


def configure(folder, **filled_in):
    """`docker-compose config`, after copying the example and adding these lines to it."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    lines = "".join(f"{name}={value}\n" for name, value in filled_in.items())
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + lines)
    command = [program("docker-compose"), "--profile", "https", "config"]
    return subprocess.run(command, cwd=folder, env={"PATH": _PATH}, capture_output=True, text=True)


def eventually(condition, what):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)
    return found


class Stack:
    def __init__(self, folder, replacements, **filled_in):
        configured = configure(folder, **filled_in)
        assert configured.returncode == 0, configured.stderr
        self.services = yaml.safe_load(configured.stdout)["services"]
        self.folder, self._replacements, self.processes = folder, replacements, {}

    def _local(self, text):
        for inside, here in self._replacements.items():
            if inside in str(text):
                return str(text).replace(inside, str(here))
        return str(text)

    def _how(self, service):
        given = self.services[service].get("environment", {})
        variables = {name: self._local(value) for name, value in given.items()}
        return {"env": {"PATH": _PATH, "HOME": str(self.folder), **variables}, "cwd": self.folder}

    def execute(self, service, *command):
        """As `docker compose exec` would."""
        how = {"capture_output": True, "text": True, "timeout": 180, **self._how(service)}
        return subprocess.run(command, **how)

    def is_healthy(self, service):
        kind, *command = self.services[service]["healthcheck"]["test"]
        assert kind == "CMD"
        return self.execute(service, *map(self._local, command)).returncode == 0

    def log(self, service):
        return (self.folder / f"{service}.log").read_text()

    def wait_for(self, service, words):
        def is_there():
            assert self.processes[service].poll() is None, self.log(service)
            return words in self.log(service)

        eventually(is_there, f"{words!r} from {service}")

    @contextmanager
    def running(self, service, *more):
        words = (word.replace("$$", "$") for word in self.services[service]["command"])
        command = [*map(self._local, words), *more]
        with (self.folder / f"{service}.log").open("a") as log:
            self.processes[service] = process = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, **self._how(service)
            )
        try:
            yield
        finally:
            self.stop(service)
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    def stop(self, service):
        """As `docker compose stop` would. Returns the exit status, or None if it stays."""
        self.processes[service].terminate()
        try:
            return self.processes[service].wait(60)
        except subprocess.TimeoutExpired:
            return None
