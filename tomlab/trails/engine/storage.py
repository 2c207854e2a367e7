"""Checkpoints and results on disk: zipped NumPy arrays, read with pickling off."""

import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tomlab.files import atomic_write
from tomlab.trails.engine.game import Game

GAME = np.dtype(
    [
        ("layout", "u1"),
        ("initiator_goal", "u1"),
        ("responder_goal", "u1"),
        ("initiator_chips", "u1"),
        ("turns", "<u2"),
        ("outcome", "u1"),
        ("initiator_gain", "<i4"),
        ("responder_gain", "<i4"),
        ("belief", "<f8"),
    ]
)
TURN = np.dtype([("keeps", "u1"), ("explored", "?"), ("evidence", "<u2")])


class CheckpointError(Exception):
    """A folder or file cannot be used; the message says what to do."""


def game_row(game: Game) -> tuple[float, ...]:
    gains = game.initiator_gain, game.responder_gain
    return (*game.deal, len(game.turns), game.outcome, *gains, game.belief)


def write_arrays(path: Path, arrays: Mapping[str, NDArray]) -> None:
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_arrays(source: Path | IO[bytes], names: Iterable[str] = ()) -> dict[str, NDArray]:
    """The arrays with these names, or all of them."""
    try:
        with zipfile.ZipFile(source) as archive:
            members = [f"{name}.npy" for name in names] or archive.namelist()
            return {name.removesuffix(".npy"): _read_member(archive, name) for name in members}
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        name = source if isinstance(source, Path) else "The file of results"
        raise CheckpointError(
            f"{name} is damaged, or was not written by this program. "
            "Delete it, and that part is played again."
        ) from error


def _read_member(archive: zipfile.ZipFile, name: str) -> NDArray:
    with archive.open(name) as member:
        return np.asarray(np.lib.format.read_array(member, allow_pickle=False))
