"""`python -m tomlab.trails.engine FOLDER WORKERS`: the process that a job starts.

It reads the folder's parameters, prints the games played twice a second, and stops at a
checkpoint when its input closes: on request, or because the process that started it has died.
"""

import contextlib
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from tomlab.trails.engine.experiment import run_experiment
from tomlab.trails.engine.parameters import PARAMETERS_FILE, Parameters


def _main(folder: Path, workers: int) -> None:
    closed = threading.Event()
    reported_at = 0.0

    def wait_for_close() -> None:
        while os.read(sys.stdin.fileno(), 1024):
            pass
        closed.set()

    def report(games: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > 0.5:
            reported_at = time.monotonic()
            with contextlib.suppress(OSError):  # nobody is reading any more
                os.write(sys.stdout.fileno(), b"%d\n" % games)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # raters come first
    threading.Thread(target=wait_for_close, daemon=True).start()
    parameters = Parameters(**json.loads((folder / PARAMETERS_FILE).read_bytes()))
    run_experiment(
        parameters, folder, workers=workers, on_progress=report, should_stop=closed.is_set
    )


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]))
