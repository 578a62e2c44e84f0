"""A picture in k colors, or in k regions."""

import io
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from PIL import Image

from kmeans_core.base.arrays import Bytes, Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MAX_K
from kmeans_core.base.progress import Progress, pulse, report, watched_by
from kmeans_core.base.wording import count
from kmeans_core.choose.sweep import Study, Sweep
from kmeans_core.engine.ladder import largest_first
from kmeans_core.engine.lloyd import StopRule
from kmeans_core.engine.points import Points
from kmeans_core.engine.search import best_fit
from kmeans_core.engine.starts import random_rows
from kmeans_core.engine.trace import Method, Trace, record
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.labelled import Labelled
from kmeans_core.tables.read import as_table
from kmeans_core.uses.color_table import COLORS, count_colors, label_pixels
from kmeans_core.uses.pictures import Picture, PictureSource, open_picture

PREVIEW = 900  # pixels on the longer side
_STRIP = 1 << 20
_FITTED = 400_000  # pixels that regions are fitted on
_SWEPT = 3_000


class Pixels:
    """A picture's pixels as rows: red, green and blue, and if `position` is over 0, x and y.

    At position 1, crossing the picture counts as much as going from black to full red.
    Pixels that are wholly transparent take no part.
    """

    def __init__(self, picture: Picture, position: float = 0.0) -> None:
        if not 0 <= position <= 100:
            raise InputError("The weight of position must be from 0 to 100.")
        self.picture, self.position = picture, position
        image = picture.image
        self.shape = image.height, image.width
        has_alpha = image.mode == "RGBA"
        self.words = np.frombuffer(image.tobytes("raw", "RGBA" if has_alpha else "RGBX"), "<u4")
        self.seen: Mask | None = self.words >= COLORS if has_alpha else None
        if self.seen is not None and not self.seen.any():
            raise InputError("This picture is wholly transparent, so it has no colors to group.")

    def rows(self, places: Ints) -> Points:
        X = _channels(self.words[places])
        if self.position:
            step = self.position * 255 / max(self.shape)
            X = np.column_stack([X, *(step * part for part in np.divmod(places, self.shape[1]))])
        return Points(X, np.ones(len(X)))

    def sample(self, most: int) -> Points:
        places = None if self.seen is None else np.flatnonzero(self.seen)
        total = len(self.words) if places is None else len(places)
        chosen = (
            np.arange(total)
            if total <= most
            else np.random.default_rng(0).integers(total, size=most)
        )
        return self.rows(chosen if places is None else places[chosen])

    @cached_property
    def colors(self) -> tuple[Ints, Floats]:
        return count_colors(self.words, self.seen is not None)

    @cached_property
    def points(self) -> Points:
        """What k-means runs on. A photo has about a tenth as many colors as pixels."""
        if self.position:
            return self.sample(_FITTED)
        codes, counts = self.colors
        return Points(_channels(codes), counts)

    @cached_property
    def sweep(self) -> Sweep | None:
        points = self.sample(_SWEPT)
        return Study(points, 0).sweep_over(range(1, 17)) if points.distinct(2) > 1 else None

    @cached_property
    def small(self) -> "Pixels":
        """The same picture at the size of a preview, made of its own pixels."""
        image = self.picture.image
        scale = min(1.0, PREVIEW / max(image.size))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        small = image.resize(size, Image.Resampling.NEAREST)
        return (
            Pixels(replace(self.picture, image=small), self.position)
            if scale < 1 and small.getbbox()
            else self
        )

    def fit(self, k: int, seed: int = 0) -> Floats:
        """The best k centroids, the one with the most pixels first."""
        report(0, f"Finding the best {count(k, 'color')}")
        points = self.points
        if isinstance(k, int) and points.distinct(MAX_K) < k <= MAX_K:
            most = points.distinct(MAX_K)
            raise InputError(
                f"This picture has only {count(most, 'color')}, so k can be {most} at most."
            )
        points.check_k(k)
        fit = best_fit(points, k, "k-means++", StopRule(), np.random.default_rng(seed))
        return largest_first(points, fit.centroids, fit.labels)[0]

    def shares(self, centroids: Floats) -> Floats:
        labels = self.points.nearest(centroids).labels
        sizes = np.bincount(labels, self.points.weights, len(centroids))
        return np.asarray(sizes / sizes.sum())

    def painted(self, centroids: Floats) -> "Segments":
        """Every pixel in the color of its nearest centroid."""
        if self.position:
            labels = np.empty(len(self.words), np.uint8)
            for start in range(0, len(labels), _STRIP):
                places = np.arange(start, min(start + _STRIP, len(labels)))
                labels[places] = self.rows(places).nearest(centroids).labels
                pulse()
        else:
            labels = label_pixels(self.words, self.colors[0], self.points.nearest(centroids).labels)
        return Segments(self, centroids, labels.reshape(self.shape))

    def steps(self, k: int) -> Trace:
        """Plain k-means from a rough start, on a sample, for watching the picture sharpen."""
        points = self.sample(20_000)
        start = random_rows(points, min(k, points.distinct(k)), np.random.default_rng(1))
        return record(points, start, Method(stop=StopRule(30, 1e-3)))


def _channels(codes: Ints) -> Floats:
    return (
        np.ascontiguousarray(codes, "<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float64)
    )


@dataclass(frozen=True, eq=False)
class Segments:
    pixels: Pixels
    centroids: Floats
    _nearest: Bytes

    @cached_property
    def palette(self) -> Bytes:
        """(k, 3): red, green and blue, the most common color first."""
        return np.asarray(self.centroids[:, :3].round().clip(0, 255), dtype=np.uint8)

    @property
    def hex_codes(self) -> list[str]:
        return [f"#{color.tobytes().hex()}" for color in self.palette]

    @cached_property
    def labels(self) -> Ints:
        """(height, width): each pixel's place in `palette`, or -1 if it is transparent."""
        labels, seen = self._nearest.astype(np.int16), self.pixels.seen
        return labels if seen is None else np.where(seen.reshape(labels.shape), labels, -1)

    @cached_property
    def shares(self) -> Floats:
        return self.pixels.shares(self.centroids)

    @cached_property
    def image(self) -> Image.Image:
        original, image = self.pixels.picture.image, Image.fromarray(self._nearest)
        image.putpalette(self.palette.tobytes())
        image = image.convert("RGB")
        if original.mode == "RGBA":
            image.putalpha(original.getchannel("A"))
        return image

    def mask(self, segment: int) -> Image.Image:
        """One segment in its original colors. The rest is blank, and not merely see-through."""
        pixels = np.asarray(self.pixels.picture.image.convert("RGBA"))
        is_shown = (self._nearest == segment) & (pixels[..., 3] > 0)
        return Image.fromarray(pixels * is_shown[..., None])

    def to_png(self, image: Image.Image | None = None) -> bytes:
        out = io.BytesIO()
        (image or self.image).save(out, "PNG", compress_level=3, icc_profile=None)
        return out.getvalue()

    def palette_csv(self) -> bytes:
        frame = pd.DataFrame(self.palette.astype(int), columns=["red", "green", "blue"])
        frame.insert(0, "hex", self.hex_codes)
        frame.insert(0, "segment", range(1, len(frame) + 1))
        return to_csv(Labelled(as_table(frame.assign(share=self.shares.round(6))), {}))


def segment_image(
    source: PictureSource,
    k: int,
    *,
    position: float = 0.0,
    seed: int = 0,
    progress: Progress | None = None,
) -> Segments:
    """The picture in its best k colors.

    Args:
        source: A path, bytes or a Pillow image.
        k: How many colors.
        position: Over 0, nearby pixels are kept together, and segments become regions.
        seed: Fixes the search's random choices.
        progress: Called with a fraction and a text; raise from it to cancel.

    Example:
        >>> segment_image(Image.linear_gradient("L"), 2).palette.shape
        (2, 3)
    """
    with watched_by(progress):
        pixels = Pixels(open_picture(source), position)
        return pixels.painted(pixels.fit(k, seed))
