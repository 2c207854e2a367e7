import contextlib
import os
import signal
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from tomlab.errors import InputError
from tomlab.jobs import workers
from tomlab.jobs.working import shutting_down
from tomlab.labs.commands import BaseCommand


class Command(BaseCommand):
    help = "Do background work from the Redis queue named by REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--jobs", type=int, default=workers.JOBS_AT_ONCE, help="jobs at once")

    def handle(self, *args: Any, jobs: int, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise InputError("Set REDIS_URL. Without Redis, `tomlab serve` does this work itself.")
        if jobs < 1:
            raise InputError("--jobs must be at least 1.")
        workers.start_worker(jobs)
        workers.start_sweeper()
        self.stderr.write("The worker is running. Ctrl-C stops it.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            while not shutting_down.wait(1):
                pass
        workers.wind_down()
        os._exit(0)  # a plain exit would wait for the worker's threads
