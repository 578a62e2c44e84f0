"""Where texts come from: a table's column, files, pasted lines, or the sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_bytes
from kmeans_core.tables.encodings import decode
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import ReadOptions, Table

TEXT = "text"

_AS_TEXT = ReadOptions(types={TEXT: "text", "file": "text"})


def table_of_texts(texts: Iterable[str | None], name: str = "Texts") -> Table:
    if isinstance(texts, str | bytes):
        raise InputError("Give a list of texts, not one string.")
    column = pd.Series(texts if isinstance(texts, pd.Series) else [*texts], dtype="str")
    if column.empty:
        raise InputError("There are no texts. Add some, one on each line.")
    return replace(as_table(column.to_frame(TEXT), _AS_TEXT), name=name)


def _text_of(name: str, data: bytes) -> str:
    try:
        return decode(data, None).text.decode()
    except InputError as error:
        raise InputError(f"“{name}” is not plain text. Save it as a .txt file first.") from error


def is_lines(name: str, data: bytes) -> bool:
    """Whether a file is one text per line. Read as a table, its commas would cut the texts up."""
    return name.lower().endswith((".txt", ".md", ".text")) and b"\t" not in data[:1_000]


def table_of_lines(name: str, data: bytes) -> Table:
    return table_of_texts(_text_of(name, data).strip().splitlines(), name)


def table_of_files(files: Sequence[tuple[str, bytes]]) -> Table:
    """One document for each file."""
    check_bytes(sum(len(data) for _, data in files))
    frame = pd.DataFrame(
        [(name, _text_of(name, data)) for name, data in files], columns=["file", TEXT]
    )
    return replace(as_table(frame, _AS_TEXT), name=f"{len(files)} files")


def text_columns(table: Table) -> list[str]:
    """The columns of text, the wordiest first."""
    names = [name for name, kind in table.kinds.items() if kind == "text"]
    if not names:
        raise InputError("This table has no column of text. To cluster numbers, use the Data page.")
    return sorted(names, key=lambda name: -table.frame[name].iloc[:2_000].str.len().sum())


_TICKETS = [
    (
        ["My parcel", "The delivery", "The package", "My shipment"],
        [
            "has not arrived",
            "arrived a week late",
            "went to the wrong address",
            "is stuck at the depot",
        ],
        [
            "and the tracking link shows nothing",
            "and the courier does not answer",
            "so when will the courier deliver the parcel",
            "and tracking says delivery tomorrow",
        ],
    ),
    (
        ["My invoice", "The last payment", "This month's charge", "The bill"],
        [
            "was taken twice",
            "shows the wrong amount",
            "is missing the tax",
            "was charged to an old card",
        ],
        [
            "and I want a refund",
            "so refund the payment to my card",
            "and the bank confirms the charge",
            "so send a corrected invoice",
        ],
    ),
    (
        ["My password", "The login", "The sign-in code", "My account"],
        ["is rejected", "got locked", "expired at once", "cannot be reset"],
        [
            "and the reset email never comes",
            "so I cannot login to my account",
            "after I changed my username",
            "and I need a new password",
        ],
    ),
    (
        ["The app", "The new version", "The latest update", "The Android app"],
        ["crashes on opening", "freezes on a blank screen", "drains the battery", "is very slow"],
        [
            "on my phone",
            "even after I reinstall the app",
            "since the update to my phone",
            "and the screen shows an error",
        ],
    ),
    (
        ["The jacket", "The shirt", "The size of the dress", "The sweater"],
        [
            "is too small",
            "does not fit",
            "is too tight at the sleeves",
            "is larger than the size chart",
        ],
        [
            "so can I exchange it",
            "and I need a bigger size",
            "so I would like to exchange it for one that fits",
            "and the fabric does not stretch",
        ],
    ),
]


@cache
def sample_texts() -> Table:
    """300 made-up support tickets on five subjects."""
    rng = np.random.default_rng(0)
    subjects = rng.choice(len(_TICKETS), 300, p=[0.28, 0.22, 0.2, 0.16, 0.14])
    texts = [" ".join(rng.choice(part) for part in _TICKETS[i]) + "." for i in subjects]
    return replace(table_of_texts(texts, "Support tickets"), is_sample=True)
