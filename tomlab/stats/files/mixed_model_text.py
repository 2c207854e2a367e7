"""What `tomlab mixed-model` prints."""

from collections.abc import Iterator

from tomlab.stats.apa import p_phrase, p_value
from tomlab.stats.files.layout import columns, counted, figure, interval, paragraph
from tomlab.stats.mixed_model import MixedModel, Term
from tomlab.stats.sentences import mixed_model_sentences


def mixed_model_lines(
    model: MixedModel, *, outcome: str, condition: str, group: str, missing: int
) -> Iterator[str]:
    yield f"Mixed-effects logistic regression: {outcome} ~ {condition} + (1 | {group})"
    yield (
        f"Unit of analysis: one row of the file ({counted(model.n, 'row')}, "
        f"{counted(model.groups, 'level')} of {group}). Reference: {model.reference}."
    )
    if missing:
        yield f"Left out for having no outcome: {counted(missing, 'row')}."
    rows = [
        [c.name, f"{c.n:,}", f"{c.successes:,}", f"{c.successes / c.n:.1%}"]
        for c in model.conditions
    ]
    yield from ("", *columns([[condition, "n", f"{outcome} = 1", "share"], *rows]), "")
    if model.undefined:
        yield paragraph(f"The model is undefined. {model.undefined}")
        return
    header = ["", "estimate", "SE", "z", "p", "odds ratio", "95% interval"]
    yield from columns([header, *map(_term_row, model.terms)])
    yield ""
    yield f"SD of the random intercept: {figure(model.random_sd, 4)}"
    yield f"Log-likelihood: {figure(model.log_likelihood, 4)}"
    if test := model.condition_test:
        yield (
            f"Likelihood-ratio test of {condition}: χ²({test.df}) = {figure(test.chi_squared, 2)}, "
            f"{p_phrase(test.p)}"
        )
    for warning in model.warnings:
        yield from ("", paragraph(f"Warning: {warning}"))
    sentences = mixed_model_sentences(model, outcome=f'"{outcome}"', group_name=group)
    yield from ("", "For a paper", *(f"  {sentence}" for sentence in sentences))


def _term_row(term: Term) -> list[str]:
    if term.p is None:
        return [term.name, "undefined (complete separation)"]
    return [
        term.name,
        figure(term.estimate, 4),
        figure(term.se, 4),
        figure(term.z, 2),
        p_value(term.p),
        figure(term.odds_ratio, 2),
        interval(term.odds_ratio_low, term.odds_ratio_high, 2),
    ]
