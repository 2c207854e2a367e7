"""Which migrations a database or a file has had, and which tables it therefore has."""

from collections.abc import Collection, Iterable

from django.apps import apps
from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migrations = Collection[tuple[str, str]]

# Django's own: sessions, and tables that tomlab does not use.
_NOT_KEPT = ("auth", "contenttypes", "sessions")


def _own(migrations: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    return {key for key in migrations if key[0] not in _NOT_KEPT}


def kept_models(registry: Apps = apps) -> list[type[Model]]:
    models = registry.get_models(include_auto_created=True)
    stored = (m for m in models if m._meta.managed and not m._meta.proxy)
    own = (model for model in stored if model._meta.app_label not in _NOT_KEPT)
    return sorted(own, key=lambda model: model._meta.label_lower)


def applied() -> set[tuple[str, str]]:
    return _own(MigrationRecorder(connection).applied_migrations())


def is_newer(migrations: Migrations) -> bool:
    on_disk = MigrationLoader(None).disk_migrations
    squashed = {(app, name) for later in on_disk.values() for app, name in later.replaces}
    return bool(set(migrations) - on_disk.keys() - squashed)


def is_older(migrations: Migrations) -> bool:
    return not _own(MigrationLoader(None).graph.nodes) <= set(migrations)


def models_in_database() -> list[type[Model]]:
    """As its own migrations left them, which may be before this version's."""
    if not is_older(applied()):
        return kept_models()
    loader = MigrationLoader(connection)
    nodes = [key for key in loader.applied_migrations if key in loader.graph.nodes]
    return kept_models(loader.project_state(nodes).apps)


def migrate(to: Migrations | None = None) -> None:
    """Forward, to these migrations or to the newest. Sends no signal, and so makes no backup."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if to is None:
        executor.migrate(loader.graph.leaf_nodes())
        return
    if any(key in loader.disk_migrations and key not in loader.graph.nodes for key in to):
        # It may have stopped halfway through what has been squashed since.
        loader.replace_migrations = False  # type: ignore[attr-defined]
        loader.build_graph()
        to = [key for key in to if key not in loader.replacements]
    # As a plan, since naming a migration that a later one has brought along would undo that one.
    whole = executor.migration_plan(loader.graph.leaf_nodes())
    wanted = {
        key for one in to if one in loader.graph.nodes for key in loader.graph.forwards_plan(one)
    }
    executor.migrate([], [step for step in whole if (step[0].app_label, step[0].name) in wanted])
