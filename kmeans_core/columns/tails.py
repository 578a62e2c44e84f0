"""A column's far end: stand-ins for blanks, wild values, and long tails that call for a log."""

import re
from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats

Fences = tuple[float, float]

_NINES = [sign * (10**digits - 1) for digits in range(2, 10) for sign in (-1, 1)]
_SKEW = 2
_LOPSIDED = 3  # times as long as the other tail
_WILD_JUMP = 4.0
_WILD_JUMP_LOGGED = 2.5
_OUTLIER_RANGES = 3


def logged(values: Floats, scale: float) -> Floats:
    """A log that takes zeros and negatives, and does not depend on the unit."""
    return np.asarray(np.copysign(np.log1p(np.abs(values) / scale), values))


def unlogged(values: Floats, scale: float) -> Floats:
    return np.asarray(np.copysign(np.expm1(np.abs(values)) * scale, values))


def stand_in(values: Floats) -> tuple[float, ...]:
    """A value such as -999 that repeats far outside the others, if there is one."""
    for value in (float(values.min()), float(values.max())):
        if np.trunc(value) not in _NINES or not re.fullmatch(r"-?9+\.(0|9+)", repr(value)):
            continue
        rest = values[values != value]
        if len(values) - len(rest) < 2 or len(rest) < 3:
            continue
        # Beside 9.99 and 29.99, or 19 and 49, it is the dearest plan.
        priced = np.isclose(rest % 1, value % 1) if value % 1 else rest % 10 == 9
        span, beyond = np.ptp(rest), max(rest.min() - value, value - rest.max())
        is_far = span > 0 and (beyond > 2 * span or value < 0 <= rest.min())
        if is_far and not (value > 0 and priced.mean() > 0.3):
            return (value,)
    return ()


@dataclass(frozen=True)
class Tail:
    log_scale: float  # the median size of the values that are not zero
    skewed: bool
    wild: Fences | None  # values outside these would flatten the scale
    outliers: Fences | None  # values outside these are unusual, but may well be real


def tail(ordered: Floats) -> Tail:
    """Judge a sorted column. Skew and wildness are each judged without the other."""
    wild = _wild_fences(ordered, _WILD_JUMP)
    body = _wild_fences(ordered, _WILD_JUMP, groups_too=True)  # A far group is no tail either.
    rest = ordered[slice(*np.searchsorted(ordered, body))] if body else ordered
    sizes = np.abs(rest[rest != 0])
    scale = float(np.median(sizes)) if len(sizes) else 1.0
    skewed = _is_skewed(rest)
    if not skewed:
        return Tail(scale, False, wild, _outlier_fences(ordered))

    def in_units(fences: Fences | None) -> Fences | None:
        if fences is None:
            return None
        low, high = unlogged(np.clip(fences, -200, 200), scale)
        return float(low), float(high)

    logs = logged(ordered, scale)
    wild = in_units(_wild_fences(logs, _WILD_JUMP_LOGGED))
    return Tail(scale, True, wild, in_units(_outlier_fences(logs)))


def _is_skewed(ordered: Floats) -> bool:
    if np.count_nonzero(np.diff(ordered)) < 10:
        return False
    # The log pulls in the end that is far from zero. One far value alone is not a tail.
    outward = ordered[:-1] if abs(ordered[-1]) >= abs(ordered[0]) else -ordered[1:]
    low, high = ordered[len(ordered) // 50], ordered[-1 - len(ordered) // 50]
    if max(high, -low) < _LOPSIDED * min(high, -low):
        return False  # Long on both sides of zero: the log would turn its sign into two groups.
    gaps = (outward - outward.mean()) / (ordered[-1] - ordered[0])
    squares = gaps * gaps
    return bool((squares * gaps).mean() > _SKEW * squares.mean() ** 1.5)


def _wild_fences(ordered: Floats, jump: float, groups_too: bool = False) -> Fences | None:
    """Fences around all but a few values that lie `jump` times as far out as any other."""
    most = min(max(5, len(ordered) // 200), len(ordered) // 8)
    middle = ordered[len(ordered) // 2]
    ends = np.concatenate([ordered[: most + 1], ordered[len(ordered) - most - 1 :]])
    far = np.sort(np.abs(ends - middle))[::-1][: most + 1]
    # `far` falls. A jump after its first `few` values makes those suspects; try the most first.
    jumps = np.flatnonzero((far[:-1] > jump * far[1:]) & (far[1:] > 0)) + 1
    for few in jumps[::-1]:
        # Mistakes are scattered, or repeat one value. A varied, tight bunch is a real group.
        spread = far[few // 4] / far[3 * few // 4]
        if groups_too or few <= 3 or spread > 1.5 or far[0] == far[few - 1]:
            return float(middle - jump * far[few]), float(middle + jump * far[few])
    return None


def _outlier_fences(ordered: Floats) -> Fences | None:
    low, high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]
    reach = _OUTLIER_RANGES * (high - low)
    return (float(low - reach), float(high + reach)) if reach > 0 else None
