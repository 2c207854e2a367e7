import gzip
import sqlite3
from contextlib import closing

import pytest

from scoring.models import Snapshot
from scoring.results.snapshots import Scope, snapshot_scope
from tests.tomlab.backups.preserving import DATABASE, VERSIONS
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import prepare_database


@pytest.mark.django_db
@pytest.mark.parametrize("were_deleted", [False, True])
def test_each_test_that_the_first_release_froze_gets_an_address(
    were_deleted, installation, tmp_path
):
    (old := tmp_path / "old").write_bytes(
        gzip.decompress((VERSIONS / "0.1.0" / DATABASE).read_bytes())
    )
    with closing(sqlite3.connect(old)) as database, database:
        if were_deleted:
            database.execute("UPDATE scoring_frozentest SET test_id = NULL")
    with installation(database=old):
        prepare_database()
        snapshot = Snapshot.objects.latest("pk")
        tests = Scope(snapshot.study, snapshot=snapshot).tests()
        assert len(tests) > 1
        for test in tests:
            (results,) = snapshot_scope(snapshot, test.pk).results(by=COMMAND)
            assert results.dataset.name == test.name
            assert snapshot.study.tests.filter(pk=test.pk).exists() != were_deleted
