"""An experiment's tables and sentences: for its page, for the report and to export."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any, BinaryIO, NamedTuple

from django.http import FileResponse

from runs.models.experiments import MODIFICATION, OPTIONS, SLOTS
from scoring.results.blocks import (
    NONE,
    Cell,
    Paragraph,
    ShownTable,
    fixed,
    interval,
    percentage,
    plain_row,
)
from scoring.results.experiments.analysis import (
    Analysis,
    Contrast,
    GroupResult,
    analyse,
    cautions,
    named,
    questions_of,
)
from scoring.results.experiments.figures import accuracy_chart, heat_map
from scoring.results.exports import filename
from scoring.results.figures import Chart
from scoring.results.groups import Split
from scoring.results.mixed_models import model_cautions, model_reason
from scoring.results.snapshots import Scope
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.stats.apa import number, p_phrase, p_value
from tomlab.stats.comparisons import ALPHA
from tomlab.stats.sentences import mixed_model_sentences
from tomlab.tables import FORMATS, write_table
from tomlab.web.downloads import attachment

Row = tuple[object, ...]


def accuracy_table(analysis: Analysis, result: GroupResult) -> ShownTable:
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
    return ShownTable(f"Accuracy by modification: {result.group.name}", columns, rows, note)


def model_table(result: GroupResult) -> ShownTable:
    note = (
        f"A logistic regression for each modification against {result.reference}. "
        f"{model_reason(published=result.published, story='scenario')} "
        "An odds ratio (OR, with its 95% interval) above 1 means that the "
        "modification helps. Holm’s p allows for all the comparisons in this table, and is marked "
        "where it is below .05. A singular fit is one that found no variance between scenarios."
    )
    statistic = "z" if result.published else "t"
    columns = ["Modification", "Scenarios", "b", "SE", statistic, "p", "Holm’s p", "OR"]
    title = f"Each modification against {result.reference}: {result.group.name}"
    return ShownTable(title, columns, [_model_row(contrast) for contrast in result.contrasts], note)


def _model_row(contrast: Contrast) -> list[Cell]:
    name, (model, _), term, p_holm, _ = contrast
    if term.p is None or p_holm is None:
        return [Cell(name, "no estimate"), *plain_row(str(model.groups), *[NONE] * 6)]
    verdict = "helps" if (term.estimate or 0) > 0 else "harms"
    return [
        Cell(name, "" if model.random_sd else "singular fit"),
        *plain_row(str(model.groups), fixed(term.estimate), fixed(term.se), fixed(term.z)),
        Cell(p_value(term.p)),
        Cell(p_value(p_holm), verdict if p_holm < ALPHA else ""),
        Cell(fixed(term.odds_ratio), interval(term.odds_ratio_low, term.odds_ratio_high)),
    ]


def obstacle(contrast: Contrast) -> str:
    """Why the model has no estimate, and the test that needs none."""
    if not (paired := contrast.across_scenarios):
        return contrast.term.undefined
    f = paired.figures
    return (
        f"{contrast.term.undefined} Across scenarios, accuracy differed by "
        f"{number(f['difference'], 1)} percentage points, paired t({f['df']}) = {number(f['t'])}, "
        f"unadjusted {p_phrase(f['p'])}."
    )


def sentences(result: GroupResult) -> Iterator[Paragraph]:
    for contrast in result.contrasts:
        name, (model, _), _, p_holm, _ = contrast
        if p_holm is None:
            yield Paragraph(f"No estimate for {name}: {obstacle(contrast)}")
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
        for warning in model_cautions(contrast.fit.model):
            hint = ""
            if "quadrature" in warning:  # this page cannot fit again
                hint = " The command mixed-model can, from the samples."
            names.setdefault(warning + hint, []).append(contrast.modification)
    return [f"For {named(own)}: {warning}" for warning, own in names.items()]


class ResultTable(NamedTuple):
    description: str
    columns: tuple[str, ...]
    rows: Callable[[Analysis, GroupResult], Iterator[Row]]


def _accuracy(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for name, one in result.accuracies.items():
        counts = one.right, one.n, one.share, *one.interval, analysis.chance
        yield name, *counts, one.solved, len(one.by_scenario)


def _scenarios(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for name, one in result.accuracies.items():
        for scenario, (right, n) in one.by_scenario.items():
            yield name, scenario, right, n, right / n


def _models(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for contrast in result.contrasts:
        name, (model, _), term, p_holm, _ = contrast
        yield (
            name,
            result.reference,
            model.n,
            model.groups,
            term.estimate,
            term.se,
            term.z,
            term.p,
            p_holm,
            term.odds_ratio,
            term.odds_ratio_low,
            term.odds_ratio_high,
            model.random_sd,
            obstacle(contrast) or " ".join(model_cautions(model)),
            model.df,
        )


def _samples(analysis: Analysis, result: GroupResult) -> Iterator[Row]:
    for sample in result.samples:
        sitting, item, reply, is_right = sample
        yield (
            sample.modification,
            sample.scenario,
            item.tags[SLOTS],
            item.tags[OPTIONS],
            sitting.run,
            sitting.label,
            reply.text,
            reply.status,
            None if is_right is None else int(is_right),
        )


TABLES = {
    "accuracy": ResultTable(
        "A row per modification: accuracy, its interval, and scenarios solved.",
        ("modification", "right", "n", "accuracy", "low", "high", "chance", "solved", "scenarios"),
        _accuracy,
    ),
    "scenarios": ResultTable(
        "The heat map’s numbers.",
        ("modification", "scenario", "right", "n", "accuracy"),
        _scenarios,
    ),
    "models": ResultTable(
        "The comparisons: a mixed model for each modification against the reference.",
        (
            "modification",
            "reference",
            "n",
            "scenarios",
            "estimate",
            "se",
            "z",
            "p",
            "p_holm",
            "odds_ratio",
            "odds_ratio_low",
            "odds_ratio_high",
            "scenario_sd",
            "note",
            "df",
        ),
        _models,
    ),
    "samples": ResultTable(
        "Every answer with its score, to fit models of your own.",
        (
            "modification",
            "scenario",
            "slots",
            "option_order",
            "run",
            "sitting",
            "response",
            "status",
            "correct",
        ),
        _samples,
    ),
}


def records(analysis: Analysis, name: str) -> list[dict[str, Any]]:
    columns, rows = _table(analysis, name)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def download(
    scope: Scope, analysis: Analysis, name: str, *, format: str, by: Actor
) -> FileResponse:
    columns, rows = _table(analysis, name)

    def write(out: BinaryIO) -> None:
        write_table(columns, rows, format=format, out=out, name=name)
        record(by, "exported a table", scope.study, table=f"experiment {name}", format=format)

    saved_as = filename(scope, f"{name}.{format}")
    return attachment(write, filename=saved_as, content_type=FORMATS.get(format, ""))


def _table(analysis: Analysis, name: str) -> tuple[tuple[str, ...], Iterator[Row]]:
    if name not in TABLES:
        raise InputError(f'There is no table "{name}". The tables are: {", ".join(TABLES)}.')
    rows = (
        (result.group.name, analysis.question, *row)
        for result in analysis.groups
        for row in TABLES[name].rows(analysis, result)
    )
    return ("group", "question_id", *TABLES[name].columns), rows


def result_blocks(split: Split, method: str) -> Iterator[Paragraph | ShownTable | Chart]:
    questions = questions_of(split.dataset)
    for question in questions:
        analysis = analyse(split, question, method=method)
        if len(questions) > 1:
            yield Paragraph(f"What follows is for the question “{question}”.")
        if not analysis.scored:
            yield Paragraph("No answer is scored yet, so there are no accuracies to report.")
        if chart := accuracy_chart(analysis):
            yield chart
        for result in analysis.scored:
            yield accuracy_table(analysis, result)
            if result.contrasts:
                said = " ".join(sentence.text for sentence in sentences(result))
                yield Paragraph(f"For {result.group.name}: {said}")
                yield model_table(result)
            for caution in (*cautions(analysis, result), *model_warnings(result)):
                yield Paragraph(f"Caution: {caution}")
            yield heat_map(analysis, result)
