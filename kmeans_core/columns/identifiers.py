"""Columns that name rows, or say nothing about them: IDs, names, free text and constants."""

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats
from kmeans_core.base.vocabulary import names_an_id
from kmeans_core.columns.sample import FEW, MOST_CATEGORIES, Sample

Role = tuple[str, str]  # and its reason

_AN_ID, _ROW_NUMBERS = ("id", "an ID"), ("id", "row numbers")
_POSTAL = "text", "a postal code or phone number"
_HEAD = 20_000
_MONTHS = 12


def given_role(sample: Sample) -> Role | None:
    """What the table itself says about a column."""
    table = sample.table
    if sample.blanks == len(table):
        return "blank", "all blank"
    if sample.name == table.key or sample.name in table.index:
        return "id", "what each row stands for"
    # pandas and R put the row numbers first, with no header. Filtered, they have gaps.
    alone_unnamed = table.unnamed == {sample.name} and len(table.kinds) > 1
    is_first = alone_unnamed and sample.name == next(iter(table.kinds))
    if (is_first or sample.name.startswith("Unnamed: 0")) and sample.is_whole:
        return _ROW_NUMBERS
    return None


def role_of(sample: Sample) -> Role | None:
    if sample.distinct == 1 and (sample.type == "text" or sample.whole.min() == sample.whole.max()):
        return "constant", "the same in every row"
    if sample.type == "text":
        return _text_role(sample)
    return _integer_role(sample) if sample.is_whole else None


def _text_role(sample: Sample) -> Role | None:
    head, size, parts = sample.cells.iloc[:500], len(sample.cells), vocabulary.words(sample.name)
    coded = head.str.fullmatch(r"\S*[0-9]\S*").mean() > 0.9
    # "Member" over yes and no, or "Key" over a few keys of music, names no ID.
    few_kinds = sample.distinct <= min(3 * FEW, size / 4) and not coded and "id" not in parts
    if sample.mentions(vocabulary.POSTAL) and not few_kinds:
        return _POSTAL
    if (names_an_id(sample.name) and not few_kinds) or (
        coded and sample.distinct > min(MOST_CATEGORIES, 0.9 * size)
    ):
        return _AN_ID
    if sample.distinct <= min(MOST_CATEGORIES, max(size / 2, 2)) and sample.repeats:
        return None
    if head.str.len().mean() > 45:
        return "text", "free text"
    if sample.distinct <= 2:
        return None
    if sample.distinct > size / 2 or "name" in parts:
        return "names", "names, which label the rows"
    return "text", "text with many different values"


def _integer_role(sample: Sample) -> Role | None:
    name, parts, values = sample.name, vocabulary.words(sample.name), sample.values
    filled = (
        sample.whole.dropna().to_numpy(float) if sample.blanks else sample.whole.to_numpy(float)
    )
    is_amount = sample.mentions(vocabulary.AMOUNT) or bool(sample.table.unit(name))
    # A counter rises by one, apart from rows that were deleted.
    steps = np.diff(filled[:_HEAD])
    rises = len(steps) > 0 and (steps > 0).all() and not is_amount
    if rises and (
        (len(filled) >= 20 and np.mean(steps == 1) > 0.8)
        or (len(filled) >= 200 and np.mean(steps == 1) > 0.2)
        or (filled[0] in (0, 1) and (steps == 1).all() and name in sample.table.unnamed)
    ):
        return _ROW_NUMBERS
    if not is_amount and _counts_subjects(filled[:_HEAD]):
        return _AN_ID
    digits = np.floor(np.log10(np.maximum(sample.numbers, 1))) + 1
    # "Phone calls" is a count, and "Phone bill" an amount.
    if (
        sample.mentions(vocabulary.POSTAL)
        and np.median(digits) >= 4
        and not (is_amount and parts[-1] != "number")
    ):
        return _POSTAL
    few = sample.few_integers or (sample.repeats and parts == ("key",) and sample.distinct <= 24)
    if names_an_id(name) and not (few and parts[-1] != "id"):
        return _AN_ID
    if is_amount or sample.distinct < len(sample.cells) or len(filled) < 20:
        return None
    if len(filled) >= 50 and np.ptp(filled) < 1.05 * len(filled):
        return None if 1_500 < values[0] < values[-1] < 2_500 else _AN_ID
    # Long amounts vary in length, bunch up, or are round. Card and customer numbers do none of it.
    if np.ptp(digits) > 0 or digits[0] < 7 or sample.mentions(vocabulary.TIMESTAMP):
        return None
    uneven = np.abs((values - values[0]) / np.ptp(values) - np.linspace(0, 1, len(values))).max()
    even = uneven < 1.8 / len(values) ** 0.5 and np.mean(values % 10 == 0) < 0.4
    return _AN_ID if even or digits[0] >= 12 else None


def _counts_subjects(values: Floats) -> bool:
    """1, 1, 1, 2, 2, 2, 3…: each subject's lines stand together, and most have equally many."""
    steps = np.diff(values)
    if len(values) < 40 or values[0] not in (0, 1) or not np.isin(steps, (0, 1)).all():
        return False
    lengths = np.bincount((values - values[0]).astype(np.intp))
    usual = np.bincount(lengths).argmax()
    return bool(len(lengths) > _MONTHS and usual > 1 and np.mean(lengths == usual) > 0.6)
