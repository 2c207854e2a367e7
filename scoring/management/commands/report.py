import io
import re
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from scoring.report.bundle import File, report_files, write_bundle
from scoring.report.chapters import delete_snapshot, freeze
from scoring.report.sharing import Sharing
from scoring.results.snapshots import Scope, add_scope_options, named_scope
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand, deliver

_OWN_FIGURE = re.compile(
    r"figure-\d+-(battery|dots|boxes|means|markers|stories|accuracy|(tag|scenarios)-\d+)"
    r"\.(svg|png|pdf)"
)


class Command(BaseCommand):
    help = "Write a study's report as HTML and Word, with its figures as SVG, PNG and PDF."
    when_archived = "open"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_scope_options(parser)
        add = parser.add_argument
        add("-o", "--output", type=Path, required=True, metavar="FOLDER")
        add("--freeze", metavar="NAME", help="also freeze the results under this name")
        add("--bundle", action="store_true", help="also write bundle.zip, for a public repository")
        add(
            "--without-stories", action="store_true", help="keep the test's texts out of the bundle"
        )
        words = parser.add_mutually_exclusive_group().add_argument
        words("--with-answers", action="store_true", help="put people's own words in the bundle")
        words("--without-answers", action="store_true", help="keep them out, which is the default")
        add(
            "--detail",
            action="append",
            default=[],
            metavar="FACTOR",
            help="put this factor of participants, such as age, in the bundle; may be repeated",
        )

    def handle(self, *args: Any, output: Path, **options: Any) -> None:
        scope = named_scope(options)
        sharing = Sharing(
            not options["without_stories"], options["with_answers"], tuple(options["detail"])
        )
        if sharing != Sharing() and not options["bundle"]:
            raise InputError("--without-stories, --with-answers and --detail need --bundle.")
        if options["freeze"] is not None and scope.snapshot:
            raise InputError(
                "Give --freeze to make frozen results or --frozen to use them, not both."
            )
        if output.is_file():
            raise InputError(f"{output} is a file. Name a folder with -o.")
        made = None if options["freeze"] is None else freeze(scope, options["freeze"], by=COMMAND)
        try:
            self._write(
                output,
                _files(
                    replace(scope, snapshot=made or scope.snapshot),
                    sharing if options["bundle"] else None,
                ),
            )
        except BaseException:
            if made:  # so that the same command can be run again
                delete_snapshot(made, by=COMMAND)
            raise

    def _write(self, folder: Path, files: list[File]) -> None:
        try:
            (folder / "figures").mkdir(parents=True, exist_ok=True)
            for name, content in files:
                deliver(content, folder / name)
                self.stdout.write(str(folder / name))
            # An earlier report's figures may be numbered otherwise, and would pass for this one's.
            for old in set((folder / "figures").iterdir()) - {folder / name for name, _ in files}:
                if _OWN_FIGURE.fullmatch(old.name):
                    old.unlink()
        except OSError as error:
            raise InputError(
                f"Cannot write {error.filename or folder}: {error.strerror}."
            ) from error


def _files(scope: Scope, sharing: Sharing | None) -> list[File]:
    if sharing is None:
        return report_files(scope, by=COMMAND)
    bundle = io.BytesIO()
    write_bundle(scope, sharing, out=bundle, by=COMMAND)
    with ZipFile(bundle) as archive:  # it holds the report, which is slow to draw again
        names = [name for name in archive.namelist() if name.startswith(("report.", "figures/"))]
        return [*((name, archive.read(name)) for name in names), ("bundle.zip", bundle.getvalue())]
