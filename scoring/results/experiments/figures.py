"""An experiment's figures: the accuracies, and a heat map for each group."""

from typing import TYPE_CHECKING, Any

from scoring.results import figures
from scoring.results.experiments.analysis import Analysis, GroupResult
from scoring.results.figures import Chart
from scoring.results.groups import SittingGroup, Tally
from scoring.scores.totals import Part
from tomlab.core.figures import MARKERS, MUTED, label_text
from tomlab.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXIS = "Percent right"


def accuracy_chart(analysis: Analysis) -> Chart | None:
    """None if there is nothing to draw, or more groups than there are markers."""
    groups = analysis.scored
    if not 0 < len(groups) <= len(MARKERS):
        return None
    names = [n for n in analysis.modifications if any(n in group.accuracies for group in groups)]
    note = "Accuracy over all scenarios and versions, with Wilson’s 95% interval."
    if analysis.chance:
        note += " The dashed line is chance."
    height = min(9, 1.1 + len(names) * (0.2 + 0.13 * len(groups)))
    return Chart(
        "accuracy",
        "Accuracy by modification",
        note,
        height,
        lambda figure: _draw_accuracies(figure, names, groups, analysis.chance),
    )


def _draw_accuracies(
    figure: "Figure", names: list[str], groups: list[GroupResult], chance: float | None
) -> None:
    axes = figure.subplots()
    handles: list[Any] = []
    for at, result in enumerate(groups):
        shift = (at - (len(groups) - 1) / 2) * min(0.24, 0.7 / len(groups))
        found = list(result.accuracies.values())
        below = [100 * max(one.share - one.interval[0], 0) for one in found]
        above = [100 * max(one.interval[1] - one.share, 0) for one in found]
        handles.append(
            axes.errorbar(
                [100 * one.share for one in found],
                [names.index(one.modification) + shift for one in found],
                xerr=[below, above],
                fmt=MARKERS[at],
                color=figures.colour_of(result.group),
                markersize=5,
                capsize=2,
                linewidth=1.2,
            )
        )
    if chance:
        axes.axvline(100 * chance, color=MUTED, linestyle="--", linewidth=1, zorder=1)
        place = axes.get_xaxis_transform()
        axes.text(100 * chance, 1.01, "chance", transform=place, ha="center", color=MUTED, size=8)
    figures.rows(axes, [label_text(name, 30, lines=2) for name in names], _AXIS)
    labels = [label_text(result.group.name, 34) for result in groups]
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(groups), 3))


def heat_map(analysis: Analysis, result: GroupResult) -> Chart:
    columns = [
        (SittingGroup(name, (), [], at), accuracy.by_scenario)
        for at, (name, accuracy) in enumerate(result.accuracies.items())
    ]
    rates = {
        scenario: [
            Tally(column, [Part(*counts[scenario], complete=True)] if scenario in counts else [])
            for column, counts in columns
        ]
        for scenario in analysis.scenarios
    }
    heads = figures.column_heads(next(iter(rates.values())))[2]
    return Chart(
        f"scenarios-{result.group.place + 1}",
        f"Accuracy by scenario and modification: {result.group.name}",
        "The percentage of right answers. An effect that is real shows in most rows, not in a few.",
        0.3 + heads + min(7, max(1.6, 0.24 * len(rates))),
        lambda figure: figures.heat_map(figure, rates, _AXIS),
    )


def experiment_charts(analysis: Analysis) -> dict[str, Chart]:
    charts = [accuracy_chart(analysis), *(heat_map(analysis, one) for one in analysis.scored)]
    return {chart.name: chart for chart in charts if chart}


def find_chart(analysis: Analysis, name: str) -> Chart:
    charts = experiment_charts(analysis)
    if name not in charts:
        known = ", ".join(charts) or "none, until answers are scored"
        raise InputError(f'These results have no figure "{name}". They have: {known}.')
    return charts[name]
