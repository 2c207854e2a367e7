"""Running a whole experiment in a folder, from wherever it stopped."""

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from tomlab.core.files import atomic_write
from tomlab.trails.engine.parameters import PARAMETERS_FILE, RESULTS_FILE, Parameters
from tomlab.trails.engine.protocol import Tick, TrailsRun, Training
from tomlab.trails.engine.results import CheckpointError, Results, read_arrays, read_results

_LOCK_SECONDS = 5

# Told how many more games were played; it answers whether to go on.
_Advance = Callable[[int], bool]


def run_experiment(
    parameters: Parameters,
    folder: Path,
    *,
    workers: int = 1,
    on_progress: Callable[[int], None] = lambda games: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Results | None:
    """Play what the folder's checkpoints lack. If stopped, return None; call again to resume.

    `on_progress` is given the games played so far, out of `parameters.total_games`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=_LOCK_SECONDS):
            _claim(folder, parameters)
            if (folder / RESULTS_FILE).exists():
                on_progress(parameters.total_games)
                return read_results(folder / RESULTS_FILE)
            trainings = [Training(parameters, folder, b) for b in range(len(parameters.boards))]
            _play(trainings, workers, on_progress, should_stop)
            return _gather(trainings)
    except Timeout:
        raise CheckpointError(
            f"An experiment is already running in {folder}. Wait for it, or choose another folder."
        ) from None


def _claim(folder: Path, parameters: Parameters) -> None:
    path, wanted = folder / PARAMETERS_FILE, parameters.as_json()
    if not any(folder.glob("*.npz")):
        with atomic_write(path) as file:
            file.write(f"{json.dumps(wanted, indent=2)}\n".encode())
    try:
        found = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        raise CheckpointError(
            f"{path} is missing or damaged, so the checkpoints beside it cannot be used. "
            "Choose another folder."
        ) from None
    if differing := [name for name in wanted if found.get(name) != wanted[name]]:
        raise CheckpointError(
            f"{folder} holds an experiment with other settings ({', '.join(differing)}). "
            "Give the same settings to resume it, or choose another folder."
        )


def _play(
    trainings: list[Training],
    workers: int,
    on_progress: Callable[[int], None],
    should_stop: Callable[[], bool],
) -> None:
    played = sum(training.games_played() for training in trainings)
    played += sum(run.games_played() for training in trainings for run in training.runs())

    def advance(games: int) -> bool:
        nonlocal played
        played += games
        on_progress(played)
        return not should_stop()

    if not advance(0):
        return
    if workers > 1:
        _play_in_processes(trainings, workers, advance)
        return
    with threadpool_limits(1):
        for training in trainings:
            works: list[Training | TrailsRun] = [training, *_unplayed(training)]
            for work in works:
                work.play(lambda: advance(1))
                if not advance(0):
                    return


def _unplayed(training: Training) -> list[TrailsRun]:
    return [run for run in training.runs() if not run.games_played()]


def _play_in_processes(trainings: list[Training], workers: int, advance: _Advance) -> None:
    # Forking a process that has threads is unsafe, and Windows cannot do it.
    context = multiprocessing.get_context("spawn")
    games, stopping, counted = context.Value("q", 0), context.Event(), 0
    pool = ProcessPoolExecutor(workers, context, _start_worker, (games, stopping))
    try:
        waiting = {pool.submit(_work, training) for training in trainings}
        while waiting:
            finished, waiting = wait(waiting, timeout=0.2, return_when=FIRST_COMPLETED)
            for future in finished:
                if isinstance(work := future.result(), Training):
                    waiting |= {pool.submit(_work, run) for run in _unplayed(work)}
            before, counted = counted, games.value
            if not advance(counted - before):
                return
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


_worker_tick: Tick
_worker_stopping: Any


def _start_worker(games: Any, stopping: Any) -> None:
    def tick() -> bool:
        with games.get_lock():
            games.value += 1
        return not stopping.is_set()

    global _worker_tick, _worker_stopping
    _worker_tick, _worker_stopping = tick, stopping
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us at the end of a game
    threadpool_limits(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(work: Training | TrailsRun) -> Training | TrailsRun:
    if not _worker_stopping.is_set():
        work.play(_worker_tick)
    return work


def _gather(trainings: list[Training]) -> Results | None:
    """Put all games in one file. Of the checkpoints, only the trained networks stay."""
    p, folder = trainings[0].parameters, trainings[0].folder
    runs = [run for training in trainings for run in training.runs()]
    if not all(run.games_played() for run in runs):
        return None
    played = [read_arrays(run.path) for run in runs]
    self_play = [read_arrays(t.path, ["games"])["games"][p.warm_up_games :] for t in trainings]
    shape = len(p.boards), len(p.conditions), p.runs, p.games_per_run
    results = Results(
        p,
        self_play=np.stack(self_play),
        games=np.stack([arrays["games"] for arrays in played]).reshape(shape),
        turns=np.concatenate([arrays["turns"] for arrays in played]),
    )
    results.save(folder / RESULTS_FILE)
    for run in runs:
        run.path.unlink()
    return results
