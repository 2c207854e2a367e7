"""What each column and value of the exported tables means."""

from collections.abc import Iterable, Iterator, Sequence

from scoring.results.editions import Edition
from scoring.results.tables import TABLES, Row
from scoring.results.widening import WIDE_TABLES, Written

DESCRIPTION = "What each column, scale and score means."

_COLUMNS = {
    "test": "The test's name",
    "source": "The model, or the group of people",
    "run": "The number of one collection from that source",
    "sitting": "The respondent's id, or the repetition's number",
    "language": "The language's code",
    "variant": "In a SCALPEL experiment, the modification",
    "story_id": "The story's id",
    "question_id": "The question's id within its story",
    "response": "The answer, verbatim",
    "status": "answered, blank, skipped, truncated, refused, missing or failed",
    "revision": "The revision of the question's wording",
    "scale": "The scale's name; the main one is total",
    "points": "Points so far; final only if complete",
    "maximum": "The most points that this sitting could get",
    "complete": "Whether every answer that the scale needs has its score",
    "imported": "Whether the total itself came from a file",
    "criterion": "What was rated",
    "value": "The level on that criterion; empty if there is none yet",
    "origin": "How the score came about: decided, agreed, single rating, imported, matched to the "
    "key (without a rater), blank or skipped; without a value, disputed or unrated",
    "excluded": "Whether an exclusion keeps it out of the totals",
    "round": "The number of the round in which it was rated",
    "rater": "Who rated",
    "rater_kind": "person; imported for a score from a file; machine for a model as extra rater",
    "suggested": "The level that the classifier finds most likely; never a score",
    "doubt": "From 0 to 1: the chance that the classifier gives to levels other than the score",
    "answer_id": "The answer as it was rated; identical answers on one card share it",
    "manual_revision": "The revision of the manual that the rater saw",
    "repeated": "Whether an identical card came before; kappa by distinct answer leaves it out",
    "control": "Whether it is a control question, whose kappa is reported apart",
    "story": "The story's text",
    "question": "The question's text",
    "answer": "The key",
    "kind": "The story's kind, such as faux pas or control",
    "role": "The question's role in the scheme",
    "type": "open, yes-no, choice, blank or line",
    "current": "Whether new sittings are asked this wording",
    "factor": "The factor's name",
    "reason": "Why it was decided so",
    "way": "Who settled it: lead, third rater or discussion",
    "options": "The options in the order shown, one a line",
    "decided_by": "Who decided",
    "at": "When, in ISO 8601",
    "card": "The card's number",
    "action": "rate, skip, withdraw or note",
    "independent": "Whether it came before the card was locked for a decision",
    "flagged": "Whether the rater flagged the card",
    "note": "The rater's note",
    "seconds": "How long the card was on screen",
    "counted": "Whether this is the rating that kappa and the scores use",
}
_IN_ONE_TABLE = {("factors", "value"): "This sitting's level of it"}
_OWN_COLUMNS = {
    "test": "The test that the row is about; empty if it holds for all",
    "table": "The table's name",
    "column": "The column's name",
    "value": "One of the column's values; empty if the row is about the column",
    "meaning": "What it means",
}


def labels_of(table: str, columns: Iterable[str]) -> dict[str, str]:
    found = {name: _IN_ONE_TABLE.get((table, name)) or _COLUMNS.get(name) for name in columns}
    return {name: label for name, label in found.items() if label}


def codebook(editions: Sequence[Edition], tables: Iterable[str]) -> Written:
    """Of these tables, long or wide."""
    rows: list[Row] = []
    for table in tables:
        if table in WIDE_TABLES:
            columns, _, own, _ = WIDE_TABLES[table].of(editions)
        else:
            columns, own = TABLES[table].columns, {}
        labels = labels_of(table, columns) | own
        rows += (("", table, column, "", labels.get(column, "")) for column in columns)
    rows += (row for edition in editions for row in _values(edition))
    return Written(list(_OWN_COLUMNS), rows, _OWN_COLUMNS)


def _values(edition: Edition) -> Iterator[Row]:
    dataset = edition.dataset
    for criterion in dataset.scheme.criteria:
        meaning = f"{criterion.label}. {criterion.description}".strip()
        yield dataset.name, "scores", "criterion", criterion.name, meaning
        for level in criterion.levels:
            meaning = f"{criterion.label}: {level.label}. {level.description}".strip()
            yield dataset.name, "scores", "value", str(level.value), meaning
    for name, scale in dataset.scales.items():
        what = dataset.criterion(scale).name
        rule = {
            "sum": f"the sum of {what}",
            "all right": f"a point per story in which every {what} is at its highest level",
            "count": f"the number of answers whose {what} is {scale.value}",
        }[scale.reduce]
        for field, chosen in scale.select.model_dump(exclude_defaults=True).items():
            named = map(" ".join, chosen.items()) if isinstance(chosen, dict) else chosen
            rule += f"; {field}: {', '.join(named)}"
        gate = f"; a story scores 0 if its {scale.gate} answer is wrong" if scale.gate else ""
        yield dataset.name, "totals", "scale", name, f"{scale.label}: {rule}{gate}."
