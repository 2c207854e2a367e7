"""What an experiment found. The run is the unit: every interval is Student's t over runs."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.boards import CHANCE
from tomlab.trails.engine.game import Outcome
from tomlab.trails.engine.parameters import CONDITIONS, STRATEGIES
from tomlab.trails.engine.results import Results

Row = dict[str, Any]

# What is asked, and the paper's answer if it has one.
QUESTIONS = {
    "ahead": ("Does the ToM agent outscore its DQN opponent?", "Yes, in all nine conditions"),
    "lookahead": ("Does 1-lookahead score more than the other strategies?", "Yes, in general"),
    "inference": ("Does the ToM agent find the goal better than chance?", "No"),
    "dqn": ("Does the ToM agent score more than the same DQN in its seat?", None),
    "informed": ("Does being told the goal raise its score?", None),
    "random": ("Does it score more than random profitable offers?", None),
}


class Estimate(TypedDict):
    """A mean with its 95% interval. One run gives none, nor do runs that are all equal."""

    mean: float
    low: float | None
    high: float | None


def estimate(values: NDArray, least: float = -math.inf, most: float = math.inf) -> Estimate:
    from scipy.special import stdtrit

    mean, count = float(values.mean()), len(values)
    if np.ptp(values) < 1e-9:  # no spread was seen, which does not show that there is none
        return {"mean": mean, "low": None, "high": None}
    margin = float(stdtrit(count - 1, 0.975) * values.std(ddof=1)) / math.sqrt(count)
    return {"mean": mean, "low": max(mean - margin, least), "high": min(mean + margin, most)}


def summarise(results: Results) -> dict[str, Any]:
    """Plain data, fit for JSON. Scores are points gained a game."""
    p = results.parameters
    boards = range(len(p.boards))
    comparisons = [row for board in boards for row in _comparisons(results, board)]
    return {
        "parameters": p.as_json(),
        "fingerprint": results.fingerprint(),
        "self_play": [_self_play(results, board) for board in boards],
        "conditions": [_condition(results, *place) for place in product(boards, p.conditions)],
        "comparisons": comparisons,
        "findings": [
            _finding(question, own)
            for question in QUESTIONS
            if (own := [row for row in comparisons if row["question"] == question])
        ],
    }


def endings(games: NDArray) -> Row:
    return {
        "acceptance_rate": float(np.mean(games["outcome"] == Outcome.ACCEPTED)),
        "withdrawal_rate": float(np.mean(games["outcome"] == Outcome.WITHDRAWN)),
        "cap_rate": float(np.mean(games["outcome"] == Outcome.CAPPED)),
        "turns": float(games["turns"].mean()),
    }


def _self_play(results: Results, board: int) -> Row:
    games = results.self_play[board]
    return {
        "board": results.parameters.board_name(board),
        "rows": list(results.parameters.board(board)),
        "initiator_gain": float(games["initiator_gain"].mean()),
        "responder_gain": float(games["responder_gain"].mean()),
        **endings(games),
    }


def _condition(results: Results, board: int, condition: str) -> Row:
    games = results.games_of(board, condition)
    responder, initiator = (games[f"{s}_gain"].mean(axis=1) for s in ("responder", "initiator"))
    is_tom = condition in STRATEGIES
    return {
        "board": results.parameters.board_name(board),
        "condition": condition,
        "label": CONDITIONS[condition],
        "is_control": not is_tom,
        "responder_gain": estimate(responder),
        "initiator_gain": estimate(initiator),
        "lead": estimate(responder - initiator),
        "belief": estimate(games["belief"].mean(axis=1), 0, 1) if is_tom else None,
        **endings(games),
    }


def _comparisons(results: Results, board: int) -> Iterator[Row]:
    """Differences run by run: a run has the same deals in every condition."""
    p = results.parameters

    def runs(condition: str, column: str = "responder_gain") -> NDArray:
        return np.asarray(results.games_of(board, condition)[column].mean(axis=1))

    def row(question: str, condition: str, against: str, differences: NDArray) -> Row:
        place = {"board": p.board_name(board), "condition": condition, "against": against}
        return {"question": question, **place, "difference": estimate(differences)}

    for tom in p.strategies:
        yield row("ahead", tom, "opponent", runs(tom) - runs(tom, "initiator_gain"))
        # Rounded, so that a belief that never moved does not differ from chance by its last bit.
        yield row("inference", tom, "chance", np.round(runs(tom, "belief") - CHANCE, 12))
        if tom != "lookahead" and "lookahead" in p.strategies:
            yield row("lookahead", "lookahead", tom, runs("lookahead") - runs(tom))
        for control in p.controls:
            if control != "informed":
                yield row(control, tom, control, runs(tom) - runs(control))
            elif tom == p.informed_strategy:
                yield row(control, control, tom, runs(control) - runs(tom))


def _finding(question: str, comparisons: list[Row]) -> Row:
    differences = [row["difference"] for row in comparisons]
    above = sum((difference["low"] or 0) > 0 for difference in differences)
    below = sum((difference["high"] or 0) < 0 for difference in differences)
    unclear = len(differences) - above - below
    if above:
        answer = "mixed" if below else "in part" if unclear else "yes"
    else:
        answer = "no" if below else "unclear"
    return {
        "question": question,
        "text": QUESTIONS[question][0],
        "paper": QUESTIONS[question][1],
        "answer": answer,
        "evidence": _evidence(above, below, len(differences)),
        "higher": above,
        "lower": below,
        "unclear": unclear,
    }


def _evidence(above: int, below: int, total: int) -> str:
    comparisons = f"{total} comparison{'s' * (total > 1)}"
    clear = [f"{word} in {count}" for word, count in (("higher", above), ("lower", below)) if count]
    if not clear:
        return f"no clear difference in {comparisons}"
    return f"{' and '.join(clear)} of {comparisons}"
