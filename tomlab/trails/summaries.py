"""An experiment's summary in words and rounded numbers, for pages and the terminal alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from tomlab.core.text import counted
from tomlab.trails.engine.parameters import SETTINGS, Parameters

_Row = Mapping[str, Any]

AGENTS = {
    "raw": "ToM, Raw",
    "max": "ToM, Max",
    "lookahead": "ToM, 1-lookahead",
    "dqn": "Control: same DQN",
    "informed": "Control: ToM told the goal",
    "random": "Control: random offers",
}
HEADINGS = (
    "Its gain",
    "Opponent’s gain",
    "Its lead",
    "Belief in true goal",
    "Accepted",
    "Capped",
    "Turns",
)


def cells(row: _Row) -> list[tuple[str, str]]:
    """A value and its interval, if it has one, under each of HEADINGS."""
    return [
        *(_estimate(row[column], 0) for column in ("responder_gain", "initiator_gain", "lead")),
        _estimate(row["belief"], 2),
        (f"{row['acceptance_rate']:.0%}", ""),
        (f"{row['cap_rate']:.0%}", ""),
        (f"{row['turns']:.0f}", ""),
    ]


def _estimate(estimate: _Row | None, digits: int) -> tuple[str, str]:
    if estimate is None:
        return "–", ""
    mean, low, high = (f"{estimate[part] or 0:z.{digits}f}" for part in ("mean", "low", "high"))
    return mean, "" if estimate["low"] is None else f"[{low}, {high}]"


def setting_text(name: str, value: Any) -> str:
    labels = SETTINGS[name].choices or {}
    if isinstance(value, bool):
        return "yes" if value else "no"
    values = value if isinstance(value, list | tuple) else [value]
    return ", ".join(labels.get(item, str(item)) for item in values) or "none"


def size_in_words(p: Parameters) -> str:
    return (
        f"{counted(len(p.boards), 'board')}; {counted(p.self_play_games, 'game')} of self-play, "
        f"then {counted(p.runs, 'run')} of {counted(p.games_per_run, 'game')} for each agent"
    )


def as_text(summary: _Row) -> str:
    parameters = Parameters(**summary["parameters"])
    table = [["Board", "Responder", *HEADINGS]] + [
        [row["board"], AGENTS[row["condition"]], *(" ".join(cell).strip() for cell in cells(row))]
        for row in summary["conditions"]
    ]
    findings = [
        f"{finding['text']}\n  {finding['answer'].capitalize()}: {finding['evidence']}."
        + (f" The paper: {finding['paper'].lower()}." if finding["paper"] else "")
        for finding in summary["findings"]
    ]
    lines = [
        f"Coloured Trails, seed {parameters.seed}: {size_in_words(parameters)}.",
        "Gains are points a game, with 95% confidence intervals over runs.",
        "",
        *aligned(table),
        "",
        *findings,
        "",
        f"Fingerprint of all games: {summary['fingerprint']}",
    ]
    # Windows gives a redirected output a narrow encoding.
    return "\n".join(lines).replace("’", "'").replace("–", "-")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
