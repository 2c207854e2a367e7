"""Boards as text: five rows of five colour letters."""

import random
import re
from itertools import permutations

SIZE = 5
CENTRE = (2, 2)
LETTERS = "wbgp"
COLOURS = ("white", "black", "grey", "purple")
GOALS = (
    *((0, 0), (0, 1), (0, 3), (0, 4)),
    *((1, 0), (1, 4), (3, 0), (3, 4)),
    *((4, 0), (4, 1), (4, 3), (4, 4)),
)
CHANCE = 1 / len(GOALS)
# A layout is an order of the rows; its place in this list is what the network is told.
LAYOUTS = tuple(permutations(range(SIZE)))

Board = tuple[str, ...]

PAPER_BOARDS: dict[str, Board] = {
    "1": ("wgbgp", "ggbww", "bwwbw", "pbwpb", "wbbwg"),
    "2": ("wbgpb", "bpwwp", "wpbbb", "ppbbw", "wggwg"),
    "3": ("bpggp", "wbwwb", "wpbgb", "gpbbp", "wpbwp"),
}
_HOW = (
    'Give 1, 2 or 3 for a board of the paper, "random", or five rows of five letters '
    "(w white, b black, g grey, p purple), such as wgbgp/ggbww/bwwbw/pbwpb/wbbwg."
)


def read_board(text: str, *, seed: str = "") -> Board:
    """Turn "1", "2", "3", "random" or rows of letters into a board, or raise ValueError."""
    text = text.strip().lower()
    if text in PAPER_BOARDS:
        return PAPER_BOARDS[text]
    if text == "random":
        draw = random.Random(seed).random  # the one method that Python keeps stable
        return tuple("".join(LETTERS[int(draw() * 4)] for _ in range(SIZE)) for _ in range(SIZE))
    rows = [re.sub(r"\s", "", row) for row in re.split(r"[/\n]", text) if row.strip()]
    if len(rows) <= 1:
        raise ValueError(f'"{text[:40]}" is not a board. {_HOW}')
    if len(rows) != SIZE:
        raise ValueError(f"It has {len(rows)} rows and needs {SIZE}. {_HOW}")
    for number, row in enumerate(rows, 1):
        if stray := [letter for letter in row if letter not in LETTERS]:
            raise ValueError(f'Row {number} has "{stray[0]}", which is no colour. {_HOW}')
        if len(row) != SIZE:
            raise ValueError(f"Row {number} has {len(row)} tiles and needs {SIZE}. {_HOW}")
    return tuple(rows)


def lay_out(board: Board, layout: int) -> Board:
    return tuple(board[row] for row in LAYOUTS[layout])


def tile_name(tile: tuple[int, int]) -> str:
    """A column's letter and a row's number: A1 is top left."""
    return f"{'ABCDE'[tile[1]]}{tile[0] + 1}"
