"""Making backups, and looking after those that tomlab keeps in its data folder."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import DatabaseError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tomlab.backups import databases
from tomlab.backups.format import Manifest, PackedTable, all_rows, packing, too_new
from tomlab.core import versions
from tomlab.core.database import batches
from tomlab.core.files import written_whole
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record

FOLDERS = ("trails",)  # in the data folder. All else that is worth keeping is in the database.
KEPT = 5  # for each occasion but a restore, whose backup may be the only copy of what it holds
OCCASIONS = {
    "requested": "On request",
    "before-upgrade": "Before an upgrade",
    "before-restore": "Before a restore",
}

Progress = Callable[[int, int], None]  # takes how much is done, and of how much

_log = logging.getLogger(__name__)
_tables_before_migrating: dict[str, PackedTable] = {}
_NAME = re.compile(rf"({'|'.join(OCCASIONS)})-(\d{{8}}-\d{{6}})-(\w+)\.tomlab-backup")


def key_mark() -> str:
    return salted_hmac("tomlab backups", "", algorithm="sha256").hexdigest()[:16]


def back_up(path: Path, *, by: Actor, progress: Progress | None = None) -> Manifest:
    """Write all of the installation's data, as it is at one moment, while others go on working."""
    try:
        manifest = write_backup(path, progress)
    except DatabaseError as error:
        raise InputError(f"tomlab cannot read its database: {error}") from error
    if not versions.is_older(manifest.migrations):  # or else the log's table may differ
        record(by, "made a backup", file=path.name)
    return manifest


def write_backup(path: Path, progress: Progress | None = None) -> Manifest:
    with written_whole(path) as out, databases.snapshot():
        return _pack(out, progress)


def _pack(out: IO[bytes], progress: Progress | None) -> Manifest:
    migrations = versions.applied()
    if not migrations:
        raise InputError(
            "This installation has no data to back up. "
            "Check that TOMLAB_DATA_DIR and DATABASE_URL are those of the server."
        )
    if versions.is_newer(migrations):
        raise too_new("The database")
    models = versions.models_in_database()
    done, total = 0, sum(model._base_manager.count() for model in models) if progress else 0

    def counted(rows: Iterator[tuple]) -> Iterator[tuple]:
        nonlocal done
        for batch in batches(rows, 200):
            yield from batch
            if progress:
                progress(done := done + len(batch), total)

    with packing(out, "backup", migrations) as packer:
        packer.manifest.key_mark = key_mark()
        for model in models:
            packer.add_table(model, counted(all_rows(model)), databases.last_id(model))
        for path in _files():
            with suppress(FileNotFoundError), path.open("rb") as file:  # its job may have ended
                packer.add_file(path.relative_to(settings.DATA_DIR).as_posix(), file)
    return packer.manifest


def _files() -> list[Path]:
    found = (path for name in FOLDERS for path in Path(settings.DATA_DIR, name).rglob("*"))
    return sorted(p for p in found if p.is_file() and p.suffix not in (".part", ".lock"))


@dataclass(frozen=True)
class StoredBackup:
    path: Path
    occasion: str
    made_at: datetime
    mark: str
    size: int

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def why(self) -> str:
        return OCCASIONS[self.occasion]


def folder() -> Path:
    return Path(settings.DATA_DIR, "backups")


def new_path(occasion: str, mark: str) -> Path:
    folder().mkdir(mode=0o700, exist_ok=True)
    return folder() / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S}-{mark}.tomlab-backup"


def stored_backups() -> list[StoredBackup]:
    """Newest first. A file that someone has renamed is theirs, and is left alone."""
    found = []
    for path in folder().glob("*.tomlab-backup"):
        if named := _NAME.fullmatch(path.name):
            with suppress(FileNotFoundError, ValueError):
                made_at = datetime.strptime(named[2], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
                found.append(StoredBackup(path, named[1], made_at, named[3], path.stat().st_size))
    return sorted(found, key=lambda one: (one.made_at, len(one.mark), one.mark), reverse=True)


def prune(newest: Path) -> None:
    """Keep the last few of this one's occasion, and one of each mark."""
    stored = stored_backups()
    own = next(backup for backup in stored if backup.path == newest)
    marks = {own.mark}
    for backup in stored:
        if backup.occasion != own.occasion or backup.path == newest:
            continue
        if backup.mark in marks or len(marks) >= KEPT:
            backup.path.unlink(missing_ok=True)
        marks.add(backup.mark)


def delete_backup(backup: StoredBackup, *, by: Actor) -> None:
    backup.path.unlink(missing_ok=True)
    record(by, "deleted a backup", file=backup.name)


def back_up_before_migrating(plan: list[Any] | None = None, **_: Any) -> None:
    """Called by `migrate`, which does not start if this fails."""
    if not plan or not (migrations := versions.applied()):
        return
    # Marked with its state, so that an upgrade that keeps failing cannot crowd out the others.
    state = hashlib.sha256(repr(sorted(migrations)).encode()).hexdigest()[:6]
    try:
        manifest = write_backup(path := new_path("before-upgrade", state))
    except (InputError, OSError) as error:
        raise InputError(f"tomlab upgrades its database only after a backup. {error}") from error
    prune(path)
    _tables_before_migrating.update(manifest.tables)
    _log.warning("Upgrading the database. The data as it was is in %s.", path)


def continue_ids_after_migrating(**_: Any) -> None:
    """SQLite alters a table by making it anew, and would then give deleted rows' ids out again."""
    if not _tables_before_migrating:
        return
    with transaction.atomic():
        for model in versions.models_in_database():
            before = _tables_before_migrating.get(model._meta.label_lower)
            if before and databases.last_id(model) < before.last_id:
                databases.continue_ids_after(model, before.last_id)
    _tables_before_migrating.clear()
