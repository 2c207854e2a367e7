import io
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from scoring.assist.machines.looking import bring_up_to_date
from scoring.results.commanding import add_scope_options, named_scope
from scoring.results.exporting import descriptions, export
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.tables import FORMATS


class Command(BaseCommand):
    help = "Write one of a study's tables, such as its totals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", metavar="TABLE", help=", ".join(descriptions()))
        add_scope_options(parser)
        parser.add_argument("--format", choices=FORMATS, help="default: by the file's name, or csv")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print it")

    def handle(self, *args: Any, table: str, output: Path | None, **options: Any) -> None:
        scope = named_scope(options)
        ending = output.suffix.lstrip(".").lower() if output else ""
        format = options["format"] or (ending if ending in FORMATS else "csv")
        if not output and format in ("xlsx", "sav") and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show {format}. Name a file with -o.")
        if table == "second-look" and not scope.frozen:
            tests = [scope.test] if scope.test else scope.study.tests.all()
            bring_up_to_date(tests, self.stderr.write)
        content = io.BytesIO()  # a failed export must not destroy an earlier file
        export(scope, table, format=format, out=content, by=COMMAND)
        if output is None:
            # The byte-order mark is for Excel; in a pipe it would stick to the first header.
            sys.stdout.buffer.write(content.getvalue().removeprefix(b"\xef\xbb\xbf"))
            return
        try:
            output.write_bytes(content.getbuffer())
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error
        self.stderr.write(f"Wrote {output}.")
