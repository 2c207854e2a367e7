"""Making a new study from a study file."""

import hashlib
import json
import pickle
import re
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO, Any

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db import connection, transaction
from django.db.models import Model

from tomlab.bulk import batches
from tomlab.errors import InputError
from tomlab.keeping.backups import Progress
from tomlab.keeping.cells import for_database, insert_converted, store_rows
from tomlab.keeping.packing import Packed
from tomlab.keeping.renumbering import Unstorable, renumbered, reserve
from tomlab.keeping.rules import Ids, Row, carried_models, rule_of
from tomlab.keeping.upgrading import MISFITS, require_known, up_to_date
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Membership, Study, User
from tomlab.labs.studies import checked_name, free_slug
from tomlab.tables.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MEGABYTE

_MISSHAPEN = (*MISFITS, LookupError, AttributeError, RecursionError, zlib.error)
# No form accepts a space in a username, so these cannot be anyone's account.
_STAND_IN = re.compile(r" \(imported( \d+)?\)$")


def checked_study_file(file: IO[bytes], filename: str, *, limited: bool = True) -> Packed:
    """The checks that take no time."""
    if limited and file.seek(0, 2) > MAX_FILE_BYTES:
        raise _too_large(filename, f"is larger than {MAX_FILE_BYTES // MEGABYTE} MB")
    packed = Packed(file, filename, "study")
    if limited and packed.unpacked_size > MAX_UNPACKED_BYTES:
        raise _too_large(filename, f"unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB")
    require_known(packed)
    return packed


def _too_large(filename: str, excess: str) -> InputError:
    return InputError(
        f"{filename} {excess}. An administrator who trusts it can import it with "
        "`tomlab import-study --no-size-limit`."
    )


def import_study(
    file: IO[bytes],
    filename: str,
    *,
    name: str = "",
    limited: bool = True,
    progress: Progress = lambda done, total: None,
    by: Actor,
) -> tuple[Study, bool]:
    """The study, and whether it is new: the same file under the same name is imported once.

    The importer leads it. Its former members keep their names, but are nobody's accounts.
    """
    name = name.strip() and checked_name(name)
    original = checked_study_file(file, filename, limited=limited)
    original.verify()
    if limited and original.longest_row() > MAX_FILE_BYTES // 2:
        raise _too_large(filename, f"has a row of over {MAX_FILE_BYTES // 2 // MEGABYTE} MB")
    whose = [original.manifest.model_dump(mode="json"), by.user and by.user.pk, name]
    key = uuid.UUID(bytes=hashlib.sha256(json.dumps(whose).encode()).digest()[:16])
    if known := _imported_before(key, by):
        return known, False
    with up_to_date(original) as packed, tempfile.TemporaryFile(dir=settings.DATA_DIR) as spool:
        # All the slow work comes first, so that the transaction holds other writers up briefly.
        ids = Ids()
        models: list[type[Model]] = [User, *carried_models()]
        for model in models:
            with _blaming(packed, model):
                reserve(packed, model, ids)
        people, head = _prepare(packed, ids, spool, progress)
        with _blaming(packed, None), transaction.atomic():
            if known := Study.objects.filter(import_key=key).first():
                return known, False
            _store_stand_ins(people)
            study = _store_study(head, name, key)
            for model, rows in _read_back(spool):
                insert_converted(model, rows)
            for model in models:
                if arrived := rule_of(model).arrived:
                    arrived(study, ids)
            if connection.vendor != "sqlite":  # whose check would read every study's rows
                connection.check_constraints()
            if by.user:
                Membership.objects.create(study=study, user=by.user, is_lead=True, is_rater=True)
            made_at = original.manifest.made_at.isoformat(timespec="seconds")
            record(by, "imported the study", study, exported_at=made_at)
    return study, True


def _imported_before(key: uuid.UUID, by: Actor) -> Study | None:
    study = Study.objects.filter(import_key=key).first()
    if study and by.user and not study.memberships.filter(user=by.user, left_at=None).exists():
        raise InputError(
            "You imported this file before, and have left that study. Give a new name."
        )
    return study


@contextmanager
def _blaming(packed: Packed, model: type[Model] | None) -> Iterator[None]:
    try:
        yield
    except Unstorable as error:
        raise packed.damaged(str(error)) from error
    except _MISSHAPEN as error:
        where = f"the table {model._meta.label_lower}" if model else "one of its tables"
        raise packed.damaged(f"{where} has a row that tomlab cannot use") from error


def _prepare(
    packed: Packed, ids: Ids, spool: IO[bytes], progress: Progress
) -> tuple[list[Row], Row]:
    """Spool all rows as they are to be stored, but for the people and the study itself."""
    if len(ids.new[Study]) != 1:
        raise packed.damaged("it does not hold exactly one study")
    with _blaming(packed, None):
        people, (head,) = list(renumbered(packed, User, ids)), renumbered(packed, Study, ids)
    done = 0
    for place, model in enumerate(carried_models()):
        with _blaming(packed, model):
            rows = () if model is Study else renumbered(packed, model, ids)
            for batch in batches(for_database(model, (row.values() for row in rows)), 200):
                pickle.dump((place, batch), spool)
                progress(done := done + len(batch), packed.row_count)
    return people, head


def _read_back(spool: IO[bytes]) -> Iterator[tuple[type[Model], list[list[Any]]]]:
    models, end = carried_models(), spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        place, rows = pickle.load(spool)  # written just now, by `_prepare`
        yield models[place], rows


def _marked(stem: str, taken: set[str]) -> str:
    marks = ("imported" if number == 1 else f"imported {number}" for number in count(1))
    return next(name for mark in marks if (name := f"{stem} ({mark})") not in taken)


def _store_stand_ins(people: list[Row]) -> None:
    taken = set(User.objects.filter(is_stand_in=True).values_list("username", flat=True))
    for person in people:
        taken.add(username := _marked(_STAND_IN.sub("", person["username"])[:125], taken))
        User.objects.create(
            pk=person["id"],
            username=username,
            name=person["name"],
            password=make_password(None),
            is_active=False,
            is_stand_in=True,
        )


def _store_study(head: Row, name: str, key: uuid.UUID) -> Study:
    if not name:
        name, taken = checked_name(head["name"]), set(Study.objects.values_list("name", flat=True))
        name = _marked(_STAND_IN.sub("", name)[:180], taken) if name in taken else name
    row = head | {"name": name, "slug": free_slug(name), "import_key": key, "archived_at": None}
    store_rows(Study, [row.values()])
    return Study.objects.get(pk=head["id"])
