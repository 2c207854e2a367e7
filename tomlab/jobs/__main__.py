"""The process of one heavy job: see `tomlab.jobs.processes`."""

import gc
import os
import signal
import sys
import threading

import django
import psutil

from tomlab.core import logs, precedence


def _end_with(worker: psutil.Process) -> None:
    worker.wait()
    os._exit(1)


def _main(job_id: str, token: str, worker_id: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, Ctrl-C reaches it all the same
    threading.Thread(target=_end_with, args=[psutil.Process(int(worker_id))], daemon=True).start()
    gc.set_threshold(50_000, 20, 20)  # rows make no cycles
    precedence.stand_back()
    django.setup()
    logs.log_failed_threads()
    from tomlab.jobs.leases import Lease, work_under
    from tomlab.jobs.models import Job

    if job := Job.objects.select_related("study").filter(pk=job_id, lease=token).first():
        work_under(Lease(job))
    gc.freeze()  # or leaving takes a fifth of a second, to look for cycles


if __name__ == "__main__":
    _main(*sys.argv[1:])
