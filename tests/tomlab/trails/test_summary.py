import numpy as np
import pytest

from tests.tomlab.trails.plain import HANDS
from tomlab.trails.engine import Parameters, Results, replay_game, run_experiment, summarise
from tomlab.trails.engine.results import GAME, TURN

T_TWO_DEGREES = 4.302653  # from a table of Student's t


def made_up(gains, belief=1 / 12):
    """`gains` gives each condition's responder a gain in each run; its opponent gains 10."""
    runs = len(gains["raw"])
    parameters = Parameters(boards=("1",), runs=runs, games_per_run=4)
    games = np.zeros((1, 6, runs, 4), dtype=GAME)
    for index, condition in enumerate(parameters.conditions):
        games["responder_gain"][0, index] = np.array(gains.get(condition, [0] * runs))[:, None]
    games["initiator_gain"], games["belief"] = 10, belief
    games["outcome"], games["turns"] = [0, 0, 1, 2], [1, 2, 5, 100]
    return summarise(Results(parameters, games[:, 0, 0], games, np.zeros(0, dtype=TURN)))


def answers(summary):
    return {finding["question"]: finding["answer"] for finding in summary["findings"]}


def test_intervals_are_students_t_over_runs_not_games():
    row = made_up({"raw": [100, 200, 300]})["conditions"][0]
    margin = T_TWO_DEGREES * 100 / 3**0.5
    assert row["responder_gain"] == pytest.approx(
        {"mean": 200, "low": 200 - margin, "high": 200 + margin}
    )
    assert row["lead"]["mean"] == 190
    rates = [row[name] for name in ("acceptance_rate", "withdrawal_rate", "cap_rate", "turns")]
    assert rates == [0.5, 0.25, 0.25, 27]


def test_the_interval_of_a_belief_stays_a_probability():
    row = made_up({"raw": [1, 2, 3]}, belief=np.array([[0.2], [0.5], [0.8]]))["conditions"][0]
    assert row["belief"] == pytest.approx({"mean": 0.5, "low": 0, "high": 1})


def test_conditions_are_compared_run_by_run():
    # Their own intervals overlap widely, yet 1-lookahead wins every run.
    gains = {"raw": [0, 500, 900], "max": [1, 499, 901], "lookahead": [20, 521, 919]}
    assert answers(made_up(gains))["lookahead"] == "yes"


def test_findings_follow_the_intervals():
    gains = {"raw": [50, 51, 52], "max": [-9, -8, -7], "lookahead": [-90, 10, 200]}
    gains |= {"dqn": [-9, -7, -8], "informed": [-70, 30, 221], "random": [900, 901, 902]}
    summary = made_up(gains)
    assert answers(summary) == {
        "ahead": "mixed",
        "lookahead": "unclear",
        "inference": "unclear",
        "dqn": "in part",
        "informed": "yes",
        "random": "no",
    }
    assert summary["findings"][0]["evidence"] == "higher in 1 and lower in 1 of 3 comparisons"
    assert answers(made_up(gains, belief=[[0.29], [0.3], [0.31]]))["inference"] == "yes"


def test_one_run_gives_no_interval_and_no_verdict():
    summary = made_up({"raw": [900]})
    assert summary["conditions"][0]["responder_gain"] == {"mean": 900, "low": None, "high": None}
    assert set(answers(summary).values()) == {"unclear"}


def test_every_replay_ends_with_the_gains_and_belief_that_were_recorded(tmp_path):
    sizes = {"warm_up_games": 5, "self_play_games": 5, "runs": 2, "games_per_run": 6}
    p = Parameters(boards=("1", "3"), turn_cap=30, hidden_units=8, controls=("random",), **sizes)
    results, endings = run_experiment(p, tmp_path), set()
    for place in np.ndindex(results.games.shape):
        board, condition, run, game = place
        recorded = results.games[place]
        replayed = replay_game(
            results, board=board, condition=p.conditions[condition], run=run, game=game
        )
        first, *_, last = replayed["steps"]
        endings.add(last["action"])
        assert len(replayed["steps"]) == recorded["turns"] + 1
        assert len(first["initiator"]["chips"]) == sum(HANDS[recorded["initiator_chips"]]) == 4
        for seat in ("initiator", "responder"):
            gain = last[seat]["gain"] if last["action"] == "accepted" else 0
            assert gain == recorded[f"{seat}_gain"]
        if p.conditions[condition] == "random":
            assert last["belief"] is None
        else:
            assert last["belief"][recorded["initiator_goal"]] == recorded["belief"]
    assert endings == {"accepted", "withdrawn", "capped"}
    assert np.nanmax(results.games["belief"]) > 0.1


def test_two_runs_that_happen_to_be_equal_give_no_interval_and_no_verdict():
    summary = made_up({"raw": [50, 50], "random": [20, 20]})
    assert summary["conditions"][0]["lead"] == {"mean": 40, "low": None, "high": None}
    assert set(answers(summary).values()) == {"unclear"}
