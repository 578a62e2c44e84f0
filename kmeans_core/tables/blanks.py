"""The many ways to say that a cell is blank."""

import pyarrow as pa
import pyarrow.compute as pc

SPACES = " \t\r\n\u00a0\u202f\u2009\u3000\u200b\ufeff"

_SIGNS = {"", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "…", "$-", "$ -"}
_WORDS = {"n/a", "n.a.", "n.a", "null", "nan", "nat", "<na>", "(blank)", "(null)", "\\n"}
_ERRORS = {
    "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!",
    "#error!", "#nv", "#wert!",
}  # fmt: skip
_IN_ANY_COLUMN = _SIGNS | _WORDS | _ERRORS
# Among numbers these mean blank; among text they can be Namibia, or a real answer.
_AMONG_VALUES = _IN_ANY_COLUMN | {"na", "none", "nil", "missing", "n/d", "n.d.", "nd", "k.a."}
TEXT_BLANKS = {"NA", "NaN", "NaT", "Null", *_IN_ANY_COLUMN, *map(str.upper, _IN_ANY_COLUMN)}


def is_blank(cell: str) -> bool:
    return cell.lower() in _AMONG_VALUES


def blank_values(trimmed: pa.Array) -> pa.Array:
    """Which cells of a column of numbers or dates are blank."""
    return pc.is_in(pc.ascii_lower(trimmed.fill_null("")), pa.array(_AMONG_VALUES))


def clean_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A text column, trimmed and with its blanks as nulls."""
    trimmed = pc.utf8_trim(column, SPACES)
    sample = [cell for cell in trimmed[:2_000].to_pylist() if cell and not is_blank(cell)]
    codes = sum(cell.isalpha() and cell.isupper() and len(cell) <= 4 for cell in sample)
    holds_codes = codes > 0.8 * len(sample) and any(len(cell) > 1 for cell in sample)
    spellings = TEXT_BLANKS - {"NA"} if holds_codes else TEXT_BLANKS
    return pc.if_else(pc.is_in(trimmed, pa.array(spellings)), None, trimmed)
