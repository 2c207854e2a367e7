"""Which figures a test's results allow, each with its title and note."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from scoring.results.analysis import summarising
from scoring.results.analysis.blocks import lowered
from scoring.results.analysis.grouping import Split, split_of
from scoring.results.analysis.summarising import Tally, marker_scales, tallies
from scoring.results.analysis.tabulating import marker_title, norms_for, story_noun
from scoring.results.dataset import Dataset
from scoring.results.figures import drawing
from scoring.results.figures.drawing import MOST_BAR_SERIES, PERCENT, Rates
from tomlab.errors import InputError
from tomlab.figures import Drawing, label_text
from tomlab.stats.apa import listed
from tomlab.stats.comparing import MOST_GROUPS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 6.5  # inches: the text of a page
_MOST_BARS = 32
_DOTS = "Each dot is one complete sitting, and the open diamond is their mean."
_INTERVALS = (
    "95% confidence intervals across sittings, cut off at 0 and 100; there is none where all "
    "sittings are equal."
)


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    note: str
    height: float
    draw: Callable[["Figure"], None]

    def file(self, format: str) -> bytes:
        return self._drawing.file(format)

    @cached_property
    def _drawing(self) -> Drawing:
        return Drawing(self.draw, (WIDTH, self.height))

    @property
    def pixels(self) -> tuple[int, int]:
        return round(WIDTH * 96), round(self.height * 96)


def charts_of(split: Split) -> Iterator[Chart]:
    """None if no sitting is complete, or if there are too many groups to read."""
    found = _drawable(split)
    if not found:
        return
    what, height = f"{split.scale.label} by {listed(split.by)}", _height(len(found))
    yield Chart("dots", what, _DOTS, height, lambda f: drawing.dots(f.subplots(), found))
    yield _means(split, found)
    yield Chart(
        "boxes",
        f"Distribution: {lowered(what)}",
        "Boxes span the quartiles, with a line at the median and a diamond at the mean. Whiskers "
        "reach the furthest sitting within 1.5 interquartile ranges; circles lie beyond.",
        height,
        lambda figure: drawing.boxes(figure.subplots(), found),
    )
    for number, tag in enumerate(summarising.tags_of(split), 1):
        title = f"{split.scale.label} by {tag}"
        yield from _rates(f"tag-{number}", title, summarising.by_tag(split, tag), PERCENT)
    yield from _markers(split)
    across = "condition" if len(split.by) > 1 else split.by[0]
    title = f"{split.scale.label} by {story_noun(split)} and {across}"
    yield from _heat_map("stories", title, summarising.by_story(split), PERCENT)


def find_chart(split: Split, name: str) -> Chart:
    names = []
    for chart in charts_of(split):
        if chart.name == name:
            return chart
        names.append(chart.name)
    known = f"There are: {', '.join(names)}." if names else why_no_charts(split)
    raise InputError(f'These results have no figure "{name}". {known}')


def why_no_charts(split: Split) -> str:
    if len(split.groups) > MOST_GROUPS:
        return f"A figure holds at most {MOST_GROUPS} groups. Split by fewer factors."
    return "Figures appear once a sitting is complete on this scale."


def battery_chart(datasets: Sequence[Dataset]) -> Chart | None:
    """All of a study's tests, one above the other."""
    panels = {d.name: found for d in datasets if (found := _drawable(split_of(d)))}
    heights = [0.4 + 0.32 * len(found) for found in panels.values()]
    if len(panels) < 2 or sum(heights) > 16:
        return None

    def draw(figure: "Figure") -> None:
        rows = [len(found) + 0.2 for found in panels.values()]
        column = figure.subplots(len(panels), sharex=True, height_ratios=rows)
        for axes, (name, found) in zip(column, panels.items(), strict=True):
            drawing.dots(axes, found, PERCENT if axes is column[-1] else "")
            axes.set_title(label_text(name, 55, lines=1), fontweight="bold")

    return Chart("battery", "The main scale of each test", _DOTS, sum(heights) + 0.5, draw)


def _drawable(split: Split) -> list[Tally]:
    found = [tally for tally in tallies(split) if tally.complete]
    return found if len(found) <= MOST_GROUPS else []


def _height(rows: int) -> float:
    return 0.7 + rows * (0.45 if rows <= 10 else 0.32)


def _means(split: Split, found: list[Tally], name: str = "means", axis: str = PERCENT) -> Chart:
    norms, note = norms_for(split), f"Means with {_INTERVALS}"
    if any(tally.group.are_people for tally in found):
        note += " Filled squares are groups of people."
    if norms:
        note += " Open squares and dashed lines are published means."
    return Chart(
        name,
        f"{split.scale.label}: means{' beside published norms' * bool(norms)}",
        note,
        _height(len(found) + len(norms)),
        lambda figure: drawing.means(figure.subplots(), found, norms, axis),
    )


def _markers(split: Split) -> Iterator[Chart]:
    scales, axis = marker_scales(split.dataset), "Percent of answers marked"
    if len(scales) > 1:
        rates = {scale.label: tallies(split, scale) for scale in scales}
        yield from _rates("markers", marker_title(scales), rates, axis)
    elif scales and scales[0] != split.scale:
        marked = replace(split, scale=scales[0])
        if found := _drawable(marked):
            yield _means(marked, found, "markers", axis)


def _rates(name: str, title: str, rates: Rates, axis: str) -> Iterator[Chart]:
    shown = _without_empty_groups(rates)
    groups = len(next(iter(shown.values()), ()))
    if groups > MOST_BAR_SERIES or groups * len(shown) > _MOST_BARS:
        yield from _heat_map(name, title, shown, axis)
    elif groups:
        note = f"Mean percentages, with {_INTERVALS}"
        yield Chart(name, title, note, 3.6, lambda figure: drawing.bars(figure, shown, axis))


def _heat_map(name: str, title: str, rates: Rates, axis: str) -> Iterator[Chart]:
    shown = _without_empty_groups(rates)
    if 0 < len(columns := next(iter(shown.values()), [])) <= MOST_GROUPS:
        height = 0.3 + drawing.column_heads(columns)[2] + min(7, max(1.6, 0.24 * len(shown)))
        note = "Mean percentages of the sittings that have a score there."
        yield Chart(name, title, note, height, lambda figure: drawing.heat_map(figure, shown, axis))


def _without_empty_groups(rates: Rates) -> Rates:
    scored = {tally.group for row in rates.values() for tally in row if tally.complete}
    return {name: [tally for tally in row if tally.group in scored] for name, row in rates.items()}
