import contextlib
import os
import signal
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from tomlab.core import logs, memory, precedence
from tomlab.errors import InputError
from tomlab.jobs import workers
from tomlab.jobs.leases import shutting_down
from tomlab.jobs.workers import do_upkeep
from tomlab.labs.commands import BaseCommand


class Command(BaseCommand):
    help = "Do background work from the Redis queue named by REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--jobs", type=int, default=workers.JOBS_AT_ONCE, help="jobs at once")
        parser.add_argument(
            "--scheduled", action="store_true", help="`tomlab scheduler` sends the upkeep"
        )

    def handle(self, *args: Any, jobs: int, scheduled: bool, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise InputError("Set REDIS_URL. Without Redis, `tomlab serve` does this work itself.")
        if jobs < 1:
            raise InputError("--jobs must be at least 1.")
        logs.log_failed_threads()
        precedence.stand_back()
        memory.share_one_heap()
        memory.keep_pauses_short()
        if scheduled:
            workers.beat(workers.UPKEEP)  # the scheduler has its five minutes from now
        workers.start_worker(jobs)
        workers.start_sweeper(workers.do_overdue_upkeep if scheduled else do_upkeep)
        self.stderr.write("The worker is running. Ctrl-C stops it.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        pulse = workers.of_this_host("worker")
        with contextlib.suppress(KeyboardInterrupt):
            while not shutting_down.wait(1):
                if {"worker", "sweeper"} <= {thread.name for thread in threading.enumerate()}:
                    with contextlib.suppress(OSError):  # a full disk must not end the worker
                        workers.beat(pulse)
        workers.forget(pulse)
        workers.wind_down()
        os._exit(0)  # a plain exit would wait for the worker's threads
