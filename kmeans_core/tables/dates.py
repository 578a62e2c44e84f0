"""Dates in the common spellings, with or without a time of day."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kmeans_core.base.arrays import Ints
from kmeans_core.base.lazy import cached_property
from kmeans_core.tables.buffers import cast_all
from kmeans_core.tables.table import DateOrder

Stamps = NDArray[np.datetime64]

_MONTHS = {
    name: number
    for number, names in enumerate(
        ["jan ene gen", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai mag", "jun giu",
         "jul lug", "aug aoû ago", "sep set", "oct okt ott out", "nov", "dec dez déc dic"],
        1,
    )
    for name in names.split()
}  # fmt: skip
_MONTH = f"(?P<name>{'|'.join(_MONTHS)})[a-zéû]*\\.?"
_YEAR, _DAY = "(?P<year>[0-9]{4}|[0-9]{2})", "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_TIME = (
    "(?:(?:t|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    "(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]+))?)?"
    "[ \u202f]?(?P<half>[ap]m)? ?(?P<zone>(?:z|utc|gmt)?(?:[-+][0-9]{1,2}:?(?:[0-9]{2})?)?))?"
)
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_FORMS = [
    f"^{_WEEKDAY}{form}{_TIME}$"
    for form in (
        f"(?P<year>[0-9]{{4}})[-/.年](?P<month>[0-9]{{1,2}})[-/.月]{_DAY}日?",
        f"(?P<first>[0-9]{{1,2}})(?P<mark>[-/.]) ?(?P<next>[0-9]{{1,2}})[-/.] ?{_YEAR}",
        f"{_DAY}\\.?[-/ ]?{_MONTH}[-/, ]*{_YEAR}",
        f"{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}",
        f"{_MONTH}[- ](?P<year>[0-9]{{4}})",
        "(?P<year>(?:19|20)[0-9]{2})-(?P<month>[0-9]{2})",
        "(?P<year>(?:19|20)[0-9]{2})(?P<month>[01][0-9])(?P<day>[0-3][0-9])",
    )
]
SERIAL = r"^[1-5][0-9]{4}(\.[0-9]+)?$"
DAY_ZERO = np.datetime64("1899-12-30")  # of spreadsheets
_COMPILED = [re.compile(form) for form in _FORMS]


@dataclass(frozen=True, eq=False)
class Dates:
    """A column read both ways. The readings differ only for dates such as 01/02/2026."""

    day_first: Stamps
    month_first: Stamps
    dotted: bool  # 01.02.2026 is day first wherever it is written
    in_utc: bool = False  # The cells had several time zones.
    has_zone: bool = False

    @property
    def ambiguous(self) -> bool:
        return self.day_first is not self.month_first

    @cached_property
    def evident_order(self) -> DateOrder | None:
        """The order under which more cells are real dates."""
        lead = int(np.isnat(self.month_first).sum() - np.isnat(self.day_first).sum())
        if lead == 0:
            return "day" if self.dotted else None
        return "day" if lead > 0 else "month"

    def read(self, order: DateOrder | None) -> Stamps:
        return self.day_first if order == "day" else self.month_first


def looks_like_date(cell: str) -> bool:
    return len(cell) >= 6 and any(form.match(cell.lower()) for form in _COMPILED)


def parse_dates(trimmed: pa.Array, of_birth: bool) -> Dates:
    """A cell that is no date becomes NaT. One time zone keeps its clock; several become UTC."""
    encoded = pc.dictionary_encode(trimmed.fill_null(""))
    spellings, places = encoded.dictionary, encoded.indices.to_numpy()
    if (iso := cast_all(spellings, pa.timestamp("s"))) is not None:
        return Dates(stamps := iso.to_numpy()[places], stamps, dotted=False)
    both = np.full((2, len(spellings)), np.datetime64("NaT", "ms"), "datetime64[ms]")
    unread, dotted, ahead = np.arange(len(spellings)), False, np.full(len(spellings), np.nan)
    for form in _FORMS:
        parts = pc.extract_regex(pc.utf8_lower(spellings.take(unread)), form)
        matched = parts.is_valid().to_numpy(zero_copy_only=False)
        if matched.any():
            parts = parts.filter(matched)
            fields = {field.name: parts.field(field.name) for field in parts.type}
            both[:, unread[matched]] = _stamps(fields, 30 if of_birth else 50)
            zones = pc.dictionary_encode(fields["zone"])
            offsets = np.array([*map(_minutes_ahead, zones.dictionary.to_pylist())])
            ahead[unread[matched]] = offsets[zones.indices]
            dotted |= "mark" in fields and pc.all(pc.equal(fields["mark"], ".")).as_py()
            unread = unread[~matched]
    serial = unread[pc.match_substring_regex(spellings.take(unread), SERIAL).to_numpy(False)]
    days = pc.cast(spellings.take(serial), pa.float64()).to_numpy()
    both[:, serial] = DAY_ZERO + np.rint(days * 86_400).astype("timedelta64[s]")
    if (zone_count := len(np.unique(ahead[~np.isnan(ahead)]))) > 1:
        both -= np.nan_to_num(ahead).astype("timedelta64[m]")
    if np.array_equal(seconds := both.astype("datetime64[s]"), both, equal_nan=True):
        both = seconds
    day_first = both[0][places]
    same = np.array_equal(both[0], both[1], equal_nan=True)
    month_first = day_first if same else both[1][places]
    return Dates(day_first, month_first, dotted, zone_count > 1, zone_count > 0)


def _minutes_ahead(zone: str) -> float:
    """Of UTC; NaN if no zone is given."""
    if not (found := re.search(r"([-+])(\d\d?):?(\d\d)?", zone)):
        return 0.0 if zone else np.nan
    return (60 * int(found[2]) + int(found[3] or 0)) * (-1 if found[1] == "-" else 1)


def _stamps(fields: dict[str, pa.Array], turn: int) -> list[Stamps]:
    """Both readings. A two-digit year below `turn` is in this century."""

    def whole(name: str) -> Ints:
        return np.asarray(pc.cast(pc.utf8_lpad(fields[name], 1, "0"), pa.int64()))

    year, hour, half = whole("year"), whole("hour"), np.asarray(fields["half"])
    year = np.where(year < 100, year + np.where(year < turn, 2000, 1900), year)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    seconds = ((hour * 60 + whole("minute")) * 60 + whole("second")).astype("timedelta64[s]")
    thousandths = pc.utf8_rpad(pc.utf8_slice_codeunits(fields["fraction"], 0, 3), 3, "0")
    time = seconds + np.asarray(pc.cast(thousandths, pa.int64())).astype("timedelta64[ms]")

    def stamps(month: Ints, day: Ints | int) -> Stamps:
        start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        date = start.astype("datetime64[D]") + (day - 1) * np.timedelta64(1, "D")
        real = (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
        return np.where(real, date + time, np.datetime64("NaT", "ms"))

    if "first" in fields:
        return [stamps(whole("next"), whole("first")), stamps(whole("first"), whole("next"))]
    if "name" in fields:
        month = np.array([_MONTHS[name] for name in fields["name"].to_pylist()])
    else:
        month = whole("month")
    return [stamps(month, whole("day") if "day" in fields else 1)] * 2
