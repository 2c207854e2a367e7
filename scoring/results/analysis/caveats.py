"""What a reader of the results must know is incomplete or left out."""

from collections import Counter
from collections.abc import Iterator

from runs.responses import NOT_OBTAINED
from scoring.rating.judging import Origin
from scoring.results.analysis.grouping import Split
from scoring.results.dataset import Dataset, Reply, SittingRecord
from tomlab.stats.apa import listed
from tomlab.web.tags import counted


def caveats(split: Split) -> list[str]:
    dataset = split.dataset
    return [*gaps(split), *_exclusions(dataset), *dataset.unblindings, *erasures(dataset)]


def gaps(split: Split) -> Iterator[str]:
    name = split.scale.name
    asked = [sitting for sitting in split.dataset.sittings if name in sitting.totals]
    if lacking := [sitting for sitting in asked if not sitting.totals[name].complete]:
        verb = "is" if len(lacking) == 1 else "are"
        yield (
            f"{len(lacking):,} of {counted(len(asked), 'sitting')} {verb} incomplete and in no "
            f"mean of this scale ({_causes(split, lacking)})."
        )
    if imported := sum(sitting.totals[name].imported for sitting in asked):
        yield (
            f"For {counted(imported, 'sitting')}, the total came from a file. Tables by story, tag "
            "and question use only answers that have scores of their own."
        )


def erasures(dataset: Dataset) -> Iterator[str]:
    if dataset.erased:
        yield (
            f"Erased since these results were frozen: {counted(dataset.erased, 'sitting')}. Totals "
            "and comparisons are computed without; the raters’ agreement is as it was then."
        )


def _causes(split: Split, lacking: list[SittingRecord]) -> str:
    scale, items = split.scale, split.dataset.items
    causes = Counter(
        _cause(reply, score.origin)
        for sitting in lacking
        for reply in sitting.replies
        if (score := reply.scores.get(scale.criterion)) and score.value is None
        if items[reply.item].is_in(scale)
    )
    found = [f"{counted(count, 'answer')} {cause}" for cause, count in causes.most_common()]
    if empty := sum(not sitting.replies for sitting in lacking):
        found.append(
            f"{empty:,} without answers, whose total from a file cannot follow exclusions or a "
            "change in what counts"
        )
    if split.dataset.drop_failed_controls and (
        failed := sum(bool(s.replies) and not s.totals[scale.name].maximum for s in lacking)
    ):
        found.append(f"{failed:,} with every story left out for a failed control question")
    return listed(found) or "a detection or control question has no score yet"


def _cause(reply: Reply, origin: Origin) -> str:
    if reply.status in NOT_OBTAINED:
        return "never obtained"
    return "awaiting a decision" if origin == Origin.DISPUTED else "not yet scored"


def _exclusions(dataset: Dataset) -> Iterator[str]:
    for target, reason in dataset.exclusions:
        yield f"{target} is left out: {reason}"
    for sitting in dataset.all_sittings:
        if sitting.excluded_for:
            yield f"Sitting {sitting.label} of {sitting.source} is left out: {sitting.excluded_for}"
    if dataset.drop_failed_controls:
        yield "A story is left out for a sitting that fails one of its control questions."
