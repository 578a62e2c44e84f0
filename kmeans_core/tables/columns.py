"""Columns of text to numbers, dates or text.

Each column is first judged alone. A decimal mark or date order that it leaves open is then
taken from the other columns, and if they leave it open too, the user is asked.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.vocabulary import mentions, names_an_id, words
from kmeans_core.base.wording import count, listing, quoted
from kmeans_core.tables import units
from kmeans_core.tables.blanks import SPACES, blank_values, clean_text, is_blank
from kmeans_core.tables.buffers import bytes_of, cast_all, cells_at, signs_in
from kmeans_core.tables.dates import SERIAL, Dates, looks_like_date, parse_dates
from kmeans_core.tables.number_columns import Numbers, read_numbers
from kmeans_core.tables.numbers import NUMBERED_ANSWER, PLAIN, decimal_votes, parse_cell
from kmeans_core.tables.table import ColumnNote, DateOrder, Decimal, Kind, ReadOptions

_SAMPLE = 300
_MOSTLY = 0.75  # of a column's cells must be numbers, or dates, for the rest to be strays
_PLAIN_CELLS = re.compile(r"(?:-?[0-9]+(?:\.[0-9]+)?(?:\0|$))+")
_Choice = TypeVar("_Choice")


@dataclass
class _Column:
    name: str
    cells: pa.ChunkedArray
    kind: Kind = "text"
    forced: bool = False  # the kind was asked for
    sample: list[str] = field(default_factory=list)
    is_plain: bool = False  # The sample has only numbers such as -12.5, so shortcuts apply.
    decimal: Decimal | None = None  # what this column alone shows
    open_number: str | None = None  # a cell such as 1,234, if the column leaves its meaning open
    dates: Dates | None = None
    numbers: Numbers | None = None

    @cached_property
    def trimmed(self) -> pa.Array:
        cells = self.cells.combine_chunks()
        text = bytes_of(cells)
        if signs_in(text, SPACES):
            cells = pc.utf8_trim(cells, SPACES)
        wide = signs_in(text, "０１２３４５６７８９￥")
        return pc.utf8_normalize(cells, "NFKC") if wide else cells


@dataclass(frozen=True, eq=False)
class Typed:
    values: dict[str, Any]
    options: ReadOptions
    notices: list[Notice]  # questions and conventions
    strays: dict[str, Ints]  # the rows whose cell could not be read as the column's type
    notes: dict[str, ColumnNote]


def type_columns(
    cells: Mapping[str, pa.ChunkedArray], options: ReadOptions, earlier: ReadOptions
) -> Typed:
    """`earlier` holds the options of an earlier file, which settle what this one leaves open."""
    # A sheet or a DataFrame writes its own numbers with a point, whatever its text cells use.
    native = options.separator is None
    rows = max(map(len, cells.values()), default=0)
    columns = parallel_map(lambda name: _judge(name, cells[name], options, earlier), [*cells], rows)
    marks = [c.decimal for c in columns if c.decimal and not (native and c.decimal == ".")]
    decimal = options.decimal or _agreed(marks)
    if options.separator == earlier.separator:  # Another kind of file has its own customs.
        decimal = decimal or earlier.decimal
    orders = [c.dates.evident_order for c in columns if c.dates and c.dates.evident_order]
    order = options.date_order or _agreed(orders) or earlier.date_order

    def convert(column: _Column) -> tuple[Any, Ints] | None:
        if column.kind == "number":
            mark = options.decimal or column.decimal or decimal
            if not (mark := mark or _customary(column, options) or earlier.decimal):
                return None
            unit = options.unit_of(column.name) or earlier.unit_of(column.name)
            numbers, strays = _numbers(column, mark, native, unit)
            # Invoice C536379 among plain numbers is no mistake.
            if not (len(strays) and _names_a_code(column.name) and not column.forced):
                return numbers, strays
            column.numbers = None
        if column.dates:
            chosen = options.date_order or column.dates.evident_order or order
            if chosen or not column.dates.ambiguous:
                stamps = column.dates.read(chosen)
                return stamps, _strays(column, np.isnat(stamps))
            return None
        return _text(column), np.empty(0, int)

    results = parallel_map(convert, columns, rows)

    pairs = [*zip(columns, results, strict=True)]
    values = {c.name: result[0] if result else _text(c) for c, result in pairs}
    strays = {c.name: result[1] for c, result in pairs if result and len(result[1])}
    notices = _notices([c for c, result in pairs if result is None], columns, decimal, order)
    used = replace(options, decimal=decimal, date_order=order)
    return Typed(values, used, notices, strays, {c.name: _note(c) for c in columns})


def _note(column: _Column) -> ColumnNote:
    if numbers := column.numbers:
        mixed_money = any(map(units.is_currency, numbers.other_units))
        return ColumnNote("" if mixed_money else numbers.unit, numbers.computed)
    return ColumnNote(computed=bool(column.dates and column.dates.has_zone))


def _agreed(votes: list[_Choice]) -> _Choice | None:
    return votes[0] if len(set(votes)) == 1 else None


def _judge(
    name: str, cells: pa.ChunkedArray, options: ReadOptions, earlier: ReadOptions
) -> _Column:
    filled = cells.drop_null() if cells.null_count > len(cells) / 2 else cells
    spread = cells_at(filled, np.linspace(0, len(filled) - 1, min(len(filled), _SAMPLE), dtype=int))
    stripped = ((cell or "").strip(SPACES) for cell in spread.to_pylist())
    column = _Column(name, cells, sample=[cell for cell in stripped if not is_blank(cell)])
    column.is_plain = bool(_PLAIN_CELLS.fullmatch("\0".join(column.sample)))
    forced = options.type_of(name) or earlier.type_of(name)
    column.kind, column.forced = forced or _kind(column), forced is not None
    if column.kind == "date":
        column.dates = parse_dates(column.trimmed, of_birth=mentions(name, vocabulary.BIRTH))
    elif column.kind == "number":
        _find_decimal(column)
    return column


def _kind(column: _Column) -> Kind:
    sample, is_id = column.sample, names_an_id(column.name)
    needed = max(_MOSTLY * len(sample), 1) if len(sample) > 4 else max(len(sample) / 2 + 0.5, 1)
    numbers = sample if column.is_plain else _numbers_among(sample, column.name)
    # Where only the ends of a scale have words, as in "5 - very much", those are no strays.
    if len(numbers) < needed or (
        len({*sample}) <= 12 and any(map(_is_numbered_answer, {*sample} - {*numbers}))
    ):
        return "date" if sum(map(looks_like_date, sample)) >= needed else "text"
    named = not is_id and {*words(column.name)[-1:], *words(column.name)[:1]} & vocabulary.DATE
    if not is_id and all(map(looks_like_date, numbers)) and (named or len(set(numbers)) >= 20):
        return "date"  # 20260325
    if named and all(re.match(SERIAL, cell) for cell in numbers) and "to" not in words(column.name):
        return "date"  # 46106, a spreadsheet's own count of days
    whole = all(cell.isdecimal() for cell in numbers)
    return "text" if whole and _would_lose_digits(column) else "number"


def _is_numbered_answer(cell: str) -> bool:
    return bool(NUMBERED_ANSWER.fullmatch(cell))


def _numbers_among(sample: list[str], name: str) -> list[str]:
    """The cells that are numbers in one unit, under either decimal mark."""
    if 2 * sum(any(map(str.isdigit, cell[:12])) for cell in sample) < max(len(sample), 1):
        return []
    cells = pc.utf8_normalize(pa.array(sample, pa.large_string()), "NFKC")
    point, comma = read_numbers(cells, ".", name), read_numbers(cells, ",", name)
    read = ~(np.isnan(point.values) & np.isnan(comma.values))
    only_limits = max(point.limits, comma.limits) >= read.sum()  # Such as <18 and >65: bands.
    if only_limits or (point.unit and _names_a_code(name)):
        return []
    return [cell for cell, is_number in zip(sample, read, strict=True) if is_number]


def _names_a_code(name: str) -> bool:
    return names_an_id(name) or words(name)[-1:] == ("code",)


def _would_lose_digits(column: _Column) -> bool:
    """Whether these are IDs with leading zeros, or with more digits than a number holds."""
    lengths = pc.binary_length(column.cells)
    padded = pc.and_(pc.starts_with(column.cells, "0"), pc.greater(lengths, 1))
    suspects = column.cells.filter(pc.or_(padded, pc.greater(lengths, 15)))
    exact = pc.sum(pc.ascii_is_decimal(suspects), min_count=0).as_py()
    # Amounts come in many lengths; one "07" among ages is a slip, not an ID.
    uniform = len({*map(len, column.sample)}) <= 2 and len(column.sample[0]) > 2
    return bool(
        exact and (_names_a_code(column.name) or uniform or exact > 0.1 * len(column.cells))
    )


def _find_decimal(column: _Column) -> None:
    if column.is_plain and any(decimal_votes([cell])["."] for cell in column.sample if "." in cell):
        column.decimal = "."
        return
    votes = decimal_votes([] if column.is_plain else column.sample)
    texts = map(bytes_of, column.cells.chunks)
    if votes["."] == votes[","] and any(b"." in text or b"," in text for text in texts):
        # The sample does not tell, so look at every cell with a mark.
        marked = column.cells.filter(pc.match_substring_regex(column.cells, "[0-9][.,][0-9]"))
        shapes = pc.unique(pc.replace_substring_regex(marked, "[2-9]", "1")).to_pylist()
        votes = decimal_votes(shape.strip(SPACES) for shape in shapes)
        if votes["."] == votes[","]:
            cells = (cell.strip(SPACES) for cell in marked[:_SAMPLE].to_pylist())
            column.open_number = next(filter(_depends_on_the_mark, cells), None)
    if votes["."] != votes[","]:
        column.decimal = "." if votes["."] > votes[","] else ","


def _depends_on_the_mark(cell: str) -> bool:
    point, comma = parse_cell(cell, "."), parse_cell(cell, ",")
    return (point and point.value) != (comma and comma.value)


def _customary(column: _Column, options: ReadOptions) -> Decimal | None:
    """The mark that goes with this kind of file, or None if either is likely."""
    cell = column.open_number
    if cell is None or "$" in cell or "£" in cell:
        return "."
    if options.separator == ";":
        return None
    if "," in cell:
        return "." if options.separator in (",", None) else None
    # 950 beside 1.200: a program that drops the zeros of 950.000 would drop those too.
    padded = any(re.search(r"\.\d\d0\b", cell) for cell in column.sample)
    bare = any(cell.isdecimal() and int(cell) > 0 for cell in column.sample)
    return None if bare and (padded or options.separator not in (",", None)) else "."


def _numbers(column: _Column, decimal: Decimal, native: bool, unit: str | None) -> tuple[Any, Ints]:
    direct = decimal == "." or (column.is_plain and not any("." in c for c in column.sample))
    values = None
    if direct and unit not in units.MAGNITUDES:
        values = cast_all(column.cells, pa.float64() if decimal == "." else pa.int64())
    if values is not None:
        column.numbers = Numbers(np.asarray(values.to_numpy(), np.float64), unit or "")
    else:
        column.numbers = read_numbers(column.trimmed, decimal, column.name, unit)
    numbers = column.numbers.values
    if native and decimal == "," and values is None:
        plain = pc.match_substring_regex(column.trimmed, PLAIN).fill_null(False)
        with_point = read_numbers(column.trimmed, ".", column.name, unit).values
        numbers = np.where(plain, with_point, numbers)
    unread = ~np.isfinite(numbers)
    if unread.any():
        return np.where(unread, np.nan, numbers), _strays(column, unread)
    whole = all(cell.lstrip("-").isdecimal() for cell in column.sample)
    if whole and np.abs(numbers).max() < 2**53 and (numbers == np.rint(numbers)).all():
        numbers = numbers.astype(np.int64)
    return numbers, np.empty(0, int)


def _strays(column: _Column, unread: Mask) -> Ints:
    rows = np.flatnonzero(unread)
    blank = blank_values(pc.utf8_trim(cells_at(column.cells, rows), SPACES))
    return np.compress(~blank.to_numpy(), rows)


def _text(column: _Column) -> Any:
    return pd.array(clean_text(column.cells), dtype="str")


def _notices(
    open_columns: list[_Column],
    columns: list[_Column],
    decimal: Decimal | None,
    order: DateOrder | None,
) -> list[Notice]:
    notices = []
    for column in columns:
        with_sign = [cell for cell in column.sample if "%" in cell]
        without = [cell for cell in column.sample if "%" not in cell and cell[:2] in ("0.", "0,")]
        if column.kind == "number" and with_sign and without:
            text = (
                f"Only some cells of “{column.name}” have a percent sign. 45% is read as 45, not "
                "0.45."
            )
            notices.append(Notice("percent", text, (column.name,)))
        notices += _conventions(column)
    if asked := [c for c in open_columns if c.kind == "number"]:
        text = (
            f"In “{asked[0].name}”, {asked[0].open_number} could have a decimal mark or a "
            "thousands mark. Choose the decimal mark; until then, it is read as text."
        )
        notices.append(_question("ask_decimal", text, asked))
    elif decimal == ",":
        notices.append(Notice("decimal", "Numbers are read with a decimal comma."))
    if asked := [c for c in open_columns if c.kind == "date"]:
        text = (
            f"In “{asked[0].name}”, {asked[0].sample[0]} could start with the day or the month. "
            "Choose the date order; until then, it is read as text."
        )
        notices.append(_question("ask_date_order", text, asked))
    elif order and any(c.dates and c.dates.ambiguous for c in columns):
        notices.append(Notice("date_order", f"Dates are read with the {order} first."))
    return notices


def _question(topic: str, text: str, columns: list[_Column]) -> Notice:
    names = tuple(column.name for column in columns)
    return Notice(topic, text, names, f"Ambiguous, and so read as text: {quoted(names)}.")


def _conventions(column: _Column) -> Iterator[Notice]:
    name, numbers = column.name, column.numbers
    if column.dates and column.dates.in_utc:
        yield Notice("zones", f"“{name}” has several time zones, so it is read in UTC.", (name,))
    if numbers and numbers.limits:
        text = (
            f"“{name}” has {count(numbers.limits, 'limit')} in place of a value. A cell such as "
            "<0.5 counts as half its limit, and one such as >100 or 100+ as the limit."
        )
        yield Notice("limits", text, (name,))
    if numbers and numbers.unit and (others := numbers.other_units):
        outcome = "Those cells count as blank"
        if any(map(units.is_currency, others)):
            outcome = "Amounts are taken as they stand, so convert them to one currency first"
        elif all(units.conversion(other, numbers.unit) for other in others):
            outcome = f"All are converted to {numbers.unit}"
        text = f"“{name}” is in {numbers.unit}, but also has {listing(others)}. {outcome}."
        yield Notice("units", text, (name,))


def stray_notice(name: str, kind: Kind, cells: list[str], row_numbers: Ints) -> Notice:
    """`cells` are the first few strays; `row_numbers` are those of all of them."""
    examples = [
        f"“{cell[:30]}” on row {row:,}" for cell, row in zip(cells, row_numbers, strict=False)
    ]
    if len(row_numbers) > len(cells):
        examples.append(f"{len(row_numbers) - len(cells):,} more")
    summary = (
        f"In “{name}”, {count(len(row_numbers), 'cell')} could not be read as a {kind} and "
        f"{'counts' if len(row_numbers) == 1 else 'count'} as blank"
    )
    text = f"{summary}: {listing(examples, len(examples))}."
    return Notice("strays", text, (name,), f"{summary}.")
