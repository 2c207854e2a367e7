"""The report's numbers as tables, for the bundle's R script to recompute and check."""

from collections.abc import Iterable, Iterator, Sequence

from scoring.results.analysis.comparing import Finding
from scoring.results.analysis.comparison_tables import pair_test
from scoring.results.analysis.grouping import split_of
from scoring.results.analysis.summarising import tallies
from scoring.results.report.composing import findings_of
from scoring.results.report.withholding import Withheld
from scoring.results.tables import SITTING_COLUMNS, Row
from scoring.scalpel.analysing import GroupResult, analyse, questions_of
from tomlab.stats.mixed_model import MixedModel

_Table = tuple[Sequence[str], list[Row]]


def check_tables(editions: Sequence[Withheld]) -> dict[str, _Table]:
    """Observations can be matched to people, so none is listed by a factor that is withheld."""
    editions = [edition for edition in editions if edition.may_list()]
    findings = [
        (edition.dataset.name, number, finding)
        for edition in editions
        for number, finding in enumerate(findings_of(edition), 1)
        if isinstance(finding, Finding) and edition.may_list(finding.sample.split.by)
    ]
    compared = [(test, number, f) for test, number, f in findings if f.comparison]
    experiments = [(e.dataset.name, *found) for e in editions for found in _experiment(e)]
    models: list[tuple[str, object, MixedModel, Iterable[Row]]] = [
        (test, number, f.model, f.sample.outcomes()) for test, number, f in findings if f.model
    ]
    models += [
        (test, f"{name}, {c.modification}", c.model, result.outcomes(c.modification))
        for test, name, result in experiments
        for c in result.contrasts
    ]
    fitted = [entry for entry in models if any(_terms(entry[2]))]
    return {
        "groups": ((*SITTING_COLUMNS, "group"), [r for e in editions for r in _groups(e)]),
        "descriptives": (
            (
                *("test", "scale", "group", "n", "mean", "sd", "min", "max"),
                *("low", "high", "percent", "cut"),
            ),
            [row for edition in editions for row in _descriptives(edition)],
        ),
        "kappa": (
            (
                *("test", "criterion", "control", "coefficient", "unit", "interval", "levels"),
                *("n", "agreement", "kappa", "low", "high"),
            ),
            [row for edition in editions for row in _kappas(edition)],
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
            [(test, name, *row) for test, name, _, outcomes in fitted for row in outcomes],
        ),
        "models": (
            ("test", "comparison", "condition", "estimate", "se", "p", "story_sd"),
            [(test, name, *row) for test, name, model, _ in fitted for row in _terms(model)],
        ),
        "samples": (
            ("test", "comparison", "condition", "story", "outcome"),
            [
                (test, name, s.modification, s.scenario, int(s.is_right))
                for test, name, result in experiments
                for s in result.samples
                if s.is_right is not None
            ],
        ),
        "accuracies": (
            ("test", "comparison", "condition", "right", "n", "low", "high", "solved"),
            [
                (test, name, one.modification, one.right, one.n, *one.interval, one.solved)
                for test, name, result in experiments
                for one in result.accuracies.values()
            ],
        ),
    }


def _experiment(edition: Withheld) -> Iterator[tuple[str, GroupResult]]:
    dataset = edition.dataset
    for question in questions_of(dataset) if dataset.modifications else ():
        for result in analyse(split_of(dataset), question).scored:
            yield f"question {question}, {result.group.name}", result


def _groups(edition: Withheld) -> Iterator[Row]:
    for group in split_of(edition.dataset).groups:
        for s in group.sittings:
            yield edition.dataset.name, s.source, s.run, edition.label(s), s.language, group.name


def _descriptives(edition: Withheld) -> Iterator[Row]:
    dataset = edition.dataset
    split, cut = split_of(dataset), not dataset.has_symmetric_intervals
    for name, scale in dataset.scales.items():
        for tally in tallies(split, scale):
            if (s := tally.points).n:
                figures = s.n, s.mean, s.sd, s.minimum, s.maximum, *tally.interval(cut=cut)
                yield dataset.name, name, tally.group.name, *figures, tally.percent.mean, cut


def _kappas(edition: Withheld) -> Iterator[Row]:
    scheme = edition.dataset.scheme
    for found in edition.account.reliabilities:
        criterion = scheme.criterion(found.criterion)
        assert criterion
        whose = edition.dataset.name, found.criterion, found.controls
        levels = " ".join(map(str, criterion.values))
        printed = [("kappa", "answer", found.reported), ("kappa", "response", found.by_response)]
        printed += [(weights, "answer", kappa) for weights, kappa in found.weighted.items()]
        if found.gwet_ac1 and found.kappa.is_low_despite_agreement:
            printed.append(("AC1", "answer", found.gwet_ac1))
        for name, unit, k in printed:
            if edition.dataset.has_symmetric_intervals:
                method = "resampled by card" if k is found.by_card else "Wald"
            else:
                by_card = scheme.card == "story" and unit == "answer"
                method = "bootstrapped by card" if by_card else "posterior"
            yield *whose, name, unit, method, levels, k.n, k.agreement, k.value, k.low, k.high


def _terms(model: MixedModel) -> Iterator[Row]:
    """The reference first, with the intercept. A separated condition has no estimate."""
    for condition, term in zip(model.conditions, model.terms, strict=False):
        if term.estimate is not None:
            yield condition.name, term.estimate, term.se, term.p, model.random_sd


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
