"""What is stored already, and how an upload differs from it."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import QuerySet

from runs.definitions.models import Test
from runs.responses import Response, Run, Sitting
from runs.uploads.choices import Choices
from runs.uploads.models import Arrival, ImportedTotal
from runs.uploads.sittings import Incoming, Key
from tomlab.bulk import batches


class Change(NamedTuple):
    key: Key
    question: str
    stored: str
    in_file: str


class Stored:
    """The sittings of the runs that an upload with these choices would add to."""

    def __init__(self, test: Test, choices: Choices) -> None:
        runs = [run.pk for run in uploaded_runs(test) if run.factors == choices.factors]
        sittings = Sitting.objects.visible().filter(run__in=runs)
        named = sittings.values_list("run__source__label", "language", "label", "pk")
        self.ids = {Key(*row[:3]): row[3] for row in named}
        keys = {pk: key for key, pk in self.ids.items()}
        self.origins: dict[tuple[Key, str], str] = {}
        self.score_digests: dict[int, set[str]] = defaultdict(set)
        arrivals = Arrival.objects.filter(sitting__in=sittings).order_by("-pk")
        for pk, origin, rater, digest in arrivals.values_list(
            "sitting", "origin", "scores_by", "scores_digest"
        ):
            if origin and pk in keys:
                self.origins[keys[pk]._replace(label=""), origin] = keys[pk].label
            if digest and rater == choices.scores_by:
                self.score_digests[pk].add(digest)
        totals = ImportedTotal.objects.filter(sitting__in=sittings)
        self.totals = dict(totals.values_list("sitting", "points"))


def uploaded_runs(test: Test) -> QuerySet[Run]:
    return test.runs.filter(method=Run.Method.UPLOAD)


def changed_answers(known: list[Incoming]) -> list[Change]:
    """Find the answers that differ from the stored ones, and drop the scores given to them."""
    changes = []
    for batch in batches(known):
        responses = Response.objects.filter(sitting__in=[sitting.stored_as for sitting in batch])
        rows = responses.values_list("sitting", "wording__question", "text")
        texts = {(sitting, question): text for sitting, question, text in rows}
        for sitting in batch:
            changed = set()
            for item, answer in sitting.read.answers.items():
                stored = texts.get((sitting.stored_as or 0, item.pk), "")
                if _plain(stored) != _plain(answer.text):
                    changed.add(item)
                    changes.append(Change(sitting.key, item.name, stored, answer.text))
            sitting.scores = [score for score in sitting.scores if score[0] not in changed]
    return changes


def _plain(text: str) -> str:
    """Saving a file in another program may change its line ends, and nothing else."""
    return text.replace("\r\n", "\n").strip()
