from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tomlab.backups.format import WITHOUT_THE_KEY, described, place_of_key
from tomlab.backups.restore import checked_backup, restore
from tomlab.core.text import counted
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand

_KEPT_OUT = "Whoever was erased since the backup stays erased, and access that was ended stays so."
_UNKNOWN = (
    "This installation cannot know who withdrew or was erased after the backup was made, nor which "
    "tokens, invitations, accounts and roles were revoked. They are back: erase and revoke them "
    "again."
)


class Command(BaseCommand):
    help = "Fill this installation from a backup. Stop the server first."
    needs_data = False  # the file is checked before the database is touched

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--replace", action="store_true", help="replace the data that is here, keeping a copy"
        )
        parser.add_argument("--check", action="store_true", help="only check that FILE is whole")

    def handle(self, *args: Any, file: Path, replace: bool, check: bool, **options: Any) -> None:
        if check:
            with checked_backup(file) as packed:
                self.stdout.write(f"{file} is whole. It holds {described(packed.manifest)}.")
            return
        restored = restore(file, replace=replace, by=COMMAND)
        self.stdout.write(f"Restored {described(restored.manifest)}.")
        if restored.replaced:
            self.stdout.write(f"What was here before is kept in {restored.replaced}.")
        if restored.erased_again:
            self.stdout.write(f"Erased {counted(restored.erased_again, 'participant')} again.")
        self.stdout.write(_KEPT_OUT if restored.knew_the_lab else _UNKNOWN)
        if restored.paused_jobs:
            jobs = counted(restored.paused_jobs, "job that was,jobs that were")
            self.stdout.write(f"Paused {jobs} under way. Leads can resume them in the browser.")
        if restored.has_another_key:
            self.stdout.write(
                f"This installation has another secret key. Put the old one in {place_of_key()} "
                f"before you start the server. {WITHOUT_THE_KEY}"
            )
