import codecs
import io
import sys
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from tomlab.errors import InputError
from tomlab.keeping import log
from tomlab.keeping.packing import written_whole
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


def day(text: str) -> date:
    return date.fromisoformat(text)


class Command(BaseCommand):
    help = "Write a study's audit log, or the site's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", metavar="S", help="default: the site's own log")
        parser.add_argument("--user", default="", help="a username, :command or :participant")
        parser.add_argument("--action", default="", metavar="WORDS", help='such as "erased"')
        for bound in ("--since", "--until"):
            parser.add_argument(bound, type=day, metavar="YYYY-MM-DD", help="this day included")
        parser.add_argument(
            "--format", choices=log.LOG_FORMATS, help="default: by the file's name, or csv"
        )
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print it")

    def handle(self, *args: Any, output: Path | None, **options: Any) -> None:
        study = None if options["study"] is None else find_study(options["study"])
        filters = {name: options[name] for name in ("user", "action", "since", "until")}
        entries = log.filtered(log.entries_of(study), **filters)
        ending = output.suffix.lstrip(".").lower() if output else ""
        format = options["format"] or (ending if ending in log.LOG_FORMATS else "csv")
        if not output and format == "xlsx" and sys.stdout.isatty():
            raise InputError("A terminal cannot show xlsx. Name a file with -o.")
        log.export_log(entries, study, format=format, out=(content := io.BytesIO()), by=COMMAND)
        if output is None:
            sys.stdout.buffer.write(content.getvalue().removeprefix(codecs.BOM_UTF8))
            return
        with written_whole(output) as out:
            out.write(content.getbuffer())
        self.stderr.write(f"Wrote {output}.")
