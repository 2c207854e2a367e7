from argparse import ArgumentParser
from typing import Any

from tomlab.backups.archive import archive_study, unarchive_study
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Make a study read-only, and close its online runs."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="S")
        parser.add_argument("--undo", action="store_true", help="take it out of the archive")

    def handle(self, *args: Any, study: str, undo: bool, **options: Any) -> None:
        (unarchive_study if undo else archive_study)(found := find_study(study), by=COMMAND)
        self.stdout.write(f'"{found}" {"can be changed again" if undo else "is archived"}.')
