"""A finding's tables."""

from collections.abc import Iterator

from scoring.results.analysis.blocks import (
    NONE,
    Cell,
    Table,
    capital,
    fixed,
    interval,
    percentage,
    plain_row,
)
from scoring.results.analysis.comparing import METHODS, Finding
from tomlab.stats.anova import Effect, GamesHowell
from tomlab.stats.apa import bounded, p_value
from tomlab.stats.assumptions import ShapiroWilk
from tomlab.stats.comparing import Comparison, Pair
from tomlab.stats.mixed_model import MixedModel
from tomlab.stats.sentences import FOLLOW_UPS, rank_notes, statistic_text
from tomlab.stats.t_tests import TTest
from tomlab.stats.undefined import Undefined


def finding_tables(finding: Finding) -> Iterator[Table]:
    if finding.model:
        yield _model_table(finding.model)
    if comparison := finding.comparison:
        yield _group_table(comparison)
        if isinstance(effects := comparison.overall.get(finding.method), list):
            yield _anova_table(effects)
        if (test := pair_test(finding)) and len(comparison.pairs) > 1:
            yield _pair_table(comparison, test)


def pair_test(finding: Finding) -> str:
    """The key of the pairwise test that goes with the finding's method, if one does."""
    test = FOLLOW_UPS.get(finding.method, finding.method)
    pairs = finding.comparison.pairs if finding.comparison else []
    return test if any(test in pair.tests for pair in pairs) else ""


def _group_table(comparison: Comparison) -> Table:
    rows = [
        plain_row(
            *(group.name, f"{group.summary.n:,}"),
            *map(fixed, (group.summary.mean, group.summary.sd, group.summary.median)),
            *_normality(group.shapiro_wilk),
        )
        for group in comparison.groups
    ]
    levene = statistic_text(comparison.levene).partition(", η²")[0].rstrip(".")
    note = (
        "W and p are Shapiro-Wilk’s test of normality, which needs three values that are not all "
        f"the same. Levene’s test of equal variances, around medians: {levene}."
    )
    columns = ["Group", "n", "M", "SD", "Mdn", "W", "p"]
    return Table(
        f"Observations and assumption checks for {comparison.outcome}", columns, rows, note
    )


def _normality(check: ShapiroWilk | Undefined) -> tuple[str, str]:
    return (NONE, NONE) if isinstance(check, Undefined) else (bounded(check.w, 3), p_value(check.p))


def _anova_table(effects: list[Effect]) -> Table:
    names = [effects[0].term, effects[1].term, f"{effects[0].term} × {effects[1].term}"]
    rows = [
        plain_row(
            *(capital(name), fixed(e.ss), f"{e.df1}, {e.df2}", fixed(e.f), p_value(e.p)),
            bounded(e.partial_eta_squared),
        )
        for name, e in zip(names, effects, strict=True)
    ]
    note = "Type III sums of squares with sum contrasts."
    return Table("Two-way ANOVA", ["Effect", "SS", "df", "F", "p", "Partial η²"], rows, note)


def _pair_table(comparison: Comparison, test: str) -> Table:
    pairs = [pair for pair in comparison.pairs if test in pair.tests]
    rows = [_pair_row(pair, test) for pair in pairs]
    columns = ["Groups", "Test", "Difference", "Adjusted p"]
    if test == "games_howell":
        note = "Games-Howell’s p and 95% interval allow for the number of pairs."
        return Table("Games-Howell comparisons", columns, rows, note, left=2)
    note = " ".join(
        ["Adjusted by Holm’s method over the pairs shown.", *rank_notes(comparison, test)]
    )
    if all(row[2].text == NONE for row in rows):  # a rank test estimates no difference
        columns, rows = [*columns[:2], columns[3]], [[*row[:2], row[3]] for row in rows]
    else:
        note += " The 95% intervals are not adjusted."
    return Table(f"{METHODS[test]} for each pair", columns, rows, note, left=2)


def _pair_row(pair: Pair, test: str) -> list[Cell]:
    result, name = pair.tests[test], f"{pair.x} − {pair.y}"
    if isinstance(result, Undefined):
        return plain_row(name, str(result), NONE, NONE)
    difference = Cell(NONE)
    if isinstance(result, TTest | GamesHowell):
        difference = Cell(fixed(result.difference), interval(result.low, result.high))
    adjusted = p_value(pair.p_holm.get(test, result.p))
    figures = statistic_text(result)
    if isinstance(result, GamesHowell):  # its only p is the adjusted one
        figures = figures.partition(", p ")[0]
    return [*plain_row(name, figures), difference, Cell(adjusted)]


def _model_table(model: MixedModel) -> Table:
    terms = dict(zip((c.name for c in model.conditions[:1]), model.terms, strict=False))
    terms |= {term.name: term for term in model.terms[1:]}
    rows = []
    for condition in model.conditions:
        share = percentage(100 * condition.successes / condition.n)
        is_reference = condition.name == model.reference
        row = [
            Cell(condition.name, "reference" if is_reference else ""),
            Cell(share, f"{condition.successes:,} of {condition.n:,}"),
        ]
        if (term := terms.get(condition.name)) and term.p is not None:
            row += plain_row(fixed(term.estimate), fixed(term.se), fixed(term.z), p_value(term.p))
            ratio = Cell(
                fixed(term.odds_ratio), interval(term.odds_ratio_low, term.odds_ratio_high)
            )
            row.append(Cell(NONE) if is_reference else ratio)
        else:
            row += plain_row(*[NONE] * 5)
        rows.append(row)
    note = (
        "For the reference, b is the intercept; for the others, the log odds ratio against it, "
        "with Wald’s test and 95% interval. A dash means that no finite estimate exists."
    )
    columns = ["Condition", "Points", "b", "SE", "z", "p", "OR"]
    return Table("Mixed-effects logistic regression", columns, rows, note)
