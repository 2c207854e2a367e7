"""Drawing groups' percentages. Groups run down the side, where long names fit."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scoring.results.analysis.blocks import fixed, percentage, short
from scoring.results.analysis.grouping import Group
from scoring.results.analysis.summarising import Tally
from scoring.results.dataset import Norm
from tomlab.figures import COLOURS, MUTED, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PERCENT = "Percent of maximum"
MOST_BAR_SERIES = 8
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "---", "++", "oo")
# In every figure, the oranges are people and nothing else.
_OF_PEOPLE, _OF_OTHERS = ([COLOURS[at] for at in places] for places in ((1, 4), (0, 2, 3, 5)))
_MOST_NUMBERED_CELLS, _MOST_NAMED_ROWS = 480, 45

Rates = dict[str, list[Tally]]  # a category -> a tally for each group


def dots(axes: "Axes", tallies: Sequence[Tally], title: str = PERCENT) -> None:
    for row, tally in enumerate(tallies):
        # Equal totals fan out across the row, so that each sitting shows.
        stacks = Counter(round(percent, 1) for percent in tally.percents)
        step = min(0.13, 0.7 / max(stacks.values(), default=1))
        heights = [row + (at - (n - 1) / 2) * step for n in stacks.values() for at in range(n)]
        size = 22 if len(tally.percents) <= 100 else 8
        axes.scatter(tally.percents, heights, size, _colour(tally), alpha=0.7, linewidths=0)
        _mean(axes, tally, row)
    rows(axes, [_named(tally) for tally in tallies], title)


def boxes(axes: "Axes", tallies: Sequence[Tally]) -> None:
    from matplotlib.cbook import boxplot_stats

    for row, tally in enumerate(tallies):
        if not tally.percents:
            continue
        box = boxplot_stats([tally.percents])[0]
        axes.hlines(row, box["whislo"], box["whishi"], MUTED, linewidth=1, zorder=1)
        axes.vlines([box["whislo"], box["whishi"]], row - 0.12, row + 0.12, MUTED, linewidth=1)
        for colour, alpha in (("white", 1), (_colour(tally), 0.45)):
            axes.barh(row, box["iqr"], 0.56, box["q1"], color=colour, alpha=alpha, zorder=2)
        axes.barh(row, box["iqr"], 0.56, box["q1"], fill=False, edgecolor=MUTED, zorder=2)
        axes.vlines(box["med"], row - 0.28, row + 0.28, "black", linewidth=1.6, zorder=3)
        outliers = sorted(set(box["fliers"]))
        axes.scatter(outliers, [row] * len(outliers), 16, facecolors="none", edgecolors=MUTED)
        _mean(axes, tally, row)
    rows(axes, [_named(tally) for tally in tallies], PERCENT)


def means(
    axes: "Axes", tallies: Sequence[Tally], norms: Sequence[Norm], title: str = PERCENT
) -> None:
    """People are squares and other sources circles; a norm is a line across them all."""
    figures = []
    for row, tally in enumerate(tallies):
        mean = tally.percent.mean
        figures.append("" if mean is None else percentage(mean))
        if mean is not None:
            marker, colour = "s" if tally.group.are_people else "o", _colour(tally)
            axes.errorbar(mean, row, xerr=_reach(tally), fmt=marker, color=colour, capsize=3)
    for row, norm in enumerate(norms, len(tallies)):
        axes.vlines(norm.percent, -0.6, row, MUTED, "dashed", linewidth=0.8, zorder=1)
        axes.errorbar(norm.percent, row, xerr=norm.sd, fmt="s", color=MUTED, mfc="white", lw=1)
        figures.append(f"{short(norm.percent)}%")
    published = [
        label_text(norm.group + " (± 1 SD)" * bool(norm.sd), 44, lines=1)
        + f"\n{label_text(norm.citation, 44, lines=1)}"
        for norm in norms
    ]
    rows(axes, [*map(_named, tallies), *published], title)
    for row, text in enumerate(figures):
        axes.text(1.09, row, text, transform=axes.get_yaxis_transform(), ha="right", va="center")


def bars(figure: "Figure", rates: Rates, title: str) -> None:
    """Side by side for each category, told apart by colour and by hatching."""
    axes, series = figure.subplots(), list(zip(*rates.values(), strict=True))
    width = 0.8 / len(series)
    handles: list[Any] = []
    for at, tallies in enumerate(series):
        places = [place - 0.4 + (at + 0.5) * width for place in range(len(rates))]
        heights = [float("nan") if t.percent.mean is None else t.percent.mean for t in tallies]
        style: dict[str, Any] = {
            "color": _colour(tallies[0]),
            "hatch": _HATCHES[at],
            "edgecolor": "white",
        }
        handles.append(axes.bar(places, heights, width, **style))
        for place, height, tally in zip(places, heights, tallies, strict=True):
            reach = _reach(tally)
            if reach:
                axes.errorbar(place, height, yerr=reach, color="black", linewidth=0.8, capsize=2)
            # A bar of no height must not pass for one that is missing.
            text = "–" if tally.percent.mean is None else fixed(height, 0)
            top = (tally.percent.mean or 0) + (reach[1][0] if reach else 0)
            axes.text(place, top + 1.5, text, ha="center", va="bottom", fontsize=7)
    wrap = max(8, 70 // len(rates))
    axes.set_xticks(range(len(rates)), [label_text(name, wrap) for name in rates])
    axes.tick_params(axis="x", length=0, labelcolor="black")
    axes.set(xlim=(-0.55, len(rates) - 0.45), ylim=(0, 108), yticks=range(0, 101, 20), ylabel=title)
    names = [label_text(tallies[0].group.name, 34) for tallies in series]
    columns = 4 if max(map(len, names)) < 20 else 2
    figure.legend(handles, names, loc="outside upper center", ncols=min(len(names), columns))


def heat_map(figure: "Figure", rates: Rates, title: str) -> None:
    import numpy as np

    axes, first = figure.subplots(), next(iter(rates.values()))
    grid = np.array([[tally.percent.mean for tally in row] for row in rates.values()], dtype=float)
    mesh = axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=100)
    if grid.size <= _MOST_NUMBERED_CELLS and len(rates) <= _MOST_NAMED_ROWS and len(first) <= 20:
        mesh.set(edgecolor="white", linewidth=0.5)
        for (row, column), value in np.ndenumerate(grid):
            text, ink = (
                "–" if np.isnan(value) else fixed(value, 0),
                "white" if value > 60 else "black",
            )
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=8)
    every = -(-len(rates) // _MOST_NAMED_ROWS)
    labels = [label_text(name, 30, lines=1) for name in rates]
    axes.set_yticks(np.arange(len(rates))[::every] + 0.5, labels[::every])
    names, angle, _ = column_heads(first)
    axes.set_xticks(np.arange(len(first)) + 0.5, names, rotation=angle)
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelcolor="black")
    axes.grid(False)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label=title, aspect=30).outline.set_visible(False)


def column_heads(tallies: Sequence[Tally]) -> tuple[list[str], int, float]:
    """A heat map's: their texts, their angle, and their height in inches."""
    count = len(tallies)
    if count <= 6 and not any(_splits_a_word(t.group.name, 70 // count) for t in tallies):
        names = [label_text(tally.group.name, 70 // count, lines=4) for tally in tallies]
        return names, 0, 0.16 * max(len(name.splitlines()) for name in names)
    width, lines = (28, 2) if count <= 14 else (40, 1)
    names = [label_text(tally.group.name, width, lines=lines) for tally in tallies]
    return names, 90, 0.075 * max(len(line) for name in names for line in name.split("\n"))


def _splits_a_word(name: str, width: int) -> bool:
    return any(len(line) > width for line in textwrap.wrap(name, width, break_long_words=False))


def colour_of(group: Group) -> str:
    colours = _OF_PEOPLE if group.are_people else _OF_OTHERS
    return colours[group.shade % len(colours)]


def _colour(tally: Tally) -> str:
    return colour_of(tally.group)


def _named(tally: Tally) -> str:
    return f"{label_text(tally.group.name, 34, lines=2)}, n\u00a0=\u00a0{len(tally.complete):,}"


def _mean(axes: "Axes", tally: Tally, row: int) -> None:
    if tally.percent.mean is not None:
        # Open, or it would hide the sittings that equal the mean.
        axes.scatter(tally.percent.mean, row, 60, "none", marker="D", edgecolors="black", zorder=4)


def _reach(tally: Tally) -> list[list[float]] | None:
    """The 95% interval to each side, cut off where the scale ends."""
    summary = tally.percent
    if summary.mean is None or summary.low is None or summary.high is None:
        return None
    return [[summary.mean - max(summary.low, 0)], [min(summary.high, 100) - summary.mean]]


def rows(axes: "Axes", names: list[str], title: str) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(-2, 102), ylim=(len(names) - 0.4, -0.6), xlabel=title)
    axes.tick_params(axis="y", length=0, labelcolor="black")
    axes.spines["left"].set_visible(False)
    axes.grid(False)
    axes.grid(True, axis="x")
