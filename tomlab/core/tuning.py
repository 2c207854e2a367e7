"""The interpreter's settings for a process that serves people while it handles large tables."""

import gc
import sys


def tune_interpreter() -> None:
    # Rows make no cycles, yet by default the collector would walk them all again and again.
    gc.set_threshold(50_000, 20, 20)
    # A request gives up its turn at every query, and would wait 5 ms each time behind a job.
    sys.setswitchinterval(0.0003)
