"""The elbow: the k after which more clusters stop paying off.

On log-log axes, inertia in a cloud without groups falls along a straight line. The bend at k
is how many times steeper the line is just before k than just after it. That is a local
measure, so the elbow does not shift with the range that is swept.
"""

from collections.abc import Mapping
from math import log

CLEAR_BEND = 1.5


def bends(inertia: Mapping[int, float]) -> dict[int, float]:
    """The bend at each k that has a neighbor on both sides."""
    ks = sorted(inertia)
    floor = max(inertia.values()) * 1e-12 or 1.0

    def slope(low: int, high: int) -> float:
        return log((inertia[low] + floor) / (inertia[high] + floor)) / log(high / low)

    found = {}
    for i, k in enumerate(ks[1:-1], 1):
        # The steeper of the next two steps: a pause followed by another fall is no elbow.
        after = max(*(slope(k, later) for later in ks[i + 1 : i + 3]), 0.02)
        # Steps get shorter as k grows, so chance alone bends them more.
        found[k] = 1 + (slope(ks[i - 1], k) / after - 1) / (1 + max(k - 5, 0) / 10)
    return found


def elbow(inertia: Mapping[int, float]) -> int | None:
    """The k with the sharpest bend, or None if no bend is clear."""
    found = bends(inertia)
    sharpest = max(found, key=found.__getitem__, default=None)
    return sharpest if sharpest and found[sharpest] >= CLEAR_BEND else None
