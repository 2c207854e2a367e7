"""Time, processor time and peak memory of work done by other processes, and the tables of them."""

import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

PAGE, FIRST_PAGE = "Any page or API read", "The same, its first load in a process"
SAVE = "Save a rating and get the next card"
AGREEMENT, FIRST_AGREEMENT = "Agreement page", "The same, as a process's first page"
FIGURES, CSV = "A tab of figures, all drawn", "A CSV export of any table"
REPORT, BUNDLE, SECOND_LOOK = "Report", "Bundle", "Second look, from nothing"
OTHER_EXPORT, FILE = "An export as Excel, SPSS or JSON", "Any other download"
FREEZE, COMMAND = "Freezing the results", "Any command that reads, from start to exit"

# In yardsticks: for the usual study, and for the tenfold one.
BUDGETS = {
    PAGE: (250, 1_000),
    FIRST_PAGE: (250, 1_000),
    SAVE: (8, 8),
    AGREEMENT: (100, 500),
    FIRST_AGREEMENT: (100, 500),
    FIGURES: (2_000, 3_000),
    CSV: (500, 5_000),
    REPORT: (6_000, 12_000),
    BUNDLE: (10_000, 40_000),
    SECOND_LOOK: (15_000, 150_000),
    OTHER_EXPORT: None,
    FILE: None,
    FREEZE: None,
    COMMAND: None,
}
MEGABYTES = (450, 800)
MOST_GROWTH = 12
_MEMORY = {
    "Peak memory of all processes, during work with a budget": True,
    "The same, during the other work": False,
}


@dataclass
class Reading:
    kind: str
    name: str
    size: str
    seconds: float = 0
    processor: float = 0
    megabytes: float = 0
    unit: float = 1  # the yardstick's seconds

    @property
    def multiple(self):
        return self.seconds / self.unit

    @property
    def budget(self):
        return BUDGETS[self.kind] and BUDGETS[self.kind][self.size != "usual"]

    @property
    def share(self):
        return self.multiple / self.budget if self.budget else 0


def _family(processes):
    return [one for process in processes for one in (process, *process.children(recursive=True))]


def _processor_seconds(family):
    return sum(sum(one.cpu_times()[:4]) for one in family)


@contextmanager
def gauged(reading, *pids):
    """Fills the reading in, for these processes and all that they start."""
    processes, done = list(map(psutil.Process, pids)), threading.Event()
    before = _processor_seconds(_family(processes))

    def look():
        with suppress(psutil.Error):  # one has just ended
            family = _family(processes)
            used = sum(one.memory_info().rss for one in family)
            reading.megabytes = max(reading.megabytes, used / 1e6)
            reading.processor = _processor_seconds(family) - before

    def watch():
        while not done.wait(0.2):
            look()

    watcher, start = threading.Thread(target=watch), time.perf_counter()
    watcher.start()
    try:
        yield reading
    finally:
        reading.seconds = time.perf_counter() - start
        done.set()
        watcher.join()
        look()


def print_worst(readings, most):
    print(f"\n{'of budget':>9} {'multiple':>10} {'seconds':>8} {'processor':>9} {'MB':>5}")
    budgeted = sorted((r for r in readings if r.budget), key=lambda r: -r.share)
    others = sorted((r for r in readings if not r.budget), key=lambda r: -r.seconds)
    for r in budgeted[:most] + others[:most]:
        share = f"{r.share:.0%}" if r.budget else ""
        first = ", first in a process" if r.kind in (FIRST_PAGE, FIRST_AGREEMENT) else ""
        print(
            f"{share:>9} {r.multiple:>9,.0f}x {r.seconds:>8.2f} {r.processor:>9.2f} "
            f"{r.megabytes:>5.0f}  {r.size}: {r.name}{first}"
        )


def print_table(readings):
    """As docs/speed.md has it: of each kind of work, the slowest."""
    sizes = list(dict.fromkeys(r.size for r in readings))
    of_kind = defaultdict(list)
    for r in readings:
        of_kind[r.kind, r.size].append(r)
    print(f"\n| Work | {' | '.join(f'{size.capitalize()} | Budget' for size in sizes)} |")
    print("|---" * (1 + 2 * len(sizes)) + "|")
    for kind in BUDGETS:
        if all(of_kind[kind, size] for size in sizes):
            print(f"| {kind} | {' | '.join(_cells(of_kind[kind, size]) for size in sizes)} |")
    for title, is_budgeted in _MEMORY.items():
        own = [r for r in readings if bool(r.budget) == is_budgeted]
        cells = [_peak(of_size) for s in sizes if (of_size := [r for r in own if r.size == s])]
        if len(cells) == len(sizes):
            print(f"| {title} | {' | '.join(cells)} |")
    if len(sizes) == 2:
        _print_growth(readings)


def _peak(readings):
    peak = max(readings, key=lambda r: r.megabytes)
    budget = MEGABYTES[peak.size != "usual"]
    verdict = f"{budget} MB" + (", **missed**" if peak.megabytes > budget else "")
    return f"{peak.megabytes:,.0f} MB (`{peak.name}`) | {verdict if peak.budget else 'none'}"


def _cells(readings):
    worst = max(readings, key=lambda r: r.multiple)
    took = f"{worst.seconds:.1f} s" if worst.seconds >= 1 else f"{worst.seconds * 1000:.0f} ms"
    figure = f"{worst.multiple:,.1f}" if worst.multiple < 20 else f"{worst.multiple:,.0f}"
    which = f", `{worst.name}`" if len(readings) > 1 else ""
    verdict = f"{worst.budget:,}x" if worst.budget else "none"
    if over := sum(r.share > 1 for r in readings):
        verdict += f", **missed** by {over} of {len(readings)}" if which else ", **missed**"
    return f"{figure}x ({took}{which}) | {verdict}"


def _print_growth(readings):
    """By processor time, of the work that takes long enough for that to be measured."""
    usual = {(r.kind, r.name): r.processor for r in readings if r.size == "usual"}
    growth = {
        r.name: r.processor / usual[r.kind, r.name]
        for r in readings
        if r.size != "usual" and usual.get((r.kind, r.name), 0) >= 0.1
    }
    steepest = sorted(growth, key=growth.get, reverse=True)
    over = [name for name in steepest if growth[name] > MOST_GROWTH]
    named = ", ".join(f"`{name}` {growth[name]:.1f}" for name in over or steepest[:1])
    print(f"\n{len(over)} of {len(growth)} take over {MOST_GROWTH} times as long: {named}")
