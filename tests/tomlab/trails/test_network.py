import numpy as np
import pytest

from tests.tomlab.trails import plain
from tests.tomlab.trails.plain import HANDS
from tomlab.trails.engine.agents import Learner
from tomlab.trails.engine.network import Network, Optimiser, encode
from tomlab.trails.engine.parameters import Parameters


def random_states(rng, count):
    return np.array([encode(*rng.integers([120, 12, 81, 81])) for _ in range(count)])


def test_the_network_is_148_by_128_by_81():
    network = Learner(Parameters(), np.random.default_rng(0)).network
    assert [w.shape for w in plain.layers(network)] == [(148, 128), (128,), (81, 128), (81,)]
    assert network.flat.size == 148 * 128 + 128 + 128 * 81 + 81


def test_a_state_is_goal_chips_offer_and_board_with_two_bits_a_colour():
    state = encode(5, 2, HANDS.index((0, 1, 2, 1)), HANDS.index((2, 0, 0, 1)))
    assert "".join(map(str, state[:28])) == "001000000000" + "00101110" + "11000010"
    assert np.flatnonzero(state[28:148]).tolist() == [5]


def test_batched_values_equal_one_forward_pass_at_a_time():
    network = Network(128)
    network.randomise(np.random.default_rng(2))
    weights = plain.layers(network)
    by_offer = [plain.q_values(weights, plain.state(9, 4, HANDS[40], o)) for o in HANDS]
    by_goal = [plain.q_values(weights, plain.state(9, g, HANDS[40], HANDS[7])) for g in range(12)]
    np.testing.assert_allclose(network.values_by_offer(9, 4, 40), by_offer, atol=1e-6)
    np.testing.assert_allclose(network.values_by_goal(9, 40, 7), by_goal, atol=1e-6)
    np.testing.assert_allclose(network.values(encode(9, 4, 40, 7)), by_offer[7], atol=1e-6)


@pytest.mark.parametrize("delta", [1.0, 0.3])
def test_gradients_equal_finite_differences(delta):
    rng = np.random.default_rng(3)
    network, gradient = Network(6, np.float64), Network(6, np.float64)
    network.randomise(rng)
    states = random_states(rng, 32).astype(float)
    actions, targets = rng.integers(81, size=32), rng.normal(0, 1.5, 32)

    def errors():
        return abs(network.values(states)[np.arange(32), actions] - targets)

    def loss():
        size = errors()
        return np.where(size < delta, size**2 / 2, delta * (size - delta / 2)).mean()

    differences = []
    for index, weight in enumerate(network.flat.copy()):
        network.flat[index] = weight + 1e-6
        above = loss()
        network.flat[index] = weight - 1e-6
        differences.append((above - loss()) / 2e-6)
        network.flat[index] = weight
    network.gradient(states, actions, targets, delta, out=gradient)
    assert 0 < (errors() < delta).sum() < 32, "both parts of the loss must be met"
    np.testing.assert_allclose(gradient.flat, differences, atol=1e-8)


def test_the_optimiser_is_adamw_with_amsgrad_on_clipped_values():
    rng = np.random.default_rng(4)
    ours = rng.normal(size=50)
    theirs = plain.AdamW([ours.copy()], rate=0.01)
    optimiser = Optimiser(ours, Parameters(learning_rate=0.01))
    for step in range(400):
        # Large gradients are clipped; small ones after them tell AMSGrad from Adam.
        gradient = rng.normal(size=50) * (300 if step < 5 else 0.01)
        theirs.step([gradient])
        optimiser.step(gradient.copy())
    np.testing.assert_allclose(ours, theirs.weights[0], rtol=1e-9)


def test_learning_steps_equal_the_bellman_update_one_transition_at_a_time():
    rng = np.random.default_rng(5)
    learner = Learner(Parameters(), rng)
    learner.target.randomise(rng)
    transitions = []
    for number, (state, after) in enumerate(random_states(rng, 80).reshape(40, 2, -1)):
        action, reward, ends = int(rng.integers(81)), rng.normal(0, 0.7), number % 3 == 0
        learner.memory.store(state, action, reward, None if ends else after)
        transitions.append((state[:148], action, reward, None if ends else after[:148]))
    reference = plain.AdamW([w.astype(float) for w in plain.layers(learner.network)])
    for rows in rng.integers(40, size=(20, 32)):
        learner.learn(rows)
        plain.learn(reference, plain.layers(learner.target), [transitions[row] for row in rows])
    for ours, theirs in zip(plain.layers(learner.network), reference.weights, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-6)
