"""Names for the kinds of array that the package passes around, and two things to do with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def cross_table(a: Ints, b: Ints, shape: tuple[int, int]) -> Ints:
    """How many rows have each pair of labels, which count from 0."""
    pairs = a.astype(np.intp) * shape[1] + b
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


def standardized(X: Floats) -> Floats:
    return np.asarray((X - X.mean(axis=0)) / X.std(axis=0))
