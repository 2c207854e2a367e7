"""The zero-order agent: a deep Q-network that learns from its own offers (section 2.1)."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.game import Agent, Hand
from tomlab.trails.engine.network import BITS, INPUTS, OFFER, Network, Optimiser, State, encode
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.engine.scores import ACTIONS

Arrays = Mapping[str, NDArray]


def epsilon(start: float, end: float, decay: int, actions: int) -> float:
    return end + (start - end) * math.exp(-actions / decay)


class Memory:
    """The latest transitions, copied into rows of fixed arrays."""

    def __init__(self, size: int) -> None:
        self.states = np.zeros((2, size, INPUTS + 1), dtype=np.uint8)  # before and after
        self.actions = np.zeros(size, dtype=np.intp)
        self.rewards = np.zeros(size, dtype=np.float32)
        self.goes_on = np.zeros(size, dtype=np.float32)
        self.stored = 0

    def __len__(self) -> int:
        return min(self.stored, len(self.actions))

    def store(self, state: State, action: int, reward: float, next_state: State | None) -> None:
        row = self.stored % len(self.actions)
        self.states[0, row] = state
        self.states[1, row] = 0 if next_state is None else next_state
        self.actions[row] = action
        self.rewards[row] = reward
        self.goes_on[row] = next_state is not None
        self.stored += 1


class Learner:
    """A network with all that trains it."""

    def __init__(self, parameters: Parameters, rng: np.random.Generator) -> None:
        self.parameters = parameters
        self.rng = rng
        self.network = Network(parameters.hidden_units)
        self.network.randomise(rng)
        self.target = Network(parameters.hidden_units)
        self.target.flat[:] = self.network.flat
        self.optimiser = Optimiser(self.network.flat, parameters)
        self.memory = Memory(parameters.memory_size)
        self.actions_taken = 0
        self._gradient = Network(parameters.hidden_units)

    def count_action(self) -> None:
        self.actions_taken += 1
        if self.actions_taken % self.parameters.target_every == 0:
            self.target.flat[:] = self.network.flat

    def remember(self, state: State, action: int, reward: float, next_state: State | None) -> None:
        self.memory.store(state, action, reward, next_state)
        if len(self.memory) >= self.parameters.learning_starts:
            draws = self.rng.random(self.parameters.batch_size) * len(self.memory)
            self.learn(draws.astype(np.intp))

    def learn(self, rows: NDArray[np.intp]) -> None:
        """One step of gradient descent on these rows of the memory."""
        memory, p = self.memory, self.parameters
        states, next_states = memory.states.take(rows, axis=1).astype(np.float32)
        future = self.target.values(next_states).max(axis=1) * memory.goes_on.take(rows)
        targets = memory.rewards.take(rows) + p.gamma * future
        actions = memory.actions.take(rows)
        self.network.gradient(states, actions, targets, p.huber_delta, out=self._gradient)
        self.optimiser.step(self._gradient.flat)

    def as_arrays(self) -> dict[str, NDArray]:
        counts = self.actions_taken, self.optimiser.steps, self.memory.stored
        return {**self._arrays(), "counts": np.array(counts)}

    def restore(self, arrays: Arrays, *, with_memory: bool = True) -> None:
        """Become a copy of another learner, but keep one's own random numbers."""
        for name, own in self._arrays().items():
            own[:] = arrays[name]
        self.actions_taken, self.optimiser.steps, stored = arrays["counts"].tolist()
        self.memory.stored = stored if with_memory else 0

    def _arrays(self) -> dict[str, NDArray]:
        return {
            "network": self.network.flat,
            "target": self.target.flat,
            "moments": self.optimiser.moments,
            "states": self.memory.states,
            "actions": self.memory.actions,
            "rewards": self.memory.rewards,
            "goes_on": self.memory.goes_on,
        }


class DqnAgent(Agent):
    """Chooses twice a turn, as in the paper: once to judge an offer, once to make its own."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.parameters = learner.parameters

    def begin(self, hand: Hand) -> None:
        super().begin(hand)
        self.state = encode(hand.layout, hand.goal, hand.chips, offered=hand.chips)
        self._unrewarded: int | None = None  # an action taken in `state`
        self._greedy: int | None = None  # holds until the next offer comes in

    def propose(self) -> int:
        random_action = self._explore()
        self.explored = random_action is not None
        self._unrewarded = self._best_offer() if random_action is None else random_action
        return self._unrewarded

    def accepts(self, offered: int) -> bool:
        state = self.state.copy()
        state[OFFER] = BITS[offered]
        if self._unrewarded is not None:
            self.learner.remember(self.state, self._unrewarded, 0, state)
        self.state, self._unrewarded, self._greedy = state, None, None
        random_action = self._explore()
        accepted = (self._best_reply() if random_action is None else random_action) == offered
        if accepted and self.parameters.learn_from_accepting:
            self._unrewarded = offered
        return accepted

    def finish(self, gain: int) -> None:
        if self._unrewarded is not None:
            self.learner.remember(self.state, self._unrewarded, gain, None)

    def _explore(self) -> int | None:
        """Count an action; with a chance of epsilon, give a random one."""
        chance = self._epsilon()
        self.learner.count_action()
        rng = self.learner.rng
        return int(rng.integers(ACTIONS)) if rng.random() < chance else None

    def _epsilon(self) -> float:
        p = self.parameters
        return epsilon(p.epsilon_start, p.epsilon_end, p.epsilon_decay, self.learner.actions_taken)

    def _best_reply(self) -> int:
        if self._greedy is None:
            self._greedy = int(self.learner.network.values(self.state).argmax())
        return self._greedy

    def _best_offer(self) -> int:
        return self._best_reply()
