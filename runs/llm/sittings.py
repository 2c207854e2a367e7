"""A run's sittings: laying them out, and finding what they are still to be asked."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from runs.definitions.models import Wording
from runs.llm import prompts
from runs.llm.asking import Errand
from runs.llm.prompts import Item
from runs.responses import Response, Run, Sitting
from tomlab.bulk import batches, insert_rows

_MISSING = Response.Status.MISSING


def items_of(run: Run) -> dict[str, list[Item]]:
    """By language, what the first repetition was asked. Later edits of the test change nothing."""
    wordings = Wording.objects.filter(responses__sitting__run=run, responses__sitting__label="1")
    items: dict[str, list[Item]] = {}
    for wording in wordings.select_related("question__story", "story_text").order_by(
        "responses__pk"
    ):
        items.setdefault(wording.story_text.language, []).append(prompts.item_of(wording))
    return items


def lay_out(run: Run, items: dict[str, list[Item]], repetitions: int, most: int) -> bool:
    """Add about `most` of the responses that are lacking, in whole repetitions. Say if any were."""
    with transaction.atomic():
        first = run.sittings.count() // len(items) + 1
        last = min(repetitions, first + most // sum(map(len, items.values())))
        sittings = Sitting.objects.bulk_create(
            Sitting(run=run, label=str(number), language=language, state=Sitting.State.OPEN)
            for number in range(first, last + 1)
            for language in items
        )
        insert_rows(
            Response,
            ["sitting", "wording", "text", "status"],
            ((s.pk, i.wording_id, "", _MISSING.value) for s in sittings for i in items[s.language]),
        )
    return bool(sittings)


def _has_missing() -> Exists:
    return Exists(Response.objects.filter(sitting=OuterRef("pk"), status=_MISSING))


def end_complete(sittings: QuerySet[Sitting]) -> None:
    sittings.filter(~_has_missing(), state=Sitting.State.OPEN).update(state=Sitting.State.ENDED)


def reopen_incomplete(run: Run) -> None:
    ended = run.sittings.filter(_has_missing(), state=Sitting.State.ENDED)
    ended.update(state=Sitting.State.OPEN)


def end_all(run: Run) -> None:
    run.sittings.filter(state=Sitting.State.OPEN).update(state=Sitting.State.ENDED)


def due_errands(run: Run, items: dict[str, list[Item]], asking: str) -> Iterator[Errand]:
    """Reads a few sittings at a time, so that memory does not grow with the run."""
    groups = {language: prompts.grouped(asked, asking) for language, asked in items.items()}
    at_once = max(1, 500 // max(map(len, items.values())))
    due = run.sittings.filter(_has_missing()).values_list("pk", flat=True)
    for ids in batches(list(due), at_once):
        ended = Response.objects.filter(sitting__in=ids).exclude(status=_MISSING)
        texts = {
            (sitting, wording): None if status == Response.Status.FAILED else text
            for sitting, wording, text, status in ended.values_list(
                "sitting", "wording", "text", "status"
            )
        }
        for sitting in run.sittings.filter(pk__in=ids):
            for group in groups[sitting.language]:
                if errand := _errand(sitting, group, texts):
                    yield errand


def _errand(
    sitting: Sitting, group: Sequence[Item], texts: dict[tuple[int, int], str | None]
) -> Errand | None:
    due: list[Item] = []
    earlier = []
    gap = None
    for item in group:
        if (sitting.pk, item.wording_id) not in texts:
            due.append(item)
        elif (text := texts[sitting.pk, item.wording_id]) is not None:
            earlier.append((item, text))
        elif gap is None:
            gap = len(due)
    return Errand(due, earlier, int(sitting.label), sitting.pk, gap) if due else None
