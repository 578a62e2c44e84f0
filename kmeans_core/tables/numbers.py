"""One cell as a number, as people write it: 1,234.50, 49,-, €95.5M, (40), <0.5, 74 bhp, 5:47."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

from kmeans_core.tables import units
from kmeans_core.tables.table import Decimal

TWO_PARTS = ":"  # the unit of 5:47, which only its column can settle

PLAIN = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"

NUMBERED_ANSWER = re.compile(r"\(?(-?\d\d?)\s?[-–=.:)(]\s?[^\W\d].*|[^\W\d].*\s\((-?\d\d?)\)")

_MINUS = "-−–"
_GROUPING = " \u00a0\u202f\u2009'’"
_CURRENCY = f"[A-Z]{{0,2}}[{units.CURRENCY_SIGNS}]|{'|'.join(units.CURRENCY_CODES)}"
_UNIT = r'[%‰"]|°\w?|[^\W\d_]{1,12}\d?(?:/\w{1,6})?\.?'

_CLOCK = re.compile(
    r"(?i)(?P<minus>-)?(?:(?P<days>\d+) days?,? )?(?P<first>\d{1,4}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?:[.,](?P<fraction>\d+))?\s?(?P<half>[ap]\.?m\.?)?"
)
_SPAN = re.compile(
    r"(?i)(?:(\d+) ?d\w* ?)?(?:(\d+) ?h\w* ?)?(?:(\d+) ?m(?:in\w*)? ?)?(?:(\d+) ?s)?"
)
_HEIGHT = re.compile(r"""(\d)['′’] ?(\d{1,2}(?:\.\d+)?) ?(?:["″”]|'')?""")
_AS_ONES = str.maketrans("23456789", "11111111")


@dataclass(frozen=True)
class Quantity:
    value: float  # before its magnitude and its limit are applied
    unit: str = ""
    magnitude: str = ""  # K, M or B
    limit: str = ""  # "<" or ">"
    spaced: bool = False  # from its unit
    digits: str = ""  # with their marks; empty for a time or a height, which are computed
    decimals: int = 0


def _pattern(decimal: Decimal) -> re.Pattern[str]:
    mark, group = re.escape(decimal), f"[{',' if decimal == '.' else '.'}{_GROUPING}]"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""
    whole = f"(?:[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+{lakhs}|[0-9]+)"
    return re.compile(
        rf"(?P<limit>[<>]=?|[≤≥])?\s*(?P<before>(?:[{_MINUS}+(]\s*)?)(?:(?P<money>{_CURRENCY})\s*)?"
        rf"(?P<inner>[{_MINUS}+(]?)\s*(?=[0-9]|{mark}[0-9])"
        rf"(?P<digits>{whole}?(?:{mark}(?P<decimals>[0-9]*))?(?:[eE][-+]?[0-9]+)?)"
        rf"(?P<no_cents>(?<={mark})[-–—]{{1,2}}|:-)?(?P<plus>\+)?"
        rf"(?P<gap>\s*)(?P<unit>{_UNIT})??\s*(?P<money_after>{_CURRENCY})?"
        rf"(?P<after>-|\s*\))?(?:\s*(?P<last>%|{_CURRENCY}))?"
    )


_PATTERNS = {".": _pattern("."), ",": _pattern(",")}


def parse_cell(cell: str, decimal: Decimal) -> Quantity | None:
    """The number in a trimmed cell, if it holds one."""
    if len(cell) > 400:
        return None
    found = _PATTERNS[decimal].fullmatch(cell)
    if not found:
        return _time(cell) or _height(cell)
    signs, after = found["before"].strip() + found["inner"], (found["after"] or "").strip()
    if len(signs) > 1 or (signs == "(") != (after == ")"):
        return None
    digits = found["digits"]
    whole, mark, rest = digits.partition(decimal)
    value = float(re.sub(f"[.,{_GROUPING}]", "", whole) + (mark and ".") + rest)
    money = found["money"] or found["money_after"] or found["last"] or ""
    unit, magnitude = (found["unit"] or "").rstrip("."), ""
    if money and unit.lower() in units.SPELLED_MAGNITUDES:
        unit, magnitude = "", units.SPELLED_MAGNITUDES[unit.lower()]
    elif unit in (*units.MAGNITUDES, "k"):
        unit, magnitude = "", unit.upper()
    if money and unit:
        return None
    limit = found["limit"] or found["plus"] or ""
    return Quantity(
        -value if signs.strip("+") or after else value,
        units.usual_spelling(money or unit),
        magnitude,
        limit and ("<" if limit[0] in "<≤" else ">"),
        bool(found["gap"]),
        digits,
        len(found["decimals"] or ""),
    )


def _time(cell: str) -> Quantity | None:
    """00:36:26 and 1h 30m in minutes, 2:30 pm in hours, and 5:47 in its first part's unit."""
    if (span := _SPAN.fullmatch(cell)) and sum(map(bool, span.groups())) > 1:
        days, hours, minutes, seconds = (int(part or 0) for part in span.groups())
        return Quantity(1_440 * days + 60 * hours + minutes + seconds / 60, "min")
    if not (found := _CLOCK.fullmatch(cell)):
        return None
    first, second, third = (int(found[part] or 0) for part in ("first", "second", "third"))
    fraction, sign = float(f"0.{found['fraction'] or 0}"), -1 if found["minus"] else 1
    if found["half"]:
        hour = first % 12 + 12 * (found["half"][0] in "pP")
        return Quantity(hour + second / 60 + third / 3_600, units.TIME_OF_DAY)
    if not found["third"]:
        return Quantity(sign * (first + (second + fraction) / 60), TWO_PARTS)
    hours = 24 * int(found["days"] or 0) + first
    return Quantity(sign * (60 * hours + second + (third + fraction) / 60), "min")


def _height(cell: str) -> Quantity | None:
    found = _HEIGHT.fullmatch(cell)
    return Quantity(12 * int(found[1]) + float(found[2]), "in") if found else None


def decimal_votes(cells: Iterable[str]) -> dict[Decimal, int]:
    """How many cells make sense with only a decimal point, and with only a decimal comma."""
    fits: Counter[tuple[bool, bool]] = Counter()
    for shape, times in Counter(cell.translate(_AS_ONES) for cell in cells).items():
        fits[bool(parse_cell(shape, ".")), bool(parse_cell(shape, ","))] += times
    return {".": fits[True, False], ",": fits[False, True]}


def quantity_in(cell: str) -> Quantity | None:
    """A cell's number under either decimal mark, if its unit is beyond doubt."""
    cell = cell.strip() if cell.isascii() else normalize("NFKC", cell).strip()
    if cell[:1].isalpha() and cell[-1].isalpha():
        return None
    found = parse_cell(cell, ".") or parse_cell(cell, ",")
    sure = found and (found.unit in ("", TWO_PARTS) or units.is_known(found.unit))
    return found if sure else None


def looks_numeric(cell: str) -> bool:
    return cell.isdecimal() or quantity_in(cell) is not None


def plain_number(text: str) -> float | None:
    """One typed number with no thousands marks, in which a comma is a decimal mark."""
    text = re.sub(f"[{_MINUS}]", "-", text.strip()).replace(",", ".")
    return float(text) if re.match(PLAIN, text) and abs(float(text)) < 1e70 else None
