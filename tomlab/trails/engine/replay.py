"""One recorded game, step by step, as plain data."""

from typing import Any

from tomlab.trails.engine.agents import first_belief, update_belief
from tomlab.trails.engine.boards import COLOURS, GOALS, lay_out
from tomlab.trails.engine.game import COUNTS, Game, Outcome, best_path, other_side, path_score
from tomlab.trails.engine.parameters import STRATEGIES, Parameters
from tomlab.trails.engine.results import Results

_SEATS = ("initiator", "responder")


def replay_game(
    results: Results, *, board: int, condition: str, run: int, game: int
) -> dict[str, Any]:
    """Board, run and game count from 0. The first step is the deal; each turn adds one.

    A step shows where both players would stand if its offer were accepted, and the responder's
    belief in each of `goals` once it has heard the offer.
    """
    p, played = results.parameters, results.game(board, condition, run, game)
    rows, infers = lay_out(p.board(board), played.deal.layout), condition in STRATEGIES
    start = _standings(rows, played, played.deal.initiator_chips, p)
    belief = first_belief()

    def step(action: str, by: str | None, explored: bool, chips: int) -> dict[str, Any]:
        standings = _standings(rows, played, chips, p)
        for seat in _SEATS:
            standings[seat]["gain"] = standings[seat]["score"] - start[seat]["score"]
        beliefs = belief.tolist() if infers else None
        return {"action": action, "by": by, "explored": explored, **standings, "belief": beliefs}

    steps = [step("deal", None, False, played.deal.initiator_chips)]
    for number, turn in enumerate(played.turns):
        action = played.outcome.name.lower() if number + 1 == len(played.turns) else "refused"
        by_initiator = number % 2 == 0
        if infers and by_initiator and action != Outcome.WITHDRAWN.name.lower():
            belief = update_belief(belief, turn.evidence, p)
        chips = turn.keeps if by_initiator else other_side(turn.keeps)
        steps.append(step(action, _SEATS[number % 2], turn.explored, chips))
    return {
        "rows": list(rows),
        "goals": [list(goal) for goal in GOALS],
        "initiator_goal": played.deal.initiator_goal,
        "responder_goal": played.deal.responder_goal,
        "outcome": played.outcome.name.lower(),
        "initiator_gain": played.initiator_gain,
        "responder_gain": played.responder_gain,
        "steps": steps,
    }


def chip_names(chips: int) -> list[str]:
    counts = zip(COLOURS, COUNTS[chips], strict=True)
    return [colour for colour, count in counts for _ in range(count)]


def _standings(
    rows: tuple[str, ...], game: Game, initiator_chips: int, parameters: Parameters
) -> dict[str, dict[str, Any]]:
    goals = game.deal.initiator_goal, game.deal.responder_goal
    hands = initiator_chips, other_side(initiator_chips)
    standings = {}
    for seat, goal, chips in zip(_SEATS, goals, hands, strict=True):
        path, names = best_path(rows, goal, chips, parameters), chip_names(chips)
        score = path_score(path, GOALS[goal], len(names), parameters)
        standings[seat] = {"chips": names, "path": [list(tile) for tile in path], "score": score}
    return standings
