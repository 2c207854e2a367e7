"""An upload's life: received as a draft, corrected, and stored by a job."""

import json
import time
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import PurePath
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.cleanup import clear_staged, discard_draft
from runs.hooks import COUNTING, ScoredAnswer, scoring
from runs.models import (
    Arrival,
    DraftTables,
    ImportedTotal,
    Response,
    Run,
    Sitting,
    Source,
    StoryText,
    Test,
    Upload,
    Wording,
)
from runs.models.responses import NOT_OBTAINED
from runs.people import find_people
from runs.uploads.files import count_responses, extract, refuse_excess
from runs.uploads.matches import are_held, uploaded_runs
from runs.uploads.memory import to_remember, with_earlier_mapping
from runs.uploads.parts import UploadChoices, pack, unpack
from runs.uploads.plans import UploadPlan, kind_of, make_plan
from runs.uploads.questions import Questions
from runs.uploads.sittings import Incoming
from tomlab.backups.databases import note_remnants, reserve_ids
from tomlab.core.database import batches, insert_rows, let_others_write, tuned_for_bulk
from tomlab.core.memory import making_rows
from tomlab.core.precedence import has_anybody_saved
from tomlab.core.text import counted
from tomlab.errors import ConflictError, InputError
from tomlab.jobs.control import claimable, free_leases_of_the_dead, start_job
from tomlab.jobs.leases import Lease, work
from tomlab.jobs.models import Job
from tomlab.labs.audit import AUTOMATIC, Actor, record
from tomlab.labs.models import Study
from tomlab.tables.parts import FilePart

JOB_KIND = "upload"
_DRAFT_LIFETIME = timedelta(days=1)

_ATTEMPTS = 3
_ROWS_PER_TRANSACTION = 27_000  # a tenth of a second, for which a rater's save may have to wait
_ROWS_IN_A_CROWD = 5_000  # which takes longer in all
_checked_plan: dict[Hashable, UploadPlan] = {}  # the last one, by its basis, until its job takes it
# A command's draft ends with the command, so its files stay in memory.
_of_commands: WeakValueDictionary[tuple[int, datetime], Upload] = WeakValueDictionary()


def uploads_of(study: Study) -> QuerySet[Upload]:
    return Upload.objects.filter(test__study=study).select_related("job", "test__study")


def tests_and_languages(study: Study) -> list[tuple[int, str, str]]:
    texts = StoryText.objects.filter(story__test__study=study, is_current=True)
    rows = texts.values_list("story__test", "story__test__name", "language")
    return list(rows.order_by("story__test", "language").distinct())


def receive(
    test: Test, files: Iterable[tuple[str, bytes]], choices: UploadChoices, *, by: Actor
) -> Upload:
    """Make a draft of these files, each a name and its bytes."""
    parts = read_files(test, files, choices)
    return create_draft(test, parts, with_earlier_mapping(test, parts, choices), by=by)


@making_rows()
def read_files(
    test: Test, files: Iterable[tuple[str, bytes]], choices: UploadChoices
) -> list[FilePart]:
    questions, parts, problems = Questions(test), [], []
    if not questions.items:
        raise InputError(f'The test "{test}" has no questions yet. Add them first.')
    responses = 0
    for name, data in files:
        try:
            own = extract(data, name, questions, choices)
        except InputError as error:
            problems += error.problems
            continue
        responses += sum(count_responses(p, len(p.table.rows), questions, choices) for p in own)
        refuse_excess(responses)
        parts += own
    if problems or not parts:
        raise InputError(*problems or ["Choose at least one file."])
    return parts


def create_draft(test: Test, parts: list[FilePart], choices: UploadChoices, *, by: Actor) -> Upload:
    clear_leftovers(test.study)
    packed = None if by.via == "command" else pack(parts)
    names = list(dict.fromkeys(PurePath(part.table.filename).name for part in parts))
    with transaction.atomic():
        upload = Upload.objects.create(
            test=test, filenames=names, choices=choices.model_dump(mode="json"), created_by=by.user
        )
        if packed:
            DraftTables.objects.create(upload=upload, packed=packed)
        else:
            _of_commands[upload.pk, upload.created_at] = upload
    upload.parts = parts
    return upload


def plan_of(upload: Upload) -> UploadPlan:
    return make_plan(upload.test, parts_of(upload), UploadChoices(**upload.choices))


def parts_of(upload: Upload) -> list[FilePart]:
    if parts := _of_commands.get((upload.pk, upload.created_at), upload).parts:
        return parts
    packed = DraftTables.objects.filter(upload=upload).values_list("packed", flat=True).first()
    if packed is None:
        raise ConflictError("tomlab no longer has this upload's files. Choose them again.")
    return unpack(bytes(packed))


@transaction.atomic
def correct_draft(upload: Upload, choices: UploadChoices) -> None:
    if not _lock(upload).is_open:
        raise ConflictError("This upload has been confirmed, so it can no longer be changed.")
    upload.choices = choices.model_dump(mode="json")
    upload.save(update_fields=["choices"])


@transaction.atomic
def confirm_upload(upload: Upload, *, by: Actor) -> Job | None:
    """Start the job that stores a draft. Confirming it again changes nothing."""
    study = upload.test.study  # at hand until the lock reloads the row
    if _lock(upload).is_open:
        upload.job = start_job(
            study=study,
            kind=JOB_KIND,
            arguments={"via": by.via},
            is_attended=by.via == "command",  # if the command is killed, no server finishes it
            by=by,
        )
        upload.save(update_fields=["job"])
    return upload.job


def confirm_if_sound(upload: Upload, *, by: Actor) -> Job | None:
    """Like `confirm_upload`, but a draft with problems is refused here, not by its job."""
    if upload.is_open:
        basis, plan = _basis_of_plan(upload), plan_of(upload)
        if plan.problems:
            raise InputError(*plan.problems)
        if by.via == "command" or not settings.REDIS_URL:  # the job runs in this process
            _checked_plan.clear()
            _checked_plan[basis] = plan
    return confirm_upload(upload, by=by)


def _basis_of_plan(upload: Upload) -> Hashable:
    """Whatever else changes a plan, such as an edit or an erasure, is in the study's log."""
    choices, logged = json.dumps(upload.choices, sort_keys=True), upload.test.study.audit.count()
    return upload.pk, upload.created_at, choices, logged


def clear_leftovers(study: Study) -> None:
    """Drop drafts that nobody came back to, and tidy what a killed command or undoing left."""
    uploads = uploads_of(study)
    stored = uploads.filter(state=Upload.State.STORED).values("job")
    _finish_cut_off(Q(kind=COUNTING, study=study) | Q(pk__in=stored))
    for upload in uploads.filter(state=Upload.State.UNDONE, arrivals__isnull=False).distinct():
        clear_staged(upload)
    abandoned = claimable().filter(kind=JOB_KIND, is_attended=True, state=Job.State.RUNNING)
    for upload in uploads.filter(state=Upload.State.DRAFT, job__in=abandoned):
        discard_draft(upload, by=AUTOMATIC)
    discard_old_drafts()


def _finish_cut_off(jobs: Q) -> None:
    """A command may have no server behind it."""
    free_leases_of_the_dead()
    for job in claimable().filter(jobs):
        work(job.pk)


def discard_old_drafts() -> None:
    """They hold columns that the lead never chose to keep."""
    expired = timezone.now() - _DRAFT_LIFETIME
    drafts = Upload.objects.filter(state=Upload.State.DRAFT, test__study__is_staged=False)
    for upload in drafts.filter(created_at__lt=expired):
        if upload.is_open:
            discard_draft(upload, by=AUTOMATIC)


def additions(report: dict[str, Any]) -> str:
    """Such as "36 responses in 1 sitting and 36 scores"; empty if the upload adds nothing."""
    added = []
    if report["responses"]:
        sittings = counted(report["sittings"], "sitting")
        unfinished = f" ({report['unfinished']:,} unfinished)" if report["unfinished"] else ""
        added.append(f"{counted(report['responses'], 'response')} in {sittings}{unfinished}")
    elif report["sittings"] > report["totals"]:
        added.append(counted(report["sittings"], "sitting"))
    nouns = {
        "filled": "response that was missing,responses that were missing",
        "scores": "score",
        "totals": "total",
        "attributes": "attribute",
    }
    added += [counted(report[name], noun) for name, noun in nouns.items() if report.get(name)]
    return " and ".join(filter(None, [", ".join(added[:-1]), *added[-1:]]))


def summary(report: dict[str, Any], verb: str = "Stored") -> str:
    added, known = additions(report), report["already_stored"]
    sources = report["sources"]
    whose = " and ".join(sources) if len(sources) < 3 else counted(len(sources), "source")
    sentence = f"{verb} {added} from {whose}." if added else "Nothing new."
    if known:
        sentence += f" {counted(known, 'sitting was,sittings were')} already stored."
    if joined := report.get("joined"):
        sentence += f" Known by their id from earlier uploads: {counted(joined, 'person,people')}."
    return sentence


def _lock(upload: Upload) -> Upload:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    return upload


# The job


class _Stopped(Exception):
    """The job was cancelled, or another worker has it now."""


class _Overtaken(Exception):
    """Something was stored, dealt or deleted since the plan was made."""


def store_upload(lease: Lease) -> None:
    drafts = Upload.objects.filter(state=Upload.State.DRAFT).select_related("test__study")
    upload = drafts.filter(job=lease.job).first()
    if upload is None:
        _finish_cut_off(Q(kind=COUNTING, study=lease.job.study))
        return
    try:
        for _ in range(_ATTEMPTS):
            scoring().clear_ratings(upload)  # those of stored sittings have no arrival yet
            if upload.arrivals.exists():
                clear_staged(upload)
            # An IntegrityError: another upload stored one of these sittings.
            with suppress(_Overtaken, IntegrityError):
                _attempt(upload, lease)
                return
        raise ConflictError("The test or its sittings kept changing meanwhile. Try again.")
    except _Stopped:
        return  # whoever stopped it clears up: the next worker, or the lead's request
    except BaseException:
        if lease.is_held():
            clear_staged(upload)
        raise


@tuned_for_bulk()
def _attempt(upload: Upload, lease: Lease) -> None:
    began = time.monotonic()
    plan = _checked_plan.pop(_basis_of_plan(upload), None) or plan_of(upload)
    if plan.problems:
        raise InputError(*plan.problems)
    done, cards = 0, []
    lease.report(done, _responses_in(plan.new))
    scored = [known for known in plan.known if known.scores]
    # Looking up each row's parents is half of SQLite's work. A step makes or reads them all while
    # it holds the only write lock.
    with connection.constraint_checks_disabled():
        for batch in _in_steps(plan.new + scored, began):
            new = [sitting for sitting in batch if not sitting.stored_as]
            known = [sitting for sitting in batch if sitting.stored_as]
            with making_rows(), transaction.atomic():
                _hold(upload, lease)
                if answers := _stage(upload, plan, new):
                    cards += scoring().stage_ratings(upload, answers, are_new=True)
                if answers := _scored_again(known):
                    cards += scoring().stage_ratings(upload, answers, are_new=False)
                done += _responses_in(new)
                lease.report(done)
            let_others_write()
    by = Actor(lease.job.created_by, lease.job.arguments["via"])
    show = partial(_show, upload, plan, lease, by)
    scoring().count_ratings(upload, show, cards, are_new=not scored, by=by)


def _in_steps(sittings: list[Incoming], since: float) -> Iterator[list[Incoming]]:
    heaviest, start = max(map(_rows_of, sittings), default=1), 0
    while start < len(sittings):
        is_alone = start and not has_anybody_saved(since=since)  # the first step finds that out
        most = _ROWS_PER_TRANSACTION if is_alone else _ROWS_IN_A_CROWD
        yield sittings[start : (start := start + max(1, most // heaviest))]


def _hold(upload: Upload, lease: Lease) -> None:
    if lease.should_stop() or not lease.is_held():
        raise _Stopped
    Test.objects.select_for_update(no_key=True).only("pk").get(pk=upload.test_id)


def _rows_of(sitting: Incoming) -> int:
    """Counted in responses, of which a sitting's own rows cost about five."""
    return len(sitting.responses) + len(sitting.scores) + sum(map(len, sitting.scores.values())) + 5


def _responses_in(sittings: list[Incoming]) -> int:
    """For the progress bar, on which a total alone counts as one."""
    return sum(len(sitting.responses) or 1 for sitting in sittings)


def _stage(upload: Upload, plan: UploadPlan, batch: list[Incoming]) -> list[ScoredAnswer]:
    """New sittings with their responses. Returns those that have scores."""
    labels = dict.fromkeys(new.key.source for new in batch)
    runs = {label: _run(upload.test, plan, label) for label in labels}
    made = Sitting.objects.bulk_create(
        Sitting(
            run=runs[new.key.source],
            label=new.key.label,
            given_id=new.given_id,
            language=new.key.language,
            factors=new.factors,
            state=Sitting.State.STAGED,
        )
        for new in batch
    )
    ids = iter(reserve_ids(Response, sum(len(new.responses) for new in batch)))
    rows, answers = [], []
    for new, sitting in zip(batch, made, strict=True):
        new.stored_as, language = sitting.pk, new.key.language
        for item, (text, status) in new.responses.items():
            pk, wording = next(ids), item.wordings[language]
            rows.append((pk, new.stored_as, wording, text, status))
            if item in new.scores:
                answers.append((pk, wording, text.strip(), new.scores[item]))
    asked = {row[2] for row in rows}
    if Wording.objects.filter(pk__in=asked).count() < len(asked):
        raise _Overtaken
    insert_rows(Response, ["id", "sitting", "wording", "text", "status"], rows)
    _store_arrivals(upload, batch, is_first=True)
    return answers


def _run(test: Test, plan: UploadPlan, label: str) -> Run:
    kind = kind_of(plan, label)
    source, _ = Source.objects.get_or_create(study=test.study, label=label, defaults={"kind": kind})
    factors = plan.choices.factors
    for run in uploaded_runs(test).filter(source=source):
        if run.factors == factors:
            return run
    return Run.objects.create(test=test, source=source, method=Run.Method.UPLOAD, factors=factors)


def _store_arrivals(upload: Upload, batch: list[Incoming], *, is_first: bool) -> None:
    arrivals = []
    for sitting in batch:
        arrival = Arrival(
            upload=upload,
            sitting_id=sitting.stored_as or 0,
            is_first=is_first,
            origin=sitting.origin,
            fingerprint=sitting.fingerprint,
        )
        _amend(upload, sitting, arrival)
        arrivals.append(arrival)
    Arrival.objects.bulk_create(arrivals)


def _scored_again(known: list[Incoming]) -> list[ScoredAnswer]:
    scored = {sitting.stored_as: sitting for sitting in known}
    responses = Response.objects.filter(sitting__in=scored).order_by("pk")
    rows = responses.values_list("sitting", "wording__question", "pk", "wording")
    ids: dict[object, tuple[int, int]] = {row[:2]: row[2:] for row in rows}
    return [
        (*ids[pk, item.pk], sitting.responses[item][0].strip(), scores)
        for pk, sitting in scored.items()
        for item, scores in sitting.scores.items()
        if (pk, item.pk) in ids  # or it was deleted meanwhile, which `_show` notices
    ]


def _show(upload: Upload, plan: UploadPlan, lease: Lease, by: Actor) -> None:
    _hold(upload, lease)
    Job.objects.filter(pk=lease.job.pk).update(is_attended=False)  # now anybody may end it
    for batch in batches(plan.known):
        still = Sitting.objects.visible().filter(pk__in=[known.stored_as for known in batch])
        if still.count() < len(batch):
            raise _Overtaken
    own = Sitting.objects.filter(pk__in=upload.arrivals.values("sitting"))
    if own.update(state=Sitting.State.ENDED) < len(plan.new):
        raise _Overtaken
    for batch in batches(known for known in plan.known if known.amends):
        _store_arrivals(upload, batch, is_first=False)
    totals = ((sitting.stored_as, sitting.read.total, upload.pk) for sitting in plan.new_totals)
    insert_rows(ImportedTotal, ["sitting", "points", "upload"], totals)
    upload.state, upload.report = Upload.State.STORED, plan.report()
    upload.choices = to_remember(plan)
    if plan.erased:
        upload.forget_filenames()
        note_remnants()
    upload.save(update_fields=["state", "report", "filenames", "choices"])
    DraftTables.objects.filter(upload=upload).delete()
    if plan.choices.kind:
        sources = upload.test.study.sources.filter(label__in=upload.report["sources"])
        sources.filter(kind="").update(kind=plan.choices.kind)
    find_people(upload.test.study)
    if said := plan.choices.identical_repetitions:
        runs = uploaded_runs(upload.test).filter(source__label__in=upload.report["sources"])
        own_runs = [run.pk for run in runs if run.factors == plan.choices.factors]
        Run.objects.filter(pk__in=own_runs).update(counts_identical_singly=said == "each")
    counts = {name: upload.report[name] for name in ("sittings", "responses", "scores", "totals")}
    record(by, "uploaded responses", upload.test.study, upload=upload.pk, **counts)


def _amend(upload: Upload, known: Incoming, arrival: Arrival) -> None:
    """Fill the sitting's gaps and add its new attributes; note on `arrival` how to take it back."""
    arrival.filled = list(known.fills.values())
    if arrival.filled and are_held(upload.test, arrival.filled):
        raise _Overtaken
    for item, pk in known.fills.items():
        text, status = known.responses[item]
        gap = Response.objects.filter(pk=pk, status__in=NOT_OBTAINED)
        if not gap.update(text=text, status=status):
            raise _Overtaken
    if known.new_factors:
        sitting = Sitting.objects.get(pk=arrival.sitting_id)
        arrival.former_factors = {name: sitting.factors.get(name) for name in known.new_factors}
        sitting.factors |= known.new_factors
        sitting.save(update_fields=["factors"])
