"""The paper's three figures, and its second one again for the controls."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from tomlab.core.figures import COLOURS, MUTED, render_figure
from tomlab.trails import engine
from tomlab.trails.engine.boards import CHANCE
from tomlab.trails.engine.parameters import CONDITIONS

_MOST_POINTS = 500
_INITIATOR: dict[str, Any] = {"color": COLOURS[0], "linestyle": "--"}
_RESPONDER: dict[str, Any] = {"color": COLOURS[1], "linestyle": "-"}


def draw_figure(results: engine.Results, name: str, format: str) -> bytes:
    p = results.parameters
    if name == "self-play":
        size = 9, 0.8 + 2.2 * ((len(p.boards) + 2) // 3)
        return render_figure(partial(_draw_self_play, results), format=format, size=size)
    draw = {
        "scores": partial(_scores, results, p.strategies, "ToM agent"),
        "control-scores": partial(_scores, results, p.controls, "Control agent"),
        "belief": partial(_belief, results),
    }[name]
    return render_figure(draw, format=format, size=(9, 1 + 1.9 * len(p.boards)))


def _draw_self_play(results: engine.Results, figure: Figure) -> None:
    boards = len(results.self_play)
    for board, games in enumerate(results.self_play):
        shared = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot((boards + 2) // 3, min(boards, 3), board + 1, sharey=shared)
        axes.set_title(f"Board {results.parameters.board_name(board)}")
        _curve(axes, _running_total(games["initiator_gain"][None]), "Initiator (DQN)", _INITIATOR)
        _curve(axes, _running_total(games["responder_gain"][None]), "Responder (DQN)", _RESPONDER)
        _scale_points(axes)
    _finish(figure, "Cumulative points gained")


def _scores(
    results: engine.Results, conditions: tuple[str, ...], agent: str, figure: Figure
) -> None:
    for axes, games in _panels(results, conditions, figure):
        _curve(axes, _running_total(games["initiator_gain"]), "DQN (initiator)", _INITIATOR)
        _curve(axes, _running_total(games["responder_gain"]), f"{agent} (responder)", _RESPONDER)
        _scale_points(axes)
    _finish(figure, "Cumulative points gained")


def _belief(results: engine.Results, figure: Figure) -> None:
    for axes, games in _panels(results, results.parameters.strategies, figure):
        _curve(axes, games["belief"], "Belief at the end of the game", _RESPONDER, first_game=1)
        axes.axhline(CHANCE, color="black", linestyle=":", linewidth=1, label="Chance (1/12)")
        axes.set_ylim(0, 1)
    _finish(figure, "Belief in the true goal")


def _panels(
    results: engine.Results, conditions: tuple[str, ...], figure: Figure
) -> Iterator[tuple[Axes, NDArray]]:
    p = results.parameters
    grid = figure.subplots(len(p.boards), len(conditions), squeeze=False, sharex=True, sharey="row")
    for board, row in enumerate(grid):
        for axes, condition in zip(row, conditions, strict=True):
            axes.set_title(f"Board {p.board_name(board)} · {CONDITIONS[condition]}")
            yield axes, results.games_of(board, condition)


def _running_total(gains: NDArray) -> NDArray:
    """From zero before the first game."""
    return np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))


def _curve(
    axes: Axes, runs: NDArray, label: str, style: dict[str, Any], first_game: int = 0
) -> None:
    shown = np.unique(np.linspace(0, runs.shape[1] - 1, _MOST_POINTS).round().astype(int))
    mean = runs[:, shown].mean(axis=0)
    games = shown + first_game
    axes.plot(
        games, mean, label=label, linewidth=1.2, marker="o" if len(games) == 1 else "", **style
    )
    if len(runs) > 1:
        spread = runs[:, shown].std(axis=0, ddof=1)
        axes.fill_between(
            games, mean - spread, mean + spread, color=style["color"], alpha=0.18, linewidth=0
        )
    axes.margins(x=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(_with_commas))


def _scale_points(axes: Axes) -> None:
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.yaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(_with_commas))


def _with_commas(value: float, _: int) -> str:
    return f"{value:z,.0f}".replace("-", "−")


def _finish(figure: Figure, measure: str) -> None:
    figure.supxlabel("Game")
    figure.supylabel(measure)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
