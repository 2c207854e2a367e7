from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tomlab.backups.format import open_to_read
from tomlab.backups.study_files import import_study
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand


class Command(BaseCommand):
    help = "Make a new study from a file that export-study wrote."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--name", default="", help="default: the study's own")
        parser.add_argument(
            "--no-size-limit", action="store_true", help="read a file of any size, if you trust it"
        )

    def handle(self, *args: Any, file: Path, name: str, **options: Any) -> None:
        limited = not options["no_size_limit"]
        with open_to_read(file) as source:
            study, is_new = import_study(source, str(file), name=name, limited=limited, by=COMMAND)
        if is_new:
            self.stdout.write(f'Imported "{study}" as {study.slug}.')
            self.stderr.write("A site administrator can take it up in the browser.")
        else:
            self.stdout.write(
                f"Nothing new: it is here as {study.slug}. For a copy, give a --name."
            )
