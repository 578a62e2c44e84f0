"""Counting and looking up pixels' colors, in tables with a place for every possible color.

A pixel is one 32-bit word: its color's code, with its opacity in the highest byte.
"""

import numpy as np

from kmeans_core.base.arrays import Bytes, Floats, Ints
from kmeans_core.engine.running import kernel, share

COLORS = 1 << 24


@kernel
def _count(words: Ints, least: int, table: Ints) -> None:
    for word in words:
        table[np.uint64(word & (COLORS - 1))] += word >= least


@kernel
def _look_up(words: Ints, table: Bytes, found: Bytes) -> None:
    for place in range(len(words)):
        found[place] = table[np.uint64(words[place] & (COLORS - 1))]


def count_colors(words: Ints, has_alpha: bool) -> tuple[Ints, Floats]:
    """Each different color's code, and how many pixels show it."""
    table = np.zeros(COLORS, np.uint32)
    _count(words, COLORS if has_alpha else 0, table)
    codes = np.flatnonzero(table > 0)
    return codes, table[codes].astype(np.float64)


def label_pixels(words: Ints, codes: Ints, labels: Ints) -> Bytes:
    """For each pixel, the label of its color."""
    table, found = np.zeros(COLORS, np.uint8), np.empty(len(words), np.uint8)
    table[codes] = labels
    share(lambda a, b: _look_up(words[a:b], table, found[a:b]), len(words), 2 * len(words))
    return found
