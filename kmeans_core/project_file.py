"""A project as one file: a zip of its choices as JSON, and its data byte for byte."""

import io
import zipfile
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import msgspec

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_bytes
from kmeans_core.project import File, Project
from kmeans_core.saved.migrations import upgraded_project
from kmeans_core.stages import Stages, fitted_of
from kmeans_core.tables.sources import PROJECT_PART, ZIP_FAULTS, ZIP_MARK, zip_part

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

FORMAT = "kmeans-explorer-project"
VERSION = 2
SUFFIX = ".kmeans"

_MOST_CHOICE_BYTES = 100_000_000
_MOST_FILES = 100_000
_DAMAGED = "This project file is damaged, or is not from K-Means Explorer. Save the project again."


@dataclass(frozen=True)
class _Heading:
    format: str
    version: int


@dataclass(frozen=True)
class _Saved(_Heading):
    file_names: tuple[str, ...]  # of data/0, data/1…
    project: Project


def is_project_file(data: bytes) -> bool:
    return data.startswith(ZIP_MARK) and PROJECT_PART.encode() in data[:100] + data[-100_000:]


def save_project(project: Project, result: "Analysis") -> bytes:
    """A sample is saved as a file too, since a later release may generate it otherwise."""
    files = project.files or (_as_file(project),)
    fitted = fitted_of(result, result.exhibits.assessment())
    bare = replace(project, files=(), sample="", fitted=fitted)
    saved = _Saved(FORMAT, VERSION, tuple(file.name for file in files), bare)
    with zipfile.ZipFile(
        out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr(PROJECT_PART, msgspec.json.format(msgspec.json.encode(saved), indent=1))
        for place, file in enumerate(files):
            archive.writestr(f"data/{place}", file.data)
    return out.getvalue()


def open_project(file: File) -> Project:
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        saved = _choices(archive)
        parts = [archive.getinfo(f"data/{place}") for place in range(len(saved.file_names))]
        check_bytes(sum(part.file_size for part in parts), unpacked=True)
        files = tuple(map(File, saved.file_names, (zip_part(archive, part) for part in parts)))
    except InputError:
        raise
    # msgspec's errors are ValueErrors, and too deep a nesting is a RuntimeError.
    except (*ZIP_FAULTS, KeyError) as error:
        raise InputError(_DAMAGED) from error
    project = saved.project
    is_whole = len(files) == 1 or (len(files) > 1 and project.use == "texts")
    if not (is_whole and project.use in ("table", "texts") and project.fitted):
        raise InputError(_DAMAGED)
    return replace(project, files=files, fitted=replace(project.fitted, origin=file.name))


def _choices(archive: zipfile.ZipFile) -> _Saved:
    part = archive.getinfo(PROJECT_PART)
    if part.file_size > _MOST_CHOICE_BYTES or len(archive.infolist()) > _MOST_FILES:
        raise InputError(_DAMAGED)
    heading = msgspec.json.decode(text := zip_part(archive, part), type=_Heading)
    if heading.format == FORMAT and heading.version > VERSION:
        raise InputError(
            f"This project is in format version {heading.version}, and this K-Means Explorer "
            f"reads up to version {VERSION}. Update the app to open it."
        )
    if heading.format != FORMAT or heading.version < 1:
        raise InputError(_DAMAGED)
    return msgspec.convert(upgraded_project(msgspec.json.decode(text)), _Saved)


def _as_file(project: Project) -> File:
    from pyarrow import parquet

    table = Stages().table(replace(project, inside=None))
    parquet.write_table(table.raw, out := io.BytesIO())
    return File(table.name, out.getvalue())
