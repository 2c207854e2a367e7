import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import dj_database_url
import pytest
from django.db import connection, transaction
from django.test import override_settings

from tests.tomlab.keeping.filling import everything_stored, exports, full_study
from tomlab.keeping import databases, versions
from tomlab.keeping.backups import write_backup


def sqlite_in(folder):
    options = {"transaction_mode": "IMMEDIATE", "timeout": 20}
    options["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
    name = folder / "tomlab.sqlite3"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": options}


@dataclass
class Original:
    backup: Path
    rows: dict
    exports: dict


@pytest.fixture(scope="session")
def original(django_db_setup, django_db_blocker, tmp_path_factory):
    """The backup of an installation with the full study and a checkpoint, and what it held."""
    folder = tmp_path_factory.mktemp("original")
    (folder / "trails" / "abc").mkdir(parents=True)
    (folder / "trails" / "abc" / "checkpoint.npz").write_bytes(b"\x00half played")
    with django_db_blocker.unblock(), override_settings(DATA_DIR=folder), transaction.atomic():
        study = full_study()
        exported = exports(study, "csv")
        write_backup(folder / "lab.tomlab-backup")
        rows = everything_stored()
        transaction.set_rollback(True)
    return Original(folder / "lab.tomlab-backup", rows, exported)


@pytest.fixture(scope="session")
def migrated(django_db_setup, django_db_blocker, tmp_path_factory):
    """An empty SQLite database to copy, since migrating takes seconds."""
    folder = tmp_path_factory.mktemp("migrated")
    with django_db_blocker.unblock():
        if connection.vendor == "sqlite":
            connection.cursor().execute("VACUUM INTO %s", [str(folder / "tomlab.sqlite3")])
        with databases.using(sqlite_in(folder)):
            versions.migrate()
    return folder / "tomlab.sqlite3"


@pytest.fixture
def installation(migrated, django_db_blocker, tmp_path):
    """`with installation() as folder:` works in another installation, an empty one by default."""
    numbers = count()

    @contextmanager
    def entered(database=migrated, url=None):
        (folder := tmp_path / f"installation-{next(numbers)}").mkdir()
        if database and not url:
            shutil.copy(database, folder / "tomlab.sqlite3")
        with (
            django_db_blocker.unblock(),
            override_settings(DATA_DIR=folder),
            databases.using(dj_database_url.parse(url) if url else sqlite_in(folder)),
        ):
            yield folder

    return entered


@pytest.fixture
def own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return tmp_path
