"""What a single cell looks like, for telling headers, titles and notes from rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from kmeans_core.tables import units
from kmeans_core.tables.blanks import is_blank
from kmeans_core.tables.dates import looks_like_date
from kmeans_core.tables.numbers import quantity_in

Form = Literal["blank", "number", "time", "date", "word"]

_NOT_KNOWN = {"unknown", "unk", "tbd", "tba", "pending", "refused", "not available", "unbekannt"}
_BRACKETED = re.compile(r"[(\[][^0-9]*[)\]]")
_CODE = re.compile(r"[A-Z]+[-_]?\d+")


def form_of(cell: str) -> Form:
    if cell.replace(".", "", 1).isdecimal():
        return "number"
    if is_blank(cell) or cell.lower() in _NOT_KNOWN:
        return "blank"
    if found := quantity_in(cell):
        return "time" if ":" in cell and not found.digits else "number"
    return "date" if looks_like_date(cell) else "word"


def is_value(cell: str) -> bool:
    return form_of(cell) not in ("blank", "word")


def is_unit(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell)) or units.is_known(units.usual_spelling(cell))


def is_name(cell: str) -> bool:
    """Neither empty, nor a code such as A01, nor a unit in brackets."""
    return bool(cell) and not _CODE.fullmatch(cell) and not _BRACKETED.fullmatch(cell)


def is_like(label: str, labels: Sequence[str]) -> bool:
    """Whether a label is written as many of the others are: P017 is like P018, but not like id."""
    outlines = Counter(_outline(other) for other in labels if other)
    return outlines[_outline(label)] > 0.2 * outlines.total()


def _outline(label: str) -> str:
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in label
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))
