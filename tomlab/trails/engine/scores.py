"""Sets of chips, and what each is worth on a board.

A set of chips is a number from 0 to 80: its counts of white, black, grey and purple, read in base
three. An action is the set that the proposer keeps, so actions have one fixed order.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tomlab.trails.engine.boards import CENTRE, GOALS, LAYOUTS, LETTERS, Board
from tomlab.trails.engine.parameters import Parameters

COUNTS = np.array(list(product(range(3), repeat=len(LETTERS))))
ACTIONS = len(COUNTS)

Tile = tuple[int, int]
Path = tuple[Tile, ...]


def other_side(chips: int) -> int:
    """The chips that are left for the other player."""
    return ACTIONS - 1 - chips


def score_table(board: Board, parameters: Parameters) -> NDArray[np.int32]:
    """The best score for every layout, goal and set of chips: 120 x 12 x 81."""
    colours = np.array([[LETTERS.index(letter) for letter in row] for row in board])
    tiles = np.eye(len(LETTERS), dtype=int)[colours[np.array(LAYOUTS)]]
    table = np.zeros((len(LAYOUTS), len(GOALS), ACTIONS), dtype=np.int32)
    for index, goal in enumerate(GOALS):
        for path in _paths(goal):
            cost = tiles[:, [row for row, _ in path], [column for _, column in path]].sum(axis=1)
            affordable = (cost[:, None, :] <= COUNTS).all(axis=2)
            scores = path_score(path, goal, 0, parameters) + parameters.chip_points * COUNTS.sum(
                axis=1
            )
            table[:, index] = np.maximum(table[:, index], np.where(affordable, scores, 0))
    return table


def best_path(rows: Board, goal: int, chips: int, parameters: Parameters) -> Path:
    """The tiles that a player steps on to get its best score, without the centre."""
    held = dict(zip(LETTERS, COUNTS[chips].tolist(), strict=True))

    def is_affordable(path: Path) -> bool:
        cost = [rows[row][column] for row, column in path]
        return all(cost.count(letter) <= count for letter, count in held.items())

    return max(
        filter(is_affordable, _paths(GOALS[goal])),
        key=lambda path: path_score(path, GOALS[goal], sum(held.values()), parameters),
    )


def path_score(path: Path, goal: Tile, chips_held: int, parameters: Parameters) -> int:
    return (
        parameters.step_points * len(path)
        + parameters.chip_points * (chips_held - len(path))
        + parameters.goal_points * (goal in path)
    )


def _paths(goal: Tile, path: Path = ()) -> Iterator[Path]:
    """Every walk from the centre in which each move gets closer, wherever it stops."""
    yield path
    row, column = path[-1] if path else CENTRE
    if row != goal[0]:
        yield from _paths(goal, (*path, (row + (1 if goal[0] > row else -1), column)))
    if column != goal[1]:
        yield from _paths(goal, (*path, (row, column + (1 if goal[1] > column else -1))))
