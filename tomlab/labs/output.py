"""How a command hands over a table: in the file named by -o, or on standard output."""

import codecs
import sys
from argparse import ArgumentParser
from collections.abc import Collection
from pathlib import Path

from tomlab.errors import InputError
from tomlab.files import written_whole


def add_output_options(parser: ArgumentParser, formats: Collection[str], default: str) -> None:
    add = parser.add_argument
    add("--format", choices=list(formats), help=f"default: by the file's ending, or {default}")
    add("-o", "--output", type=Path, metavar="FILE", help="default: standard output")


def ending_of(output: Path | None) -> str:
    return output.suffix.lstrip(".").lower() if output else ""


def require_showable(format: str, output: Path | None) -> None:
    if not output and format in ("xlsx", "sav") and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {format}. Name a file with -o.")


def deliver(data: bytes, output: Path | None, *, private: bool = False) -> None:
    if output is None:
        # The byte-order mark is for Excel; in a pipe it would stick to the first header.
        sys.stdout.buffer.write(data.removeprefix(codecs.BOM_UTF8))
        return
    with written_whole(output, private=private) as file:
        file.write(data)
