"""Units of measure: their spellings, how they convert, and how a number is shown with one."""

import re
from math import isfinite

from kmeans_core.base.wording import number

TIME_OF_DAY = "time of day"  # in hours since midnight
YEAR = "calendar year"
FRACTION = "fraction"  # a workbook's 0.58, which it shows as 58%

CURRENCY_SIGNS = "$€£¥₹₩₽₺₪฿₫₱₦¢円元"
CURRENCY_CODES = "USD EUR GBP CHF JPY CAD AUD INR CNY BRL SEK NOK DKK PLN kr zł Kč Rs".split()
MAGNITUDES = {"K": 3, "M": 6, "B": 9}  # as powers of ten
SPELLED_MAGNITUDES = {
    "k": "K", "tsd": "K", "m": "M", "mn": "M", "mio": "M", "b": "B", "bn": "B", "mrd": "B",
}  # fmt: skip

# Each unit's size, in the first unit of its family.
_FAMILIES: list[dict[str, float]] = [
    {"g": 1, "mg": 1e-3, "kg": 1e3, "t": 1e6, "lb": 453.59237, "oz": 28.349523125},
    {"m": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1, "cl": 10, "l": 1e3, "cc": 1},
    {"s": 1, "ms": 1e-3, "min": 60, "h": 3_600, TIME_OF_DAY: 3_600, "days": 86_400},
    {"months": 1, "years": 12},
    {"KB": 1, "MB": 1e3, "GB": 1e6, "TB": 1e9},
    {"W": 1, "mW": 1e-3, "kW": 1e3, "MW": 1e6},
    {"Wh": 1, "mWh": 1e-3, "kWh": 1e3, "MWh": 1e6},
    {"Hz": 1, "mHz": 1e-3, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
    {"km/h": 1, "mph": 1.609344},
]
_ALONE = "% ‰ ° °C °F V mAh hp bhp Nm rpm kcal kJ kmpl mpg m² ha bpm px".split()
_ALSO_SPELLED = {
    "kgs": "kg", "lbs": "lb", "gr": "g", "miles": "mi", "kms": "km", "inch": "in", "inches": "in",
    '"': "in", "feet": "ft", "sec": "s", "secs": "s", "seconds": "s", "mins": "min",
    "minute": "min", "minutes": "min", "hr": "h", "hrs": "h", "hour": "h", "hours": "h",
    "day": "days", "month": "months", "year": "years", "yr": "years", "yrs": "years",
    "m2": "m²", "sqm": "m²", "kph": "km/h", "eur": "€", "usd": "$", "gbp": "£",
}  # fmt: skip
_SIZES = {unit: family for family in _FAMILIES for unit in family}
_SPELLINGS = {u.lower(): u for u in (*_SIZES, *_ALONE, *CURRENCY_CODES)} | _ALSO_SPELLED


def usual_spelling(unit: str) -> str:
    """`KG` and `kgs` are `kg`. One capital stays as it is, since 5G and 12M are no weights."""
    if len(unit) == 1 and unit.isupper() and unit not in "LW":
        return unit
    return unit if unit in _SIZES else _SPELLINGS.get(unit.lower(), unit)  # mW is not MW.


def is_currency(unit: str) -> bool:
    return bool(unit) and (unit[-1] in CURRENCY_SIGNS or unit in CURRENCY_CODES)


def is_known(unit: str) -> bool:
    return unit in _SIZES or unit in _ALONE or is_currency(unit)


def conversion(unit: str, target: str) -> float | None:
    """The factor from one unit to another, if there is one."""
    if unit in _SIZES and target in _SIZES:
        family = _SIZES[unit]
        return family[unit] / family[target] if target in family else None
    is_same = unit.lower().rstrip("s") == target.lower().rstrip("s") and bool(unit) == bool(target)
    return 1.0 if is_same else None


def unit_of_format(form: str) -> str:
    """The unit that a workbook's number format shows: `#,##0.00 [$€-407]`, or `0.0 "kg"`."""
    shown = re.sub(r"[_*].|\[(?!\$)[^]]*]", "", form.partition(";")[0])
    shown = re.sub(r"\[\$([^]-]*)[^]]*]", r"\1", shown)
    if "%" in re.sub(r'"[^"]*"|\\.', "", shown):
        return FRACTION
    unit = usual_spelling(re.sub(r'["\\]', "", shown).strip("#0?,. "))
    is_scaled = re.search(r"[0#],(?![0#])", shown)  # A last comma shows thousands.
    return unit if is_known(unit) and not is_scaled else ""


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    """`$1,200`, `58%`, `63.2 kg`, `14:05`."""
    if not isfinite(value) or not unit:
        return number(value, digits)
    if unit == TIME_OF_DAY:
        return "{:02}:{:02}".format(*divmod(round(value * 60) % 1_440, 60))
    if unit == YEAR:
        return f"{round(value, 1 if digits > 3 else 0):g}"
    if unit == FRACTION:
        return f"{number(100 * value, digits)}%"
    if unit[-1] in CURRENCY_SIGNS:
        return f"{'-' if value < 0 else ''}{unit}{number(abs(value), digits)}"
    return number(value, digits) + ("" if unit in ("%", "‰", "°", *MAGNITUDES) else " ") + unit
