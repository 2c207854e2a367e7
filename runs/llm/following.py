"""A follow-up: asking an experiment's finished run the versions that were added since."""

from collections import defaultdict
from typing import NamedTuple

from django.db import transaction

from runs.definitions.models import Test, Wording
from runs.definitions.readiness import refuse_placeholders
from runs.llm import sittings, steering
from runs.llm.models import Collection
from runs.llm.planning import check_size
from runs.responses import Response, Run
from runs.variants.templates import MODIFICATION
from tomlab.bulk import insert_rows
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.models import Job
from tomlab.labs.audit import Actor, record


class FollowUp(NamedTuple):
    run: Run
    wordings: list[Wording]  # of the versions that it has not been asked
    is_outdated: bool  # some that it was asked have been reworded since

    @property
    def modifications(self) -> list[str]:
        return list(dict.fromkeys(w.question.story.tags[MODIFICATION] for w in self.wordings))

    @property
    def responses(self) -> int:
        return len(self.wordings) * self.run.collection.repetitions


def follow_ups(test: Test) -> list[FollowUp]:
    """For each of an experiment's model runs that lacks something."""
    if not test.experiment_definition:
        return []
    asked: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    first = Response.objects.filter(sitting__run__test=test, sitting__label="1")
    for pk, story, wording in first.values_list(
        "sitting__run", "wording__question__story", "wording"
    ):
        asked[pk][story].add(wording)
    wordings = list(test.current_wordings())
    runs = test.runs.filter(collection__isnull=False).select_related("source", "job", "collection")
    found = []
    for run in runs:
        own = [w for w in wordings if w.story_text.language in run.settings["phrases"]]
        stories = asked[run.pk]
        if lacking := [w for w in own if w.question.story_id not in stories]:
            is_outdated = any(w.pk not in stories.get(w.question.story_id, [w.pk]) for w in own)
            found.append(FollowUp(run, lacking, is_outdated))
    return found


@transaction.atomic
def follow_up(run: Run, *, by: Actor) -> int:
    """Ask each repetition what is new, under the run's own settings. Returns how many responses."""
    if not run.test.experiment_definition:
        raise InputError("Only an experiment's run can be followed up. Start a new run.")
    job = steering.locked_job(run)
    due = next((one for one in follow_ups(run.test) if one.run == run), None)
    if due is None:
        return 0
    if job.state != Job.State.DONE or job.lease:
        raise ConflictError(f"{run} has not finished. Let it finish, and then ask what is new.")
    refuse_placeholders(due.wordings)
    each = sum(map(len, sittings.items_of(run).values())) + len(due.wordings)
    total = each * Collection.objects.get(run=run).repetitions
    check_size(total)
    insert_rows(
        Response,
        ["sitting", "wording", "text", "status"],
        (
            (sitting, wording.pk, "", Response.Status.MISSING.value)
            for sitting in list(run.sittings.values_list("pk", flat=True))
            for wording in due.wordings
        ),
    )
    Job.objects.filter(pk=job.pk).update(total=total)
    record(by, "followed up a run", job.study, run=run.pk, responses=due.responses)
    steering.go_on(run, job, by)
    return due.responses
