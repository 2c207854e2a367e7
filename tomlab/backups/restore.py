"""Putting a backup in place of all that an installation holds, less what was revoked since.

Row ids are given out again after a restore. So a thing is known here by a digest of what never
changes about it, such as the microsecond at which it was made.
"""

import gc
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from tomlab.backups import backups, databases
from tomlab.backups.databases import clear_remnants, note_remnants
from tomlab.backups.format import (
    MISFITS,
    Manifest,
    Packed,
    open_to_read,
    require_known,
    store_rows,
    up_to_date,
)
from tomlab.backups.rules import rules
from tomlab.core import versions
from tomlab.core.text import digest
from tomlab.errors import ConflictError, InputError
from tomlab.jobs import steps
from tomlab.jobs.models import ACTIVE, Job
from tomlab.labs.audit import Actor, record
from tomlab.labs.commands import migration_lock
from tomlab.labs.links import open_links
from tomlab.labs.models import Audit, Link, Membership, Revocation, Token, User

_PAUSED = "This was under way when the backup was made. Resume it if it should go on here."
# What a first start leaves behind and nobody would miss, and what a restore keeps.
_NO_DATA = ("labs.attempt", "labs.audit", "labs.link", "labs.receipt", "labs.revocation")

_TOKEN, _INVITATION = "made an API token", "made an invitation"
_NEW_SIGN_IN = ("changed their password", "changed their e-mail address", "used a link (reset)")
_ABOUT_ACCOUNTS = ("closed an account", "reopened an account", "set administrator rights")
_ABOUT_ROLES = ("set a member's roles", "joined the study", "removed a member")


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
    gc.collect()  # Django drops a connection that failed to open; Windows moves no open file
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
    active = Job.objects.filter(state__in=ACTIVE).exclude(lane=steps.LANE)  # those only tidy up
    active.filter(study=None).update(state=Job.State.CANCELLED, ended_at=timezone.now())
    Job.objects.exclude(lease=None).update(lease=None, lease_until=None)
    return active.update(state=Job.State.PAUSED, message=_PAUSED)


def _user_key(right: str, user: User, study: str = "") -> str:
    return digest([right, user.username, user.created_at, study])


class Knowledge:
    """Read from the data that a restore is about to replace, and applied to what it restored."""

    def __init__(self) -> None:
        self._first_entry = list(Audit.objects.order_by("pk").values_list("at", flat=True)[:1])
        self._revoked = _revocations()
        self._open_links = set(open_links().values_list("digest", flat=True))
        self._sign_ins = {_user_key("sign-in", user): user for user in User.objects.all()}
        self._erasers = [read() for read in rules().before_restoring]

    def is_of_this_lab(self) -> bool:
        """Whether the two have any history in common."""
        return Audit.objects.filter(at__in=self._first_entry).exists()

    def apply(self, made_at: datetime, *, by: Actor) -> int:
        """To a backup of that time. Returns how many people were erased again."""
        known = _revocations()
        Revocation.objects.bulk_create(
            (
                Revocation(key=key, at=at)
                for key, at in self._revoked.items()
                if key not in known or known[key] < at
            ),
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["at"],
        )
        for key, _, secret in _secrets_made():
            if secret and key in self._revoked:
                _end(secret)
        if self.is_of_this_lab():  # the other kinds last a day, and the log does not follow them
            for link in open_links().exclude(kind=Link.Kind.INVITATION):
                if link.digest not in self._open_links:
                    _end(link)
        # A right can be granted again, so only what was taken away after the backup counts.
        since = {key for key, at in self._revoked.items() if at > made_at}
        self._restrict_accounts(since)
        _restrict_members(since)
        return sum(erase_again(by) for erase_again in self._erasers)

    def _restrict_accounts(self, revoked: set[str]) -> None:
        for user in User.objects.all():
            user.is_active &= _user_key("account", user) not in revoked
            user.is_admin &= _user_key("admin", user) not in revoked
            if (key := _user_key("sign-in", user)) in revoked and key in self._sign_ins:
                user.password, user.email = self._sign_ins[key].password, self._sign_ins[key].email
            user.save()


def _revocations() -> dict[str, datetime]:
    """Those that are stored, and those that the log tells of."""
    revoked = dict(Revocation.objects.values_list("key", "at"))
    for key, is_held, at in _changes_of_rights():
        if at >= revoked.get(key, at):
            revoked[key] = at
            if is_held:
                del revoked[key]
    return revoked | {key: entry.at for key, entry, secret in _secrets_made() if secret is None}


def _restrict_members(revoked: set[str]) -> None:
    for member in Membership.objects.current().select_related("user", "study"):
        user, study = member.user, member.study.slug
        roles = [role for role in member.roles if _user_key(role, user, study) not in revoked]
        if roles:
            member.is_lead, member.is_rater = "lead" in roles, "rater" in roles
        else:
            member.left_at = timezone.now()
        member.save()


def _changes_of_rights() -> Iterator[tuple[str, bool, datetime]]:
    """From the log, oldest first: a right, whether it was held afterwards, and when."""
    users = User.objects.filter(is_stand_in=False).in_bulk()
    entries = Audit.objects.filter(action__in=(*_NEW_SIGN_IN, *_ABOUT_ACCOUNTS, *_ABOUT_ROLES))
    for entry in entries.select_related("study").order_by("pk"):
        details = entry.details
        whose = details.get("user", entry.user_id)
        if not isinstance(whose, int) or (user := users.get(whose)) is None:
            continue  # the entry came in a study's file
        if entry.action in _ABOUT_ROLES:
            study = entry.study.slug if entry.study else entry.former_study
            for role in ("lead", "rater"):
                yield _user_key(role, user, study), role in details.get("roles", ()), entry.at
        elif entry.action in _NEW_SIGN_IN:
            yield _user_key("sign-in", user), False, entry.at
        elif "is_admin" in details:
            yield _user_key("admin", user), details["is_admin"], entry.at
        else:
            yield _user_key("account", user), entry.action == "reopened an account", entry.at


def _secrets_made() -> Iterator[tuple[str, Audit, Token | Link | None]]:
    """Each token and invitation, known by the log's entry for it; None if it was ended."""
    tokens = Token.objects.in_bulk()
    for entry in Audit.objects.filter(action=_TOKEN, study=None, former_study=""):
        yield digest([_TOKEN, entry.at]), entry, tokens.get(entry.details["token"])
    unspent = Link.objects.filter(kind=Link.Kind.INVITATION, spent_at=None)
    invitations = {(link.study_id, str(link.pk)): link for link in unspent}
    for entry in Audit.objects.filter(action=_INVITATION).select_related("study"):
        study = entry.study.slug if entry.study else entry.former_study
        link = invitations.get((entry.study_id, str(entry.details.get("invitation"))))
        yield digest([_INVITATION, entry.at, study]), entry, link


def _end(secret: Token | Link) -> None:
    if isinstance(secret, Link):  # spent, not deleted: a resent request must not bring it back
        Link.objects.filter(pk=secret.pk).update(spent_at=timezone.now())
    else:
        secret.delete()
