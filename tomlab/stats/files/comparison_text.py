"""What `tomlab compare` prints."""

from collections.abc import Iterator

from tomlab.stats.anova import GamesHowell
from tomlab.stats.apa import bounded, listed, p_phrase
from tomlab.stats.assumptions import ShapiroWilk
from tomlab.stats.comparing import Comparison, Pair
from tomlab.stats.files.layout import columns, counted, figure, interval, paragraph
from tomlab.stats.proposing import TEST_NAMES
from tomlab.stats.sentences import comparison_sentences, rank_notes, statistic_text
from tomlab.stats.t_tests import TTest
from tomlab.stats.undefined import Undefined

_NAMES = TEST_NAMES | {
    "two_way_anova": "Two-way ANOVA (type III, sum contrasts)",
    "two_way_anova_type_2": "Two-way ANOVA (type II)",
    "welch_anova": "Welch's ANOVA",
    "games_howell": "Games-Howell comparisons",
}


def comparison_lines(comparison: Comparison, *, test: str | None = None) -> Iterator[str]:
    rows = sum(group.summary.n for group in comparison.groups)
    yield f"{comparison.outcome} by {listed(comparison.factors)}"
    yield f"Unit of analysis: one row of the file ({counted(rows, 'row')})."
    if comparison.missing:
        yield f"Left out for having no value: {counted(comparison.missing, 'row')}."
    yield from ("", *_group_lines(comparison))
    yield from ("", f"Proposed: {comparison.proposal.name}")
    yield paragraph(comparison.proposal.reason, "  ")
    if test or comparison.proposal.test:
        sentences = comparison_sentences(comparison, test)
        yield from ("", "For a paper", *(f"  {sentence}" for sentence in sentences))
    for warning in comparison.warnings:
        yield from ("", paragraph(f"Warning: {warning}"))
    yield from ("", "Assumptions", *_assumption_lines(comparison))
    yield from _overall_lines(comparison)
    for key in dict.fromkeys(key for pair in comparison.pairs for key in pair.tests):
        pairs = [pair for pair in comparison.pairs if key in pair.tests]
        yield from ("", _NAMES[key])
        for pair in pairs:
            yield f"  {pair.x} - {pair.y}: {_pair_text(pair, key, adjusted=len(pairs) > 1)}"
        yield from (paragraph(note, "  ") for note in rank_notes(comparison, key))


def _group_lines(comparison: Comparison) -> list[str]:
    rows = [["", "n", "mean", "SD", "median", "min", "max", "95% interval"]]
    for group in comparison.groups:
        s = group.summary
        figures = (figure(value, 2) for value in (s.mean, s.sd, s.median, s.minimum, s.maximum))
        rows.append([group.name, f"{s.n:,}", *figures, interval(s.low, s.high, 2)])
    return columns(rows)


def _assumption_lines(comparison: Comparison) -> list[str]:
    rows = [[f"Shapiro-Wilk, {g.name}", _normality(g.shapiro_wilk)] for g in comparison.groups]
    rows.append(["Shapiro-Wilk, residuals", _normality(comparison.shapiro_wilk_residuals)])
    for centre, result in (("medians", comparison.levene), ("means", comparison.levene_mean)):
        rows.append([f"Levene, around {centre}", statistic_text(result).partition(", η²")[0]])
    return columns(rows, left=2)


def _normality(check: ShapiroWilk | Undefined) -> str:
    if isinstance(check, Undefined):
        return statistic_text(check)
    return f"W = {bounded(check.w, 3)}, {p_phrase(check.p)}"


def _overall_lines(comparison: Comparison) -> Iterator[str]:
    is_balanced = len({group.summary.n for group in comparison.groups}) == 1
    for key, result in comparison.overall.items():
        if key == "two_way_anova_type_2" and (is_balanced or isinstance(result, Undefined)):
            continue
        yield from ("", _NAMES[key])
        if isinstance(result, list):
            yield from columns(([effect.term, statistic_text(effect)] for effect in result), left=2)
        else:
            yield f"  {statistic_text(result)}"


def _pair_text(pair: Pair, key: str, *, adjusted: bool) -> str:
    result = pair.tests[key]
    text = statistic_text(result)
    if adjusted and key in pair.p_holm:
        text += f", Holm {p_phrase(pair.p_holm[key])}"
    if isinstance(result, TTest | GamesHowell):
        return f"{figure(result.difference, 2)} {interval(result.low, result.high, 2)}, {text}"
    return text
