"""Choosing a game to replay, by the numbers that people see."""

from typing import Any

from tomlab.errors import InputError
from tomlab.trails import engine
from tomlab.trails.engine.boards import COLOURS, GOALS, LETTERS, Board, tile_name
from tomlab.trails.experiments import results_of
from tomlab.trails.models import Experiment


def replay(
    experiment: Experiment, *, board: str = "", condition: str = "", run: str = "", game: str = ""
) -> dict[str, Any]:
    """Whatever is left out is the first of its kind. Runs and games count from 1."""
    p = experiment.parameters
    boards = [p.board_name(index) for index in range(len(p.boards))]
    board, condition = board or boards[0], condition or p.conditions[0]
    run, game = run or "1", game or "1"
    problems = [
        f"{name}: Choose one of {', '.join(choices)}."
        for name, given, choices in (
            ("board", board, boards),
            ("condition", condition, p.conditions),
        )
        if given not in choices
    ] + [
        f"{name}: Give a whole number from 1 to {most}."
        for name, given, most in (("run", run, p.runs), ("game", game, p.games_per_run))
        if not (given.isdecimal() and len(given) < 9 and 1 <= int(given) <= most)
    ]
    if problems:
        raise InputError(*problems)
    results = results_of(experiment)
    replayed = engine.replay_game(
        results,
        board=boards.index(board),
        condition=condition,
        run=int(run) - 1,
        game=int(game) - 1,
    )
    games = results.games_of(boards.index(board), condition)[int(run) - 1]
    place = {"board": board, "condition": condition, "run": int(run), "game": int(game)}
    return {**place, **replayed, "games_of_run": _outlines(games)}


def _outlines(games: Any) -> list[dict[str, Any]]:
    from tomlab.trails.engine.game import Outcome

    columns = games[["turns", "outcome", "responder_gain"]].tolist()
    return [
        {"turns": turns, "outcome": Outcome(outcome).name.lower(), "responder_gain": gain}
        for turns, outcome, gain in columns
    ]


def tiles_of(rows: Board) -> list[dict[str, Any]]:
    """For drawing a board on which a tile is 100 units wide."""
    return [
        {
            "x": 100 * column,
            "y": 100 * row,
            "name": tile_name((row, column)),
            "letter": letter.upper(),
            "colour": COLOURS[LETTERS.index(letter)],
            "goal": GOALS.index((row, column)) if (row, column) in GOALS else None,
        }
        for row, letters in enumerate(rows)
        for column, letter in enumerate(letters)
    ]
