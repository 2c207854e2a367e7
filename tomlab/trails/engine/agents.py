"""The agents: simple ones, a deep Q-network (section 2.1), and one with a theory of mind (2.2)."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.boards import GOALS
from tomlab.trails.engine.game import ACTIONS, Agent, Hand, other_side
from tomlab.trails.engine.network import (
    BITS,
    INPUTS,
    OFFER,
    Floats,
    Network,
    Optimiser,
    State,
    encode,
)
from tomlab.trails.engine.parameters import Parameters

Arrays = Mapping[str, NDArray]

_GOAL_BITS = 1 << np.arange(len(GOALS))
_OTHER_SIDE = np.array([other_side(chips) for chips in range(ACTIONS)])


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


def first_belief() -> Floats:
    return np.full(len(GOALS), 1 / len(GOALS))


def update_belief(belief: Floats, evidence: int, parameters: Parameters) -> Floats:
    """Raise each goal whose bit is set in `evidence`, and lower the rest."""
    steps = np.where(evidence & _GOAL_BITS, parameters.belief_step, -parameters.belief_step)
    raised: Floats = np.maximum(belief + steps, parameters.belief_floor)
    raised /= raised.sum()
    return raised


class TomAgent(DqnAgent):
    """Its inner DQN sees the agent's own goal and learns from the agent's offers."""

    def __init__(self, learner: Learner, strategy: str, *, is_told_goal: bool = False) -> None:
        super().__init__(learner)
        self.strategy = strategy
        self.is_told_goal = is_told_goal
        self._actions_before = learner.actions_taken

    def begin(self, hand: Hand) -> None:
        super().begin(hand)
        self.belief = first_belief()
        self._opponent_was_offered = other_side(hand.chips)

    def propose(self) -> int:
        keeps = super().propose()
        self._opponent_was_offered = other_side(keeps)
        return keeps

    def accepts(self, offered: int) -> bool:
        if not self.is_told_goal:
            self._infer_goal(opponent_keeps=other_side(offered))
        return super().accepts(offered)

    def belief_in(self, goal: int) -> float:
        return super().belief_in(goal) if self.is_told_goal else float(self.belief[goal])

    def offer_values(self) -> Floats:
        """What each of the 81 offers is worth, given the reply that it is expected to get."""
        hand, v = self.hand, self.parameters.uncertainty
        guess = int(self.belief.argmax()) if hand.opponent_goal is None else hand.opponent_goal
        theirs = self.learner.network.values_by_offer(hand.layout, guess, other_side(hand.chips))
        # For each set that we might keep, the set that their reply would leave us.
        replies = _OTHER_SIDE[theirs.argmax(axis=1)[_OTHER_SIDE]]
        accepted = replies == np.arange(ACTIONS)
        denied = ~accepted & (replies != hand.chips)
        values: Floats = np.where(accepted, 1 - 2 * v, v) * hand.gains
        values += np.where(denied, 1 - 2 * v, v) * self._denial_values(replies)
        values[hand.chips] = 0
        return values

    def _denial_values(self, replies: NDArray[np.intp]) -> NDArray:
        hand = self.hand
        if self.strategy == "max":
            return np.asarray(np.maximum(hand.gains[replies], 0))
        ours = self.learner.network.values_by_offer(hand.layout, hand.goal, hand.chips)
        if self.strategy == "raw":
            return np.asarray(ours.max(axis=1)[replies])
        return np.where(ours.argmax(axis=1)[replies] == replies, hand.gains[replies], 0)

    def _infer_goal(self, opponent_keeps: int) -> None:
        # The network names the chips that a proposer keeps, so compare with what they kept.
        predicted = self.learner.network.values_by_goal(
            self.hand.layout, other_side(self.hand.chips), self._opponent_was_offered
        ).argmax(axis=1)
        self.evidence = int(_GOAL_BITS.dot(predicted == opponent_keeps))
        self.belief = update_belief(self.belief, self.evidence, self.parameters)

    def _epsilon(self) -> float:
        p, actions = self.parameters, self.learner.actions_taken - self._actions_before
        return epsilon(p.tom_epsilon_start, p.tom_epsilon_end, p.tom_epsilon_decay, actions)

    def _best_offer(self) -> int:
        values = self.offer_values()
        best = int(values.argmax())
        return best if values[best] > 0 else self.hand.chips

    def _best_reply(self) -> int:
        if self.parameters.tom_accepts_by == "reasoning":
            return self._best_offer()
        return super()._best_reply()
