"""The second look: training the classifier as a job, and ranking the scores by its doubt."""

import hashlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from django.db import transaction
from django.utils import timezone

from runs.models import Response, Test
from scoring.blinding.locks import hidden_cards
from scoring.models import Card, Look, Prediction
from scoring.models.machines import finished_look
from scoring.scores.final import Final, Finals, finals_of
from scoring.scores.words import gist
from scoring.second_look import classifier
from tomlab.core.database import batches, insert_rows, let_others_write
from tomlab.errors import InputError
from tomlab.jobs.control import cancel_job, start_job
from tomlab.jobs.leases import Lease, work_and_wait
from tomlab.jobs.models import ACTIVE, Job
from tomlab.labs.audit import COMMAND, Actor, record
from tomlab.labs.models import User

JOB_KIND = "second look"
WHAT_IT_TAKES = (
    f"A question needs at least {classifier.FEWEST_ANSWERS} different scored answers, and two "
    f"levels that were each given to {classifier.FEWEST_OF_A_LEVEL} or more of them."
)
Topic = list[list[Final]]  # one wording's scores on one criterion, by the act of scoring


class Doubt(NamedTuple):
    final: Final
    suggested: int
    doubt: float  # the chance that the classifier gives to all other levels together


def topics_of(finals: Finals) -> list[Topic]:
    """Those with enough scores. A reworded question starts anew: its key may differ."""
    found: dict[tuple[int, str], dict[object, list[Final]]] = defaultdict(lambda: defaultdict(list))
    for final in finals.values():
        found[final.response.wording.pk, final.criterion][final.act].append(final)
    topics = (list(acts.values()) for acts in found.values())
    return [topic for topic in topics if classifier.is_enough(_lesson(topic))]


def usable_scores(finals: Finals) -> int:
    return sum(len(act) for topic in topics_of(finals) for act in topic)


def most_answers(finals: Finals) -> int:
    """How many different scored answers the question with the most of them has."""
    answers = {(f.response.wording.pk, gist(f.response.text)) for f in finals.values()}
    return max(Counter(wording for wording, _ in answers).values(), default=0)


def is_stale(look: Look, test: Test, finals: Finals, reader: User) -> bool:
    """Always while a card is hidden from the reader: it has a score only if its raters agree."""
    hidden = hidden_cards(test.study_id, reader.pk).filter(test=test)
    is_hiding = hidden.exclude(state=Card.State.OPEN).exists()
    return is_hiding or look.digest != _digest_of(finals)


def start_look(test: Test, *, by: Actor) -> Look:
    """Train on the scores as they stand, unless that is under way."""
    if not (topics := topics_of(finals_of(test))):
        raise InputError(_too_few(test))
    with transaction.atomic():
        Test.objects.select_for_update(no_key=True).get(pk=test.pk)
        if under_way := test.looks.filter(job__state__in=ACTIVE).last():
            return under_way
        job = start_job(study=test.study, kind=JOB_KIND, arguments={}, total=len(topics), by=by)
        record(by, "started a second look", test.study, test=test.pk)
        return Look.objects.create(test=test, job=job)


def cancel_look(test: Test, *, by: Actor) -> None:
    for look in test.looks.filter(job__state__in=ACTIVE, finished_at=None):
        cancel_job(look.job, by=by)


def bring_up_to_date(tests: Iterable[Test], say: Callable[[str], object]) -> None:
    """For commands: train here and now wherever the scores have changed."""
    for test in tests:
        finals, look = finals_of(test), finished_look(test)
        if not (usable := usable_scores(finals)):
            say(_too_few(test))
            continue
        is_due = look is None or look.digest != _digest_of(finals)
        if is_due and test.study.archived_at:
            say(f'"{test}" is in an archived study, so nothing is learnt from its latest scores.')
        elif is_due:
            say(f'Learning from {usable:,} scores of "{test}".')
            job = work_and_wait(start_look(test, by=COMMAND).job)
            if job.state != Job.State.DONE:
                raise InputError(job.message or f"The second look was {job.state}.")
        if left := len(finals) - usable:
            say(f'Left out of "{test}": {left:,} of {len(finals):,} scores. {WHAT_IT_TAKES}')


def take_look(lease: Lease) -> None:
    """The job. It is short, so after an interruption it starts over."""
    look = Look.objects.filter(job=lease.job, finished_at=None).select_related("test").first()
    if look is None:
        return
    look.predictions.all().delete()
    finals = finals_of(look.test)
    if not (topics := topics_of(finals)):
        raise InputError(_too_few(look.test))
    lease.report(0, len(topics))
    guessed = guesses([_lesson(topic) for topic in topics], lease.should_stop)
    for done, (found, topic) in enumerate(zip(guessed, topics, strict=False), 1):
        _store(look, topic, found, lease)
        lease.report(done)
    with transaction.atomic():
        if lease.job.done == len(topics) and lease.is_held():
            Look.objects.filter(pk=look.pk).update(
                digest=_digest_of(finals), finished_at=timezone.now()
            )
            look.test.looks.filter(pk__lt=look.pk).delete()


def guesses(
    lessons: Sequence[classifier.Lesson], should_stop: Callable[[], bool]
) -> Iterator[list[classifier.Guess]]:
    """Each lesson's, from a process of its own. It ends early when it should stop."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def follow(output: IO[bytes]) -> None:
        for line in output:
            lines.put(line)
        lines.put(b"")

    command, pipe = [sys.executable, "-P", "-m", classifier.__name__], subprocess.PIPE
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as process:
        follower = threading.Thread(target=follow, args=[process.stdout], daemon=True)
        follower.start()
        try:
            assert process.stdin
            process.stdin.write(json.dumps(lessons).encode() + b"\n")
            process.stdin.close()
            left = len(lessons)
            while left and not should_stop():
                try:
                    line = lines.get(timeout=0.2)
                except queue.Empty:
                    continue
                if not line and not should_stop():
                    raise RuntimeError(f"The classifier ended with status {process.wait()}.")
                if line:
                    left -= 1
                    yield json.loads(line)
        finally:
            process.kill()
            follower.join()


def doubts_of(test: Test, finals: Finals | None = None) -> list[Doubt]:
    """Most doubtful first, by the last training and the scores as they stand. It trains nothing."""
    if (look := finished_look(test)) is None:
        return []
    finals = finals_of(test) if finals is None else finals
    doubts = []
    for response, name, stored in look.predictions.values_list("response", "criterion", "chances"):
        if final := finals.get((response, name)):
            chances = {int(level): chance for level, chance in json.loads(stored).items()}
            doubt = round(1 - chances.get(final.value, 0), 6)
            doubts.append(Doubt(final, max(chances, key=chances.__getitem__), doubt))
    # Ties go by the text: the order of ids would follow the sources.
    return sorted(doubts, key=lambda d: (-d.doubt, d.final.response.text, d.final.response.id))


def _lesson(topic: Topic) -> classifier.Lesson:
    return [(gist(first.response.text), first.value) for first, *_ in topic]


def _digest_of(finals: Finals) -> str:
    scores = sorted((*item, final.value) for item, final in finals.items())
    return hashlib.blake2b(json.dumps(scores).encode(), digest_size=16).hexdigest()


def _too_few(test: Test) -> str:
    return f'"{test}" has too few scores for a second look. {WHAT_IT_TAKES}'


def _store(look: Look, topic: Topic, found: list[classifier.Guess], lease: Lease) -> None:
    rows = (
        (look.pk, final.response.id, final.criterion, value, json.dumps(chances))
        for act, (value, chances) in zip(topic, found, strict=True)
        for final in act
    )
    for batch in batches(rows):
        with transaction.atomic():
            if not lease.is_held():
                return
            still_there = Response.objects.filter(pk__in=[row[1] for row in batch])
            ids = set(still_there.values_list("pk", flat=True))
            fields = ["look", "response", "criterion", "value", "chances"]
            insert_rows(Prediction, fields, (row for row in batch if row[1] in ids))
        let_others_write()
