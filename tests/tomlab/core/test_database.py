import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from tomlab.core.database import meanwhile
from tomlab.jobs.models import Job


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL queues writers by itself")
def test_only_one_of_the_waiting_writers_polls_sqlite(transactional_db):
    polling, all_ready = [], threading.Barrier(7)

    def watch(execute, sql, *rest):
        polling.append(sql)
        return execute(sql, *rest)

    def write(number):
        Job.objects.exists()
        all_ready.wait()
        with connection.execute_wrapper(watch):
            create = transaction.atomic(Job.objects.create) if number % 2 else Job.objects.create
            create(kind="waiting")
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        with transaction.atomic():
            writers = pool.map(write, range(6))
            all_ready.wait()
            while not polling:
                time.sleep(0.01)
            time.sleep(0.3)  # time for the others to get it wrong
            assert len(polling) == 1
        list(writers)
    assert Job.objects.count() == 6


def test_work_done_meanwhile_is_over_when_the_block_ends_and_its_error_is_raised(transactional_db):
    has_begun = threading.Event()

    def write():
        assert has_begun.wait(10)
        Job.objects.create(kind="meanwhile")

    with meanwhile(write):
        has_begun.set()
    assert Job.objects.get().kind == "meanwhile"
    with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 / 0):
        pass
