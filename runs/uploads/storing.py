"""The job that stores an upload: staged in short transactions, shown by one last one."""

import time
from collections.abc import Iterator

from django.conf import settings
from django.db import IntegrityError, transaction

from runs.definitions.models import Test
from runs.hooks import FileScore, scoring
from runs.removing import remove_sittings, remove_unused
from runs.responses import Response, Run, Sitting, Source
from runs.uploads.amending import Overtaken, amend
from runs.uploads.choices import Choices
from runs.uploads.comparing import uploaded_runs
from runs.uploads.models import Arrival, DraftTables, ImportedTotal, Upload
from runs.uploads.pacing import Pace
from runs.uploads.parts import unpack
from runs.uploads.planning import Plan, kind_of, make_plan
from runs.uploads.sittings import Incoming
from runs.uploads.traces import numbered_files
from tomlab.bulk import batches, insert_rows
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.working import Lease
from tomlab.keeping.remnants import note_remnants
from tomlab.labs.audit import Actor, record

_ATTEMPTS = 3
_PLAN_KEEPS_SECONDS = 5

_handed_over: dict[int, tuple[float, Plan]] = {}  # by upload, with the time


class _Stopped(Exception):
    """The job was cancelled, or another worker has it now."""


def plan_of(upload: Upload) -> Plan:
    packed = DraftTables.objects.filter(upload=upload).values_list("packed", flat=True).first()
    if packed is None:
        raise ConflictError("This upload is no longer a draft. Choose its files again.")
    return make_plan(upload.test, unpack(bytes(packed)), Choices(**upload.choices))


def hand_over(upload: Upload, plan: Plan) -> None:
    """Spare the job that is about to start in this process from working it all out again."""
    _handed_over.clear()
    if not settings.REDIS_URL:
        _handed_over[upload.pk] = time.monotonic(), plan


def _plan_to_follow(upload: Upload) -> Plan:
    made, plan = _handed_over.pop(upload.pk, (0, None))
    is_fresh = time.monotonic() - made < _PLAN_KEEPS_SECONDS
    if plan and is_fresh and plan.choices == Choices(**upload.choices):
        return plan
    return plan_of(upload)


def store_upload(lease: Lease) -> None:
    upload = Upload.objects.filter(job=lease.job, state=Upload.State.DRAFT).first()
    if upload is None:
        return
    try:
        for _ in range(_ATTEMPTS):
            clear_staged(upload)
            if _attempt(upload, lease):
                return
        raise ConflictError("Other uploads kept changing these sittings. Try again.")
    except _Stopped:
        return  # whoever stopped it clears up: the next worker, or the lead's request
    except BaseException:
        if lease.is_held():
            clear_staged(upload)
        raise


def clear_staged(upload: Upload) -> None:
    staged = Sitting.objects.filter(state=Sitting.State.STAGED, arrivals__upload=upload)
    remove_sittings(staged)
    remove_unused(upload.test)


def _attempt(upload: Upload, lease: Lease) -> bool:
    plan = _plan_to_follow(upload)
    if plan.problems:
        raise InputError(*plan.problems)
    done, pace, runs = 0, Pace(), _Runs(upload.test, plan)
    lease.report(done, sum(map(_weight, plan.new)))
    for batch in _by_weight(plan.new, pace):
        with transaction.atomic():
            _hold(upload, lease)
            _stage(upload, plan, batch, runs)
            lease.report(done := done + sum(map(_weight, batch)))
        pace.rest()
    try:
        with transaction.atomic():
            _hold(upload, lease)
            _show(upload, plan, Actor(lease.job.created_by, lease.job.arguments["via"]))
    except (Overtaken, IntegrityError):  # the latter: another upload stored one of these sittings
        return False
    return True


def _hold(upload: Upload, lease: Lease) -> None:
    if lease.should_stop() or not lease.is_held():
        raise _Stopped
    Test.objects.select_for_update(no_key=True).only("pk").get(pk=upload.test_id)


def _weight(sitting: Incoming) -> int:
    return len(sitting.responses) or 1


def _by_weight(sittings: list[Incoming], pace: Pace) -> Iterator[list[Incoming]]:
    # A sitting's own rows cost about as much as five of its responses.
    heaviest = max((len(s.responses) + len(s.scores) + 5 for s in sittings), default=1)
    start = 0
    while batch := sittings[start : start + max(1, pace.rows // heaviest)]:
        start += len(batch)
        yield batch


class _Runs(dict[str, Run]):
    """By the source's label; each is found or made when it is first needed."""

    def __init__(self, test: Test, plan: Plan) -> None:
        self.test, self.plan = test, plan

    def __missing__(self, label: str) -> Run:
        return self.setdefault(label, _run(self.test, self.plan, label))


def _stage(upload: Upload, plan: Plan, batch: list[Incoming], runs: _Runs) -> None:
    made = Sitting.objects.bulk_create(
        Sitting(
            run=runs[new.key.source],
            label=new.key.label,
            language=new.key.language,
            factors=new.factors,
            state=Sitting.State.STAGED,
        )
        for new in batch
    )
    for new, sitting in zip(batch, made, strict=True):
        new.stored_as = sitting.pk
    rows = (
        (new.stored_as, item.wordings[new.key.language], *response)
        for new in batch
        for item, response in new.responses.items()
    )
    insert_rows(Response, ["sitting", "wording", "text", "status"], rows)
    _store_arrivals(upload, plan, batch, is_first=True)


def _run(test: Test, plan: Plan, label: str) -> Run:
    kind = kind_of(plan, label)
    source, _ = Source.objects.get_or_create(study=test.study, label=label, defaults={"kind": kind})
    factors = plan.choices.factors
    for run in uploaded_runs(test).filter(source=source):
        if run.factors == factors:
            return run
    return Run.objects.create(test=test, source=source, method=Run.Method.UPLOAD, factors=factors)


def _store_arrivals(upload: Upload, plan: Plan, batch: list[Incoming], *, is_first: bool) -> None:
    rater, arrivals = plan.choices.scores_by, []
    for sitting in batch:
        arrival = Arrival(
            upload=upload,
            sitting_id=sitting.stored_as or 0,
            is_first=is_first,
            origin=sitting.origin,
            fingerprint=sitting.fingerprint,
            scores_by=rater,
            scores=[(item.pk, criterion, value) for item, criterion, value in sitting.scores],
        )
        amend(upload, sitting, arrival)
        arrivals.append(arrival)
    Arrival.objects.bulk_create(arrivals)
    if scored := [sitting for sitting in batch if sitting.scores]:
        responses = Response.objects.filter(sitting__in=[sitting.stored_as for sitting in scored])
        rows = responses.values_list("sitting", "wording__question", "pk")
        ids = {(sitting, question): pk for sitting, question, pk in rows}
        scores = [
            FileScore(ids[sitting.stored_as or 0, item.pk], criterion, value)
            for sitting in scored
            for item, criterion, value in sitting.scores
        ]
        scoring().store_imported_scores(upload.test.study, rater, scores)


def _show(upload: Upload, plan: Plan, by: Actor) -> None:
    for batch in batches(plan.known):
        still = Sitting.objects.visible().filter(pk__in=[known.stored_as for known in batch])
        if still.count() < len(batch):
            raise Overtaken
    own = Sitting.objects.filter(pk__in=upload.arrivals.values("sitting"))
    if own.update(state=Sitting.State.ENDED) < len(plan.new):
        raise Overtaken
    for batch in batches(known for known in plan.known if known.amends):
        _store_arrivals(upload, plan, batch, is_first=False)
    totals = ((sitting.stored_as, sitting.read.total, upload.pk) for sitting in plan.new_totals)
    insert_rows(ImportedTotal, ["sitting", "points", "upload"], totals)
    upload.state, upload.report = Upload.State.STORED, plan.report()
    if plan.erased:
        upload.filenames = numbered_files(upload)
        note_remnants()
    upload.save(update_fields=["state", "report", "filenames"])
    DraftTables.objects.filter(upload=upload).delete()
    if plan.choices.kind:
        sources = upload.test.study.sources.filter(label__in=upload.report["sources"])
        sources.filter(kind="").update(kind=plan.choices.kind)
    if said := plan.choices.identical_repetitions:
        runs = uploaded_runs(upload.test).filter(source__label__in=upload.report["sources"])
        own_runs = [run.pk for run in runs if run.factors == plan.choices.factors]
        Run.objects.filter(pk__in=own_runs).update(counts_identical_singly=said == "each")
    counts = {name: upload.report[name] for name in ("sittings", "responses", "scores", "totals")}
    record(by, "uploaded responses", upload.test.study, upload=upload.pk, **counts)
