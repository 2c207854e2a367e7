"""The first-order agent: it runs its own DQN from its opponent's seat (section 2.2)."""

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.boards import GOALS
from tomlab.trails.engine.dqn import DqnAgent, Learner, epsilon
from tomlab.trails.engine.game import Hand
from tomlab.trails.engine.network import Floats
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.engine.scores import ACTIONS, other_side

_GOAL_BITS = 1 << np.arange(len(GOALS))
_OTHER_SIDE = np.array([other_side(chips) for chips in range(ACTIONS)])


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
