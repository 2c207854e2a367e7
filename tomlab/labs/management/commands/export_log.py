import io
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from tomlab.labs import audit
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import (
    BaseCommand,
    add_output_options,
    deliver,
    ending_of,
    require_showable,
)
from tomlab.labs.studies import find_study


def day(text: str) -> date:
    return date.fromisoformat(text)


class Command(BaseCommand):
    help = "Write a study's audit log, or the site's."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", metavar="S", help="default: the site's own log")
        parser.add_argument("--user", default="", help="a username, :command or :participant")
        parser.add_argument("--action", default="", metavar="WORDS", help='such as "erased"')
        for bound in ("--since", "--until"):
            parser.add_argument(bound, type=day, metavar="YYYY-MM-DD", help="this day included")
        add_output_options(parser, audit.LOG_FORMATS, "csv")

    def handle(self, *args: Any, output: Path | None, **options: Any) -> None:
        study = None if options["study"] is None else find_study(options["study"])
        filters = {name: options[name] for name in ("user", "action", "since", "until")}
        entries = audit.filtered(audit.entries_of(study), **filters)
        ending = ending_of(output)
        format = options["format"] or (ending if ending in audit.LOG_FORMATS else "csv")
        require_showable(format, output)
        audit.export_log(entries, study, format=format, out=(content := io.BytesIO()), by=COMMAND)
        deliver(content.getvalue(), output, private=True)
        if output:
            self.stderr.write(f"Wrote {output}.")
