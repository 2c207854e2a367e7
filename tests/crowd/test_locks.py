"""No two things that members do at once wait for each other on PostgreSQL.

Foreign keys are checked at the commit, which takes a light lock on the row referred to. So a full
lock on a study or a test deadlocks with whoever holds another row and has yet to commit.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from django.db import OperationalError, connection, transaction

from runs.definitions.revisions import move_story
from runs.erasure import erase_sitting
from runs.models import Question, Sitting
from scoring.adjudication.decisions import open_card
from scoring.blinding.locks import close_round
from scoring.models import Assignment, Card
from scoring.rating.calibration.calibrations import start_calibration
from scoring.rating.rounds import rate_afresh
from tests import making, rating
from tests.crowd.installation import wait_until

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite locks no rows")


@pytest.fixture
def doings(transactional_db, study, by, rater, partner):
    test, raters = making.small_test(study, kinds=["", ""], questions=1), [rater, partner]
    making.run(test, "a", {"1": ["01", "10"]})
    round = rating.deal(test, raters)
    mine = rating.waiting(study, rater)[0]
    rating.rate_by_digits(study, rater, partner)
    making.run(test, "b", {"2": ["01", "new"]})
    return {
        "rate": lambda: rating.send(study, rater, mine, 1),
        "open cards": lambda: [open_card(card, by=by) for card in Card.objects.order_by("pk")],
        "open a round": lambda: rating.deal(test, raters),
        "close a round": lambda: close_round(round, by=by),
        "rate afresh": lambda: rate_afresh(study, Question.objects.all(), raters=raters, by=by),
        "edit a test": lambda: move_story(test.stories.get(code="S1"), 1, by=by),
        "add a test": lambda: making.small_test(study, name="Another"),
        "calibrate": lambda: start_calibration(test, by=by),
        "erase": lambda: erase_sitting(Sitting.objects.get(label="1"), by=by),
    }


class Turn:
    """Does a thing as far as its first lock, then as far as its commit, which is rolled back."""

    def __init__(self, pool, doing):
        self.process, self.is_resting = None, False
        self._steps, self._has_locked = threading.Semaphore(0), False
        self.future = pool.submit(self._do, doing)

    def _do(self, doing):
        with transaction.atomic(), connection.execute_wrapper(self._watch):
            self.process = connection.connection.info.backend_pid
            doing()
            self._rest()
            connection.check_constraints()
            transaction.set_rollback(True)

    def _watch(self, execute, sql, *rest):
        result = execute(sql, *rest)
        if not self._has_locked and (" FOR UPDATE" in sql or " FOR NO KEY UPDATE" in sql):
            self._has_locked = True
            self._rest()
        return result

    def _rest(self):
        if not self._steps.acquire(blocking=False):
            self.is_resting = True
            self._steps.acquire()

    def go_on(self):
        self.is_resting = False
        self._steps.release()

    def has_stopped(self):
        return self.is_resting or self.future.done() or self.is_blocked()

    def is_blocked(self):
        with connection.cursor() as cursor:
            cursor.execute("SELECT cardinality(pg_blocking_pids(%s))", [self.process or 0])
            return cursor.fetchone()[0]


def deadlocks(pool, first, second):
    """The two take a step in turn."""
    turns = []
    for doing in (first, second):
        turns.append(Turn(pool, doing))
        wait_until(turns[-1].has_stopped, "it had stopped", every=0.002)
    for turn in turns * 2:
        turn.go_on()
        wait_until(turn.has_stopped, "it had stopped", every=0.002)
    errors = [error for turn in turns if (error := turn.future.exception())]
    assert all(isinstance(e, OperationalError) and "deadlock" in str(e) for e in errors), errors
    return bool(errors)


def test_no_two_doings_deadlock(doings):
    with ThreadPoolExecutor(2) as pool:
        try:
            pairs = permutations(doings, 2)
            found = [(a, b) for a, b in pairs if deadlocks(pool, doings[a], doings[b])]
        finally:
            both = threading.Barrier(2)
            list(pool.map(lambda _: (both.wait(), connection.close()), range(2)))
    assert found == []


def test_rating_afresh_locks_assignments_in_the_order_of_their_ids(doings):
    """While it waits for one, it holds no later one that the other request may go on to lock."""
    ids = list(Assignment.objects.order_by("pk").values_list("pk", flat=True))
    rows = Assignment.objects.select_for_update(nowait=True)
    with ThreadPoolExecutor(1) as pool:
        for held in ids:
            try:
                with transaction.atomic():
                    rows.get(pk=held)
                    turn = Turn(pool, doings["rate afresh"])
                    turn.go_on()
                    turn.go_on()
                    wait_until(turn.is_blocked, "it waited for the row", every=0.002)
                    assert len(rows.filter(pk__gt=held)) == len(ids) - ids.index(held) - 1
            finally:
                pool.submit(lambda: connection.close())
            turn.future.result()
