"""The format of backups and study files: a zip of JSON lines, with a manifest of checksums."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, Literal

from django.db.models import Model
from django.utils import timezone
from pydantic import AwareDatetime, BaseModel

from tomlab.bulk import batches
from tomlab.errors import InputError
from tomlab.keeping.cells import columns_of, spelled
from tomlab.tables.limits import MEGABYTE

FORMAT = 1  # of the container. Changes to the tables are told by the manifest's migrations.
Kind = Literal["backup", "study"]

_MANIFEST = "manifest.json"
_LARGEST_MANIFEST = 4 * MEGABYTE
_OTHER_KIND = {
    "backup": "is a backup of a whole installation. `tomlab restore` reads it.",
    "study": "holds one study. Import it in the browser, or with `tomlab import-study`.",
}
# What zipfile and json raise on meeting damage.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


class PackedTable(BaseModel):
    columns: list[str]
    rows: int
    last_id: int = 0  # ever given out: results may still name a row that was deleted


class Manifest(BaseModel):
    format: int = FORMAT
    kind: Kind
    tomlab: str
    made_at: AwareDatetime
    migrations: list[tuple[str, str]]
    key_mark: str = ""  # tells whether an installation has the same secret key
    tables: dict[str, PackedTable] = {}
    sha256: dict[str, str] = {}  # of every other member of the zip


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


class Packer:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self._archive, self.manifest = archive, manifest

    def add_table(self, model: type[Model], rows: Iterable[Sequence], last_id: int = 0) -> None:
        table = PackedTable(columns=columns_of(model), rows=0, last_id=last_id)
        encode = json.JSONEncoder(separators=(",", ":"), default=spelled).encode

        def chunks() -> Iterator[bytes]:
            for batch in batches(rows, 100):
                table.rows += len(batch)
                yield "".join(encode(row) + "\n" for row in batch).encode()

        self._add(_member(model._meta.label_lower), chunks())
        self.manifest.tables[model._meta.label_lower] = table

    def add_file(self, name: str, file: IO[bytes]) -> None:
        self._add(f"files/{name}", iter(lambda: file.read(MEGABYTE), b""))

    def _add(self, name: str, chunks: Iterable[bytes]) -> None:
        checksum = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as member:
            for chunk in chunks:
                checksum.update(chunk)
                member.write(chunk)
        self.manifest.sha256[name] = checksum.hexdigest()


@contextmanager
def packing(out: IO[bytes], kind: Kind, migrations: Iterable[tuple[str, str]]) -> Iterator[Packer]:
    manifest = Manifest(
        kind=kind, tomlab=version("tomlab"), made_at=timezone.now(), migrations=sorted(migrations)
    )
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        yield Packer(archive, manifest)
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))


class Packed:
    """An open backup or study file. Any damage that it meets is an InputError."""

    def __init__(self, file: IO[bytes], name: str, kind: Kind) -> None:
        self.name = name
        what = "backup" if kind == "backup" else "study file"
        try:
            self._archive = zipfile.ZipFile(file)
            methods = {member.compress_type for member in self._archive.infolist()}
            if not methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise ValueError  # the others unpack without a bound on memory
            with self._archive.open(_MANIFEST) as member:
                content = json.loads(member.read(_LARGEST_MANIFEST))
            if content["format"] > FORMAT:
                raise too_new(name)
            self.manifest = Manifest.model_validate(content)
        except (*_DAMAGE, TypeError):
            raise InputError(
                f"{name} is not a tomlab {what}, or it is damaged or cut short. "
                "Copy it again from where it was made."
            ) from None
        if self.manifest.kind != kind:
            raise InputError(f"{name} {_OTHER_KIND[self.manifest.kind]}")

    @property
    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self._archive.infolist())

    @property
    def row_count(self) -> int:
        return sum(table.rows for table in self.manifest.tables.values())

    @property
    def files(self) -> list[str]:
        names = self.manifest.sha256
        return [name.removeprefix("files/") for name in names if name.startswith("files/")]

    def damaged(self, fault: str) -> InputError:
        return InputError(
            f"{self.name} is damaged: {fault}. Nothing was changed. "
            "Copy it again from where it was made, or use another."
        )

    def verify(self) -> None:
        listed = self.manifest.sha256
        tables = set(map(_member, self.manifest.tables))
        if set(self._archive.namelist()) != {_MANIFEST, *listed} or not tables <= set(listed):
            raise self.damaged("its parts are not those that it lists")
        for name, expected in listed.items():
            with self._reading(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != expected:
                    raise self.damaged(f"{name} does not match its checksum")

    def require_tables(self, models: Iterable[type[Model]]) -> None:
        if strange := self.manifest.tables.keys() - {m._meta.label_lower for m in models}:
            raise self.damaged(f"it should not have the table {min(strange)}")

    def rows(self, model: type[Model]) -> Iterator[list[Any]]:
        """With the cells in the order of the model's fields."""
        label, wanted = model._meta.label_lower, columns_of(model)
        table, count = self.manifest.tables.get(label), 0
        if table is None or sorted(table.columns) != sorted(wanted):
            raise self.damaged(f"the table {label} is missing or has the wrong columns")
        places = [table.columns.index(column) for column in wanted]
        with self._reading(_member(label)) as member:
            for line in member:
                row, count = json.loads(line), count + 1
                if not isinstance(row, list) or len(row) != len(places):
                    raise self.damaged(f"row {count} of {label} has the wrong number of cells")
                yield [row[place] for place in places]
        if count != table.rows:
            raise self.damaged(f"{label} has {count:,} rows instead of {table.rows:,}")

    def longest_row(self) -> int:
        """In bytes, to within a megabyte; found without holding any row."""
        longest = 0
        for table in self.manifest.tables:
            with self._reading(_member(table)) as member:
                length = 0
                while chunk := member.read(MEGABYTE):
                    length = len(chunk) if b"\n" in chunk else length + len(chunk)
                    longest = max(longest, length)
        return longest

    def chunks(self, file: str) -> Iterator[bytes]:
        with self._reading(f"files/{file}") as member:
            while chunk := member.read(MEGABYTE):
                yield chunk

    @contextmanager
    def _reading(self, name: str) -> Iterator[Any]:
        try:
            with self._archive.open(name) as member:
                yield member
        except _DAMAGE:
            raise self.damaged(f"{name} cannot be read") from None


def too_new(name: str) -> InputError:
    return InputError(
        f"{name} was written by a newer version of tomlab than this one ({version('tomlab')}). "
        "Upgrade tomlab, then try again."
    )


def open_to_read(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
