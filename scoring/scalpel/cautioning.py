"""What a reader of an experiment's results must know beside the numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from string import ascii_uppercase

from runs.responses import NOT_OBTAINED, Response
from runs.variants.templates import OPTIONS, SLOTS
from scoring.assist.reading.keys import plain
from scoring.rating.judging import Origin
from scoring.results.dataset import Item
from scoring.scalpel.analysing import Analysis, GroupResult, Sample
from tomlab.stats.apa import listed
from tomlab.web.tags import counted


def cautions(analysis: Analysis, result: GroupResult) -> list[str]:
    writers = (_gaps, _cut_off, _imbalance, _strays, _revisions, _dependence, _scenarios)
    return [text for write in writers for text in write(analysis, result)]


def named(modifications: list[str]) -> str:
    return listed([f"“{name}”" for name in modifications])


def unscored(result: GroupResult) -> int:
    """How many answers are there, and wait for a score."""
    return sum(s.is_right is None and s.reply.status not in NOT_OBTAINED for s in result.samples)


def _gaps(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    lacking = sum(sample.is_right is None for sample in result.samples)
    causes = Counter({"not yet scored": unscored(result)})
    causes["not obtained"] = lacking - causes["not yet scored"]
    if lacking:
        yield (
            f"Left out: {lacking:,} of {counted(len(result.samples), 'answer')} "
            f"({listed([f'{n:,} {cause}' for cause, n in causes.items() if n])})."
        )


def _cut_off(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    cut = Counter(
        sample.modification
        for sample in result.samples
        if sample.is_right is False and sample.reply.status == Response.Status.TRUNCATED
    )
    if cut:
        where = listed([f"{cut[name]:,} under “{name}”" for name in result.order if cut[name]])
        yield (
            f"Cut off at the token limit and scored as wrong: {counted(cut.total(), 'answer')} "
            f"({where}). With a higher limit, accuracy may be higher."
        )


def _imbalance(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    """From the answers that count, whatever the cause: gaps, exclusions, or too few people."""
    ways = {_way(item) for item in analysis.items.values()}
    cells: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for sample in result.samples:
        if sample.is_right is not None:
            cells[sample.modification, sample.scenario][_way(sample.item)] += 1
    uneven = {name for (name, _), counts in cells.items() if len({counts[w] for w in ways}) > 1}
    if names := [name for name in result.order if name in uneven]:
        yield (
            f"The counterbalancing is uneven under {named(names)}: some versions of a scenario "
            "have more scored answers than others. A liking for one option or object may not "
            "cancel out."
        )


def _way(item: Item) -> tuple[str, str]:
    return item.tags[SLOTS], item.tags[OPTIONS]


def _is_stray(sample: Sample) -> bool:
    options = sample.item.options
    spellings = list(options)
    if sample.item.type == "choice":
        for letter, option in zip(ascii_uppercase, options, strict=False):
            spellings += [letter, f"{letter}. {option}"]
    return bool(options) and plain(sample.reply.text) not in map(plain, spellings)


def _strays(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    wrong = [sample for sample in result.samples if sample.is_right is False]
    main = analysis.dataset.scheme.main_criterion.name
    unread = (s for s in wrong if s.reply.scores[main].origin in (Origin.MATCHED, Origin.BLANK))
    if strays := sum(map(_is_stray, unread)):
        yield (
            f"Of {counted(len(wrong), 'wrong answer')}, {strays:,} did not consist of one of the "
            "options. No rater has read them. If the test is scored by exact match, they are wrong "
            "whatever they mean; tolerant matching and raters go by their meaning."
        )


def _revisions(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    wordings = defaultdict(set)
    for sample in result.samples:
        wordings[sample.modification, sample.reply.item].add(sample.reply.wording)
    if revised := list(dict.fromkeys(name for (name, _), own in wordings.items() if len(own) > 1)):
        yield f"Answers to different revisions are pooled under {named(revised)}."
    former = set(analysis.dataset.former_wordings)
    changed = {sample.modification for sample in result.samples if sample.reply.wording in former}
    if names := [name for name in result.order if name in changed and name not in revised]:
        yield (
            f"Under {named(names)}, some answers were given to versions that have since been "
            "reworded, left out or removed. They still count, so the test as it stands does not "
            "show all that was asked."
        )


def _dependence(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    sittings = result.group.sittings
    if sum(sitting.is_deterministic for sitting in sittings) > 1:
        yield (
            "At temperature 0, or with identical answers, repetitions are copies rather than "
            "samples, so the intervals are too narrow and the p values too small."
        )
    if len(analysis.scenarios) > 1 and any(sitting.kind == "people" for sitting in sittings):
        yield (
            "Each person answered several scenarios, which neither the intervals nor the model "
            "allow for. To add a term for the person, download the samples and fit it in R."
        )


def _scenarios(analysis: Analysis, result: GroupResult) -> Iterator[str]:
    counts = {name: len(one.by_scenario) for name, one in result.accuracies.items()}
    most = max(counts.values(), default=0)
    if fewer := [name for name, count in counts.items() if count < most]:
        yield (
            f"Fewer scenarios have answers under {named(fewer)}, so those accuracies are not "
            "directly comparable with the rest. Each comparison uses the scenarios that its two "
            "conditions share."
        )
    if absent := [name for name in analysis.dataset.modifications if counts and name not in counts]:
        yield f"There is no scored answer under {named(absent)}."
