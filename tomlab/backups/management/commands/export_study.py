from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tomlab.backups.format import contents
from tomlab.backups.study_files import export_study, filename
from tomlab.core.files import written_whole
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Write a whole study to a file that another installation can import."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="S")
        parser.add_argument(
            "-o", "--output", type=Path, metavar="FILE", help="default: S.tomlab-study"
        )
        parser.add_argument(
            "--with-panel-ids", action="store_true", help="put participants' panel ids in the file"
        )

    def handle(self, *args: Any, study: str, output: Path | None, **options: Any) -> None:
        found = find_study(study)
        with written_whole(path := output or Path(filename(found))) as out:
            manifest = export_study(
                found, out, with_panel_ids=options["with_panel_ids"], by=COMMAND
            )
        self.stdout.write(f"Wrote {contents(manifest)} to {path}.")
