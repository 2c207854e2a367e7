import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from scoring.results.exports import descriptions, export
from scoring.results.snapshots import add_scope_options, named_scope
from scoring.second_look.looks import bring_up_to_date
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import (
    BaseCommand,
    add_output_options,
    deliver,
    ending_of,
    require_showable,
)
from tomlab.tables import FORMATS


class Command(BaseCommand):
    help = "Write one of a study's tables, such as its totals."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", metavar="TABLE", help=", ".join(descriptions()))
        add_scope_options(parser)
        add_output_options(parser, FORMATS, "csv")

    def handle(self, *args: Any, table: str, output: Path | None, **options: Any) -> None:
        scope = named_scope(options)
        ending = ending_of(output)
        format = options["format"] or (ending if ending in FORMATS else "csv")
        require_showable(format, output)
        if table == "second-look" and not scope.snapshot:
            tests = [scope.test] if scope.test else scope.study.tests.all()
            bring_up_to_date(tests, self.stderr.write)
        content = io.BytesIO()
        export(scope, table, format=format, out=content, by=COMMAND)
        deliver(content.getvalue(), output)
        if output:
            self.stderr.write(f"Wrote {output}.")
