"""The analyses by name, how one is run on a study's tests, and which of them a report holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from django.db import transaction

from scoring.models import SavedComparison
from scoring.results.analyses import chance, correlations, generality, people, reliability, tags
from scoring.results.analyses.cohorts import Cohort, Conclusion, against_people, cohorts_of
from scoring.results.comparisons import keep_design, omissions
from scoring.results.dataset import Dataset
from scoring.results.designs import AS_PUBLISHED, AnalysedSample, Design
from scoring.results.groups import split_of
from scoring.results.mixed_models import model_reason
from scoring.results.snapshots import Account, Scope
from tomlab.errors import InputError
from tomlab.labs.audit import Actor


class ResearchQuestion(NamedTuple):
    question: str
    heading: str  # in the report
    conclude: Callable[[Sequence[list[Cohort]], Design], Conclusion]
    procedure: str  # for a plan, which is written before the data choose a test
    options: tuple[str, ...] = ()  # the fields of a design that only it takes
    is_slow: bool = False


_ALSO_ACROSS_STORIES = (
    "The same is asked across stories, by a paired t test. Holm’s correction covers all models "
    "and tests."
)
ANALYSES = {
    "people": ResearchQuestion(
        "Is each model different from people?",
        "Models and people",
        people.differences,
        "Each model against the people who share its conditions, in percent of the maximum: "
        "Welch’s t test if every group of the test passes Shapiro-Wilk, or if a model has three "
        "repetitions or more for every four people and less spread than they; otherwise "
        f"Mann-Whitney; and a one-case t test for a single observation. {_ALSO_ACROSS_STORIES}",
    ),
    "equivalence": ResearchQuestion(
        "Is it as good as people?",
        "Equivalence with people",
        people.equivalences,
        f"Two one-sided t tests of each model against people. {_ALSO_ACROSS_STORIES}",
        ("margin",),
    ),
    "chance": ResearchQuestion(
        "Is it above chance?",
        "Against chance",
        chance.guessing,
        "Each group’s accuracy against the guessing rate, on questions with options, allowing for "
        "both stories and respondents, with Holm’s correction.",
    ),
    "tags": ResearchQuestion(
        "Does the kind of story matter?",
        "Kinds of story",
        tags.kinds_of_story,
        "ANOVA with the tags within respondents and the group between them: type III, with "
        "Greenhouse-Geisser and Holm’s corrections.",
        ("tags",),
    ),
    "generality": ResearchQuestion(
        "Does it hold beyond these stories and people?",
        "Beyond these stories and people",
        generality.mixed_models,
        f"Mixed-effects logistic regression of each test. {model_reason(published=False)}",
        is_slow=True,
    ),
    "reliability": ResearchQuestion(
        "Is the test any good?",
        "Reliability",
        reliability.alphas,
        "Cronbach’s alpha within each group (of people, unless sources are named), with each "
        "item’s difficulty and its correlation with the rest.",
    ),
    "correlations": ResearchQuestion(
        "Do the tests go together, and do models fail where people do?",
        "Correlations",
        correlations.correlations,
        "Totals and attributes within each source of people, by Pearson’s r if all pass "
        "Shapiro-Wilk and otherwise Spearman’s ρ; item profiles by ρ; with Holm’s correction.",
        ("attributes",),
    ),
}
_OF_EVERY_ANALYSIS = ("analysis", "scale", "by", "sources", "repetitions")


def question_of(design: Design) -> ResearchQuestion:
    if design.analysis not in ANALYSES:
        raise InputError(
            f'There is no analysis "{design.analysis}". Choose: {", ".join(ANALYSES)}.'
        )
    question = ANALYSES[design.analysis]
    given = design.model_dump(exclude_defaults=True)
    if others := [name for name in given if name not in (*_OF_EVERY_ANALYSIS, *question.options)]:
        raise InputError(f'{others[0]}: the analysis "{design.analysis}" does not take this.')
    return question


def conclude(datasets: Sequence[Dataset], design: Design) -> Conclusion:
    """Holm's correction runs over all these tests. One that the design does not fit is left out."""
    question, tests, problems, notes = question_of(design), [], [], []
    sources = {sitting.source for dataset in datasets for sitting in dataset.all_sittings}
    if unknown := set(design.sources) - sources:
        raise InputError(f'There is no source "{min(unknown)}".')
    for dataset in datasets:
        try:
            sample = AnalysedSample(split_of(dataset, design.scale, design.by), design)
        except InputError as error:
            problems += error.problems
            continue
        if cohorts := cohorts_of(sample):
            tests.append(cohorts)
        notes += [f"In “{dataset.name}”: {text}" for text in omissions(sample)]
    if problems and not tests:
        raise InputError(*problems)
    conclusion = question.conclude(tests, design)
    conclusion.warnings[:0] = [*problems, *notes]
    conclusion.tables = [table for table in conclusion.tables if table.rows]
    return conclusion


def standard_designs(dataset: Dataset) -> list[Design]:
    """What a report asks of a test unless told otherwise.

    An experiment has analyses of its own, and what the first version froze keeps its contents.
    """
    if dataset.has_symmetric_intervals:
        return []
    names = ["people"] if dataset.modifications else [n for n in ANALYSES if n != "equivalence"]
    return [Design(analysis=name) for name in names]


def compares_with_people(dataset: Dataset) -> bool:
    """Whether that is the report's standard comparison, rather than all groups with each other."""
    cohorts = cohorts_of(AnalysedSample(split_of(dataset), Design()))
    return bool(standard_designs(dataset)) and any(against_people(cohorts))


def reported_designs(dataset: Dataset, saved: Sequence[Design]) -> list[Design]:
    """A saved analysis takes the place of the standard one on the same scale."""
    own = [design for design in saved if design.analysis in ANALYSES]
    replaced = {(design.analysis, design.scale) for design in own}
    return [d for d in standard_designs(dataset) if (d.analysis, d.scale) not in replaced] + own


def conclusions_of(
    tests: Sequence[tuple[Dataset, Account]],
) -> Iterator[tuple[Design, bool, Conclusion | None]]:
    """For a report, each with whether it was planned. Tests that share both are one family.

    A saved design that no longer fits the data has no conclusion.
    """
    families = defaultdict(list)
    for dataset, account in tests:
        for design in reported_designs(dataset, account.designs):
            families[design, design in account.planned].append(dataset)
    order = list(ANALYSES)
    for design, is_planned in sorted(
        families, key=lambda f: (not f[1], order.index(f[0].analysis))
    ):
        try:
            yield design, is_planned, conclude(families[design, is_planned], design)
        except InputError:
            if any(design in account.designs for _, account in tests):
                yield design, is_planned, None


def save_analysis(scope: Scope, design: Design, *, by: Actor) -> list[SavedComparison]:
    """For each of the scope's tests that has its scale, so that they are reported together."""
    results = [one for one in scope.results(by=by) if one.dataset.all_sittings]
    if design != AS_PUBLISHED:
        conclude([one.dataset for one in results], design)
    elif not (results := [one for one in results if one.dataset.modifications]):
        raise InputError("That choice is for an experiment with responses.")
    tests = [one.test for one in results if one.test and design.scale in one.dataset.scales]
    with transaction.atomic():
        return [keep_design(test, design, by=by) for test in tests]
