"""What is kept of each picture of a collection: the colors that it holds, and a thumbnail."""

import base64
import io
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from kmeans_core.base.arrays import Bytes, Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.uses.pictures import PictureSource, open_picture

COLOR_NAMES = "red orange brown yellow green cyan blue purple pink white gray black".split()
LEVELS = 6  # of red, of green and of blue, in the grid that colors are counted on

_THUMBNAIL = 96  # pixels on the longer side
_SIDE = 48  # of the square that colors are counted in, whatever the picture's shape
_KEPT = 128  # pixels of each picture, for its group's palette


@dataclass(frozen=True, eq=False)
class Colors:
    shares: Floats  # (LEVELS³,)
    named: Floats  # the share of each of COLOR_NAMES
    pixels: Bytes  # (some, 3)
    size: tuple[int, int]
    thumbnail: str  # a data: URL


def colors_of(source: PictureSource) -> Colors:
    picture = open_picture(source, _THUMBNAIL)
    small = picture.image.convert("RGBA")
    square = np.asarray(small.resize((_SIDE, _SIDE), Image.Resampling.BOX)).reshape(-1, 4)
    if not (seen := square[:, 3] > 0).any():
        raise InputError("This picture is wholly transparent.")
    pixels, weights = square[seen, :3], square[seen, 3] / square[:, 3].sum()
    named = np.bincount(_names()[tuple((pixels >> 3).T)], weights, len(COLOR_NAMES))
    backed = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    backed.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=72)
    return Colors(
        _on_the_grid(pixels, weights),
        named.astype(np.float64),
        pixels[np.random.default_rng(0).choice(len(pixels), _KEPT, p=weights)],
        picture.size,
        f"data:image/jpeg;base64,{base64.b64encode(saved.getvalue()).decode()}",
    )


def _on_the_grid(pixels: Bytes, weights: Floats) -> Floats:
    """A color between points of the grid counts toward each, so that near shades stay near."""
    places = pixels.T[:, :, None] * ((LEVELS - 1) / 255)
    red, green, blue = np.maximum(1 - np.abs(places - np.arange(LEVELS)), 0)
    mixed = (red[:, :, None] * green[:, None, :]).reshape(len(pixels), -1)
    return np.asarray((mixed.T @ (blue * weights[:, None])).ravel())


@cache
def _names() -> Ints:
    """(32, 32, 32): the place in COLOR_NAMES of each color, by hue, saturation and value."""
    colors = (np.indices((32, 32, 32)).reshape(3, -1).T * 8 + 4).astype(np.uint8)
    hue, saturation, value = np.asarray(Image.fromarray(colors[None]).convert("HSV"))[0].T / 255
    hue, is_red = 360 * hue, (hue < 15 / 360) | (hue >= 340 / 360)
    rules = {
        "black": value < 0.2,
        "white": (saturation < 0.15) & (value > 0.85),
        "gray": saturation < 0.15,
        "pink": (is_red & (saturation < 0.45) & (value > 0.7)) | (~is_red & (hue >= 310)),
        "red": is_red,
        "brown": (hue < 50) & (value < 0.68),
        "orange": hue < 42,
        "yellow": (hue < 68) & (value >= 0.6),
        "green": hue < 165,
        "cyan": hue < 195,
        "blue": hue < 258,
    }
    places = [*map(COLOR_NAMES.index, rules)]
    return np.select([*rules.values()], places, COLOR_NAMES.index("purple")).reshape(32, 32, 32)
