import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from tomlab.trails.engine import experiment, protocol
from tomlab.trails.engine.experiment import run_experiment
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.engine.protocol import TrailsRun, Training
from tomlab.trails.engine.results import CheckpointError, read_arrays

SMALL = {"boards": ("2", "random"), "warm_up_games": 40, "self_play_games": 15, "turn_cap": 8}
SMALL |= {"runs": 2, "games_per_run": 4, "epsilon_decay": 20, "learning_rate": 0.01}
PARAMETERS = Parameters(**SMALL)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run_experiment(PARAMETERS, tmp_path_factory.mktemp("whole"))


def stop_after(games, folder, parameters=PARAMETERS, **options):
    seen = []
    stopped = run_experiment(
        parameters,
        folder,
        on_progress=seen.append,
        should_stop=lambda: seen[-1] >= games,
        **options,
    )
    return stopped, seen


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_a_seed_gives_the_same_result_in_processes_that_hash_differently(
    whole, tmp_path, hash_seed
):
    code = (
        "import pathlib, sys\n"
        "from tomlab.trails.engine.experiment import Parameters, run_experiment\n"
        f"print(run_experiment(Parameters(**{SMALL}), pathlib.Path(sys.argv[1])).fingerprint())\n"
        "assert 'django' not in sys.modules"
    )
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path], env=environment)
    assert printed.decode().strip() == whole.fingerprint()


@pytest.mark.parametrize("workers", [2, 3])
def test_any_number_of_workers_gives_the_same_result(whole, tmp_path, workers):
    results, seen = stop_after(10**9, tmp_path, workers=workers)
    assert results.fingerprint() == whole.fingerprint()
    assert seen[-1] == 2 * (55 + 6 * 2 * 4)


def test_another_seed_gives_another_result(whole, tmp_path):
    assert (
        run_experiment(Parameters(**SMALL, seed=1), tmp_path).fingerprint() != whole.fingerprint()
    )


def test_a_stopped_experiment_resumes_to_the_same_result(whole, tmp_path):
    # In the warm-up, at its end, in self-play, at its end, within a run, and on the second board.
    starts = []
    for games in (35, 40, 47, 55, 65, 150):
        stopped, seen = stop_after(games, tmp_path)
        assert stopped is None
        starts.append(seen[0])
    assert starts == [0, 35, 40, 47, 55, 63]
    assert run_experiment(PARAMETERS, tmp_path, workers=2).fingerprint() == whole.fingerprint()


def test_stopping_several_workers_leaves_checkpoints_that_resume(tmp_path):
    longer = Parameters(**{**SMALL, "self_play_games": 300, "runs": 1})
    assert stop_after(1, tmp_path / "stopped", longer, workers=2)[0] is None
    resumed, seen = stop_after(10**9, tmp_path / "stopped", longer)
    assert 0 < seen[0] < longer.total_games
    assert resumed.fingerprint() == run_experiment(longer, tmp_path / "whole").fingerprint()


def test_a_crash_resumes_from_the_last_timed_checkpoint(whole, tmp_path, monkeypatch):
    def crash(games):
        if games == 45:
            raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(protocol, "CHECKPOINT_SECONDS", -1)
        run_experiment(PARAMETERS, tmp_path, on_progress=crash)
    results, seen = stop_after(10**9, tmp_path)
    assert (seen[0], results.fingerprint()) == (44, whole.fingerprint())


def test_a_condition_goes_the_same_way_whatever_else_is_played(whole, tmp_path):
    alone = run_experiment(Parameters(**SMALL, strategies=("max",), controls=()), tmp_path)
    assert alone.games_of(1, "max").tobytes() == whole.games_of(1, "max").tobytes()


def test_conditions_share_their_deals_and_runs_do_not(whole):
    deals = whole.games[["layout", "initiator_goal", "responder_goal", "initiator_chips"]]
    assert (deals == deals[:, :1]).all()
    assert (deals[:, :, 0] != deals[:, :, 1]).all()


def test_both_players_of_a_run_start_as_separate_copies_of_the_trained_responder(tmp_path):
    stop_after(55, tmp_path)
    training = Training(PARAMETERS, tmp_path, 0)
    saved = read_arrays(training.path)
    first, second = (p.learner.network.flat for p in TrailsRun(training, "raw", 0).players())
    assert first.tolist() == second.tolist() == saved["responder.network"].tolist()
    assert first.tolist() != saved["initiator.network"].tolist()
    assert not np.shares_memory(first, second)


@pytest.mark.parametrize(("keep", "least", "most"), [(True, 40, 44), (False, 0, 4)])
def test_self_play_starts_from_two_copies_of_the_warmed_up_dqn(tmp_path, keep, least, most):
    parameters = Parameters(**SMALL, keep_memory=keep)
    stop_after(41, tmp_path, parameters)
    saved = read_arrays(Training(parameters, tmp_path, 0).path)
    for seat in ("initiator", "responder"):
        actions, _, transitions = saved[f"{seat}.counts"]
        assert actions >= 40
        assert least <= transitions <= most


class Mischief:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("form", ["pickle", "objects", "cut short"])
def test_a_checkpoint_that_is_not_plain_arrays_is_refused_without_running_code(tmp_path, form):
    stop_after(10, tmp_path)
    path, mark = tmp_path / "board-1-training.npz", tmp_path / "ran"
    if form == "objects":
        np.savez(path, games=np.array([Mischief(mark)], dtype=object))
    else:
        path.write_bytes(
            pickle.dumps(Mischief(mark)) if form == "pickle" else path.read_bytes()[:999]
        )
    with pytest.raises(CheckpointError, match=r"board-1-training\.npz is damaged"):
        run_experiment(PARAMETERS, tmp_path)
    assert not mark.exists()


def test_a_folder_of_another_experiment_is_refused(tmp_path):
    stop_after(10, tmp_path)
    with pytest.raises(CheckpointError, match=r"other settings \(seed, gamma\)"):
        run_experiment(Parameters(**SMALL, seed=3, gamma=0.5), tmp_path)


def test_a_folder_in_use_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(experiment, "_LOCK_SECONDS", 0)
    with FileLock(tmp_path / "lock"), pytest.raises(CheckpointError, match="already running"):
        run_experiment(PARAMETERS, tmp_path)
