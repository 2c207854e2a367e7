"""Whether tests go together and with attributes, and whether groups find the same items hard."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations, product
from statistics import fmean

from scoring.results.analyses.cohorts import Cohort, Conclusion, against_people
from scoring.results.blocks import Cell, ShownTable, plain_row
from scoring.results.dataset import RUN, Dataset, SittingRecord
from scoring.results.designs import Design
from scoring.results.estimates import Datum, Statistic, adjust, holm_note, why_undefined
from scoring.results.labels.names import SOURCE
from tomlab.errors import InputError
from tomlab.stats.apa import bounded, listed
from tomlab.stats.comparisons import doubt_about_normality
from tomlab.stats.correlations import FEWEST_PAIRS, correlate
from tomlab.tables import parse_number

_Values = Mapping[Hashable, float]
_SYMBOLS = {"pearson": "r", "spearman": "ρ"}
_MOST_IN_WORDS = 6


def _attribute(sitting: SittingRecord, name: str) -> float | None:
    return parse_number(sitting.factors.get(name, ""))


def attributes_of(dataset: Dataset) -> list[str]:
    """What people have a number for, such as their age."""
    values = defaultdict(set)
    for sitting in (sitting for sitting in dataset.sittings if sitting.kind == "people"):
        for name, value in sitting.factors.items():
            values[name].add(value)
    return [
        name
        for name, own in values.items()
        if name != RUN and sum(parse_number(value) is not None for value in own) > 2
    ]


def correlations(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    among_people = list(_among_people(tests, design))
    profiles = [one for cohorts in tests for one in _profiles(cohorts)]
    if not among_people and not profiles:
        raise InputError(
            "This needs two groups with scores for the same items, or people who took two tests "
            "or gave an attribute such as their age."
        )
    methods, sentences, tables = [], [], []
    if among_people:
        adjust(among_people)
        kind = (
            "Spearman’s ρ, since not all were normal"
            if among_people[0].method == "spearman"
            else "Pearson’s r, since Shapiro-Wilk found no departure from normality"
        )
        methods.append(
            f"Totals and attributes were correlated within each source of people, by {kind}."
        )
        whose = " among {test}" if len({one.test for one in among_people}) > 1 else ""
        sentences.append(
            _summary(among_people, "correlations among people", "{x} with {y}" + whose)
        )
        tables.append(_table("Correlations among people", among_people, ["Source", "Measures"]))
    if profiles:
        adjust(profiles)
        methods.append(
            "To see whether groups fail in the same places, their mean scores on each item (the "
            "story, where one answer gates the others) were correlated by Spearman’s ρ."
        )
        sentences.append(
            _summary(profiles, "correlations of item profiles", "{x} with {y} on “{test}”")
        )
        tables.append(_table("Correlations of item profiles", profiles, ["Test", "Groups"]))
    estimates = among_people + profiles
    warnings = why_undefined(estimates, "correlation")
    return Conclusion(" ".join(methods), sentences, tables, estimates, warnings)


def _correlated(
    whose: str, names: Sequence[str], x: _Values, y: _Values, *, ranks: bool, by: tuple[str, ...]
) -> Statistic:
    shared = [key for key in x if key in y]
    data = [Datum(side, key, "", own[key]) for side, own in (("x", x), ("y", y)) for key in shared]
    result = correlate([x[key] for key in shared], [y[key] for key in shared], ranks=ranks)
    method = "spearman" if ranks else "pearson"
    return Statistic(whose, method, names[0], names[1], data, by).of(result)


def _among_people(tests: Sequence[list[Cohort]], design: Design) -> Iterator[Statistic]:
    """Only people: a model's third repetition of one test is unrelated to that of another."""
    people = [cohort for cohorts in tests for cohort in cohorts if cohort.are_people]
    known = {name for cohorts in tests for name in attributes_of(cohorts[0].dataset)}
    wanted = design.attributes or sorted(name for name in known if name.casefold() == "age")
    if unknown := set(wanted) - known:
        raise InputError(f'People have no numbers for "{min(unknown)}".')
    found: dict[str, dict[str, dict[Hashable, list[float]]]] = defaultdict(dict)
    for cohort in people:
        for key, (first, *_) in cohort.units.items():
            own = {f"“{cohort.test}”": cohort.percents[key]}
            own |= {n: value for n in wanted if (value := _attribute(first, n)) is not None}
            for name, value in own.items():
                found[first.source].setdefault(name, {}).setdefault(key, []).append(value)
    pairs = []
    for source, measures in found.items():
        means = {name: {k: fmean(v) for k, v in own.items()} for name, own in measures.items()}
        totals = [name for name in means if name not in wanted]
        for x, y in (*combinations(totals, 2), *product(totals, (n for n in wanted if n in means))):
            if len(means[x].keys() & means[y].keys()) >= FEWEST_PAIRS:
                pairs.append((source, (x, y), means[x], means[y]))
    samples = [own for _, _, *sides in pairs for own in sides]
    ranks = any(doubt_about_normality({"": list(own.values())}) for own in samples)
    for source, names, x_values, y_values in pairs:
        by = tuple(name for name in names if name in wanted)
        yield _correlated(
            people[0].dataset.labels.label(SOURCE, source),
            names,
            x_values,
            y_values,
            ranks=ranks,
            by=by,
        )


def _profiles(cohorts: list[Cohort]) -> Iterator[Statistic]:
    for x, y in list(against_people(cohorts)) or combinations(cohorts, 2):
        if len(x.profile.keys() & y.profile.keys()) >= FEWEST_PAIRS:
            names = x.name, y.name
            yield _correlated(x.test, names, x.profile, y.profile, ranks=True, by=x.by)


def _summary(family: list[Statistic], what: str, name: str) -> str:
    tested = [one for one in family if not one.undefined]
    if not tested:
        return f"None of the {what} could be computed."
    rs = [one.figures["r"] for one in tested]
    found = [
        f"{name.format(x=one.x, y=one.y, test=one.test)} ({_SYMBOLS[one.method]} = "
        f"{bounded(one.figures['r'])})"
        for one in tested
        if one.is_significant()
    ]
    if len(rs) == 1:
        single = what.replace("correlations", "correlation")
        text = f"The one {single} was {'significant' if found else 'not significant'}"
    else:
        text = (
            f"The {what} ranged from {bounded(min(rs))} to {bounded(max(rs))}. After Holm’s "
            f"correction, {len(found) or 'none'} of {len(rs):,} "
            f"{'was' if len(found) < 2 else 'were'} significant"
        )
    return f"{text}: {listed(found)}." if 0 < len(found) <= _MOST_IN_WORDS else f"{text}."


def _table(title: str, family: list[Statistic], heads: list[str]) -> ShownTable:
    rows = [
        [
            *plain_row(one.test, f"{one.x} with {one.y}", f"{(f := one.figures)['n']:,}"),
            Cell(bounded(f["r"]), f"[{bounded(f['low'])}, {bounded(f['high'])}]"),
            *(one.p_cell("p"), one.p_cell()),
        ]
        for one in family
        if not one.undefined
    ]
    counts = "people" if heads[0] == "Source" else "items"
    note = f"n counts {counts}. The 95% intervals are from Fisher’s z. {holm_note(family)}"
    if family[0].method == "spearman":
        note = f"{note} Up to n = 8, p is exact."
    columns = [*heads, "n", _SYMBOLS[family[0].method], "p", "Holm’s p"]
    return ShownTable(title, columns, rows, note, left=2)
