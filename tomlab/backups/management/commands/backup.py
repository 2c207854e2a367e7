from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tomlab.backups.backups import back_up
from tomlab.backups.format import WITHOUT_THE_KEY, contents, place_of_key
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand


class Command(BaseCommand):
    help = "Write all studies and accounts to one file. The server may keep running."
    needs_data = False  # it takes the database as it finds it, without upgrading it

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="such as lab.tomlab-backup")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.stdout.write(f"Backed up {contents(back_up(file, by=COMMAND))} to {file}.")
        self.stdout.write(
            f"It does not hold the secret key. Keep a copy of {place_of_key()} apart from it. "
            f"{WITHOUT_THE_KEY}"
        )
