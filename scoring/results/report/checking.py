"""The report's numbers as tables, for the bundle's R script to recompute and check."""

from collections.abc import Iterator, Sequence

from scoring.results.analysis.comparing import Finding
from scoring.results.analysis.comparison_tables import pair_test
from scoring.results.analysis.grouping import split_of
from scoring.results.analysis.summarising import tallies
from scoring.results.report.composing import findings_of
from scoring.results.report.withholding import Withheld
from scoring.results.tables import SITTING_COLUMNS, Row

_Table = tuple[Sequence[str], list[Row]]


def check_tables(editions: Sequence[Withheld]) -> dict[str, _Table]:
    findings = [
        (edition.dataset.name, number, finding)
        for edition in editions
        for number, finding in enumerate(findings_of(edition), 1)
        if isinstance(finding, Finding)
    ]
    compared = [(test, number, f) for test, number, f in findings if f.comparison]
    fitted = [(test, number, f) for test, number, f in findings if f.model and f.model.terms]
    return {
        "groups": ((*SITTING_COLUMNS, "group"), [r for e in editions for r in _groups(e)]),
        "descriptives": (
            ("test", "scale", "group", "n", "mean", "sd", "min", "max", "low", "high", "percent"),
            [row for edition in editions for row in _descriptives(edition)],
        ),
        "kappa": (
            ("test", "criterion", "control", "n", "kappa", "low", "high", "by_response"),
            [row for edition in editions for row in _kappas(edition)],
        ),
        "bootstrap": (
            ("test", "criterion", "control", "low", "high"),
            [row for edition in editions for row in _bootstraps(edition)],
        ),
        "observations": (
            ("test", "comparison", "group", "first", "second", "pair", "value"),
            [(test, number, *row) for test, number, f in compared for row in _observations(f)],
        ),
        "tests": (
            ("test", "comparison", "method", "x", "y", "p"),
            [(test, number, *row) for test, number, f in compared for row in _tests(f)],
        ),
        "outcomes": (
            ("test", "comparison", "outcome", "condition", "story"),
            [(test, number, *row) for test, number, f in fitted for row in f.sample.outcomes()],
        ),
        "models": (
            ("test", "comparison", "condition", "estimate", "se", "story_sd"),
            [(test, number, *row) for test, number, f in fitted for row in _terms(f)],
        ),
    }


def _groups(edition: Withheld) -> Iterator[Row]:
    for group in split_of(edition.dataset).groups:
        for s in group.sittings:
            yield edition.dataset.name, s.source, s.run, edition.label(s), s.language, group.name


def _descriptives(edition: Withheld) -> Iterator[Row]:
    split = split_of(edition.dataset)
    for name, scale in edition.dataset.scales.items():
        for tally in tallies(split, scale):
            if (s := tally.points).n:
                figures = s.n, s.mean, s.sd, s.minimum, s.maximum, s.low, s.high, tally.percent.mean
                yield edition.dataset.name, name, tally.group.name, *figures


def _kappas(edition: Withheld) -> Iterator[Row]:
    for found in edition.account.reliabilities:
        k = found.kappa
        figures = k.n, k.value, k.low, k.high, found.by_response.value
        yield edition.dataset.name, found.criterion, found.controls, *figures


def _bootstraps(edition: Withheld) -> Iterator[Row]:
    for found in edition.account.reliabilities:
        if found.by_card and found.by_card.interval:
            yield edition.dataset.name, found.criterion, found.controls, *found.by_card.interval


def _terms(finding: Finding) -> Iterator[Row]:
    """The reference first, with the intercept. A separated condition has no estimate."""
    assert finding.model
    for condition, term in zip(finding.model.conditions, finding.model.terms, strict=True):
        if term.estimate is not None:
            yield condition.name, term.estimate, term.se, finding.model.random_sd


def _observations(finding: Finding) -> Iterator[Row]:
    assert finding.comparison
    names = {group.levels: group.name for group in finding.comparison.groups}
    pairs: dict[str, int] = {}  # numbered, since a pair may be a participant's id
    for one in finding.sample.observations:
        pair = None if one.pair is None else pairs.setdefault(one.pair, len(pairs) + 1)
        yield names[one.levels], *(*one.levels, "")[:2], pair, one.value


def _tests(finding: Finding) -> Iterator[Row]:
    assert finding.comparison
    overall = finding.comparison.overall.get(finding.method)
    if isinstance(overall, list):
        for term, effect in zip(("first", "second", "first:second"), overall, strict=True):
            yield finding.method, term, "", effect.p
    elif (p := getattr(overall, "p", None)) is not None:
        yield finding.method, "", "", p
    test = pair_test(finding)
    for pair in finding.comparison.pairs:
        if (p := getattr(pair.tests.get(test), "p", None)) is not None:
            yield test, pair.x, pair.y, p
