"""Bringing a file of an earlier version up to this one, away from the lab's own database."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, ProgrammingError, transaction
from django.db.models import Model

from tomlab.keeping import databases, versions
from tomlab.keeping.cells import columns_of, store_rows
from tomlab.keeping.packing import Packed, packing, too_new

# What Django and the databases raise for a value or a row that has no place in a table.
MISFITS = (DataError, IntegrityError, ValidationError, ValueError, TypeError, OverflowError)


def all_rows(model: type[Model]) -> Iterator[tuple[Any, ...]]:
    return model._base_manager.order_by("pk").values_list(*columns_of(model)).iterator(200)


def require_known(packed: Packed) -> None:
    if versions.is_newer(packed.manifest.migrations):
        raise too_new(packed.name)


@contextmanager
def up_to_date(packed: Packed) -> Iterator[Packed]:
    """The same tables as this version would have written them."""
    require_known(packed)
    if not versions.is_older(packed.manifest.migrations):
        yield packed
        return
    # In the data folder: the system's may be small, or open to other people.
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=settings.DATA_DIR) as folder:
        scratch = {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": Path(folder, "scratch.sqlite3"),
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
        }
        with Path(folder, "upgraded").open("w+b") as file:
            with databases.using(scratch):
                versions.migrate(packed.manifest.migrations)
                _fill(packed)
                versions.migrate()
                with packing(file, packed.manifest.kind, versions.applied()) as packer:
                    for model in versions.kept_models():
                        before = packed.manifest.tables.get(model._meta.label_lower)
                        last = max(databases.last_id(model), before.last_id if before else 0)
                        packer.add_table(model, all_rows(model), last)
            yield Packed(file, packed.name, packed.manifest.kind)


def _fill(packed: Packed) -> None:
    models = versions.models_in_database()
    packed.require_tables(models)
    try:
        with transaction.atomic():
            databases.empty(models)  # of what migrations put in
            for model in models:
                table = packed.manifest.tables.get(model._meta.label_lower)
                if table or packed.manifest.kind == "backup":
                    store_rows(model, packed.rows(model))
                    databases.continue_ids_after(model, table.last_id if table else 0)
    except (*MISFITS, ProgrammingError):  # which is SQLite's word for a list in a cell
        raise packed.damaged("its rows do not fit its tables") from None
