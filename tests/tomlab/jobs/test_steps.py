import io
import signal
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from runs.models import Source
from scoring.report.chapters import freeze
from scoring.results.snapshots import Scope
from tests import making
from tests.crowd.installation import wait_until
from tests.cutting import killed_at, restart
from tests.machine import serving, tomlab
from tests.tomlab.backups.filling import everything_stored, study_file
from tomlab.backups.archive import delete_study
from tomlab.backups.study_files import import_study
from tomlab.jobs.steps import backed_by_job, write_in_steps
from tomlab.labs.models import Study
from tomlab.labs.studies import create_study

KILLED_IMPORT = """
import os, signal
from tomlab.backups import study_files
from tomlab.labs.audit import COMMAND
study_files.update_column = study_files._show = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
study_files.import_study(open({!r}, "rb"), "file", by=COMMAND)
"""


@pytest.fixture
def pilot(study):
    making.run(making.small_test(study), "People", {"ann": list("abcd")})
    return study


def test_an_import_that_is_cut_off_is_seen_by_nobody_and_taken_back(pilot, by):
    content = io.BytesIO(study_file(pilot))
    stored = everything_stored()
    with killed_at(6):
        import_study(content, "file", by=by)
    assert list(Study.objects.all()) == [pilot] and everything_stored() != stored
    restart()
    assert everything_stored() == stored


def test_a_study_is_gone_at_once_and_its_rows_follow_even_after_a_death(pilot, by, client_of):
    with killed_at(2):
        delete_study(pilot, confirmation="pilot", by=by)
    assert client_of(by.user).get(pilot.url).status_code == 404
    again = create_study(name="Pilot", by=by)
    restart()
    filled = {table for table, rows in everything_stored().items() if rows}
    assert filled == {"labs.User", "labs.Audit", "labs.Study", "labs.Membership"}
    assert (again.slug, Study._base_manager.get()) == ("pilot", again)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs kill -9")
def test_a_server_clears_away_what_a_killed_command_had_imported(pilot, tmp_path):
    (file := tmp_path / "file").write_bytes(study_file(pilot))
    data = tmp_path / "data"
    killed = tomlab(data, "shell", "-c", KILLED_IMPORT.format(str(file)), check=False)
    assert killed.returncode == -signal.SIGKILL
    with closing(sqlite3.connect(data / "tomlab.sqlite3")) as database:

        def count(table):
            return database.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0]

        assert count("runs_response") == 4
        with serving(data):
            wait_until(lambda: not count("labs_study"), "the study was gone")
        assert count("runs_response") == count("labs_user") == 0


def test_results_whose_freezing_is_cut_off_are_seen_by_nobody_and_taken_back(pilot, by):
    with killed_at(1):
        freeze(Scope(pilot), "Submitted", by=by)
    assert not pilot.snapshots.exists() and everything_stored()["scoring.FrozenTest"]
    restart()
    assert not everything_stored()["scoring.Snapshot"]
    assert freeze(Scope(pilot), "Submitted", by=by).tests.get().sittings.count() == 1


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite plans without statistics")
def test_postgresql_knows_at_once_how_many_rows_a_long_write_left(transactional_db, pilot, by):
    def write(labels):
        Source.objects.bulk_create(Source(study=pilot, label=str(label)) for label in labels)

    with backed_by_job("discard snapshot", lambda: pilot, by=by) as lease:
        write_in_steps(lease, range(5000), write)
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'runs_source'")
        assert cursor.fetchone() == (5001,)
