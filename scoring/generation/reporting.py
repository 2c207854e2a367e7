"""A generation's table of counts in the report. It reads only the dataset, so it can be frozen."""

from collections.abc import Iterator

from scoring.generation.counting import StoryCount, counts_of, stories_in
from scoring.generation.headings import KINDS
from scoring.results.analysis.blocks import Cell, Table
from scoring.results.dataset import Dataset


def is_generation(dataset: Dataset) -> bool:
    """Then each of its "stories" is a pair, with a "question" for each half."""
    return tuple(dataset.scheme.roles) == KINDS


def count_blocks(dataset: Dataset) -> Iterator[Table]:
    """Nothing for any other test."""
    scheme = dataset.scheme
    rows = counts_of(scheme, stories_in(dataset)) if is_generation(dataset) else []
    if not rows:
        return
    note = (
        "Stories that meet each criterion by their final scores, out of those asked for. "
        "A story that was not written meets none."
    )
    if any(count.unscored for row in rows for count in row.counts):
        note += " Counts with unscored stories are incomplete, and can still rise."
    yield Table(
        "Generated stories that meet each criterion",
        ["Source", *(criterion.label for criterion in scheme.criteria)],
        [[Cell(row.source), *map(_cell, row.counts)] for row in rows],
        note,
    )


def _cell(count: StoryCount) -> Cell:
    unscored = f"{count.unscored:,} unscored" if count.unscored else ""
    return Cell(f"{count.count:,} of {count.of:,}", unscored)
