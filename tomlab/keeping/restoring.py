"""Putting a backup in place of all that an installation holds."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from tomlab.errors import ConflictError, InputError
from tomlab.jobs.models import ACTIVE, Job
from tomlab.keeping import backups, databases, versions
from tomlab.keeping.cells import store_rows
from tomlab.keeping.packing import Manifest, Packed, open_to_read
from tomlab.keeping.remnants import clear_remnants, note_remnants
from tomlab.keeping.revocations import Knowledge
from tomlab.keeping.upgrading import MISFITS, require_known, up_to_date
from tomlab.labs.audit import Actor, record
from tomlab.labs.commands import migration_lock

_PAUSED = "This was under way when the backup was made. Resume it if it should go on here."
# What a first start leaves behind and nobody would miss, and what a restore keeps.
_NO_DATA = ("labs.attempt", "labs.audit", "labs.link", "labs.receipt", "labs.revocation")


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    replaced: Path | None  # where the data that was here is kept
    paused_jobs: int
    erased_again: int
    knew_the_lab: bool  # if not, whatever was erased or revoked after the backup is back

    @property
    def has_another_key(self) -> bool:
        return self.manifest.key_mark != backups.key_mark()


@contextmanager
def checked_backup(path: Path) -> Iterator[Packed]:
    with open_to_read(path) as file:
        packed = Packed(file, str(path), "backup")
        require_known(packed)
        packed.verify()
        for name in packed.files:
            first, *rest = name.replace("\\", "/").split("/")
            if first not in backups.FOLDERS or not rest or {"", ".", ".."} & set(rest):
                raise packed.damaged(f"it should not have the file {name}")
        yield packed


def restore(path: Path, *, replace: bool = False, by: Actor) -> Restored:
    """All or nothing. Data that is here already goes only with `replace`, and is kept."""
    try:
        with (
            checked_backup(path) as original,
            up_to_date(original) as packed,
            tempfile.TemporaryDirectory(prefix="scratch-", dir=settings.DATA_DIR) as scratch,
            migration_lock(),  # a server that starts now waits here
            databases.alone(),
        ):
            packed.require_tables(versions.kept_models())
            _unpack_files(original, Path(scratch))
            replaced = _keep_what_is_here(replace)
            try:
                versions.migrate()
                with transaction.atomic():
                    knowledge = Knowledge()
                    _replace_rows(packed)
                    paused, knew = _stop_jobs(), knowledge.is_of_this_lab()
                    erased = knowledge.apply(original.manifest.made_at, by=by)
                    made_at = original.manifest.made_at.isoformat(timespec="seconds")
                    record(by, "restored a backup", file=path.name, made_at=made_at)
            except BaseException:
                if replaced and replaced.is_dir():
                    _put_database_back(replaced)
                raise
            _replace_files(Path(scratch))
            if replaced or erased:
                note_remnants()
                clear_remnants(however_large=True)
    except (DatabaseError, OSError) as error:
        raise InputError(f"tomlab could not restore {path}: {error}") from error
    return Restored(original.manifest, replaced, paused, erased, knew)


def _unpack_files(packed: Packed, scratch: Path) -> None:
    for name in packed.files:
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        with (scratch / name).open("wb") as file:
            file.writelines(packed.chunks(name))


def _replace_files(scratch: Path) -> None:
    for name in backups.FOLDERS:
        shutil.rmtree(Path(settings.DATA_DIR, name), ignore_errors=True)
        if (scratch / name).exists():
            shutil.move(scratch / name, Path(settings.DATA_DIR, name))


def _keep_what_is_here(replace: bool) -> Path | None:
    refusal = ConflictError(
        "This installation already holds data. To put the backup in its place, add --replace; "
        f"what is here now is then kept in {backups.folder()}."
    )
    try:
        if not (migrations := versions.applied()):
            return None
        if not versions.is_newer(migrations):
            models = (
                m for m in versions.models_in_database() if m._meta.label_lower not in _NO_DATA
            )
            if not any(model._base_manager.exists() for model in models):
                return None
            if not replace:
                raise refusal
            backups.write_backup(kept := backups.new_path("before-restore", secrets.token_hex(3)))
            return kept
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
    # It is damaged or newer, so this version can make no backup of it.
    if connection.vendor != "sqlite":
        raise ConflictError(
            "A newer version of tomlab wrote this database. Make an empty one, name it in "
            "DATABASE_URL, and restore into that."
        )
    if not replace:
        raise refusal
    return _set_database_aside()


def _database_files() -> list[Path]:
    database = Path(connection.settings_dict["NAME"])
    return [Path(f"{database}{ending}") for ending in ("-wal", "-shm", "-journal", "")]


def _set_database_aside() -> Path:
    connection.close()
    backups.folder().mkdir(mode=0o700, exist_ok=True)
    aside = tempfile.mkdtemp(prefix=f"set-aside-{timezone.now():%Y%m%d}-", dir=backups.folder())
    for file in filter(Path.exists, _database_files()):
        shutil.move(file, aside)
    return Path(aside)


def _put_database_back(aside: Path) -> None:
    connection.close()
    for file in _database_files():
        file.unlink(missing_ok=True)
        if (aside / file.name).exists():
            shutil.move(aside / file.name, file)
    aside.rmdir()


def _replace_rows(packed: Packed) -> None:
    models = versions.kept_models()
    databases.empty([*models, Session])
    try:
        for model in models:
            where = model._meta.label_lower
            store_rows(model, packed.rows(model))
        where = "one of its tables"
        connection.check_constraints()
    except MISFITS as error:
        fault = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{packed.name}: the database refuses a row of {where} ({fault}). Nothing was changed."
        ) from None
    # Last, because PostgreSQL does not roll this back.
    for model in models:
        databases.continue_ids_after(model, packed.manifest.tables[model._meta.label_lower].last_id)


def _stop_jobs() -> int:
    """None goes on by itself: it may cost money, and may still be running where it came from."""
    active = Job.objects.filter(state__in=ACTIVE)
    active.filter(study=None).update(state=Job.State.CANCELLED, ended_at=timezone.now())
    Job.objects.exclude(lease=None).update(lease=None, lease_until=None)
    return active.update(state=Job.State.PAUSED, message=_PAUSED)
