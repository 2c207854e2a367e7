"""Saving a rating, the agreement page, the export and memory, against a real `tomlab serve`."""

import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from tests.benchmarks._desk import Desk, make_study, prepare, rate_in_bulk, signed_in
from tests.benchmarks.yardstick import fetch, report, yardstick
from tests.machine import serving

SAVES = 170


def timed(stick, work, times, *, between=lambda: None):
    """The median seconds of the work, and of the yardstick after each turn."""
    seconds, units = [], []
    for _ in range(times):
        between()
        seconds.append(work())
        units += [stick.once() for _ in range(max(1, 100 // times))]
    return statistics.median(seconds), statistics.median(units)


def loading(port, path, user):
    headers = signed_in(user)
    return lambda: fetch(port, path, headers=headers)[0]


def time_agreement(port, stick, study, lead, desk, pairs, target):
    """With a new pair before each load, as on the page that a lead watches."""
    page = loading(port, f"{study.url}agreement/", lead)
    report("agreement page, its first load in a process", *timed(stick, page, 1), target)
    report(f"agreement page, {pairs:,} pairs", *timed(stick, page, 19, between=desk.rate), target)


def export_once(study, table):
    from scoring.results.exports import export
    from scoring.results.snapshots import Scope
    from tomlab.labs.audit import COMMAND

    start = time.process_time()
    with tempfile.TemporaryFile() as out:
        export(Scope(study), table, format="csv", out=out, by=COMMAND)
    return time.process_time() - start


def export_peak(study, table):
    """Python's memory in MB; apart from the time, since tracing slows it down."""
    tracemalloc.start()
    export_once(study, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def report_growth(table, studies):
    """The sizes take turns, and the least time counts: other work only ever adds to it."""
    turns = [[export_once(study, table) for study in studies] for _ in range(7)]
    seconds = list(map(min, zip(*turns, strict=True)))
    peaks = [export_peak(study, table) for study in studies]
    for what, unit, (before, after) in (("time", "s", seconds), ("memory", "MB", peaks)):
        work, verdict = f"export {table}: {what} at ten times the size", after / before <= 10
        print(
            f"{work:<62}{after / before:>8.1f}x  target    10x {'met' if verdict else 'MISSED':<7}"
            f"({before:.2f} to {after:.2f} {unit})",
            flush=True,
        )


def report_memory(server, port):
    """Resident memory, once the sign-in page has been served."""
    fetch(port, "/sign-in/")
    status = Path(f"/proc/{server.process.pid}/status")
    if not status.exists():
        print("memory, freshly started: only measured on Linux")
        return
    used = int(status.read_text().split("VmRSS:")[1].split()[0]) * 1024 / 1e6
    verdict = "met" if used <= 130 else "MISSED"
    print(f"{'memory, freshly started':<62}{used:>6.0f} MB  target 130 MB {verdict}", flush=True)


def measure(port, stick, size, agreement_target):
    from scoring.blinding.leads import lift_blinding
    from tomlab.labs.audit import Actor

    study, lead, raters = make_study(f"size-{size}", size)
    pairs = size * 96 // 100
    rate_in_bulk(study, pairs)
    lift_blinding(study.tests.get(), by=Actor(lead))
    export = loading(port, f"{study.url}results/ratings.csv", lead)
    label = f"export {2 * pairs:,} ratings with their text"
    report(label, *timed(stick, export, 9 if size < 10_000 else 3), 150 * size // 5_000)
    # The second rater's saves also settle their cards, which costs more.
    first = Desk(port, study, raters[0])
    for _ in range(size - pairs):
        first.rate()
    second = Desk(port, study, raters[1])
    time_agreement(port, stick, study, lead, second, pairs, agreement_target)
    label = f"save a rating and get the next card, {size:,} responses"
    report(label, *timed(stick, second.rate, SAVES), 8)
    return study


def main():
    with tempfile.TemporaryDirectory() as folder, yardstick() as stick:
        prepare(folder)
        with serving(folder) as server:
            port = int(server.url.rsplit(":", 1)[1])
            report_memory(server, port)
            studies = [measure(port, stick, 5_000, 100), measure(port, stick, 50_000, 500)]
        for table in ("ratings", "scores-wide"):
            report_growth(table, studies)


if __name__ == "__main__":
    main()
