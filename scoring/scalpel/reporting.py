"""An experiment's part of the report."""

from collections.abc import Iterator

from runs.variants.templates import OPTIONS, SCENARIO, SLOTS
from scoring.results.analysis.blocks import NONE, Paragraph, Table, plain_row
from scoring.results.analysis.grouping import Split
from scoring.results.dataset import Dataset
from scoring.results.figures.charts import Chart
from scoring.scalpel import tabulating
from scoring.scalpel.analysing import analyse, modifications_of, questions_of
from scoring.scalpel.cautioning import cautions
from scoring.scalpel.charts import accuracy_chart, heat_map
from tomlab.stats.apa import listed
from tomlab.web.tags import counted


def design_blocks(dataset: Dataset) -> Iterator[Paragraph | Table]:
    """For the Method section. Nothing, for a test that is no experiment."""
    if not (dataset.modifications and dataset.items):
        return
    scenarios, fillings, orders = (
        len({item.tags[tag] for item in dataset.items.values()})
        for tag in (SCENARIO, SLOTS, OPTIONS)
    )
    names = modifications_of(dataset)[1:]
    balanced = ["the values of two slots"] * (fillings > 1) + ["the options’ order"] * (orders > 1)
    text = (
        f"The stories were versions of {counted(scenarios, 'scenario')}, in the original and under "
        f"{counted(len(names), 'modification')}, following the SCALPEL method of Pi, "
        "Vadaparty, Bergen, and Jones."
    )
    if balanced:
        text += f" Versions were counterbalanced for {listed(balanced)}, with keys following."
    if any(sitting.method == "online" for sitting in dataset.sittings):
        text += " Each participant online saw one version of each scenario, assigned in balance."
    yield Paragraph(
        f"{text} Each modification was compared with the original, on the scenarios that both had, "
        "by a mixed-effects logistic regression (Laplace approximation) with a random intercept "
        "per scenario."
    )
    if rows := [plain_row(name, dataset.modifications.get(name) or NONE) for name in names]:
        yield Table("Modifications", ["Modification", "Hypothesis"], rows, left=2)


def result_blocks(split: Split) -> Iterator[Paragraph | Table | Chart]:
    questions = questions_of(split.dataset)
    for question in questions:
        analysis = analyse(split, question)
        if len(questions) > 1:
            yield Paragraph(f"What follows is for the question “{question}”.")
        if not analysis.scored:
            yield Paragraph("No answer is scored yet, so there are no accuracies to report.")
        if chart := accuracy_chart(analysis):
            yield chart
        for result in analysis.scored:
            yield tabulating.accuracy_table(analysis, result)
            if result.contrasts:
                said = " ".join(sentence.text for sentence in tabulating.sentences(result))
                yield Paragraph(f"For {result.group.name}: {said}")
                yield tabulating.model_table(result)
            for caution in (*cautions(analysis, result), *tabulating.model_warnings(result)):
                yield Paragraph(f"Caution: {caution}")
            yield heat_map(analysis, result)
