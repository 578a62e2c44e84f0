"""Opening a picture: whatever it was saved as, upright RGB pixels come out."""

import io
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_PIXELS, check_bytes

PictureSource = str | os.PathLike[str] | bytes | Image.Image

SAMPLE_CREDIT = "Photo by danielbuechele (CC BY 2.0), as shipped with scikit-learn."

_ROTATION = 0x0112
_TOO_LARGE = (
    f"This picture has more than {MAX_PIXELS // 1_000_000} megapixels, which is the limit. Save a "
    "smaller copy."
)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow would warn a little below our limit.


@dataclass(frozen=True, eq=False)
class Picture:
    image: Image.Image  # RGB, or RGBA if any pixel is see-through
    profile: bytes | None  # the color profile that its values are in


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
            image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"])
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(_TOO_LARGE) from error
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            "This file cannot be opened as a picture. Upload a PNG, JPEG or WebP."
        ) from error
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_LARGE)
    return image


def open_picture(source: PictureSource) -> Picture:
    image = peek(source)
    try:
        image.load()
        return _in_rgb(
            ImageOps.exif_transpose(image) if image.getexif().get(_ROTATION, 1) != 1 else image
        )
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise InputError(
            "This picture is damaged or cut off. Save it again, and upload that."
        ) from error


def _in_rgb(image: Image.Image) -> Picture:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):  # 16-bit gray, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "CMYK" and profile:
        from PIL import ImageCms

        target = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), target, outputMode="RGB") or image
        )
        profile = None
    elif image.mode not in ("RGB", "RGBA", "P"):
        profile = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if image.getchannel("A").getextrema()[0] != 255:
            return Picture(image, profile)
    return Picture(image if image.mode == "RGB" else image.convert("RGB"), profile)
