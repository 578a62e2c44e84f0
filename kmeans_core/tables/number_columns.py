"""A whole column as numbers in one unit.

Cells that differ only in their digits share a shape: $1,200.50 and $7,310.25 are both $1,111.11.
A column has few shapes, so each is parsed once, and the digits are then read all together.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.tables import units
from kmeans_core.tables.blanks import TEXT_BLANKS
from kmeans_core.tables.buffers import AS_ONES, bytes_of, cast_all, translated, with_lengths
from kmeans_core.tables.numbers import TWO_PARTS, Quantity, parse_cell
from kmeans_core.tables.table import Decimal

_EXACT_DIGITS = 15
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats  # NaN where a cell is blank or cannot be read
    unit: str = ""
    other_units: tuple[str, ...] = ()
    limits: int = 0  # how many cells are like <0.5 or 10+
    computed: bool = False  # some values are not the digits that were typed


def read_numbers(
    trimmed: pa.Array, decimal: Decimal, name: str, unit: str | None = None
) -> Numbers:
    """`unit` is the one to convert to; with None, the column's most common one. 58% is 58."""
    if (plain := _plain_numbers(trimmed, decimal)) is not None:
        return Numbers(plain * 10.0 ** -units.MAGNITUDES.get(unit or "", 0), unit or "")
    forms, form_of, digits = _forms(trimmed.fill_null(""), decimal)
    forms = _with_letters_settled(forms, unit)
    counts = np.bincount(form_of, minlength=len(forms))
    found = [(form, int(times)) for form, times in zip(forms, counts, strict=True) if form]
    multiplies = _magnitudes_multiply([form for form, _ in found], unit)
    if not unit:
        unit = _main_unit(found, name, multiplies)
    shift = units.MAGNITUDES.get(unit, 0)
    factors = np.array([_factor(form, unit, multiplies or bool(shift)) for form in forms])
    powers = np.array([_power(form) - shift for form in forms])
    # Dividing by 100 is exact where multiplying by 0.01 is not.
    values = digits * (10.0 ** np.maximum(powers, 0) * factors)[form_of]
    values /= (10.0 ** np.maximum(-powers, 0))[form_of]
    others = {form.unit for form, _ in found if form.unit not in ("", TWO_PARTS)}
    others = {other for other in others if units.conversion(other, unit) != 1}
    if unit == units.TIME_OF_DAY:
        others.discard("min")
    limits = sum(times for form, times in found if form.limit)
    rewritten = any(form.magnitude or not form.digits for form, _ in found)
    return Numbers(values, unit, tuple(sorted(others)), limits, bool(others or limits or rewritten))


def _plain_numbers(trimmed: pa.Array, decimal: Decimal) -> Floats | None:
    """Most columns hold only digits, a decimal mark and blanks, which Arrow reads directly."""
    for blanks in (False, True):
        cells = trimmed
        if blanks:
            cells = pc.if_else(pc.is_in(trimmed, pa.array(TEXT_BLANKS)), None, trimmed)
        cells = translated(cells, _SWAP_MARKS) if decimal == "," else cells
        if (values := cast_all(cells, pa.float64())) is not None:
            return np.asarray(values.to_numpy(zero_copy_only=False))
    return None


def _forms(cells: pa.Array, decimal: Decimal) -> tuple[list[Quantity | None], Ints, Floats]:
    """The different forms, each cell's form, and each cell's signed digits as one number."""
    shapes = pc.dictionary_encode(translated(cells, AS_ONES))
    texts, form_of = shapes.dictionary.to_pylist(), shapes.indices.to_numpy().astype(np.intp)
    forms = [parse_cell(text, decimal) for text in texts]
    lengths = np.array([text.count("1") for text in texts])
    simple = np.array([*map(_is_simple, forms, lengths)])
    run_together = with_lengths(bytes_of(cells).translate(None, _NOT_DIGITS), lengths[form_of])
    if not simple.all():
        run_together = pc.if_else(simple[form_of], run_together, None)
    signs = np.array([-1.0 if form and form.value < 0 else 1.0 for form in forms])
    digits = np.array(pc.cast(run_together, pa.int64()).fill_null(0), np.float64)
    # 0,125 has the shape of 1,125, but no thousands mark follows a zero.
    grouped = np.array([bool(f and not f.digits.replace(decimal, "").isdecimal()) for f in forms])
    least = np.where(grouped & simple, 10.0 ** np.minimum(lengths - 1, _EXACT_DIGITS), 0)
    digits[digits < least[form_of]] = np.nan
    digits *= signs[form_of]

    intricate = np.array([form is not None for form in forms]) & ~simple
    if len(rows := np.flatnonzero(intricate[form_of])):  # Times and the like go cell by cell.
        spelled = pc.dictionary_encode(cells.take(rows))
        own = [parse_cell(text, decimal) for text in spelled.dictionary.to_pylist()]
        place = spelled.indices.to_numpy()
        digits[rows] = np.array([form.value if form else np.nan for form in own])[place]
        form_of[rows] = len(forms) + place
        forms = [None if skip else form for form, skip in zip(forms, intricate, strict=True)]
        forms += [form and replace(form, decimals=0) for form in own]
    return forms, form_of, digits


def _is_simple(form: Quantity | None, digits: int) -> bool:
    """Whether the value is just all the cell's digits, with the decimal mark among them."""
    if form is None or "e" in form.digits.lower():
        return False
    return form.digits.count("1") == digits <= _EXACT_DIGITS


def _with_letters_settled(forms: list[Quantity | None], unit: str | None) -> list[Quantity | None]:
    """45m is minutes beside 2h, and 3m is millions beside 20k. 800m beside 5k is still a race."""
    found = [form for form in forms if form]
    kinds = {unit, *(form.unit for form in found)}
    if kinds & {"h", "min"}:
        return [replace(f, unit="min") if f and f.unit == "m" else f for f in forms]
    sizes = {f.magnitude or units.SPELLED_MAGNITUDES.get(f.unit.lower()) for f in found} - {None}
    lengths = [form.value for form in found if form.unit == "m"]
    is_race = lengths and min(lengths) >= 100 and all(f.unit or f.magnitude for f in found)
    if unit or is_race or (len(sizes) < 2 and (unit is None or not sizes)):
        return forms
    sized = (units.SPELLED_MAGNITUDES.get(f.unit.lower()) if f else None for f in forms)
    pairs = zip(forms, sized, strict=True)
    return [replace(f, unit="", magnitude=size) if f and size else f for f, size in pairs]


def _magnitudes_multiply(forms: Sequence[Quantity], unit: str | None) -> bool:
    """Beside 850 and 1.2K, 3M is three million. Beside 12 and 14, 12B may be an apartment."""
    bare = [form for form in forms if not form.unit]
    powers = sorted({units.MAGNITUDES.get(form.magnitude, 0) for form in bare})
    if len(powers) < 2:
        return unit == ""  # Next month's file is read as the first one was.
    has_fraction = any(form.magnitude and form.decimals for form in bare)
    return has_fraction or powers[-1] - powers[0] == 3 * (len(powers) - 1)


def _main_unit(found: Sequence[tuple[Quantity, int]], name: str, multiplies: bool) -> str:
    """Where magnitudes do not multiply, the K of a column of 1.2K and 3.4K is its unit."""
    times: Counter[str] = Counter()
    for form, cells in found:
        times[form.unit or ("" if multiplies else form.magnitude)] += cells
    spaced = {form.unit for form, _ in found if form.spaced and len(form.unit) > 1}

    def is_credible(unit: str) -> bool:
        """Any word will do after a space, if most cells have it."""
        if unit in units.MAGNITUDES:
            unlike_a_letter = unit != "B" or any(form.decimals for form, _ in found)
            return times[unit] == times.total() and unlike_a_letter
        same = sum(cells for other, cells in times.items() if units.conversion(other, unit) == 1)
        known = unit == TWO_PARTS or units.is_known(unit)
        return known or (unit in spaced and same > times.total() / 2)

    unit = next(filter(is_credible, (unit for unit, _ in times.most_common(20))), "")
    clocks = [form for form, _ in found if not form.digits and form.unit != "in"]
    if clocks and unit in (TWO_PARTS, "min", units.TIME_OF_DAY):
        return _unit_of_clocks(clocks, {*vocabulary.words(name)})
    return unit


def _unit_of_clocks(forms: Sequence[Quantity], name: set[str]) -> str:
    """Times that reach into the afternoon, but never past it, are times of day."""
    kinds = {form.unit for form in forms}
    hours = [form.value / (60 if form.unit == "min" else 1) for form in forms]
    if units.TIME_OF_DAY in kinds or (
        min(hours) >= 0 and 13 <= max(hours) <= 24 and not name & vocabulary.DURATION
    ):
        return units.TIME_OF_DAY
    return "h" if kinds == {TWO_PARTS} and name & vocabulary.HOURS else "min"


def _power(form: Quantity | None) -> int:
    return units.MAGNITUDES.get(form.magnitude, 0) - form.decimals if form else 0


def _factor(form: Quantity | None, unit: str, multiplies: bool) -> float:
    """NaN for a form that has no place in this column."""
    if form is None or (form.magnitude and not form.unit and not multiplies):
        return np.nan
    own = form.unit
    if own == TWO_PARTS:
        own = "h" if unit in ("h", units.TIME_OF_DAY) else "min"
    # There is no rate between currencies, so their amounts are taken as they stand.
    as_it_stands = not own or (units.is_currency(own) and units.is_currency(unit))
    factor = 1.0 if as_it_stands else units.conversion(own, unit)
    if unit == units.FRACTION and own == "%":
        factor = 0.01
    return (factor or np.nan) * (0.5 if form.limit == "<" else 1)
