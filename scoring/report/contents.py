"""What a report holds, in order; and that as one HTML file that needs nothing else."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils import timezone

from scoring.report.chapters import Chapter
from scoring.report.methods.experiments import design_blocks
from scoring.report.methods.plan import plan_mark, plan_paragraphs
from scoring.results import descriptives
from scoring.results.analyses.catalogue import ANALYSES, compares_with_people, conclusions_of
from scoring.results.analyses.cohorts import Conclusion
from scoring.results.blocks import (
    NONE,
    Cell,
    Paragraph,
    ShownTable,
    fixed,
    lowered,
    percentage,
    plain_row,
    short,
    span,
)
from scoring.results.comparisons import Finding, find, finding_tables
from scoring.results.dataset import Dataset
from scoring.results.descriptives import count_blocks
from scoring.results.designs import BY_MODIFICATION, Design, reported_method
from scoring.results.experiments.tables import result_blocks
from scoring.results.figures import Chart, charts_of, study_charts
from scoring.results.flow import flow_table
from scoring.results.groups import Split, Tally, split_of, tags_naming_stories, tags_of, tallies
from scoring.results.snapshots import Reliability, Scope
from tomlab.core.text import day
from tomlab.errors import InputError
from tomlab.stats.agreement import Kappa
from tomlab.stats.apa import bounded, listed
from tomlab.stats.sentences import kappa_bounds

_MOST_COLUMNS, _MOST_COLUMNS_OF_GROUPS = 7, 6
_MOST_GROUPS_IN_A_SENTENCE = 8
_FEWEST_FOR_A_BOX = 5


class Heading(NamedTuple):
    text: str
    level: int


# Each design, whether it was planned, and its conclusion if it still fits the data.
Concluded = list[tuple[Design, bool, Conclusion | None]]
_Content = Heading | Paragraph | ShownTable | Chart
_KINDS = {Heading: "heading", Paragraph: "paragraph", ShownTable: "table", Chart: "chart"}


class Block(NamedTuple):
    kind: str
    number: int  # among those of its kind
    content: _Content


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    blocks: list[Block]

    @property
    def charts(self) -> dict[int, Chart]:
        """By their number."""
        return {number: chart for _, number, chart in self.blocks if isinstance(chart, Chart)}


def analyses_of(chapters: Sequence[Chapter]) -> Concluded:
    return list(conclusions_of([(one.dataset, one.account) for one in chapters]))


def compose(scope: Scope, chapters: Sequence[Chapter], analyses: Concluded | None = None) -> Report:
    """Pass the chapters' analyses if you have them."""
    analyses = analyses_of(chapters) if analyses is None else analyses
    said = plan_paragraphs(chapters[0].account.plan, [one.dataset.name for one in chapters])
    contents: list[_Content] = [Heading("Analysis plan", 1), *map(Paragraph, said)]
    if overview := study_charts([chapter.dataset for chapter in chapters]):
        contents += [Heading("Overview", 1), *overview]
    for chapter in chapters:
        contents += _of_test(chapter)
    contents += _analyses(chapters, analyses, sum(isinstance(one, ShownTable) for one in contents))
    counts: Counter[str] = Counter()
    blocks = []
    for content in contents:
        kind = _KINDS[type(content)]
        counts[kind] += 1
        blocks.append(Block(kind, counts[kind], content))
    if frozen := scope.snapshot:
        subtitle = f"Results frozen as “{frozen}” on {day(timezone.localdate(frozen.at))}"
    else:
        subtitle = f"Results as of {day(timezone.localdate())}"
    return Report(scope.study.name, subtitle, blocks)


def findings_of(chapter: Chapter) -> Iterator[Finding | Design]:
    """The saved comparisons or, unless models are compared with people, the proposed one.

    A design alone no longer fits the data.
    """
    saved = [design for design in chapter.account.designs if not design.analysis]
    for design in saved or ([] if compares_with_people(chapter.dataset) else [Design()]):
        try:
            yield find(chapter.dataset, design)
        except InputError:
            if saved:
                yield design


def _of_test(chapter: Chapter) -> Iterator[_Content]:
    split = split_of(chapter.dataset)
    yield from (Heading(chapter.dataset.name, 1), Heading("Method", 2))
    yield from map(Paragraph, chapter.methods)
    method = reported_method(chapter.account.designs)
    yield from design_blocks(chapter.dataset, method)
    if flow := flow_table(chapter.dataset):
        yield from flow.in_parts(_MOST_COLUMNS_OF_GROUPS)
    if chapter.account.reliabilities:
        yield _agreement_table(chapter.account.reliabilities, chapter.dataset)
    plan, planned = chapter.account.plan, chapter.account.planned
    if chapter.dataset.modifications:
        is_planned = any(design.analysis == BY_MODIFICATION.analysis for design in planned)
        yield Heading(f"Results ({plan_mark(plan, is_planned=is_planned)})", 2)
    else:
        yield Heading("Results", 2)
    yield from count_blocks(chapter.dataset)
    yield from (
        result_blocks(split, method) if chapter.dataset.modifications else _descriptives(split)
    )
    for number, finding in enumerate(findings_of(chapter), 1):
        design = finding if isinstance(finding, Design) else finding.sample.design
        yield from _comparison(
            number, finding, split, plan_mark(plan, is_planned=design in planned)
        )


def _analyses(chapters: Sequence[Chapter], found: Concluded, tables: int) -> Iterator[_Content]:
    """`tables` says how many come before."""
    if found:
        yield Heading("Statistical analyses", 1)
    for design, is_planned, conclusion in found:
        heading = ANALYSES[design.analysis].heading
        heading += f" ({design.choices})" if design.choices else ""
        mark = plan_mark(chapters[0].account.plan, is_planned=is_planned)
        yield Heading(f"{heading}: {mark}", 2)
        if conclusion is None:
            yield Paragraph("This analysis no longer fits the data. Its page in tomlab says why.")
            continue
        parts = [part for table in conclusion.tables for part in table.in_parts(_MOST_COLUMNS)]
        sentences = list(conclusion.sentences)
        if parts:
            numbers = span(tables + 1, tables := tables + len(parts))
            sentences.append(f"See {'Tables' if len(parts) > 1 else 'Table'} {numbers}.")
        yield from map(Paragraph, filter(None, [conclusion.method, " ".join(sentences)]))
        yield from (Paragraph(f"Caution: {warning}") for warning in conclusion.warnings)
        yield from parts


def _descriptives(split: Split) -> Iterator[_Content]:
    found = [tally for tally in tallies(split) if tally.complete]
    if not found:
        yield Paragraph("No sitting is complete yet, so there are no totals to report.")
        return
    if len(found) <= _MOST_GROUPS_IN_A_SENTENCE:
        scale = lowered(split.scale.label)
        yield Paragraph(f"On the scale “{scale}”, {listed([_scored(t) for t in found])}.")
    charts = {chart.name: chart for chart in charts_of(split)}
    if max(len(tally.complete) for tally in found) < _FEWEST_FOR_A_BOX:
        charts.pop("boxes", None)

    def drawn(*names: str) -> list[_Content]:
        return [charts[name] for name in names if name in charts]

    def printed(*tables: ShownTable | None, most: int = _MOST_COLUMNS_OF_GROUPS) -> list[_Content]:
        return [part for table in tables if table and table.rows for part in table.in_parts(most)]

    yield from printed(descriptives.summary_table(split), most=_MOST_COLUMNS)
    yield from drawn("dots", "boxes", "means")
    yield from printed(descriptives.norm_table(split), descriptives.scales_table(split))
    in_the_story_table = tags_naming_stories(split)
    for number, tag in enumerate(tags_of(split), 1):
        if tag not in in_the_story_table:
            yield from printed(descriptives.tag_table(split, tag)) + drawn(f"tag-{number}")
    yield from printed(descriptives.marker_table(split)) + drawn("markers")
    yield from printed(descriptives.story_table(split)) + drawn("stories", "profiles")
    yield from printed(descriptives.consistency_table(split))


def _scored(tally: Tally) -> str:
    points, share = tally.points, percentage(tally.percent.mean)
    if points.n == 1:
        return f"{tally.group.name} reached {share} ({short(points.mean)} points, n = 1)"
    figures = f"M = {fixed(points.mean)}, SD = {fixed(points.sd)}, n = {points.n:,}"
    return f"{tally.group.name} reached {share} ({figures})"


def _comparison(
    number: int, finding: Finding | Design, main: Split, mark: str
) -> Iterator[_Content]:
    if isinstance(finding, Design):
        # Its own message could quote a participant's id.
        by = listed(finding.by) or "source"
        yield Heading(f"Comparison {number}: {finding.scale} by {by} ({mark})", 2)
        yield Paragraph("This comparison no longer fits the data. Its page in tomlab says why.")
        return
    yield Heading(f"Comparison {number}: {lowered(finding.title)} ({mark})", 2)
    yield Paragraph(f"{finding.unit} {finding.reason}")
    if finding.sentences:
        yield Paragraph(" ".join([*finding.sentences, finding.generality]).strip())
    yield from (Paragraph(f"Caution: {warning}") for warning in finding.warnings)
    yield from finding_tables(finding)
    split = finding.sample.split
    if (split.scale, split.by) != (main.scale, main.by):
        yield from islice(charts_of(finding.sample.shown), 1)


def _agreement_table(reliabilities: list[Reliability], dataset: Dataset) -> ShownTable:
    def cell(kappa: Kappa) -> Cell:
        if kappa.value is None:
            return Cell("undefined")
        return Cell(bounded(kappa.value), kappa_bounds(kappa))

    weights = list(dict.fromkeys(name for found in reliabilities for name in found.weighted))
    rows = [
        [
            *plain_row(
                f"{found.label}, control questions" if found.controls else found.label,
                f"{found.kappa.n:,}",
            ),
            Cell(percentage(100 * (found.kappa.agreement or 0))),
            *map(cell, (found.reported, found.by_response)),
            *(cell(found.weighted[w]) if w in found.weighted else Cell(NONE) for w in weights),
        ]
        for found in reliabilities
    ]
    columns = ["Criterion", "n", "Rated alike", "κ", "κ by response", *(f"κ, {w}" for w in weights)]
    note = (
        "Cohen’s κ with its 95% interval, from n pairs of ratings, before any difference was "
        "settled. “By response” counts an answer as often as it was given. κ is undefined if all "
        "ratings are the same"
    )
    if dataset.has_symmetric_intervals:
        note += ", and has no interval if the raters never differed or one of them never varied."
        by_card = (
            " The interval of κ is bootstrapped by card where enough cards differ; otherwise, and "
            "in the other columns, it takes a card’s answers as independent."
        )
    else:
        note += (
            ". Intervals are percentiles of a Dirichlet posterior, in which each cell of the "
            "raters’ table has its count plus 1/q² for q levels."
        )
        by_card = " Except by response, they weight whole cards (Bayesian bootstrap)."
    if dataset.scheme.card == "story":
        note += by_card
    return ShownTable("Agreement between raters", columns, rows, note)


def report_html(report: Report) -> bytes:
    blocks = [
        (
            block,
            b64encode(block.content.file("svg")).decode()
            if isinstance(block.content, Chart)
            else "",
        )
        for block in report.blocks
    ]
    return render_to_string("report/report.html", {"report": report, "blocks": blocks}).encode()
