"""Numbers as a textbook prints them: to a few decimals, with halves rounded up."""

from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from kmeans_core.base.arrays import Floats

_TRUE_DIGITS = 13  # What lies beyond is the noise of binary arithmetic.
_WIDE = Context(400, ROUND_HALF_UP)


def _rounded(value: float, decimals: int) -> Decimal:
    """A number that needs just one more decimal, such as 2.125, is kept whole."""
    true = Decimal(f"{value:.{_TRUE_DIGITS}g}")
    whole = _WIDE.quantize(true, Decimal(1).scaleb(-decimals - 1))
    return whole if whole == true else _WIDE.quantize(true, Decimal(1).scaleb(-decimals))


def printed(value: float, decimals: int) -> float:
    return float(_rounded(value, decimals))


def figure(value: float, decimals: int = 2) -> str:
    if not (rounded := _rounded(value, decimals)):
        return "0"
    is_extreme = not 1e-7 <= abs(rounded) < 1e15
    return f"{float(rounded):.{_TRUE_DIGITS}g}" if is_extreme else f"{rounded.normalize(_WIDE):,f}"


def decimals_for(values: Floats) -> int:
    """Two; fewer for values that lie thousands apart, and more for small or finely typed ones."""
    sample = values.reshape(len(values), -1)[:2_000]
    span = float(np.ptp(sample, axis=0).max() or np.abs(sample).max() or 1)
    size = int(np.floor(np.log10(span)))
    by_span = 2 - size if size < 0 else int(np.clip(4 - size, 0, 2))
    is_typed = (np.allclose(sample, sample.round(d), 1e-13, 1e-13) for d in range(7))
    return max(by_span, next((d - 1 for d, found in enumerate(is_typed) if found), 0))


def place(values: Floats, decimals: int) -> str:
    """With no commas but those between the values."""
    return ", ".join(figure(value, decimals).replace(",", "") for value in values)
