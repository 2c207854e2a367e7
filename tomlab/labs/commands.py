"""What all of tomlab's commands share."""

import argparse
from typing import Any

from django.conf import settings
from django.core.management import base, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from tomlab.errors import InputError

_DJANGO_OPTIONS = {
    *("version", "verbosity", "settings", "pythonpath", "traceback"),
    *("no_color", "force_color", "skip_checks"),
}


class BaseCommand(base.BaseCommand):
    """Raise InputError for bad input: `tomlab` prints it and exits with status 1."""

    needs_data = True
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> base.CommandParser:
        parser = super().create_parser(prog_name, subcommand.replace("_", "-"), **kwargs)
        for action in parser._actions:
            if action.dest in _DJANGO_OPTIONS:
                action.help = argparse.SUPPRESS
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None  # progress is no error: not red
        if self.needs_data:
            prepare_database()
        return super().execute(*args, **options)


def prepare_database() -> None:
    """Create the database, or bring it up to this version."""
    try:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        raise InputError(f"tomlab cannot open its database: {error}") from error
