"""Reading the cells that are not answers: scores, totals, statuses and the like."""

import re
from functools import lru_cache

from runs.definitions.models import Test
from runs.definitions.schemes import MAIN_SCALE, Criterion
from runs.uploads.questions import text_key
from tomlab.tables import parse_number
from tomlab.tables.grid import quoted

_NOT_GIVEN = {"", "na", "n/a", "nan", "null", "none", "-", "–", ".", "#n/a"}
_NO = {"false", "falsch", "no", "nein", "n", "incorrect", "wrong"}
_YES = {"true", "wahr", "yes", "ja", "y", "correct", "right", "richtig"}
_UNFINISHED = {
    *("0", "0.0", "faux", "falso", "incomplete", "unfinished", "partial", "aborted"),
    *("not finished", "not completed", "in progress", "abgebrochen", "unvollständig"),
}
_ROW_NAMES = {
    "key": re.compile(
        r"(correct|right|expected|model)answers?|(answer)?key|solutions?|(muster)?lösung(en)?"
        r"|richtigeantwort(en)?"
    ),
    "summary": re.compile(
        r"total|sum|summe|gesamt|mean|average|mittelwert|median|stdev|standarddeviation"
    ),
    "statistic": re.compile(r"sd|std|se|n|min(imum)?|max(imum)?"),  # or somebody's initials
}
_LANGUAGE_NAMES = {
    "en": ("english", "englisch", "eng"),
    "de": ("german", "deutsch", "deu", "ger"),
    "fr": ("french", "français", "fra", "fre"),
    "es": ("spanish", "español", "spa"),
    "nl": ("dutch", "nederlands", "nld", "dut"),
    "zh": ("chinese", "zho", "chi"),
}


class BadCell(Exception):
    """The message continues a sentence that has named the cell."""


def read_score(cell: str, criterion: Criterion) -> int | None:
    word = cell.strip().casefold()
    for level in criterion.levels:
        if word == level.label.casefold() or parse_number(word) == level.value:
            return level.value
    if word in _NOT_GIVEN:
        return None
    if criterion.marker and word == "x":  # beside a score, a cross may as well mean "wrong"
        return criterion.values[-1]
    if len(criterion.levels) == 2 and word in _NO | _YES:
        return criterion.values[word in _YES]
    allowed = ", ".join(map(str, criterion.values))
    raise BadCell(
        f"{quoted(cell)} is not on the scale of {criterion.name} ({allowed}). Correct it, or leave "
        "the cell empty if the answer was not scored."
    )


def read_total(cell: str, highest: int) -> float | None:
    if cell.strip().casefold() in _NOT_GIVEN:
        return None
    points, slash, out_of = cell.partition("/")
    number = parse_number(points, decimal_comma=True)
    if number is None or not 0 <= number <= highest or (slash and parse_number(out_of) != highest):
        raise BadCell(
            f"{quoted(cell)} is not a total of this test. Give points from 0 to {highest}."
        )
    return number


def highest_total(test: Test) -> int:
    scale = next(scale for scale in test.scheme.scales if scale.name == MAIN_SCALE)
    criterion = test.scheme.criterion(scale.criterion)
    assert criterion
    counted = {w.question for w in test.current_wordings() if w.question.is_in(scale.select)}
    if scale.reduce == "all right":
        return len({question.story_id for question in counted})
    return len(counted) * (criterion.values[-1] if scale.reduce == "sum" else 1)


def says_finished(cell: str, tool: str) -> bool:
    word = cell.strip().casefold()
    if tool == "REDCap":
        return word in ("2", "complete")
    return word not in _NOT_GIVEN | _NO | _UNFINISHED


@lru_cache(maxsize=256)
def row_named(name: str) -> str | None:
    """Whether a row with this name reads like a "key", a "summary" or a further "statistic"."""
    key = text_key(name)
    return next((kind for kind, pattern in _ROW_NAMES.items() if pattern.fullmatch(key)), None)


def is_worded(cell: str) -> bool:
    """Unlike what a formula gives, such as `0.5`, `3 right` or `#DIV/0!`."""
    word = cell.strip().casefold()
    return word not in _NOT_GIVEN and word[0] != "#" and not any(map(str.isdigit, word))


def find_language(name: str, languages: list[str]) -> str | None:
    """The test's code for `DE`, `de-informal` or `German`."""
    word = name.strip().casefold().replace("_", "-")
    for wanted in (word, word.partition("-")[0]):
        for code in languages:
            if wanted == code.casefold() or wanted in _LANGUAGE_NAMES.get(code, ()):
                return code
    return None


def is_plain_no(answer: str) -> bool:
    return len(answer) < 20 and text_key(answer) in ("no", "nein")
