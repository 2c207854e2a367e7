from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from runs.definitions.files import TEST_FORMATS, export_test
from runs.definitions.outlines import outline_of
from runs.definitions.tests import find_test
from tomlab.errors import InputError
from tomlab.labs.commands import (
    BaseCommand,
    add_output_options,
    deliver,
    ending_of,
    require_showable,
)
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Write a test as YAML or a spreadsheet, which import-test reads back unchanged."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True)
        parser.add_argument("--test", required=True)
        add_output_options(parser, TEST_FORMATS, "yaml")

    def handle(self, *args: Any, **options: Any) -> None:
        test, output = find_test(find_study(options["study"]), options["test"]), options["output"]
        format = options["format"] or _format_of(output)
        require_showable(format, output)
        deliver(export_test(outline_of(test), format), output)


def _format_of(output: Path | None) -> str:
    ending = ending_of(output)
    if ending in ("", "yml"):
        return "yaml"
    if ending not in TEST_FORMATS:
        raise InputError(
            f"{output}: end the name in one of {', '.join(TEST_FORMATS)}, or give --format."
        )
    return ending
