"""Long writes, in transactions so short that nobody's save waits for them.

Prepare outside any transaction. Write under a parent row that `is_staged`, which nobody sees, and
show it in one last transaction. What must change rows that are in use does so afterwards, in steps
that each leave them sound. A job stands behind all this, for when the process dies on the way.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar

from django.db import Error, transaction

from tomlab.core.database import tuned_for_bulk
from tomlab.core.precedence import give_way, giving_way
from tomlab.jobs.control import holding
from tomlab.jobs.leases import Lease, LeaseLost, handler_of
from tomlab.jobs.models import Job
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study

_Item = TypeVar("_Item")
LANE = "cut off"
_STEP_SECONDS, _WAITED_SECONDS = 0.04, 0.005
_LARGEST_STEP = 5000
_LEASE_SECONDS = 600  # only steps renew it. A death is noticed at once all the same.


@tuned_for_bulk()
def write_in_steps(
    lease: Lease, items: Iterable[_Item], write: Callable[[list[_Item]], object], size: int = 100
) -> None:
    """Call `write` with a few items at a time, each time in a transaction that holds the lease.

    The first step has `size` items, and each next one as many as take a few hundredths of a second.
    """
    remaining, least = iter(items), size // 3
    while batch := list(giving_way(islice(remaining, size))):
        give_way()
        asked = time.perf_counter()
        with transaction.atomic():
            start, busy = time.perf_counter(), time.thread_time()
            if lease.should_stop() or not lease.is_held():
                raise LeaseLost
            write(batch)
        # By the clock alone, a busy machine would shrink the steps until nothing got done.
        cost = max(time.thread_time() - busy, (time.perf_counter() - start) / 4)
        fitting = min(int(size * _STEP_SECONDS / cost), 3 * size, _LARGEST_STEP)
        size = max(min(size, 20), least, fitting)
        if start - asked > _WAITED_SECONDS:  # others are in line, perhaps in another process
            time.sleep(min(time.perf_counter() - start, 4 * _STEP_SECONDS))


@contextmanager
def backed_by_job(
    kind: str, begin: Callable[[], Study], *, by: Actor, **arguments: object
) -> Iterator[Lease]:
    """Do long work here and now, and have the handler of `kind` put it right if it is cut off.

    `begin` makes the first change, in the transaction that stores the job, and returns the study.
    After an error the handler is called here; after a death or an outage, by a worker.
    """
    with holding(token := uuid.uuid4()):
        with transaction.atomic():
            job = Job.objects.create(
                study=begin(),
                kind=kind,
                arguments=arguments,
                lane=LANE,
                state=Job.State.RUNNING,
                lease=token,
                created_by=by.user,
            )
            (lease := Lease(job, _LEASE_SECONDS)).is_held()
        own = Job.objects.filter(pk=job.pk, lease=token)
        try:
            yield lease
        except BaseException:
            with suppress(Error, LeaseLost):
                handler_of(kind)(lease)
                if not lease.should_stop():
                    own.delete()
            raise
        own.delete()


def retry_failed() -> None:
    """Upkeep. Nobody is shown these jobs, so nobody would resume one."""
    Job.objects.filter(lane=LANE, state=Job.State.FAILED).update(state=Job.State.PENDING)
