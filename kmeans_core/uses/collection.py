"""Many pictures into groups, by the colors that they hold. It sees color, and not subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmeans_core.analysis import Analysis
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.progress import Progress, report, watched_by
from kmeans_core.base.wording import Noun, count, listing, percent, sentence_case
from kmeans_core.columns.trait import Difference
from kmeans_core.engine.ladder import Ladder
from kmeans_core.engine.points import as_points
from kmeans_core.explain.describer import all_different
from kmeans_core.export.delimited import frame_to_csv
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import ColumnNote, ReadOptions, Table
from kmeans_core.tables.units import FRACTION
from kmeans_core.uses.colors import COLOR_NAMES, LEVELS, Colors, colors_of
from kmeans_core.uses.embedded import Embedded, Grouped
from kmeans_core.uses.picture_files import PictureFile, given_files, in_folders
from kmeans_core.uses.pictures import PictureSource

_BATCH = 64
_PRESENT = 0.02  # of a picture, from which a color counts as being in it
_PALETTE = 6


@dataclass(frozen=True, eq=False)
class Scanned:
    """A row of the table for each file, with its share of each named color."""

    table: Table
    files: Sequence[PictureFile]
    found: Sequence[Colors | str]  # or why it is no picture


def scan(files: Sequence[PictureFile], name: str = "Pictures", is_sample: bool = False) -> Scanned:
    def look_at(file: PictureFile) -> Colors | str:
        try:
            return colors_of(file.open())
        except InputError as error:
            return f"{str(error).partition('. ')[0].removesuffix('.')}."

    found: list[Colors | str] = []
    for start in range(0, len(files), _BATCH):
        report(start / len(files), f"Looking at {count(len(files), 'picture')}")
        found += parallel_map(look_at, files[start : start + _BATCH])
    if sum(isinstance(each, Colors) for each in found) < 2:
        raise InputError("Groups need at least 2 pictures. Add some, such as PNG or JPEG files.")
    blank = np.full(len(COLOR_NAMES), np.nan)
    shares = np.array([blank if isinstance(each, str) else each.named for each in found])
    frame = pd.DataFrame(shares.round(4), columns=COLOR_NAMES)
    frame.insert(0, "file", [file.name for file in files])
    table = as_table(frame, ReadOptions(types={"file": "text"}))
    notes = dict.fromkeys(COLOR_NAMES, ColumnNote(FRACTION))
    return Scanned(
        replace(table, name=name, key="file", notes=notes, notices=(), is_sample=is_sample),
        files,
        found,
    )


class Collection(Embedded):
    word, most_drawn, search_hint, own_columns = "group", 2_000, "A file name", ("file",)

    def __init__(self, table: Table, scanned: Scanned) -> None:
        """`table` is the scanned one, or some of its rows."""
        self.files = [scanned.files[number - 1] for number in table.row_numbers]
        self.found = [scanned.found[number - 1] for number in table.row_numbers]
        blank = np.full(LEVELS**3, np.nan)
        shares = np.array([blank if isinstance(each, str) else each.shares for each in self.found])
        # As with words in texts, a color that every picture has, a backdrop say, counts for little.
        rarity = 1.15 - np.nanmean(np.minimum(shares / _PRESENT, 1), axis=0)
        super().__init__(table, (np.sqrt(shares) * rarity)[:, np.nanmax(shares, axis=0) > 0])
        if self.study.points.distinct(2) < 2:
            raise InputError("These pictures all hold the same colors, so there are no groups.")

    def _colors(self, rows: Ints) -> list[Colors]:
        return [each for row in rows if isinstance(each := self.found[row], Colors)]

    def _named_shares(self, result: Analysis) -> Floats:
        """(groups, named colors)"""

        def compute() -> Floats:
            shares = self.table.frame[COLOR_NAMES].to_numpy()[self.prepared.shaping]
            return np.column_stack([*map(result.members.means, shares.T)])

        return result.remembered("named shares", compute)

    def noun(self, result: Analysis) -> Noun:
        return Noun("picture", "pictures")

    def names(self, result: Analysis) -> tuple[str, ...]:
        shares = self._named_shares(result)
        # A group is named by what it has more of than the others, not by their common backdrop.
        leads = shares - shares.min(axis=0) + 0.01 * shares

        def name(own: Floats, most: int) -> str:
            best = np.argsort(-own, kind="stable")[:most]
            chosen = [COLOR_NAMES[place] for place in best if own[place] > 0.2 * own.max()]
            return sentence_case(listing(chosen))

        return all_different([[name(own, most) for own in leads] for most in (2, 3)])

    def sentence(self, result: Analysis, cluster: int) -> str:
        own = self._named_shares(result)[cluster]
        best = (place for place in np.argsort(-own, kind="stable")[:3] if own[place] >= 0.05)
        return f"On average {listing([f'{percent(own[i])} {COLOR_NAMES[i]}' for i in best])}."

    def differences(self, result: Analysis, cluster: int, most: int = 3) -> list[Difference]:
        return []

    def examples(self, result: Analysis, cluster: int) -> list[str]:
        return []

    def palette(self, result: Analysis, cluster: int) -> list[tuple[str, float]]:
        """Hex codes with their shares, the most common first."""

        def compute() -> list[tuple[str, float]]:
            rows = self.prepared.shaping[result.members.labels == cluster]
            pixels = np.vstack([each.pixels for each in self._colors(rows[:: 1 + len(rows) // 40])])
            points = as_points(pixels)
            fit = Ladder(points, 0).fit(points.distinct(_PALETTE))
            codes = (
                f"#{color.round().astype(np.uint8).tobytes().hex()}" for color in fit.centroids
            )
            return [*zip(codes, (np.bincount(fit.labels) / len(pixels)).tolist(), strict=True)]

        return result.remembered(("palette", cluster), compute)

    def thumbnails(self, rows: Ints) -> list[str]:
        return [
            each.thumbnail if isinstance(each := self.found[row], Colors) else "" for row in rows
        ]

    def contact_sheet(self, result: Analysis, cluster: int, most: int) -> list[tuple[str, str]]:
        """File names with their thumbnails, the most typical first."""
        rows = self.typical(result, cluster, most)
        return [*zip((self.files[row].name for row in rows), self.thumbnails(rows), strict=True)]

    def glimpse(self, result: Analysis, rows: Ints) -> pd.DataFrame:
        cells = {
            "file": [self.files[row].name for row in rows],
            "Size": ["{:,} × {:,}".format(*each.size) for each in self._colors(rows)],
        }
        return pd.DataFrame(cells, pd.Index(self.table.row_numbers[rows], name="Row"))

    def why_left_out(self, result: Analysis, row: int) -> str:
        reason = str(self.found[row])
        return f"{reason[0].lower()}{reason[1:-1]}"

    def settings(self, result: Analysis) -> Iterator[tuple[str, str]]:
        yield "Pictures grouped by", "The colors that they hold"


@dataclass(frozen=True, eq=False)
class PictureGroups(Grouped):
    """What `cluster_images` gives."""

    collection: Collection

    def to_csv(self) -> bytes:
        collection, names = self.collection, [*self.names, None]
        columns = {
            "file": [file.name for file in collection.files],
            "group": self.labels.array,
            "group_name": [names[group] for group in self.analysis.assigned],
            "problem": [each if isinstance(each, str) else "" for each in collection.found],
        }
        return frame_to_csv(pd.DataFrame(columns), collection.table)

    def to_zip(self) -> bytes:
        """A folder for each group, with the files byte for byte."""
        digits = len(str(self.k))
        folders = [*(f"{n:0{digits}} {name}" for n, name in enumerate(self.names, 1)), "No group"]
        return in_folders(self.collection.files, [folders[i] for i in self.analysis.assigned])


def cluster_images(
    sources: Iterable[PictureSource], k: int | None = None, *, progress: Progress | None = None
) -> PictureGroups:
    """Sort pictures into groups by their colors, whatever their size and however they are turned.

    Args:
        sources: Paths, bytes or Pillow images. One that is no picture keeps its place.
        k: How many groups; by default, the suggested number.
        progress: Called with a fraction and a text; raise from it to cancel.

    Example:
        >>> from PIL import Image
        >>> pictures = [Image.new("RGB", (9, 9), color) for color in ("red", "navy", "#e11")]
        >>> cluster_images([*pictures, b"no picture"], 2).labels.tolist()
        [1, 2, 1, <NA>]
    """
    with watched_by(progress):
        scanned = scan(given_files(sources))
        collection = Collection(scanned.table, scanned)
        return PictureGroups(collection.split(k), collection)
