from argparse import ArgumentParser
from typing import Any

from tomlab.backups.archive import delete_study
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Delete a study with all that it holds. This cannot be undone."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="S")
        parser.add_argument("--confirm", default="", metavar="SLUG", help="the study's short name")

    def handle(self, *args: Any, study: str, confirm: str, **options: Any) -> None:
        delete_study(found := find_study(study), confirmation=confirm, by=COMMAND)
        self.stdout.write(f'Deleted "{found}". Backups that were made before still hold it.')
