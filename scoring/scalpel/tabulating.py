"""An experiment's tables and sentences, for the page and the report."""

from collections.abc import Iterator
from itertools import permutations

from runs.variants.templates import MODIFICATION
from scoring.results.analysis.blocks import (
    NONE,
    Cell,
    Paragraph,
    Table,
    fixed,
    interval,
    percentage,
    plain_row,
)
from scoring.scalpel.analysing import Analysis, Contrast, GroupResult
from scoring.scalpel.cautioning import named
from tomlab.stats.apa import number, p_phrase, p_value
from tomlab.stats.proposing import ALPHA
from tomlab.stats.sentences import mixed_model_sentences
from tomlab.web.tags import counted


def accuracy_table(analysis: Analysis, result: GroupResult) -> Table:
    rows = []
    for name, one in result.accuracies.items():
        low, high = (number(100 * end, 1) for end in one.interval)
        behind = analysis.split.query(result.group, tag=MODIFICATION, value=name)
        rows.append(
            [
                Cell(name, analysis.dataset.modifications.get(name, "")),
                Cell(percentage(100 * one.share), query=behind),
                *plain_row(f"[{low}, {high}]", f"{one.right:,} of {one.n:,}"),
                Cell(f"{one.solved:,} of {len(one.by_scenario):,}"),
            ]
        )
    note = (
        "The interval is Wilson’s. It takes the answers as independent, so it holds for these "
        "scenarios and may be too narrow for others like them. A scenario is solved if every "
        "answer to it is right."
    )
    if analysis.chance:
        note += f" Guessing gives {percentage(100 * analysis.chance)}."
    columns = ["Modification", "Accuracy", "95% interval", "Right", "Scenarios solved"]
    return Table(f"Accuracy by modification: {result.group.name}", columns, rows, note)


def model_table(result: GroupResult) -> Table:
    note = (
        f"A logistic regression for each modification against {result.reference}, with a random "
        "intercept per scenario. An odds ratio (OR, with its 95% interval) above 1 means that the "
        "modification helps. Holm’s p allows for all the comparisons in this table, and is marked "
        "where it is below .05."
    )
    columns = ["Modification", "Scenarios", "b", "SE", "z", "p", "Holm’s p", "OR"]
    title = f"Each modification against {result.reference}: {result.group.name}"
    return Table(title, columns, [_model_row(contrast) for contrast in result.contrasts], note)


def _model_row(contrast: Contrast) -> list[Cell]:
    name, model, term, p_holm = contrast
    if term.p is None or p_holm is None:
        return [Cell(name, "no estimate"), *plain_row(str(model.groups), *[NONE] * 6)]
    verdict = ("helps" if (term.estimate or 0) > 0 else "harms") * (p_holm < ALPHA)
    return [
        Cell(name, "singular fit" * model.singular),
        *plain_row(str(model.groups), fixed(term.estimate), fixed(term.se), fixed(term.z)),
        Cell(p_value(term.p)),
        Cell(p_value(p_holm), verdict),
        Cell(fixed(term.odds_ratio), interval(term.odds_ratio_low, term.odds_ratio_high)),
    ]


def sentences(result: GroupResult) -> Iterator[Paragraph]:
    for name, model, term, p_holm in result.contrasts:
        if term.undefined or p_holm is None:
            yield Paragraph(f"No estimate for {name}: {term.undefined}")
            continue
        own, reference = result.accuracies[name], result.accuracies[result.reference]
        shares = (
            percentage(100 * a.shared_with(b).share) for a, b in permutations((own, reference))
        )
        shared = counted(model.groups, "scenario")
        text = f"Over {shared}, {next(shares)} of answers were right in {name} and {next(shares)} "
        text += f"in {result.reference}. {mixed_model_sentences(model)[1]}"
        if len(result.contrasts) > 1:
            text += f" With Holm’s correction, {p_phrase(p_holm)}."
        yield Paragraph(text)


def model_warnings(result: GroupResult) -> list[str]:
    names: dict[str, list[str]] = {}
    for contrast in result.contrasts:
        for warning in contrast.model.warnings:
            # This page cannot fit again; the command can.
            hint = " The command mixed-model can, from the samples." * ("quadrature" in warning)
            names.setdefault(warning + hint, []).append(contrast.modification)
    return [f"For {named(own)}: {warning}" for warning, own in names.items()]
