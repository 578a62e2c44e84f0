"""The files of a collection: on their own or in zips, and out again in a folder for each group."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from PIL import Image

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_bytes, check_collection
from kmeans_core.base.progress import pulse
from kmeans_core.tables.sources import ZIP_FAULTS, ZIP_MARK, bytes_of_source, zip_part
from kmeans_core.uses.pictures import PictureSource

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_RESERVED = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")  # on Windows


@dataclass(frozen=True, eq=False)
class PictureFile:
    """It is read only when it is needed, so that few are in memory at a time."""

    name: str
    open: Callable[[], PictureSource]

    def as_bytes(self) -> bytes:
        source = self.open()
        if not isinstance(source, Image.Image):
            return bytes_of_source(source)
        source.convert("RGBA" if source.has_transparency_data else "RGB").save(
            out := io.BytesIO(), "PNG"
        )
        return out.getvalue()


def _itself(source: PictureSource) -> PictureSource:
    return source


def given_files(sources: Iterable[PictureSource]) -> list[PictureFile]:
    if isinstance(sources, str | bytes | os.PathLike | Image.Image):
        raise InputError("Give a list of pictures: paths, bytes or Pillow images.")
    files = []
    for number, source in enumerate(sources, 1):
        check_collection(number, 0)
        name = f"picture {number}{'.png' * isinstance(source, Image.Image)}"
        if isinstance(source, str | os.PathLike):
            name = Path(source).name
        files.append(PictureFile(name, partial(_itself, source)))
    return files


def is_zip(name: str, data: bytes) -> bool:
    """An Office file is one too, but of no pictures."""
    return data.startswith((ZIP_MARK, b"PK\x05\x06")) and not name.lower().endswith(
        ("docx", "xlsx", "pptx")
    )


def uploaded_files(uploads: Sequence[tuple[str, bytes]]) -> list[PictureFile]:
    """Each zip stands for the files in it."""
    files, size = [], 0
    for name, data in uploads:
        if not is_zip(name, data):
            files.append(PictureFile(name, partial(_itself, data)))
            size += len(data)
            continue
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_FAULTS as error:
            raise InputError(f"“{name}” is a damaged zip. Pack the pictures again.") from error
        for part in archive.infolist():
            is_litter = "__MACOSX" in part.filename or part.filename.endswith(".DS_Store")
            if not (part.is_dir() or is_litter):
                files.append(PictureFile(part.filename, partial(_unpacked, archive, part)))
                check_collection(len(files), size := size + part.file_size)
    check_collection(len(files), size)
    return files


def _unpacked(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    check_bytes(part.file_size, unpacked=True)
    try:
        return zip_part(archive, part)
    except ZIP_FAULTS as error:
        raise InputError("This part of the zip is damaged, or has a password.") from error


def safe_name(text: str) -> str:
    """For one file or folder, on any system: it can lead nowhere else."""
    name = _NOT_IN_A_NAME.sub("_", text).strip(" .")
    return _RESERVED.sub("_", name if len(name) <= 70 else f"{name[:50]}…{name[-19:]}") or "_"


def in_folders(files: Sequence[PictureFile], folders: Sequence[str]) -> bytes:
    """A zip of the files byte for byte. One that cannot be read at all is left out."""
    taken: set[str] = set()
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for file, folder in zip(files, folders, strict=True):
            own = PurePosixPath(safe_name(folder), safe_name(re.split(r"[/\\]", file.name)[-1]))
            path, number = own, 1
            while str(path).casefold() in taken:
                path = own.with_stem(f"{own.stem} ({(number := number + 1)})")
            try:
                archive.writestr(str(path), file.as_bytes())
            except InputError:
                continue
            taken.add(str(path).casefold())
            pulse()
    return out.getvalue()
