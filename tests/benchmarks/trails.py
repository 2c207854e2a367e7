"""Time a learning step and a ToM offer beside a plain one-at-a-time version, and the quick preset.

Run from the project's root: python -m tests.benchmarks.trails
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tests.tomlab.trails import plain
from tomlab.trails.engine.agents import Learner, TomAgent
from tomlab.trails.engine.experiment import run_experiment
from tomlab.trails.engine.game import Hand, score_table
from tomlab.trails.engine.network import encode
from tomlab.trails.engine.parameters import STRATEGIES, make_parameters


def milliseconds(work, times):
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times * 1000


def compare(name, engine, baseline):
    # Turn about, so that a busy moment slows both.
    pairs = [(milliseconds(engine, 300), milliseconds(baseline, 30)) for _ in range(9)]
    ours, theirs = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(f"{name:<24}{ours:>8.3f} ms{theirs:>10.2f} ms{theirs / ours:>8.0f}x")


def learning_step(learner, rng):
    transitions = []
    for _ in range(10_000):
        state, after = (encode(*rng.integers([120, 12, 81, 81])) for _ in range(2))
        action = int(rng.integers(81))
        learner.memory.store(state, action, 50, after)
        transitions.append((state[:148].astype("f4"), action, 50, after[:148].astype("f4")))
    optimiser = plain.AdamW([weights.copy() for weights in plain.layers(learner.network)])
    target = plain.layers(learner.target)
    compare(
        "learning step",
        lambda: learner.learn(rng.integers(10_000, size=32)),
        lambda: plain.learn(
            optimiser, target, [transitions[row] for row in rng.integers(10_000, size=32)]
        ),
    )


def tom_offer(learner, strategy):
    scores = score_table(learner.parameters.board(0), learner.parameters)[0, 3]
    agent, gains = TomAgent(learner, strategy), scores - scores[40]
    agent.begin(Hand(0, 3, 40, gains))
    weights = [layer.astype(float) for layer in plain.layers(learner.network)]
    compare(
        f"ToM offer, {STRATEGIES[strategy]}",
        agent.offer_values,
        lambda: plain.offer_values(weights, 0, 3, plain.HANDS[40], 0, gains, strategy),
    )


def main():
    rng = np.random.default_rng(0)
    learner = Learner(make_parameters("paper"), rng)
    print(f"{'CPU time':<24}{'engine':>11}{'baseline':>13}{'ratio':>9}")
    with threadpool_limits(1):
        learning_step(learner, rng)
        for strategy in STRATEGIES:
            tom_offer(learner, strategy)
    with tempfile.TemporaryDirectory() as folder:
        seconds = milliseconds(lambda: run_experiment(make_parameters("quick"), Path(folder)), 1)
    print(f"quick preset on one core: {seconds / 1000:.0f} s (target: 45 s)")


if __name__ == "__main__":
    main()
