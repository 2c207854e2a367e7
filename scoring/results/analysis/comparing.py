"""Comparing a test's groups as a design says, and saying what was compared."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from runs.definitions.schemes import MAIN_SCALE
from scoring.results.analysis.blocks import Paragraph, lowered
from scoring.results.analysis.designs import MIXED_MODEL, Design, Sample
from scoring.results.analysis.grouping import default_factors, groups_of, split_of
from scoring.results.dataset import Dataset
from tomlab.errors import InputError
from tomlab.stats.apa import listed, number, p_phrase
from tomlab.stats.comparing import Comparison, compare
from tomlab.stats.mixed_model import MixedModel, fit_mixed_model
from tomlab.stats.proposing import ALPHA, TEST_NAMES
from tomlab.stats.sentences import (
    FOLLOW_UPS,
    comparison_sentences,
    mixed_model_sentences,
    rank_notes,
)
from tomlab.stats.undefined import Undefined
from tomlab.web.tags import counted

METHODS = {**TEST_NAMES, MIXED_MODEL: "Mixed-effects logistic regression"}
_MOST_PAIRS_IN_WORDS = 6


@dataclass(frozen=True)
class Finding:
    """It has a `comparison` or, for the mixed model, a `model`."""

    sample: Sample
    method: str  # "" if no test fits
    unit: str
    reason: str
    sentences: list[str]
    warnings: list[str]
    comparison: Comparison | None = None
    model: MixedModel | None = None

    @property
    def title(self) -> str:
        return f"{self.sample.split.scale.label} by {listed(self.sample.split.by)}"

    @property
    def method_name(self) -> str:
        return METHODS.get(self.method, "No test")

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [Paragraph(sentence) for sentence in self.sentences]


def find(dataset: Dataset, design: Design) -> Finding:
    if design.method and design.method not in METHODS:
        raise InputError(f'There is no test "{design.method}". Choose: {", ".join(METHODS)}.')
    if unknown := set(design.sources) - {sitting.source for sitting in dataset.all_sittings}:
        raise InputError(f'"{dataset.name}" has no source "{min(unknown)}".')
    sample = Sample(split_of(dataset, design.scale, design.by), design)
    if len({sample.levels(unit[0]) for unit in sample.units}) < 2:
        needed = "scored answers" if sample.needs_answers else "complete sittings"
        raise InputError(
            f"Fewer than two groups have {needed}, so there is nothing to compare. Choose other "
            "factors or more sources, or finish the scoring."
        )
    return _fit(sample) if design.method == MIXED_MODEL else _compare(sample)


def allows_mixed_model(sample: Sample) -> bool:
    """Whether each point of the scale is one outcome, won or lost."""
    scale = sample.split.scale
    return scale.reduce != "sum" or sample.split.dataset.criterion(scale).values == (0, 1)


def _compare(sample: Sample) -> Finding:
    design, scale = sample.design, sample.split.scale
    is_count = scale.reduce == "count" or sample.split.dataset.criterion(scale).marker
    label = "total" if scale.name == MAIN_SCALE else lowered(scale.label)
    outcome = f"the count of {label}" if is_count else f"the {label} score"
    comparison = compare(
        sample.observations,
        factors=sample.split.by,
        outcome=outcome + " (% of maximum)" * sample.in_percent,
        arbitrary_pairs=design.pairing == "sitting"
        and any(unit[0].kind != "people" or unit[0].method == "online" for unit in sample.units),
    )
    proposal, method = comparison.proposal, design.method or comparison.proposal.test
    if method and method not in comparison.tests:
        raise InputError(
            f"{METHODS[method]} does not apply to these groups and this pairing. Choose one of: "
            f"{'; '.join(METHODS[test] for test in comparison.tests)}."
        )
    reason = proposal.reason
    if method != proposal.test:
        reason = f"This test was chosen instead of the proposed one ({proposal.name}). {reason}"
    sentences = _sentences(comparison, method) if method else []
    warnings = [*_omissions(sample), *_dependence(sample), *map(_for_a_study, comparison.warnings)]
    if method == "one_case_t":
        warnings += _not_compared(sample)
    return Finding(sample, method, _unit(sample), reason, sentences, warnings, comparison)


def _sentences(comparison: Comparison, method: str) -> list[str]:
    sentences = comparison_sentences(comparison, method)
    opening = sentences[:1] if method in comparison.overall else []
    pairwise = FOLLOW_UPS.get(method, method)
    pairs = len(sentences) - len(opening) - len(rank_notes(comparison, pairwise))
    if len(opening) + pairs <= _MOST_PAIRS_IN_WORDS + 1:
        return sentences
    return [*opening, _pairs_in_short(comparison, pairwise)]


def _pairs_in_short(comparison: Comparison, test: str) -> str:
    ps = [
        pair.p_holm.get(test, result.p)
        for pair in comparison.pairs
        if (result := pair.tests.get(test)) and not isinstance(result, Undefined)
    ]
    if not ps:
        return "No pair of groups could be compared; the table of pairs says why."
    adjusted = " after Holm’s adjustment" * (sum(test in p.p_holm for p in comparison.pairs) > 1)
    return (
        f"Of {counted(len(ps), 'pair')} of groups tested, {sum(p < ALPHA for p in ps) or 'none'} "
        f"differed significantly in {comparison.outcome}{adjusted}; see the table of pairs."
    )


def _fit(sample: Sample) -> Finding:
    scale = sample.split.scale
    if not allows_mixed_model(sample):
        raise InputError(
            f'Logistic regression needs answers that are right or wrong, but "{scale.label}" adds '
            "up graded scores. Choose another test, or pair by story."
        )
    outcomes, conditions, stories = zip(*sample.outcomes(), strict=True)
    model = fit_mixed_model(
        outcomes, conditions, stories, reference=sample.design.reference or None
    )
    noun = "story of one sitting" if scale.reduce == "all right" else "answer"
    unit = f"The unit of analysis is one {noun} (N = {model.n:,})."
    if any(len(sittings) > 1 for sittings in sample.units):
        unit += " Of repetitions that count as one observation, the first is used."
    sentences = mixed_model_sentences(model, outcome=f"a point on the scale “{scale.label}”")
    if test := model.condition_test:
        sentences.append(
            f"A likelihood-ratio test of all conditions together gave χ²({test.df}) = "
            f"{number(test.chi_squared)}, {p_phrase(test.p)}."
        )
    warnings = [*_omissions(sample), *model.warnings]
    if any(sittings[0].kind == "people" for sittings in sample.units):
        warnings.append(
            "The model has no intercept per participant: it takes one person’s answers as "
            "independent, which makes p too small if people differ."
        )
    if scale.gate:
        warnings.append("A gate sets a whole story to 0, so its answers are not independent.")
    reason = "A random intercept per story allows for some stories being harder than others."
    return Finding(sample, MIXED_MODEL, unit, reason, sentences, warnings, model=model)


def _unit(sample: Sample) -> str:
    if sample.design.pairing == "story":
        stories = len({observation.pair for observation in sample.observations})
        return (
            f"The unit of analysis is the story (N = {stories:,}): each group’s mean percentage on "
            "it, paired across groups."
        )
    text = (
        "The unit of analysis is the sitting, that is, one participant or one repetition of a "
        f"model (N = {len(sample.units):,})."
    )
    if merged := [unit for unit in sample.units if len(unit) > 1]:
        sources = listed(list(dict.fromkeys(unit[0].source for unit in merged)))
        when = ""
        if sample.design.repetitions == "auto":
            ways = {
                "at temperature 0" if u[0].at_temperature_zero else "with identical answers"
                for u in merged
            }
            when = f" {' or '.join(sorted(ways))}"
        text += (
            f" The repetitions{when} of {sources} count as one observation per condition, "
            "their mean."
        )
    if sample.in_percent:
        text += " The maxima differ, so percentages are compared."
    return text


def _omissions(sample: Sample) -> Iterator[str]:
    split, used = sample.split, [sitting for unit in sample.units for sitting in unit]
    if unplaced := len(sample.chosen) - len(sample.placed):
        yield f"Left out for having no {' or '.join(split.by)}: {counted(unplaced, 'sitting')}."
    if lacking := len(sample.placed) - len(used):
        why = "lacking scored answers" if sample.needs_answers else "being incomplete"
        yield f"Left out for {why}: {counted(lacking, 'sitting')}."
    groups = len(groups_of(used, split.by))
    if pooled := [
        factor
        for factor in default_factors(split.dataset)
        if len(groups_of(used, (*split.by, factor))) > groups
    ]:
        yield f"A group pools sittings that differ in {listed(pooled)}."


def _not_compared(sample: Sample) -> Iterator[str]:
    sizes = Counter("/".join(observation.levels) for observation in sample.observations)
    if len(several := [group for group, size in sizes.items() if size > 1]) > 1:
        yield (
            f"This test does not compare {listed(several)} with each other. To do that, choose "
            "only their sources, or fewer factors."
        )


def _dependence(sample: Sample) -> Iterator[str]:
    """Where the pairing does not match who the participants are."""
    people = [unit[0] for unit in sample.units if unit[0].kind == "people"]
    if not sample.design.pairing:
        sittings = Counter(sitting.respondent for sitting in people)
        if repeated := sum(count > 1 for count in sittings.values()):
            yield (
                f"Going by their ids, {counted(repeated, 'participant')} had more than one of "
                "these sittings, which this test takes as independent. Pair by participant, unless "
                "they are different people."
            )
    elif sample.design.pairing == "sitting" and len({s.source for s in people}) > 1:
        yield (
            "Participants of different sources are paired by their ids. That holds only if an id "
            "stands for the same person, or for matched people, in each."
        )


def _for_a_study(warning: str) -> str:
    return warning.replace(
        "keep one and use the one-case test", "count the repetitions as one observation"
    )
