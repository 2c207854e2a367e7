"""What the commands that upload files share."""

import argparse
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from runs import cleanup
from runs.models import Upload
from runs.uploads import uploads
from runs.uploads.parts import (
    IDENTICAL_REPETITIONS,
    OPTIONS,
    UploadChoices,
    checked_choices,
    legacy_texts,
    option,
)
from runs.uploads.plans import UploadPlan
from runs.uploads.uploads import summary
from tomlab.core.memory import making_rows
from tomlab.errors import InputError
from tomlab.jobs.leases import work_and_wait
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.tables import read_file
from tomlab.tables.charsets import ENCODING_HELP
from tomlab.tables.parts import FilePart

_SWITCHES = {
    "--empty-means-blank": "empty cells mean blank: asked and left empty, which scores 0",
    "--absent-not-asked": "stories that are not in the file were not asked",
    "--subsets": "each respondent got only some of the stories, and has a total over those",
    "--ignore-unknown": "leave out rows whose story or question is not in the test",
    "--fill-gaps": "fill the missing responses of sittings that are stored already",
    "--no-header": "a row per sitting and a column per question, with no header row",
    "--dry-run": "say what would be stored, and store nothing",
}


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name.strip() or not value.strip():
        raise argparse.ArgumentTypeError(f'write "{text}" as NAME=VALUE')
    return name, value


def _with_flags(message: str) -> str:
    for name in OPTIONS:
        message = message.replace(option(name), "--" + name.replace("_", "-"))
    return message


class UploadCommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE")
        add("--source", metavar="LABEL", help="who answered (default: from the files' names)")
        add("--kind", choices=["model", "people"], help="what the source is")
        add("--language", metavar="L", help="the language of the sittings, such as en or de")
        add("--repetition", type=int, metavar="N", help="which of the source's repetitions this is")
        add("--scores-by", metavar="RATER", help="import the file's scores as this rater's")
        add("--raters", metavar="COL,COL", help="the raters' columns, or their files' names")
        add("--final", metavar="COL", help="the column of the scores that were settled on")
        add("--not-rated", action="append", metavar="CODE", help="a code for no score, such as -1")
        add("--sheet", metavar="NAME", help="read only this sheet of a workbook")
        add("--encoding", metavar="NAME", help=ENCODING_HELP)
        add(
            "--identical-repetitions",
            choices=list(IDENTICAL_REPETITIONS),
            help="if all of a source's sittings have the same answers, count them as one "
            "observation (the default), or each",
        )
        pairs: dict[str, Any] = {"action": "append", "default": [], "type": _pair}
        add("--code", **pairs, metavar="[QUESTION:]CODE=ANSWER", help="what a number answers")
        add("--factor", **pairs, metavar="NAME=VALUE", help="a factor of the run")
        add(
            "--column",
            **pairs,
            metavar="HEADER=USE",
            help="what a column holds: a question's id, respondent, attribute, total, ignore, ...",
        )
        for switch, meaning in _SWITCHES.items():
            add(switch, action="store_true", help=meaning)

    def choices_in(self, options: dict[str, Any]) -> UploadChoices:
        given = {name: options.get(name) for name in UploadChoices.model_fields}
        given |= {f"{name}s": dict(options[name]) for name in ("factor", "column", "code")}
        return checked_choices(**{name: v for name, v in given.items() if v is not None})

    def files_in(self, options: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
        return ((path, read_file(path)) for path in options["files"])

    def run_from_argv(self, argv: list[str]) -> None:
        with making_rows():
            super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise type(error)(*map(_with_flags, error.problems)) from None

    def show_encodings(self, parts: list[FilePart]) -> None:
        for text in legacy_texts(parts, is_unblinded=True):
            self.stderr.write(str(text))

    def rehearse(self, plan: UploadPlan) -> None:
        if plan.problems:
            raise InputError(*plan.problems)
        self._say(plan.report(), "Would store")

    def store(self, upload: Upload) -> None:
        """Store the draft, or else discard it."""
        try:
            job = uploads.confirm_if_sound(upload, by=COMMAND)
            assert job
            with tqdm(unit=" responses", leave=False, disable=None) as bar:

                def show(job: Job) -> None:
                    bar.total = job.total
                    bar.update(job.done - bar.n)

                work_and_wait(job, show)
        finally:
            upload.refresh_from_db()
            if upload.state == Upload.State.DRAFT:
                cleanup.discard_draft(upload, by=COMMAND)
        if upload.state == Upload.State.DRAFT:
            raise InputError(job.message or "The upload was cancelled, and nothing was stored.")
        self._say(upload.report, "Stored")

    def _say(self, report: dict[str, Any], verb: str) -> None:
        self.stdout.write(summary(report, verb))
        for note in report["notes"]:
            self.stdout.write(note)
        for warning in report["warnings"]:
            self.stdout.write(f"Warning: {_with_flags(warning)}")
