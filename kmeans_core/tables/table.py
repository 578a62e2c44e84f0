"""`Table`: a file's rows, both as they were typed and as typed values."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.memo import once
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import quoted
from kmeans_core.tables.names import key

Kind = Literal["number", "date", "text"]
Decimal = Literal[".", ","]
DateOrder = Literal["day", "month"]

_Value = TypeVar("_Value")

ALIGNED = " "  # the separator of text whose columns are lined up with spaces
PASTED_CELLS = "Pasted cells"  # the name of a table that came from no file


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "work it out"; a Table's options say what was used."""

    sheet: str | None = None
    header_row: int | None = None  # counted from 1, as a spreadsheet does; 0 for no header
    separator: str | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None  # which comes first in 01/02/2026
    encoding: str | None = None
    types: Mapping[str, Kind] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)  # what a column's numbers convert to
    keep_rows: tuple[int, ...] = ()  # rows of the file that are data, whatever they look like
    skip_rows: tuple[int, ...] = ()
    flip: bool = False  # The file's columns are the table's rows.

    def with_row(self, row: int, used: bool) -> "ReadOptions":
        """With the user's word on whether one row of the file is data."""
        keep, skip = {*self.keep_rows} - {row}, {*self.skip_rows} - {row}
        (keep if used else skip).add(row)
        return replace(self, keep_rows=tuple(sorted(keep)), skip_rows=tuple(sorted(skip)))

    def unit_of(self, column: str) -> str | None:
        return self._units_by_key.get(key(column))

    def type_of(self, column: str) -> Kind | None:
        """The type asked for, whatever the letter case of the column's name."""
        return self.types.get(column) or self._types_by_key.get(key(column))

    def completed_by(self, earlier: "ReadOptions") -> "ReadOptions":
        """With an earlier reading's answers to what is left open here."""
        return replace(
            self,
            decimal=self.decimal or earlier.decimal,
            date_order=self.date_order or earlier.date_order,
            types={**earlier.types, **self.types},
            units={**earlier.units, **self.units},
        )

    @cached_property
    def _types_by_key(self) -> dict[str, Kind]:
        return {key(name): kind for name, kind in self.types.items()}

    @cached_property
    def _units_by_key(self) -> dict[str, str]:
        return {key(name): unit for name, unit in self.units.items()}


@dataclass(frozen=True, eq=False)
class Skipped:
    """Rows of the file that are not in the table, all for one reason."""

    reason: str
    rows: Ints  # counted from 1
    cells: pa.Table = field(repr=False)  # of the first of them, under the table's columns


@dataclass(frozen=True)
class ColumnNote:
    """What the file says about a column, beyond its values."""

    unit: str = ""
    computed: bool = False  # some values are not the digits that were typed, as for 1.2K or 5:47
    sheet_format: str = ""  # as a workbook showed it
    title: str = ""  # an SPSS or Stata variable's label
    answers: tuple[str, ...] = ()  # its value labels, in the order of their codes
    is_ordinal: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has numbers and dates typed; `cells` has the same rows as text, for export."""

    frame: pd.DataFrame
    raw: pa.Table = field(repr=False)  # text from a text file or sheet, otherwise typed values
    row_numbers: Ints = field(repr=False)  # where each row is in the file, counted from 1
    options: ReadOptions = field(default_factory=ReadOptions)
    notices: tuple[Notice, ...] = ()
    name: str = "table"
    sheets: tuple[str, ...] = ()
    unnamed: frozenset[str] = frozenset()  # columns whose header was empty
    index: frozenset[str] = frozenset()  # columns that were the index of a DataFrame
    is_sample: bool = False
    key: str | None = None  # in a "one row per…" table, the column that says per what
    skipped: tuple[Skipped, ...] = field(default=(), repr=False)
    notes: Mapping[str, ColumnNote] = field(default_factory=dict, repr=False)
    typed_headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # if we tidied them
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def cells(self) -> pd.DataFrame:
        texts = {name: self.text(name).fill_null("").to_pandas() for name in self.kinds}
        return pd.DataFrame(texts).set_axis(self.frame.index)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        kind_of: dict[str, Kind] = {"M": "date", "f": "number", "i": "number", "u": "number"}
        return {str(name): kind_of.get(t.kind, "text") for name, t in self.frame.dtypes.items()}

    @property
    def title(self) -> str:
        return f"{self.name} (sample)" if self.is_sample else self.name

    @property
    def questions(self) -> tuple[Notice, ...]:
        """What the file leaves open. These columns stay text until the option is given."""
        return tuple(notice for notice in self.notices if notice.topic.startswith("ask_"))

    def remembered(self, name: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Something that follows from the table alone, worked out once for as long as it lives."""
        return once(self._derived, name, compute)

    def note(self, column: str) -> ColumnNote:
        return self.notes.get(column) or ColumnNote()

    def unit(self, column: str) -> str:
        """Such as kg, % or €; empty for a column with none."""
        return self.note(column).unit

    def text(self, column: str) -> pa.ChunkedArray:
        """One column as text, with nulls for empty cells."""
        return as_text(self.raw[column])

    def require(self, columns: Sequence[str]) -> None:
        if missing := [name for name in columns if name not in self.kinds]:
            raise InputError(
                f"This table has no column {quoted(missing, last='or')}. "
                f"Its columns are {quoted(list(self.kinds), 12)}."
            )

    def require_settled(self, columns: Collection[str | None]) -> None:
        """Raise the open question about any of these columns."""
        for question in self.questions:
            if {*question.columns} & {*columns}:
                raise InputError(question.text)


def as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_timestamp(values.type):
        text = pc.cast(values, pa.large_string())
        text = pc.replace_substring_regex(text, r"\.0+($|[-+Z])|(\.\d{3})0+($|[-+Z])", r"\1\2\3")
        return pc.replace_substring_regex(text, " 00:00:00$", "", max_replacements=1)
    text = pc.cast(values, pa.large_string())
    if pa.types.is_floating(values.type) and pc.any(pc.greater(pc.abs(values), 1e9)).as_py():
        # Arrow would write a long whole number, such as an ID, with an exponent.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 1e18))
        digits = pc.cast(pc.cast(pc.if_else(whole, values, 0), pa.int64()), pa.large_string())
        return pc.if_else(whole, digits, text)
    return text
