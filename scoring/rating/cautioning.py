"""What a lead should know before opening a round."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from django.db.models import QuerySet

from runs.models import Sitting
from scoring.generation.checking import split_warnings
from scoring.rating.pooling import Answer, Pool
from tomlab.together import rows_per


def cautions(
    pool: Pool, sources: Mapping[int, int], due: Sequence[Answer], *, shows_gaps: bool
) -> Iterator[str]:
    """`sources` has the source of each picked run, and `due` the answers that raters would get."""
    name, statuses = f'"{pool.test}"', Counter(answer.status for answer in due)
    answered = {(answer.wording_id, sources[answer.run_id]) for answer in due}
    if len({source for _, source in answered}) == 1:
        yield (
            f"All the responses to {name} come from one source, so raters who know that are not "
            "blind. If more sources are to come, wait and rate them together."
        )
    for status, what in (("truncated", "cut off"), ("refused", "refused or filtered")):
        if count := statuses[status]:
            yield f"Responses to {name} that were {what}: {count:,}. They are rated as they stand."
    if any(run in sources for (run,) in _collecting(pool.test)):
        yield f"Some sittings of {name} are still being collected. They wait for a later round."
    if shows_gaps:
        yield (
            f"Some people skipped follow-up questions of {name}. Without the question that leads "
            "to them on the card, those gaps show raters which answers are people's."
        )
    yield from split_warnings(pool.test, list(sources))
    if stories := _telling_revisions(pool, answered):
        yield (
            f"In {name}, sources answered different revisions of {', '.join(sorted(stories))}. "
            "A rater who notices the changed wording can tell them apart."
        )


@rows_per("run__test")
def _collecting() -> QuerySet[Sitting, tuple[int]]:
    return Sitting.objects.filter(state=Sitting.State.OPEN).order_by().values_list("run").distinct()


def _telling_revisions(pool: Pool, answered: set[tuple[int, int]]) -> set[str]:
    """An edit between two collections leaves each source with a wording of its own."""
    sources: dict[tuple[int, str], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for pk, source in answered:
        wording = pool.wordings[pk]
        sources[wording.question_id, wording.story_text.language][pk].add(source)
    return {
        pool.wordings[next(iter(by_wording))].question.story.code
        for by_wording in sources.values()
        if len({frozenset(found) for found in by_wording.values()}) > 1
    }
