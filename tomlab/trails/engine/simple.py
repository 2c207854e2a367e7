"""Agents with no model of anything."""

import numpy as np

from tomlab.trails.engine.game import Agent


class AcceptingAgent(Agent):
    """The warm-up partner. It only ever responds, so it makes no offers."""

    def accepts(self, offered: int) -> bool:
        return True


class RandomAgent(Agent):
    """Accepts any gain, and otherwise offers any split that it would gain by."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def accepts(self, offered: int) -> bool:
        return bool(self.hand.gains[offered] > 0)

    def propose(self) -> int:
        profitable = np.flatnonzero(self.hand.gains > 0)
        if not profitable.size:
            return self.hand.chips
        return int(profitable[self._rng.integers(profitable.size)])
