import json
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from tomlab.core import figures
from tomlab.errors import InputError
from tomlab.labs.commands import BaseCommand, deliver
from tomlab.trails import downloads, engine, summaries
from tomlab.trails.engine.parameters import PRESETS, SETTINGS, Parameters
from tomlab.trails.simulations import checked_parameters, usable_cores

if TYPE_CHECKING:
    from tomlab.trails.engine import Results

_MOST_WORKERS = 60


class Command(BaseCommand):
    help = "Run the Coloured Trails simulation: DQN agents against Theory-of-Mind agents."
    needs_data = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--preset", choices=list(PRESETS), default="quick", help="default: quick")
        add("--seed", metavar="N", help="fixes the whole result (default: 0)")
        add("--board", action="append", help="1, 2, 3, random, or rows such as wgbgp/ggbww/...")
        add("--set", action="append", metavar="NAME=VALUE", help="change a parameter")
        add("--list-parameters", action="store_true", help="show every parameter and stop")
        add("--workers", type=int, metavar="N", help="processes to use (default: one a core)")
        add("--json", action="store_true", help="print the summary as JSON, at full precision")
        add(
            "-o",
            "--output",
            type=Path,
            metavar="FOLDER",
            help="write tables, figures and checkpoints here; the same command again resumes",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        parameters = checked_parameters(options["preset"], _changes(options))
        if options["list_parameters"]:
            self.stdout.write(_listing(parameters))
            return
        workers = usable_cores() if options["workers"] is None else options["workers"]
        if not 1 <= workers <= _MOST_WORKERS:
            raise InputError(f"--workers: Give a whole number from 1 to {_MOST_WORKERS}.")
        try:
            summary = self._run(parameters, options["output"], workers, options["preset"])
        except engine.CheckpointError as error:
            raise InputError(str(error)) from None
        except OSError as error:
            place = error.filename or options["output"] or "a temporary folder"
            raise InputError(f"tomlab cannot write to {place}: {error.strerror}.") from None
        as_json = options["json"]
        self.stdout.write(json.dumps(summary, indent=2) if as_json else summaries.as_text(summary))

    def _run(
        self, parameters: Parameters, output: Path | None, workers: int, preset: str
    ) -> dict[str, Any]:
        if output is None:
            if preset != "quick":
                self.stderr.write("Without -o FOLDER, a stopped experiment cannot be resumed.")
            with tempfile.TemporaryDirectory(prefix="tomlab-trails-") as folder:
                return engine.summarise(_play(parameters, Path(folder), workers))
        try:
            results = _play(parameters, output / "checkpoints", workers)
        except KeyboardInterrupt:
            self.stderr.write("Give the same command again to resume.", ending="")
            raise
        summary = engine.summarise(results)
        names = [f"{table}.csv" for table in downloads.TABLES]
        names += [
            f"{f}.{kind}" for f in downloads.figures_for(parameters) for kind in figures.FORMATS
        ]
        for name in names:
            deliver(downloads.make_file(results, name), output / name)
        deliver(f"{json.dumps(summary, indent=2)}\n".encode(), output / "summary.json")
        self.stderr.write(f"The tables and figures are in {output}.")
        return summary


def _changes(options: dict[str, Any]) -> dict[str, object]:
    changes: dict[str, object] = {}
    for setting in options["set"] or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f'--set needs NAME=VALUE, such as runs=10, not "{setting}".')
        changes[name.strip().replace("-", "_")] = value
    if options["seed"] is not None:
        changes["seed"] = options["seed"]
    if options["board"]:
        changes["boards"] = ",".join(options["board"])
    return changes


def _listing(parameters: Parameters) -> str:
    rows = []
    for name, value in parameters.as_json().items():
        setting = SETTINGS[name]
        choices = f" ({', '.join(setting.choices)})" if setting.choices else ""
        text = ",".join(value) if isinstance(value, list) else str(value).lower()
        rows.append([name, text, f"{setting.label}. {setting.help}{choices}"])
    return "\n".join(summaries.aligned(rows))


def _play(parameters: Parameters, folder: Path, workers: int) -> "Results":
    bar: tqdm | None = None

    def show(games: int) -> None:
        nonlocal bar
        if bar is None:  # only now is it known where a resumed experiment stands
            interval = 0.2 if sys.stderr.isatty() else 10
            bar = tqdm(
                total=parameters.total_games,
                initial=games,
                unit=" games",
                mininterval=interval,
                miniters=1,
                smoothing=0.02,
            )
        bar.update(games - bar.n)

    try:
        with _catching_stop() as stop:
            results = engine.run_experiment(
                parameters, folder, workers=workers, on_progress=show, should_stop=stop.is_set
            )
    finally:
        if bar is not None:
            bar.close()
    if results is None:
        raise KeyboardInterrupt
    return results


@contextmanager
def _catching_stop() -> Iterator[threading.Event]:
    """Let the game in play end and a checkpoint be written, on Ctrl-C or a polite kill."""
    stop = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
