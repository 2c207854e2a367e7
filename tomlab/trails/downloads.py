"""The files that a simulation gives: its tables and figures, by name."""

import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, product
from typing import TYPE_CHECKING, Any

from django.http import FileResponse, Http404

from tomlab import tables
from tomlab.core import figures
from tomlab.trails import engine
from tomlab.trails.engine.boards import GOALS, LAYOUTS, tile_name
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.models import Experiment
from tomlab.trails.simulations import results_of
from tomlab.web.downloads import attachment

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


def figures_for(parameters: Parameters) -> dict[str, tuple[str, str]]:
    """Each figure's name, title and caption."""
    lacking = () if parameters.controls else ("control-scores",)
    return {name: words for name, words in _FIGURES.items() if name not in lacking}


def make_file(results: "Results", file_name: str) -> bytes:
    name, _, format = file_name.rpartition(".")
    if name not in TABLES:
        from tomlab.trails.figures import draw_figure  # loads matplotlib

        return draw_figure(results, name, format)
    records, out = _records(results, name), io.BytesIO()
    first = next(records)
    rows = (list(record.values()) for record in chain([first], records))
    tables.write_table(list(first), rows, format=format, out=out, name=name)
    return out.getvalue()


def file_response(experiment: Experiment, file_name: str) -> FileResponse:
    name, _, format = file_name.rpartition(".")
    if name in TABLES and format in tables.FORMATS:
        content, kind = make_file(results_of(experiment), file_name), tables.FORMATS[format]
    elif name in figures_for(experiment.parameters) and format in figures.FORMATS:
        content, kind = _drawn(experiment, experiment.key.hex, file_name), figures.FORMATS[format]
    else:
        raise Http404("The experiment has no such file.")
    filename = f"trails-{experiment.pk}-{file_name}"
    return attachment(lambda out: out.write(content), filename=filename, content_type=kind)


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
