"""A run's calls as a table: a row per response, with the call that ended it."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from runs.llm.models import Call
from runs.responses import Run
from tomlab.tables import write_table

_PLAIN = {
    "sitting": "call__sitting__label",
    "language": "call__sitting__language",
    "story_id": "response__wording__question__story__code",
    "question_id": "response__wording__question__code",
    "response": "response__text",
    "status": "response__status",
    "call": "call",
    "address": "call__address",
    "served_model": "call__served_model",
    "finish_reason": "call__finish_reason",
    "seconds": "call__seconds",
    "attempts": "call__attempts",
    "failure": "call__failure",
    "reasoning": "call__reasoning",
}
_TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens")


def write_calls(run: Run, *, format: str, out: BinaryIO) -> None:
    kept = Call.objects.filter(sitting__run=run).values_list("probabilities", flat=True)
    options = max(map(len, kept.iterator()), default=0)
    pairs = [f"{name}_{n}" for n in range(1, options + 1) for name in ("option", "probability")]
    columns = ["source", "run", *_PLAIN, *_TOKENS, *pairs, "request"]
    write_table(columns, _rows(run, options), format=format, out=out, name="calls")


def _rows(run: Run, options: int) -> Iterator[list[object]]:
    links = Call.responses.through.objects.filter(call__sitting__run=run)
    details = ("call__usage", "call__probabilities", "call__request")
    rows = links.order_by("response", "-call").values_list("response", *details, *_PLAIN.values())
    previous = None
    for response, usage, probabilities, request, *plain in rows.iterator():
        if response != previous:  # the others are failed calls that were retried
            pairs = [*probabilities, *[(None, None)] * (options - len(probabilities))]
            yield [
                *(run.source.label, run.pk, *plain),
                *(usage.get(name) for name in _TOKENS),
                *(cell for pair in pairs for cell in pair),
                json.dumps(request, ensure_ascii=False),
            ]
        previous = response
