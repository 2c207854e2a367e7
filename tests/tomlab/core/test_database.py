import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection, transaction

from tests.crowd.installation import wait_until
from tomlab.core.database import emptying_log_meanwhile, meanwhile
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


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL empties its log by itself")
def test_what_is_written_reaches_the_file_itself_while_the_block_runs(transactional_db):
    file, kind = Path(connection.settings_dict["NAME"]), uuid.uuid4().hex[:20]
    with emptying_log_meanwhile():
        Job.objects.create(kind=kind)
        # By another process: closing the file here would drop SQLite's locks on it.
        found = f"assert b'{kind}' in open({str(file)!r}, 'rb').read()"
        wait_until(lambda: not subprocess.call([sys.executable, "-c", found]), "it was copied")
