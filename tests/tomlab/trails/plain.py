"""The simulation written the slow, obvious way, from the paper's text: one thing at a time.

Tests compare the engine with this, and the benchmark times the two side by side.
"""

from itertools import product

import numpy as np

HANDS = list(product(range(3), repeat=4))


def rest(hand):
    return tuple(2 - count for count in hand)


def state(layout, goal, chips, offered):
    bits = {0: [0, 0], 1: [1, 0], 2: [1, 1]}
    inputs = [goal == g for g in range(12)]
    inputs += [bit for count in (*chips, *offered) for bit in bits[count]]
    return np.array(inputs + [layout == n for n in range(120)], dtype=float)


def layers(network):
    """Hidden weights and bias, then output weights and bias, as views of the engine's network."""
    hidden = network.hidden_weights
    return [hidden[:148], hidden[148], network.output_weights, network.output_bias]


def q_values(weights, inputs):
    w1, b1, w2, b2 = weights
    return w2 @ np.maximum(inputs @ w1 + b1, 0) + b2


def greedy(weights, *situation):
    return HANDS[q_values(weights, state(*situation)).argmax()]


def offer_values(weights, layout, goal, chips, guess, gains, strategy, v=0.05):
    values = []
    for keep in HANDS:
        they_keep = greedy(weights, layout, guess, rest(chips), rest(keep))
        reply = rest(they_keep)
        accept = gains[HANDS.index(keep)]
        if strategy == "raw":
            deny = q_values(weights, state(layout, goal, chips, reply)).max()
        elif strategy == "max":
            deny = max(0, gains[HANDS.index(reply)])
        else:
            we_accept = greedy(weights, layout, goal, chips, reply) == reply
            deny = gains[HANDS.index(reply)] if we_accept else 0
        if keep == chips:
            values.append(0)
        elif they_keep == rest(chips):
            values.append(v * accept + v * deny)
        elif they_keep == rest(keep):
            values.append((1 - 2 * v) * accept + v * deny)
        else:
            values.append(v * accept + (1 - 2 * v) * deny)
    return values


class AdamW:
    """The algorithm in PyTorch's manual for AdamW(amsgrad=True), after clip_grad_value_."""

    def __init__(self, weights, rate=1e-4, decay=0.01, clip=100):
        self.weights, self.rate, self.decay, self.clip, self.t = weights, rate, decay, clip, 0
        self.m, self.v, self.top = ([np.zeros_like(w) for w in weights] for _ in range(3))

    def step(self, gradients):
        self.t += 1
        for i, gradient in enumerate(gradients):
            g = np.clip(gradient, -self.clip, self.clip)
            self.weights[i] -= self.rate * self.decay * self.weights[i]
            self.m[i] = 0.9 * self.m[i] + 0.1 * g
            self.v[i] = 0.999 * self.v[i] + 0.001 * g**2
            self.top[i] = np.maximum(self.top[i], self.v[i])
            m_hat, v_hat = self.m[i] / (1 - 0.9**self.t), self.top[i] / (1 - 0.999**self.t)
            self.weights[i] -= self.rate * m_hat / (np.sqrt(v_hat) + 1e-8)


def learn(optimiser, target, transitions, gamma=0.99):
    w1, b1, w2, b2 = optimiser.weights
    gradients = [np.zeros_like(w) for w in optimiser.weights]
    for inputs, action, reward, next_inputs in transitions:
        future = 0 if next_inputs is None else q_values(target, next_inputs).max()
        hidden = np.maximum(inputs @ w1 + b1, 0)
        error = w2[action] @ hidden + b2[action] - (reward + gamma * future)
        slope = min(max(error, -1), 1) / len(transitions)
        back = slope * w2[action] * (hidden > 0)
        gradients[0] += np.outer(inputs, back)
        gradients[1] += back
        gradients[2][action] += slope * hidden
        gradients[3][action] += slope
    optimiser.step(gradients)
