"""What a reader of an experiment's results must know beside the numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

from runs.responses import NOT_OBTAINED
from scoring.assist.reading.keys import plain
from scoring.scalpel.analysing import Analysis, GroupResult, Sample
from tomlab.stats.apa import listed
from tomlab.web.tags import counted


def cautions(analysis: Analysis, result: GroupResult) -> list[str]:
    writers = (_gaps, _strays, _revisions, _dependence)
    return [*(text for write in writers for text in write(result)), *_scenarios(analysis, result)]


def unscored(result: GroupResult) -> int:
    """How many answers are there, and wait for a score."""
    return sum(s.is_right is None and s.reply.status not in NOT_OBTAINED for s in result.samples)


def _gaps(result: GroupResult) -> Iterator[str]:
    lacking = sum(sample.is_right is None for sample in result.samples)
    causes = Counter({"not yet scored": unscored(result)})
    causes["not obtained"] = lacking - causes["not yet scored"]
    if lacking:
        yield (
            f"Left out: {lacking:,} of {counted(len(result.samples), 'answer')} "
            f"({listed([f'{n:,} {cause}' for cause, n in causes.items() if n])}). Without them, "
            "the counterbalancing may be uneven."
        )


def _is_stray(sample: Sample) -> bool:
    options = sample.item.options
    spellings = list(options)
    if sample.item.type == "choice":
        for letter, option in zip(ascii_uppercase, options, strict=False):
            spellings += [letter, f"{letter}. {option}"]
    return bool(options) and plain(sample.reply.text) not in map(plain, spellings)


def _strays(result: GroupResult) -> Iterator[str]:
    wrong = [sample for sample in result.samples if sample.is_right is False]
    if strays := sum(map(_is_stray, wrong)):
        yield (
            f"Of {counted(len(wrong), 'wrong answer')}, {strays:,} did not consist of one of the "
            "options. Exact match counts those as wrong, whatever they mean."
        )


def _revisions(result: GroupResult) -> Iterator[str]:
    wordings = defaultdict(set)
    for sample in result.samples:
        wordings[sample.modification, sample.reply.item].add(sample.reply.wording)
    if revised := list(dict.fromkeys(name for (name, _), own in wordings.items() if len(own) > 1)):
        yield f"Answers to different revisions are pooled under {listed(revised)}."


def _dependence(result: GroupResult) -> Iterator[str]:
    sittings = result.group.sittings
    if sum(sitting.at_temperature_zero for sitting in sittings) > 1:
        yield (
            "At temperature 0, repetitions are copies rather than samples, so the intervals are "
            "too narrow and the p values too small."
        )
    if any(sitting.kind == "people" for sitting in sittings):
        yield (
            "Each person answered several scenarios, and the model has no term for the person. "
            "To add one, download the samples and fit it in R."
        )


def _scenarios(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    counts = {name: len(one.by_scenario) for name, one in result.accuracies.items()}
    most = max(counts.values(), default=0)
    if fewer := [name for name, count in counts.items() if count < most]:
        yield (
            f"Fewer scenarios have answers under {listed(fewer)}, so those accuracies are not "
            "directly comparable with the rest. Each model uses the scenarios that its two "
            "conditions share."
        )
    if absent := [name for name in analysis.dataset.modifications if counts and name not in counts]:
        yield f"There is no scored answer under {listed(absent)}."
