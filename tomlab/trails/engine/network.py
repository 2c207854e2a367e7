"""The Q-network, its gradient and its optimiser.

All weights lie in one flat array, so the optimiser makes a dozen passes over memory a step, and
the hidden layer's bias is the weight of a last input that is always one.
"""

import math

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tomlab.trails.engine.boards import GOALS, LAYOUTS
from tomlab.trails.engine.game import ACTIONS, COUNTS
from tomlab.trails.engine.parameters import Parameters

Floats = NDArray[np.floating]
State = NDArray[np.uint8]

GOAL = slice(0, len(GOALS))
CHIPS = slice(GOAL.stop, GOAL.stop + 8)
OFFER = slice(CHIPS.stop, CHIPS.stop + 8)
INPUTS = OFFER.stop + len(LAYOUTS)
# Two bits a colour: 00, 10 or 11.
BITS = (COUNTS[:, :, None] > np.arange(2)).reshape(ACTIONS, 8).astype(np.uint8)
_FLOAT_BITS = BITS.astype(np.float32)


def encode(layout: int, goal: int, chips: int, offered: int) -> State:
    """The 148 inputs, and the constant one."""
    state = np.zeros(INPUTS + 1, dtype=np.uint8)
    state[goal] = state[OFFER.stop + layout] = state[INPUTS] = 1
    state[CHIPS] = BITS[chips]
    state[OFFER] = BITS[offered]
    return state


def _aligned_zeros(rows: int, size: int, dtype: DTypeLike) -> Floats:
    """Rows that each start on a cache line, which vector instructions read faster."""
    stride = size + -size % 16
    space = np.zeros(rows * stride + 16, dtype=dtype)
    start = -space.ctypes.data % 64 // space.itemsize
    return space[start : start + rows * stride].reshape(rows, stride)[:, :size]


class Network:
    def __init__(self, hidden_units: int, dtype: DTypeLike = np.float32) -> None:
        first = (INPUTS + 1) * hidden_units
        self.flat: Floats = _aligned_zeros(1, first + ACTIONS * hidden_units + ACTIONS, dtype)[0]
        self.hidden_weights = self.flat[:first].reshape(INPUTS + 1, hidden_units)
        self.output_weights = self.flat[first:-ACTIONS].reshape(ACTIONS, hidden_units)
        self.output_bias = self.flat[-ACTIONS:]

    def randomise(self, rng: np.random.Generator) -> None:
        """Uniform within one over the root of a layer's inputs, as PyTorch starts a layer."""
        self.flat[:] = rng.uniform(-1, 1, self.flat.size)
        self.flat[: self.hidden_weights.size] /= math.sqrt(INPUTS)
        self.flat[self.hidden_weights.size :] /= math.sqrt(self.hidden_weights.shape[1])

    def values(self, states: State | Floats) -> Floats:
        """Q-values of all actions, for one state or for rows of them."""
        return self._output(states.astype(self.flat.dtype, copy=False).dot(self.hidden_weights))

    def values_by_offer(self, layout: int, goal: int, chips: int) -> Floats:
        """A row of Q-values for each of the 81 offers that this player could get."""
        sums: Floats = _FLOAT_BITS.dot(self.hidden_weights[OFFER])
        sums += self._shared_sum(layout, chips) + self.hidden_weights[goal]
        return self._output(sums)

    def values_by_goal(self, layout: int, chips: int, offered: int) -> Floats:
        """A row of Q-values for each of the 12 goals that this player could have."""
        offer = _FLOAT_BITS[offered].dot(self.hidden_weights[OFFER])
        return self._output(self.hidden_weights[GOAL] + (self._shared_sum(layout, chips) + offer))

    def _shared_sum(self, layout: int, chips: int) -> Floats:
        weights = self.hidden_weights
        total: Floats = _FLOAT_BITS[chips].dot(weights[CHIPS])
        total += weights[OFFER.stop + layout]
        total += weights[INPUTS]
        return total

    def _output(self, sums: Floats) -> Floats:
        values: Floats = np.maximum(sums, 0, out=sums).dot(self.output_weights.T)
        values += self.output_bias
        return values

    def gradient(
        self,
        states: Floats,
        actions: NDArray[np.integer],
        targets: Floats,
        huber_delta: float,
        out: "Network",
    ) -> None:
        """Put into `out` the gradient of the mean Huber loss of the actions' Q-values."""
        size = len(actions)
        hidden = states.dot(self.hidden_weights)
        active = hidden > 0
        hidden *= active
        chosen = self.output_weights.take(actions, axis=0)
        errors = np.vecdot(hidden, chosen) + self.output_bias.take(actions) - targets
        slopes = np.minimum(np.maximum(errors, -huber_delta), huber_delta) / size

        by_action = np.zeros((ACTIONS, size), dtype=self.flat.dtype)
        by_action[actions, np.arange(size)] = slopes
        np.matmul(by_action, hidden, out=out.output_weights)
        out.output_bias[:] = np.bincount(actions, slopes, ACTIONS)
        chosen *= slopes[:, None]
        chosen *= active
        np.matmul(states.T, chosen, out=out.hidden_weights)


class Optimiser:
    """AdamW with AMSGrad, as PyTorch defines it, after clipping each gradient value.

    The moments are kept without their factors (1 - beta), which go into the step size instead.
    """

    def __init__(self, weights: Floats, parameters: Parameters) -> None:
        self._weights = weights
        self._parameters = parameters
        self.moments = _aligned_zeros(3, weights.size, weights.dtype)
        self._mean, self._square, self._peak = self.moments
        self.steps = 0

    def step(self, gradient: Floats) -> None:
        """Move the weights. The gradient is used up as scratch space."""
        p = self._parameters
        self.steps += 1
        # No value exceeds the vector's length, which is much cheaper to find.
        if gradient.dot(gradient) > p.gradient_clip**2:
            np.clip(gradient, -p.gradient_clip, p.gradient_clip, out=gradient)
        self._mean *= p.adam_beta1
        self._mean += gradient
        self._square *= p.adam_beta2
        self._square += np.square(gradient, out=gradient)
        np.maximum(self._peak, self._square, out=self._peak)

        mean_scale = (1 - p.adam_beta1) / (1 - p.adam_beta1**self.steps)
        root_scale = math.sqrt((1 - p.adam_beta2) / (1 - p.adam_beta2**self.steps))
        change = np.sqrt(self._peak, out=gradient)
        change += p.adam_epsilon / root_scale
        np.divide(self._mean, change, out=change)
        change *= p.learning_rate * mean_scale / root_scale
        self._weights *= 1 - p.learning_rate * p.weight_decay
        self._weights -= change
        if self.steps % 128 == 0:
            # Moments of unused weights decay into subnormal numbers, which many CPUs crawl over.
            self.moments[:2] *= np.abs(self.moments[:2]) > 1e-20
