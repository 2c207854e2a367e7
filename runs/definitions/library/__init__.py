"""The library: tests that ship with tomlab."""

from functools import cache
from pathlib import Path

from runs.definitions.files import outline_from
from runs.definitions.outlines import Outline
from tomlab.errors import InputError
from tomlab.tables.documents import parse_document

_FOLDER = Path(__file__).parent


def library_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def library_test(name: str) -> Outline:
    if name not in library_names():
        raise InputError(f'The library has no test "{name}". It has: {", ".join(library_names())}.')
    return _read(name).model_copy()


@cache
def _read(name: str) -> Outline:
    path = _FOLDER / f"{name}.yaml"
    return outline_from(parse_document(path.read_bytes(), path.name, "utf-8"), f"library:{name}")
