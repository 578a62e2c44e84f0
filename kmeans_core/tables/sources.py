"""A file's bytes, unpacked if it is gzipped or zipped."""

import gzip
import io
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_BYTES, check_bytes
from kmeans_core.base.wording import listing

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

ZIP_MARK = b"PK\x03\x04"
PROJECT_PART = "kmeans-project.json"

_TABLE_ENDINGS = (
    ".csv", ".tsv", ".tab", ".dat", ".data", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet",
    ".json", ".jsonl", ".ndjson", ".sav", ".dta", ".txt",
)  # fmt: skip
_DAMAGED = "This workbook or compressed file is damaged, or has a password. Save it again."
ZIP_FAULTS = OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError


@dataclass(frozen=True, eq=False)
class Unpacked:
    data: bytes
    member: str | None = None  # which file of a zip this is
    members: tuple[str, ...] = ()


def bytes_of_source(source: Source) -> bytes:
    if not (isinstance(source, str | os.PathLike | bytes | bytearray) or hasattr(source, "read")):
        raise InputError("Give a path, bytes or an open file. A DataFrame needs no reading.")
    if isinstance(source, str | os.PathLike):
        try:
            check_bytes(Path(source).stat().st_size)
            source = Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"That file cannot be opened: {error.strerror}.") from error
    data = source if isinstance(source, bytes | bytearray) else source.read(MAX_BYTES + 1)
    data = data.encode() if isinstance(data, str) else bytes(data)
    check_bytes(len(data))
    return data


def unpack(data: bytes, member: str | None) -> Unpacked:
    """Of a zip with several tables: `member`, or else the largest. A workbook stays as it is."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return Unpacked(_limited(gzip.GzipFile(fileobj=io.BytesIO(data))))
        if not data.startswith(ZIP_MARK):
            return Unpacked(data)
        archive = zipfile.ZipFile(io.BytesIO(data))
        if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
            return Unpacked(data)
        if PROJECT_PART in archive.namelist():
            raise InputError("This is a saved project, not a table. Drop it on the Data page.")
        sizes = _tables_in(archive)
        if len(sizes) == 1 or member is None:
            # A read-me is often the longer file, but seldom the table.
            member = max(sizes, key=lambda name: (not name.lower().endswith(".txt"), sizes[name]))
        elif member not in sizes:
            raise InputError(f"This zip has no file “{member}”, only {listing([*sizes], 8)}.")
        check_bytes(sizes[member], unpacked=True)
        return Unpacked(_limited(archive.open(member)), member, tuple(sizes))
    except InputError:
        raise
    except ZIP_FAULTS as error:
        raise InputError(_DAMAGED) from error


def _limited(packed: IO[bytes] | gzip.GzipFile) -> bytes:
    data = packed.read(MAX_BYTES + 1)
    check_bytes(len(data), unpacked=True)
    return data


def _tables_in(archive: zipfile.ZipFile) -> dict[str, int]:
    files = [part for part in archive.infolist() if not part.is_dir()]
    sizes = {f.filename: f.file_size for f in files if not Path(f.filename).name.startswith(".")}
    tables = {name: size for name, size in sizes.items() if name.lower().endswith(_TABLE_ENDINGS)}
    if not tables and len(sizes) != 1:
        raise InputError("This zip holds no table. Unpack it, and upload the file with your rows.")
    return tables or sizes


def zip_part(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    """No more is unpacked than the part declares."""
    with archive.open(part) as packed:
        return packed.read(part.file_size + 1)
