"""The job: it starts the engine in a process of its own, and follows it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from typing import IO

from django.db import transaction

from tomlab.files import atomic_write
from tomlab.jobs.working import Lease
from tomlab.trails import engine
from tomlab.trails.engine.parameters import PARAMETERS_FILE, RESULTS_FILE
from tomlab.trails.models import Experiment, Recording

_REPORT_SECONDS = 0.5
_MOST_WORKERS = 8


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def play_experiment(lease: Lease) -> None:
    unfinished = Experiment.objects.filter(job=lease.job, summary__isnull=True)
    experiment = unfinished.first()
    if experiment is None:
        return
    experiment.folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(experiment.folder / PARAMETERS_FILE) as file:
        file.write(json.dumps(experiment.settings).encode())
    status = _run_engine(experiment, lease)
    if not lease.should_stop():
        if status != 0:
            raise RuntimeError(f"The Coloured Trails engine ended with status {status}.")
        _store(experiment, lease)
    if not unfinished.exists():
        shutil.rmtree(experiment.folder, ignore_errors=True)


def _run_engine(experiment: Experiment, lease: Lease) -> int:
    workers = max(1, usable_cores() - 1)  # a core stays free for the pages
    command = [sys.executable, "-P", "-m", engine.__name__, str(experiment.folder), str(workers)]
    # The engine must be the one that this process imported, however it was found.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    games = lease.job.done

    def follow(lines: IO[bytes]) -> None:
        nonlocal games
        for line in lines:
            games = int(line)

    # Closing its input asks the engine to stop, and leaving this block does that too.
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as process:
        assert process.stdin
        follower = threading.Thread(target=follow, args=[process.stdout], daemon=True)
        follower.start()
        try:
            while follower.is_alive() and not lease.should_stop():
                follower.join(_REPORT_SECONDS)
                if games != lease.job.done:
                    lease.report(games)
        finally:
            process.stdin.close()
            follower.join()
    return process.returncode


def _store(experiment: Experiment, lease: Lease) -> None:
    path = experiment.folder / RESULTS_FILE
    summary = engine.summarise(engine.read_results(path))
    with transaction.atomic():
        if lease.is_held():
            Recording.objects.create(experiment=experiment, data=path.read_bytes())
            Experiment.objects.filter(pk=experiment.pk).update(summary=summary)
            lease.report(lease.job.total)
