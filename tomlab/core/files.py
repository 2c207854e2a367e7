"""Writing a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from tomlab.errors import InputError


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """An earlier file stays until the new one is on the disk. `private`: for its owner alone."""
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:  # a pipe or a device holds nothing to lose
            yield stream
        return
    path = Path(os.path.realpath(path))  # a link to the file stays a link
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if path.exists() and not private:
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def written_whole(path: Path, *, private: bool = True) -> Iterator[IO[bytes]]:
    """`atomic_write` to a place that a user named, and can put right if it fails."""
    if Path(os.path.realpath(path)).name.startswith(("secret-key", "tomlab.sqlite3")):
        raise InputError(f"tomlab keeps its own data in a file called {path.name}. Name another.")
    try:
        if private and path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a file. Give a file's name.")
        with atomic_write(path, private=private) as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
