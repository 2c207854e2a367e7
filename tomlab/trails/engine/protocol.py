"""The two kinds of work in an experiment: training on a board, and one run of games after it.

Each draws on random streams named by the seed and its own place in the experiment, so neither
the order of the work nor the process that does it matters.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.agents import (
    AcceptingAgent,
    Arrays,
    DqnAgent,
    Learner,
    RandomAgent,
    TomAgent,
)
from tomlab.trails.engine.game import Agent, draw_deal, play_game, score_table
from tomlab.trails.engine.parameters import CONDITIONS, Parameters
from tomlab.trails.engine.results import GAME, TURN, game_row, read_arrays, write_arrays

CHECKPOINT_SECONDS = 30
_SEATS = ("initiator", "responder")
_DEALS, _INITIATOR, _RESPONDER = range(3)

# Called after each game; it answers whether to go on.
Tick = Callable[[], bool]

_scores = lru_cache(maxsize=6)(score_table)


def _stream(parameters: Parameters, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(parameters.seed, spawn_key=place))


@dataclass(frozen=True)
class Training:
    """Warm-up and self-play on one board."""

    parameters: Parameters
    folder: Path
    board: int

    @property
    def path(self) -> Path:
        return self.folder / f"board-{self.board + 1}-training.npz"

    def games_played(self) -> int:
        return len(read_arrays(self.path, ["games"])["games"]) if self.path.exists() else 0

    def runs(self) -> list["TrailsRun"]:
        p = self.parameters
        return [
            TrailsRun(self, condition, run) for condition in p.conditions for run in range(p.runs)
        ]

    def play(self, tick: Tick) -> None:
        p = self.parameters
        scores = _scores(p.board(self.board), p)
        deals, *streams = (_stream(p, self.board, 0, use) for use in range(3))
        first, second = (DqnAgent(Learner(p, stream)) for stream in streams)
        learners = first.learner, second.learner
        games = np.zeros(p.training_games, dtype=GAME)
        played = self._restore(games, deals, learners) if self.path.exists() else 0
        saved_at = time.monotonic()
        for number in range(played, p.training_games):
            if number == p.warm_up_games:
                first.learner.restore(first.learner.as_arrays(), with_memory=p.keep_memory)
                second.learner.restore(first.learner.as_arrays())
            responder = AcceptingAgent() if number < p.warm_up_games else second
            game = play_game(first, responder, draw_deal(deals), scores, p.turn_cap)
            games[number] = game_row(game)
            ending = not tick() or number + 1 == p.training_games
            if ending or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                self._save(games[: number + 1], deals, learners)
                saved_at = time.monotonic()
            if ending:
                return

    def _save(
        self, games: NDArray, deals: np.random.Generator, learners: tuple[Learner, ...]
    ) -> None:
        streams = [deals, *(learner.rng for learner in learners)]
        states = json.dumps([stream.bit_generator.state for stream in streams])
        arrays = {"games": games, "streams": np.array(states)}
        for seat, learner in zip(_SEATS, learners, strict=True):
            arrays |= {f"{seat}.{name}": array for name, array in learner.as_arrays().items()}
        write_arrays(self.path, arrays)

    def _restore(
        self, games: NDArray, deals: np.random.Generator, learners: tuple[Learner, ...]
    ) -> int:
        arrays = read_arrays(self.path)
        streams = [deals, *(learner.rng for learner in learners)]
        for stream, state in zip(streams, json.loads(arrays["streams"].item()), strict=True):
            stream.bit_generator.state = state
        for seat, learner in zip(_SEATS, learners, strict=True):
            learner.restore(_of_seat(arrays, seat))
        games[: len(arrays["games"])] = arrays["games"]
        return len(arrays["games"])


@dataclass(frozen=True)
class TrailsRun:
    """Games between a copy of the trained responder, now initiating, and one condition's agent."""

    training: Training
    condition: str
    number: int

    @property
    def path(self) -> Path:
        name = f"board-{self.training.board + 1}-{self.condition}-{self.number + 1}.npz"
        return self.training.folder / name

    def games_played(self) -> int:
        return self.training.parameters.games_per_run if self.path.exists() else 0

    def play(self, tick: Tick) -> None:
        p, board = self.training.parameters, self.training.board
        scores = _scores(p.board(board), p)
        # Every condition gets the same deals, so that conditions can be compared run by run.
        deals = _stream(p, board, 1 + self.number, _DEALS)
        initiator, responder = self.players()
        games = []
        for _ in range(p.games_per_run):
            games.append(play_game(initiator, responder, draw_deal(deals), scores, p.turn_cap))
            if not tick():
                return
        rows = np.array([game_row(game) for game in games], dtype=GAME)
        turns = np.array([turn for game in games for turn in game.turns], dtype=TURN)
        write_arrays(self.path, {"games": rows, "turns": turns})

    def players(self) -> tuple[Agent, Agent]:
        p = self.training.parameters
        trained = _of_seat(read_arrays(self.training.path), "responder")

        def copy(use: int) -> Learner:
            learner = Learner(p, self._stream(use))
            learner.restore(trained, with_memory=p.keep_memory)
            return learner

        initiator = DqnAgent(copy(_INITIATOR))
        if self.condition == "random":
            return initiator, RandomAgent(self._stream(_RESPONDER))
        if self.condition == "dqn":
            return initiator, DqnAgent(copy(_RESPONDER))
        if self.condition == "informed":
            return initiator, TomAgent(copy(_RESPONDER), p.informed_strategy, is_told_goal=True)
        return initiator, TomAgent(copy(_RESPONDER), self.condition)

    def _stream(self, use: int) -> np.random.Generator:
        place = self.training.board, 1 + self.number, use, list(CONDITIONS).index(self.condition)
        return _stream(self.training.parameters, *place)


def _of_seat(arrays: Arrays, seat: str) -> Arrays:
    prefix = f"{seat}."
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
