"""The tables and figures of a simulation."""

import io
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, product
from typing import TYPE_CHECKING, Any

import numpy as np
from django.http import Http404, HttpResponse
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from tomlab import tables
from tomlab.core import figures
from tomlab.core.figures import COLOURS, MUTED, render_figure
from tomlab.trails import engine
from tomlab.trails.engine.boards import CHANCE, GOALS, LAYOUTS, tile_name
from tomlab.trails.engine.parameters import CONDITIONS, Parameters
from tomlab.trails.models import Experiment
from tomlab.trails.simulations import results_of

if TYPE_CHECKING:
    from tomlab.trails.engine import Results

_Record = dict[str, Any]

TABLES = {
    "summary": "A row for each agent on each board, with intervals",
    "comparisons": "The differences behind the findings",
    "runs": "The means of each run, for your own statistics",
    "games": "Every game after training",
    "self-play-games": "Every game of self-play",
}
_SPREAD = "Lines are means over runs; bands are one standard deviation."
_FIGURES = {
    "self-play": ("Self-play", "Two copies of the DQN train against each other."),
    "scores": ("The ToM agent against the DQN", _SPREAD),
    "control-scores": ("The controls against the DQN", f"{_SPREAD} The scale is its own."),
    "belief": ("Belief in the opponent’s true goal", _SPREAD),
}

_MOST_POINTS = 500
_INITIATOR: dict[str, Any] = {"color": COLOURS[0], "linestyle": "--"}
_RESPONDER: dict[str, Any] = {"color": COLOURS[1], "linestyle": "-"}


def figures_for(parameters: Parameters) -> dict[str, tuple[str, str]]:
    """Each figure's name, title and caption."""
    lacking = () if parameters.controls else ("control-scores",)
    return {name: words for name, words in _FIGURES.items() if name not in lacking}


def make_file(results: "Results", file_name: str) -> bytes:
    name, _, format = file_name.rpartition(".")
    if name not in TABLES:
        pass

        return draw_figure(results, name, format)
    records, out = _records(results, name), io.BytesIO()
    first = next(records)
    rows = (list(record.values()) for record in chain([first], records))
    tables.write_table(list(first), rows, format=format, out=out, name=name)
    return out.getvalue()


def file_response(experiment: Experiment, file_name: str) -> HttpResponse:
    name, _, format = file_name.rpartition(".")
    if name in TABLES and format in tables.FORMATS:
        content, kind = make_file(results_of(experiment), file_name), tables.FORMATS[format]
    elif name in figures_for(experiment.parameters) and format in figures.FORMATS:
        content, kind = _drawn(experiment, experiment.key.hex, file_name), figures.FORMATS[format]
    else:
        raise Http404("The experiment has no such file.")
    disposition = f'attachment; filename="trails-{experiment.pk}-{file_name}"'
    return HttpResponse(content, kind, headers={"Content-Disposition": disposition})


@lru_cache(maxsize=16)
def _drawn(experiment: Experiment, key: str, file_name: str) -> bytes:
    """A result never changes. The key tells apart experiments that had the same id."""
    return make_file(results_of(experiment), file_name)


def _records(results: "Results", name: str) -> Iterator[_Record]:
    if name in ("summary", "comparisons"):
        rows = engine.summarise(results)["conditions" if name == "summary" else name]
        return map(_flattened, rows)
    return {"runs": _runs, "games": _games, "self-play-games": _self_play}[name](results)


def _flattened(row: _Record) -> _Record:
    flat = {}
    for column, value in row.items():
        if isinstance(value, dict) or value is None:
            for part, suffix in (("mean", ""), ("low", "_low"), ("high", "_high")):
                flat[column + suffix] = (value or {}).get(part)
        else:
            flat[column] = value
    return flat


def _each_run(results: "Results") -> Iterator[tuple[_Record, Any]]:
    p = results.parameters
    for board, condition in product(range(len(p.boards)), p.conditions):
        for run, games in enumerate(results.games_of(board, condition), 1):
            yield {"board": p.board_name(board), "condition": condition, "run": run}, games


def _runs(results: "Results") -> Iterator[_Record]:
    from tomlab.trails.engine.summary import endings

    for place, games in _each_run(results):
        columns = "responder_gain", "initiator_gain", "belief"
        yield place | {column: float(games[column].mean()) for column in columns} | endings(games)


def _games(results: "Results") -> Iterator[_Record]:
    for place, games in _each_run(results):
        yield from (place | game for game in _described(games))


def _self_play(results: "Results") -> Iterator[_Record]:
    for board, games in enumerate(results.self_play):
        for game in _described(games):
            del game["belief"]
            yield {"board": results.parameters.board_name(board), **game}


def _described(games: Any) -> Iterator[_Record]:
    from tomlab.trails.engine.game import Outcome
    from tomlab.trails.engine.replay import chip_names

    hands = [" ".join(chip_names(chips)) for chips in range(81)]
    for number, values in enumerate(games.tolist(), 1):
        game = dict(zip(games.dtype.names, values, strict=True))
        game["layout"] = " ".join(str(row + 1) for row in LAYOUTS[game["layout"]])
        for goal in ("initiator_goal", "responder_goal"):
            game[goal] = tile_name(GOALS[game[goal]])
        game["initiator_chips"] = hands[game["initiator_chips"]]
        game["outcome"] = Outcome(game["outcome"]).name.lower()
        yield {"game": number, **game}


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
    axes.plot(games, mean, label=label, linewidth=1.2, marker="o" * (len(games) == 1), **style)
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
