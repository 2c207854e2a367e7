from typing import Any

from django.core.management.base import CommandParser

from runs.definitions.tests import find_test
from runs.uploads import uploads
from runs.uploads.commands import UploadCommand
from runs.uploads.memory import with_earlier_mapping
from runs.uploads.plans import make_plan
from tomlab.labs.audit import COMMAND
from tomlab.labs.studies import find_study


class Command(UploadCommand):
    help = "Import responses from CSV, Excel, SPSS or JSON files, or from a survey tool's export."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--study", required=True, metavar="S")
        parser.add_argument("--test", required=True, metavar="T")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        test = find_test(find_study(options["study"]), options["test"])
        choices = self.choices_in(options)
        parts = uploads.read_files(test, self.files_in(options), choices)
        self.show_encodings(parts)
        choices = with_earlier_mapping(test, parts, choices)
        if options["dry_run"]:
            self.rehearse(make_plan(test, parts, choices))
            return
        self.store(uploads.create_draft(test, parts, choices, by=COMMAND))
