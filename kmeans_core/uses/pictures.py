"""Opening a picture: whatever it was saved as, upright sRGB pixels come out."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_PIXELS, check_bytes

PictureSource = str | os.PathLike[str] | bytes | Image.Image

SAMPLE_CREDIT = "Photo by danielbuechele (CC BY 2.0), as shipped with scikit-learn."

_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP"]
_ROTATION = 0x0112
_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}  # Pillow's own `exif_transpose` writes the tags again, and fails on any bad one.
_TOO_LARGE = (
    f"This picture has more than {MAX_PIXELS // 1_000_000} megapixels, which is the limit. Save a "
    "smaller copy."
)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow would warn a little below our limit.


@dataclass(frozen=True, eq=False)
class Picture:
    image: Image.Image  # sRGB, or RGBA if any pixel is see-through
    size: tuple[int, int]  # in the file


def sample_picture() -> bytes:
    return (files("sklearn") / "datasets" / "images" / "china.jpg").read_bytes()


def peek(source: PictureSource) -> Image.Image:
    """The picture with its size checked, but not yet decoded."""
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise InputError("Give a path, bytes or a Pillow image. For an array, use Image.fromarray.")
    try:
        if isinstance(source, Image.Image):
            image = source
        else:
            check_bytes(len(source) if isinstance(source, bytes) else Path(source).stat().st_size)
            data = source if isinstance(source, bytes) else Path(source).read_bytes()
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(_TOO_LARGE) from error
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            "This file cannot be opened as a picture. Upload a PNG, JPEG, WebP, TIFF, GIF or BMP."
        ) from error
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_LARGE)
    return image


def open_picture(source: PictureSource, longest: int | None = None) -> Picture:
    """With `longest`, at most that many pixels on a side; a JPEG is then never decoded whole."""
    image = peek(source)
    size, profile = image.size, image.info.get("icc_profile")
    try:
        if longest and image is not source:
            image.draft(None, (longest, longest))
        image, orientation = _in_eight_bits(image, source), _orientation(image)
        if image.mode in ("P", "1") or image.has_transparency_data:
            image = image.convert("RGBA")
        if longest and (scale := longest / max(image.size)) < 1:
            width, height = (max(1, round(side * scale)) for side in image.size)
            image = image.resize((width, height), Image.Resampling.BOX, reducing_gap=3)
        image = _in_srgb(
            image.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else image, profile
        )
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise InputError(
            "This picture is damaged or cut off. Save it again, and upload that."
        ) from error
    return Picture(image, size)


def _orientation(image: Image.Image) -> object:
    with suppress(Exception):  # A bad tag spoils no picture.
        return image.getexif().get(_ROTATION)
    return None


def _in_eight_bits(image: Image.Image, source: PictureSource) -> Image.Image:
    """Cameras and scanners put 10, 12 or 14 bits into 16, which would look nearly black."""
    tiles = getattr(image, "tile", ()) if image is not source and image.format == "PNG" else ()
    is_deep_color = any(tile.args == "RGB;16B" for tile in tiles)
    image.load()
    if image.mode.startswith("I"):
        values = np.asarray(image).clip(0)
    elif is_deep_color and np.asarray(image).max() < 64:  # Pillow has kept only the high bytes.
        low: Any = peek(source)
        low.tile = [low.tile[0]._replace(args="RGB;16L")]
        values = np.asarray(image, np.uint16) << 8 | np.asarray(low)
    else:
        return image
    bits = max(int(values.max()).bit_length(), 8)
    return Image.fromarray((values >> (bits + bits % 2 - 8)).astype(np.uint8))


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    image = image if image.mode == "RGB" else image.convert("RGB")
    if alpha and alpha.getextrema()[0] != 255:
        image = Image.merge("RGBA", (*image.split(), alpha))
    return image


@lru_cache(8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is sRGB's already, or is damaged or for other pixels."""
    with suppress(OSError, ImageCms.PyCMSError):
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not (own.profile.profile_description or "").startswith("sRGB"):
            # Its cache of the last pixel could not be shared among threads.
            target, flags = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE
            return ImageCms.buildTransform(own, target, mode, "RGB", flags=flags)
    return None
