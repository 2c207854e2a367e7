"""Every game of a finished experiment."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.game import Deal, Game, Outcome, Turn
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.engine.storage import read_arrays, write_arrays


@dataclass(frozen=True, eq=False)
class Results:
    """Arrays of `storage.GAME` and `storage.TURN` records."""

    parameters: Parameters
    self_play: NDArray  # board x game
    games: NDArray  # board x condition x run x game
    turns: NDArray  # of all those games, one after another

    def games_of(self, board: int, condition: str) -> NDArray:
        """Run x game."""
        return np.asarray(self.games[board, self.parameters.conditions.index(condition)])

    def game(self, board: int, condition: str, run: int, number: int) -> Game:
        place = board, self.parameters.conditions.index(condition), run, number
        games_before = int(np.ravel_multi_index(place, self.games.shape))
        start = int(self.games["turns"].ravel()[:games_before].sum())
        *deal, length, outcome, initiator_gain, responder_gain, belief = self.games[place].item()
        turns = [Turn(*turn) for turn in self.turns[start : start + length].tolist()]
        return Game(Deal(*deal), turns, Outcome(outcome), initiator_gain, responder_gain, belief)

    def fingerprint(self) -> str:
        """Equal for two experiments only if every game went the same way."""
        digest = hashlib.sha256()
        for array in (self.self_play, self.games, self.turns):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def save(self, path: Path) -> None:
        parameters = np.array(json.dumps(self.parameters.as_json()))
        arrays = {"self_play": self.self_play, "games": self.games, "turns": self.turns}
        write_arrays(path, {"parameters": parameters, **arrays})


def read_results(source: Path | IO[bytes]) -> Results:
    arrays = read_arrays(source, ["parameters", "self_play", "games", "turns"])
    return Results(Parameters(**json.loads(arrays.pop("parameters").item())), **arrays)
