"""Numbers as people write them: 1,234.50, 1.234,50, $1 200, 58%, (40), −3."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.tables.blanks import TEXT_BLANKS
from kmeans_core.tables.buffers import bytes_of, cast_all, signs_in
from kmeans_core.tables.table import Decimal

_SIGNS = "$€£¥₹₩₽₺₪฿₫₱₦¢￥円元"
_CODES = "USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|BRL|SEK|NOK|DKK|PLN|kr|zł|Kč|Rs|[A-Z]{1,2}[$]"
_MINUS = "-−–"
_SPACE = " \u00a0\u202f\u2009"
_GROUPING = _SPACE + "'’"
_UNIT = f"(?:[{_SIGNS}]|{_CODES})"
_AROUND = "".join(sorted({*_SIGNS, *_SPACE, *_MINUS, *"+()%", *filter(str.isalpha, _CODES)}))
_AROUND += "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

PLAIN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"


def _pattern(decimal: Decimal) -> str:
    """Python's `re` and Arrow's RE2 both read this."""
    mark, group = re.escape(decimal), f"[{',' if decimal == '.' else '.'}{_GROUPING}]"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+{lakhs})"
    digits = f"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    space, sign = f"[{_SPACE}]*", f"[{_MINUS}+]?"
    before, after = f"(?:{_UNIT}{space})?", f"(?:{space}(?:%|{_UNIT}))?"
    return (
        f"^(?:{sign}{space}{before}{digits}{after}|{before}{sign}{digits}{after}"
        f"|{before}{digits}{after}-|{before}[(]{space}{before}{digits}{after}{space}[)]{after})$"
    )


_PATTERNS: dict[Decimal, str] = {".": _pattern("."), ",": _pattern(",")}
_POINT, _COMMA = re.compile(_PATTERNS["."]), re.compile(_PATTERNS[","])
ANY_NUMBER = f"{_PATTERNS['.']}|{_PATTERNS[',']}"


def looks_numeric(cell: str) -> bool:
    cell = cell.strip() if cell.isascii() else normalize("NFKC", cell).strip()
    return bool(_POINT.match(cell) or _COMMA.match(cell))


def decimal_votes(cells: Iterable[str]) -> dict[Decimal, int]:
    """How many cells make sense with only a decimal point, and with only a decimal comma."""
    fits = [(bool(_POINT.match(cell)), bool(_COMMA.match(cell))) for cell in cells]
    return {".": fits.count((True, False)), ",": fits.count((False, True))}


def readable(trimmed: pa.Array, decimal: Decimal) -> pa.Array:
    """Which cells are numbers with this decimal mark."""
    return pc.match_substring_regex(trimmed, _PATTERNS[decimal])


def parse_numbers(trimmed: pa.Array, decimal: Decimal) -> pa.Array:
    """Each cell's value, or null where it is not a number. 58% is 58."""
    text = bytes_of(trimmed)

    marks = signs_in(text, ("," if decimal == "." else ".") + _GROUPING)
    if not marks and not signs_in(text, "%$"):  # Often there is just a decimal mark, and blanks.
        filled = pc.if_else(pc.is_in(trimmed, pa.array(TEXT_BLANKS)), None, trimmed)
        if (plain := cast_all(pc.replace_substring(filled, ",", "."), pa.float64())) is not None:
            return plain

    valid = pc.if_else(readable(trimmed, decimal), trimmed, None)
    digits = pc.utf8_trim(valid, _AROUND)
    for mark in marks:
        digits = pc.replace_substring(digits, mark, "")
    if decimal == ",":
        digits = pc.replace_substring(digits, ",", ".")
    values = pc.cast(digits, pa.float64())
    if not signs_in(text, _MINUS + "("):
        return values
    negative = pc.match_substring_regex(valid, f"^[^0-9]*[{_MINUS}(]|-$")
    return pc.if_else(negative, pc.negate(values), values)


def plain_number(text: str) -> float | None:
    """One typed number with no thousands marks, in which a comma is a decimal mark."""
    text = re.sub(f"[{_MINUS}]", "-", text.strip()).replace(",", ".")
    return float(text) if re.match(PLAIN, text) and abs(float(text)) < 1e70 else None
