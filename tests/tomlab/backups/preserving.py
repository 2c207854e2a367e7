"""Keeps this version's files, for every later version to open.

`python -m tests.tomlab.backups.preserving` writes them to `versions/VERSION/`.
"""

import gzip
import json
import os
from importlib.metadata import version
from pathlib import Path

VERSIONS = Path(__file__).with_name("versions")
DATABASE, BACKUP, STUDY_FILE = "tomlab.sqlite3.gz", "lab.tomlab-backup", "pilot.tomlab-study"
EXPORTS = "exports.json.gz"


def preserve(versions=VERSIONS):
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # with a data folder of its own
    os.environ.pop("TOMLAB_TEST_DATABASE_URL", None)
    django.setup()
    from django.db import connection

    from tests.tomlab.backups import filling
    from tests.tomlab.backups.completing import complete
    from tomlab.backups.backups import write_backup
    from tomlab.labs.commands import prepare_database

    prepare_database()
    study = complete(filling.full_study())
    (folder := versions / version("tomlab")).mkdir(parents=True, exist_ok=True)
    exported = json.dumps(filling.as_rows(filling.exports(study)), indent=1)
    (folder / EXPORTS).write_bytes(gzip.compress(exported.encode(), mtime=0))
    (folder / STUDY_FILE).write_bytes(filling.study_file(study))
    write_backup(folder / BACKUP)
    (folder / BACKUP).chmod(0o644)
    connection.close()  # which moves all that is in the write-ahead log into the file
    database = Path(connection.settings_dict["NAME"]).read_bytes()
    (folder / DATABASE).write_bytes(gzip.compress(database, mtime=0))
    print(f"Wrote {folder}.")


if __name__ == "__main__":
    preserve()
