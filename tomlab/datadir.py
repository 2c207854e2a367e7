"""The folder that holds an installation's database, files and secret key."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from tomlab.errors import InputError
from tomlab.files import atomic_write


def data_dir() -> Path:
    chosen = os.environ.get("TOMLAB_DATA_DIR")
    folder = Path(chosen).expanduser().resolve() if chosen else user_data_path("tomlab", False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from error
    return folder


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    path = folder / "secret-key"
    try:
        if _is_empty(path):
            with FileLock(folder / "secret-key.lock"):
                if _is_empty(path):
                    with atomic_write(path, private=True) as file:
                        file.write(secrets.token_urlsafe(50).encode())
        return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error) from error


def _is_empty(path: Path) -> bool:
    return not path.exists() or not path.read_text().strip()


def _unusable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"tomlab cannot keep its data in {folder}: {error.strerror}. "
        "Set TOMLAB_DATA_DIR to a folder that you may write to."
    )
