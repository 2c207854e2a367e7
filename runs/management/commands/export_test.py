import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from runs.definitions.exporting import TEST_FORMATS, export_test
from runs.definitions.outlining import outline_of
from runs.definitions.storing import find_test
from tomlab.errors import InputError
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Write a test as YAML or a spreadsheet, which import-test reads back unchanged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True)
        parser.add_argument("--test", required=True)
        parser.add_argument(
            "--format", choices=list(TEST_FORMATS), help="default: by the file's ending, or yaml"
        )
        parser.add_argument("-o", "--output", type=Path, help="default: standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        test, output = find_test(find_study(options["study"]), options["test"]), options["output"]
        format = options["format"] or _format_of(output)
        data = export_test(outline_of(test), format)
        if output:
            try:
                output.write_bytes(data)
            except OSError as error:
                raise InputError(f"{output} cannot be written: {error.strerror}.") from None
        elif format == "xlsx" and sys.stdout.isatty():
            raise InputError("A workbook cannot be shown here. Name a file with -o.")
        else:
            sys.stdout.buffer.write(data)


def _format_of(output: Path | None) -> str:
    ending = output.suffix.lower().lstrip(".") if output else ""
    if ending in ("", "yml"):
        return "yaml"
    if ending not in TEST_FORMATS:
        raise InputError(
            f"{output}: end the name in one of {', '.join(TEST_FORMATS)}, or give --format."
        )
    return ending
