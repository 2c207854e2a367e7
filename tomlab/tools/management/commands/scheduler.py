import contextlib
import signal
from typing import Any

from django.conf import settings

from tomlab.core import logs
from tomlab.errors import InputError
from tomlab.jobs import workers
from tomlab.jobs.workers import run_scheduler
from tomlab.labs.commands import BaseCommand


class Command(BaseCommand):
    help = "Send the workers their upkeep each minute, through the Redis queue."
    needs_data = False

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise InputError("Set REDIS_URL. Without Redis, `tomlab serve` does the upkeep itself.")
        logs.log_failed_threads()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.stderr.write("The scheduler is running. Ctrl-C stops it.")
        with contextlib.suppress(KeyboardInterrupt):
            run_scheduler()
        workers.forget(workers.of_this_host("scheduler"))
