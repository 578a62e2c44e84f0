"""Dates in the common spellings, with or without a time of day."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kmeans_core.arrays import Ints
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
    "(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?"
    "[ \u202f]?(?P<half>[ap]m)? ?(?:z|utc|gmt|[-+][0-9]{2}:?(?:[0-9]{2})?)?)?"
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

    @property
    def ambiguous(self) -> bool:
        return not np.array_equal(self.day_first, self.month_first, equal_nan=True)

    @property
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
    """A cell that is no date becomes NaT. Time zones are dropped: the clock time stays."""
    encoded = pc.dictionary_encode(trimmed.fill_null(""))
    spellings, places = encoded.dictionary, encoded.indices.to_numpy()
    both = np.full((2, len(spellings)), np.datetime64("NaT", "s"), "datetime64[s]")
    if (iso := cast_all(spellings, pa.timestamp("s"))) is not None:
        return Dates(iso.to_numpy()[places], iso.to_numpy()[places], False)
    unread, dotted = np.arange(len(spellings)), False
    for form in _FORMS:
        parts = pc.extract_regex(pc.utf8_lower(spellings.take(unread)), form)
        matched = parts.is_valid().to_numpy(zero_copy_only=False)
        if matched.any():
            parts = parts.filter(matched)
            fields = {field.name: parts.field(field.name) for field in parts.type}
            both[:, unread[matched]] = _stamps(fields, 30 if of_birth else 50)
            dotted |= "mark" in fields and pc.all(pc.equal(fields["mark"], ".")).as_py()
            unread = unread[~matched]
    serial = unread[pc.match_substring_regex(spellings.take(unread), SERIAL).to_numpy(False)]
    days = pc.cast(spellings.take(serial), pa.float64()).to_numpy()
    both[:, serial] = DAY_ZERO + np.rint(days * 86_400).astype("timedelta64[s]")
    return Dates(both[0, places], both[1, places], dotted)


def _stamps(fields: dict[str, pa.Array], turn: int) -> list[Stamps]:
    """Both readings. A two-digit year below `turn` is in this century."""

    def whole(name: str) -> Ints:
        return np.asarray(pc.cast(pc.utf8_lpad(fields[name], 1, "0"), pa.int64()))

    year, hour, half = whole("year"), whole("hour"), np.asarray(fields["half"])
    year = np.where(year < 100, year + np.where(year < turn, 2000, 1900), year)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    seconds = ((hour * 60 + whole("minute")) * 60 + whole("second")).astype("timedelta64[s]")

    def stamps(month: Ints, day: Ints | int) -> Stamps:
        start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        date = start.astype("datetime64[D]") + (day - 1) * np.timedelta64(1, "D")
        real = (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
        return np.where(real, date.astype("datetime64[s]") + seconds, np.datetime64("NaT", "s"))

    if "first" in fields:
        return [stamps(whole("next"), whole("first")), stamps(whole("first"), whole("next"))]
    if "name" in fields:
        month = np.array([_MONTHS[name] for name in fields["name"].to_pylist()])
    else:
        month = whole("month")
    return [stamps(month, whole("day") if "day" in fields else 1)] * 2
