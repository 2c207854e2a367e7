"""The second look: training the classifier as a job, and ranking the scores by its doubt."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from runs.models import Test
from scoring.blinding.locks import hidden_cards
from scoring.machine_help import classifier
from scoring.machine_help.chances import as_array, weigh, with_twins
from scoring.models import Card, Look, Proposal
from scoring.models.machines import finished_look
from scoring.rating.samples import discard_proposals, store_proposals
from scoring.scores.finals import Array, Finals, firsts, numbers
from scoring.scores.words import gist
from tomlab.core.memory import release_unused, reusing_large_blocks
from tomlab.core.precedence import giving_way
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
_SHORTEST_OF_A_LEVEL = classifier.FEWEST_OF_A_LEVEL + 1
_Learnt = tuple[Array, Array]  # for each score that was taught: its leanings, and its first twin


class Topic(NamedTuple):
    """One wording's scores on one criterion, as places in `Finals`."""

    places: Array
    taught: Array  # one for each act of scoring


def topics_of(finals: Finals) -> Iterator[Topic]:
    """Those with enough scores. A reworded question starts anew: its key may differ."""
    import numpy as np

    is_taught = np.zeros(len(finals), bool)
    is_taught[firsts(finals.acts)] = True
    keys = finals.wordings * len(finals.names) + finals.criteria
    order = np.argsort(keys, kind="stable")
    for places in np.split(order, np.diff(keys[order]).nonzero()[0] + 1):
        if _is_enough(finals, taught := places[is_taught[places]]):
            yield Topic(places, taught)


def _is_enough(finals: Finals, taught: Array) -> bool:
    """Reading them all takes long. Mostly their values, or the shortest few, settle it."""
    levels = set(finals.values[taught].tolist())
    if len(taught) < classifier.FEWEST_ANSWERS or len(levels) < 2:
        return False
    taught = taught[finals.lengths[taught].argsort()]
    is_short: Array = sum(
        (own := finals.values[taught] == level) & (own.cumsum() <= _SHORTEST_OF_A_LEVEL)
        for level in levels
    )
    is_short[: classifier.FEWEST_ANSWERS] = True
    shortest = taught[is_short > 0]
    return any(classifier.is_enough(_lesson(finals, some)) for some in (shortest, taught))


def usable_scores(finals: Finals) -> int:
    return sum(len(topic.places) for topic in topics_of(finals))


def most_answers(finals: Finals) -> int:
    """How many different scored answers the question with the most of them has."""
    places = firsts(finals.responses)
    texts = set(zip(finals.wordings[places].tolist(), finals.texts(places), strict=True))
    answers = {(wording, gist(text)) for wording, text in texts}
    return max(Counter(wording for wording, _ in answers).values(), default=0)


def is_stale(look: Look, test: Test, finals: Finals, reader: User) -> bool:
    """Always while a card is hidden from the reader: it has a score only if its raters agree."""
    hidden = hidden_cards(test.study_id, reader.pk).filter(test=test)
    is_hiding = hidden.exclude(state=Card.State.OPEN).exists()
    return is_hiding or look.digest != finals.digest


def start_look(test: Test, *, by: Actor) -> Look:
    """Train on the scores as they stand, unless that is under way."""
    if not (topics := list(topics_of(Finals(test)))):
        raise InputError(_too_few(test))
    with transaction.atomic():
        Test.objects.select_for_update(no_key=True).get(pk=test.pk)
        if under_way := test.looks.filter(job__state__in=ACTIVE).last():
            return under_way
        job = start_job(study=test.study, kind=JOB_KIND, arguments={}, total=len(topics), by=by)
        record(by, "started a second look", test.study, test=test.pk)
        return Look.objects.create(test=test, job=job, method=classifier.METHOD)


def cancel_look(test: Test, *, by: Actor) -> None:
    for look in test.looks.filter(job__state__in=ACTIVE, finished_at=None):
        cancel_job(look.job, by=by)


def bring_up_to_date(tests: Iterable[Test], say: Callable[[str], object]) -> None:
    """For commands: train here and now wherever the scores have changed."""
    for test in tests:
        finals, look = Finals(test), finished_look(test)
        if not (usable := usable_scores(finals)):
            say(_too_few(test))
            continue
        is_due = look is None or look.digest != finals.digest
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
    discard_proposals(lease, look.predictions.all())
    finals = Finals(look.test)
    if not (topics := list(topics_of(finals))):
        raise InputError(_too_few(look.test))
    lease.report(0, len(topics), left_out=len(finals) - sum(len(one.places) for one in topics))
    with reusing_large_blocks():
        learnt = list(_learn(look.test, finals, topics, lease))
    if len(learnt) < len(topics):
        return
    fields = ["response", "criterion", "value", "chances"]
    whose = {"test": look.test_id, "producer": Proposal.Producer.CLASSIFIER.value, "look": look.pk}
    store_proposals(lease, fields, _predictions(look.test, finals, topics, learnt), **whose)
    with transaction.atomic():
        if lease.is_held():
            Look.objects.filter(pk=look.pk).update(digest=finals.digest, finished_at=timezone.now())
            look.test.looks.filter(pk__lt=look.pk).delete()
    release_unused()


def _learn(test: Test, finals: Finals, topics: list[Topic], lease: Lease) -> Iterator[_Learnt]:
    """A topic at a time, so that the answers are in memory only once."""
    lessons, again = tee(_lesson(finals, topic.taught) for topic in topics)
    found = zip(classifier.learn(lessons, lease.should_stop), again, topics, strict=False)
    for done, (leanings, lesson, topic) in enumerate(found, 1):
        levels = test.scheme.criteria[finals.criteria[topic.taught[0]]].values
        known: dict[str, int] = {}
        twins = (
            known.setdefault(text, at) for (text, _), at in zip(lesson, topic.taught, strict=True)
        )
        yield as_array(leanings, levels), numbers(twins)
        lease.report(done)


def _lesson(finals: Finals, places: Array) -> classifier.Lesson:
    texts = finals.texts(places)
    gists = {text: gist(text) for text in giving_way(set(texts))}
    return list(zip(map(gists.__getitem__, texts), finals.values[places].tolist(), strict=True))


def _too_few(test: Test) -> str:
    return f'"{test}" has too few scores for a second look. {WHAT_IT_TAKES}'


def _predictions(
    test: Test, finals: Finals, topics: list[Topic], learnt: list[_Learnt]
) -> Iterator[tuple[int, str, int, str]]:
    """A response, a criterion, the value by the other answers alone, and the chances with twins."""
    import numpy as np

    for number, criterion in enumerate(test.scheme.criteria):
        own = [
            (*topic, *found)
            for topic, found in zip(topics, learnt, strict=True)
            if finals.criteria[topic.taught[0]] == number
        ]
        if not own:
            continue
        places, taught, leanings, twins = map(np.concatenate, zip(*own, strict=True))
        levels = criterion.values
        ratings = [[levels.index(value)] for value in finals.values[taught].tolist()]
        chances, _ = weigh(leanings[:, :, None], ratings)
        blended, best = (
            with_twins(chances, twins.tolist(), ratings).round(6),
            leanings.argmax(axis=1),
        )
        rows = {act: row for row, act in enumerate(finals.acts[taught].tolist())}
        scores = finals.responses[places].tolist(), finals.acts[places].tolist()
        for response, act in zip(*scores, strict=True):
            stored = json.dumps(dict(zip(levels, blended[rows[act]].tolist(), strict=True)))
            yield response, criterion.name, levels[best[rows[act]]], stored
