"""The scale that a sheet's scores are on, and the codes in a file that are not on it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from runs.models.schemes import Criterion, Level, Scheme, built_in_scheme, built_in_schemes
from runs.uploads.columns import SCORE_KINDS, Use
from runs.uploads.parts import option
from runs.uploads.questions import OffScale, holds_points, read_score, written_numbers
from runs.uploads.sheet_columns import answer_rows
from tomlab.errors import InputError
from tomlab.tables import parse_number
from tomlab.tables.cells import canonical, truth_of
from tomlab.tables.grid import quoted
from tomlab.tables.parts import FilePart
from tomlab.tables.raters import doubtful_codes

_PLAIN = "points"
_MOST_LEVELS = 11
_HIGHEST = 1000
_KEYS_ABOVE_NINE = "qwertyuiopx"

Mapped = Sequence[tuple[FilePart, list[Use]]]


class CodeCount(NamedTuple):
    code: str
    cells: int


def scheme_on(scale: Sequence[str]) -> Scheme:
    """A scheme with one criterion and these levels: numbers, or words from lowest to highest."""
    levels = _levels(scale)
    for name in ("correct", _PLAIN):
        if scale_of(built_in_schemes()[name]) == sorted(map(canonical, scale)):
            return built_in_scheme(name)
    plain = built_in_scheme(_PLAIN)
    criterion = plain.main_criterion.model_copy(update={"levels": levels})
    title = f"Scores from {levels[0].label} to {levels[-1].label}"
    own: dict[str, object] = {
        "name": "own scale",
        "title": title,
        "description": "",
        "criteria": (criterion,),
    }
    if how := recounting(criterion):  # so that every table and figure of totals says it
        total, *others = plain.scales
        own["scales"] = total.model_copy(update={"label": f"Total ({how})"}), *others
    return plain.model_copy(update=own)


def recounting(criterion: Criterion) -> str:
    """How a lab's numbers become points. Empty if they are the points."""
    if written_numbers(criterion) == criterion.values:
        return ""
    low, *_, high = criterion.levels
    return f"scores {low.label} to {high.label} counted as {low.value} to {high.value}"


def scale_of(scheme: Scheme) -> list[str]:
    """As a lead would type it."""
    levels = scheme.main_criterion.levels
    return [str(level.value) if scheme.is_built_in else level.label for level in levels]


def guess_scale(mapped: Mapped, not_rated: Iterable[str]) -> list[str]:
    """The scores in the files, as far as they count on from the lowest. Without any: 0, 1, 2."""
    marks = {canonical(cell) for column, _ in _score_cells(mapped) for cell in set(column)}
    marks -= set(map(canonical, not_rated))
    marks -= set(doubtful_codes(marks))
    numbers = sorted(n for mark in marks if (n := parse_number(mark)) is not None)
    if not numbers:
        return ["0", "1"] if any(truth_of(m) is not None for m in marks) else ["0", "1", "2"]
    step = 0.5 if any(number % 1 == 0.5 for number in numbers) else 1
    lowest = min(int(numbers[0]), 0 if numbers[-1] <= 2 else 1)
    scale = [lowest + step * at for at in range(_MOST_LEVELS)]
    highest = max(lowest + 1, int(numbers[0]))
    for number in numbers:  # one level may go unused; what lies further out is more likely a slip
        if number in scale and number <= highest + 2:
            highest = max(highest, number)  # type: ignore[assignment]
    return [f"{number:g}" for number in scale if number <= highest]


def codes_beside(scale: Sequence[str], mapped: Mapped) -> list[str]:
    """Codes such as -1 or 9 outside a scale that was named. Anything else there may be a slip."""
    outside = {found.code for found in off_scale(mapped, scheme_on(scale))}
    return [code for code in doubtful_codes([*scale, *outside]) if code in outside]


def off_scale(mapped: Mapped, scheme: Scheme) -> list[CodeCount]:
    """What the columns of the main score hold besides scores, the most frequent first."""
    found = Counter[str]()
    for column, as_points in _score_cells(mapped, scheme.main_criterion.name):
        for cell, count in Counter(column).items():
            try:
                read_score(cell, scheme.main_criterion, as_points=as_points)
            except OffScale:
                found[canonical(cell)] += count
    return [CodeCount(*pair) for pair in found.most_common()]


def _score_cells(mapped: Mapped, criterion: str = "score") -> Iterator[tuple[list[str], bool]]:
    for part, uses in mapped:
        rows = answer_rows(part, uses)
        for at, use in enumerate(uses):
            if use.kind in SCORE_KINDS and use.criterion in ("", criterion):
                yield [row.cells[at] for row in rows], holds_points(part.table.headers, at)


def _levels(scale: Sequence[str]) -> tuple[Level, ...]:
    """Points are whole and never negative, so other numbers are shifted and stretched."""
    labels = [name.strip() for name in scale]
    if not 2 <= len(set(map(canonical, labels)) - {""}) == len(labels) <= _MOST_LEVELS:
        raise InputError(
            f"{option('scale')} needs 2 to {_MOST_LEVELS} different scores, such as 0,1,2. It "
            f"has {quoted(','.join(labels))}."
        )
    numbers = [n for label in labels if (n := parse_number(label)) is not None]
    values = list(range(len(labels)))
    if len(numbers) == len(labels):
        labels = [f"{number:g}" for number in sorted(numbers)]
        exact = list(map(Fraction, labels))
        stretch = lcm(*(number.denominator for number in exact))
        values = [int((number - min(Fraction(0), exact[0])) * stretch) for number in exact]
    elif numbers:
        raise InputError(f"{option('scale')} takes numbers or words, but not both.")
    if values[-1] > _HIGHEST:
        raise InputError(
            f"{option('scale')} is too wide or too fine. Use scores up to {_HIGHEST:,}."
        )
    keys = iter(_KEYS_ABOVE_NINE)
    return tuple(
        Level(value=value, label=label, key=str(value) if value < 10 else next(keys))
        for value, label in zip(values, labels, strict=True)
    )
