"""`Naming`: what the user wrote about a cluster, tied to its rows and not to its number."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

_Count = Annotated[int, Meta(ge=0, le=2**31)]


@dataclass(frozen=True)
class Naming:
    name: str  # empty for ours
    note: str
    scope: str  # the sheet that the rows are on
    size: _Count  # how many lines of the file the cluster had
    rows: tuple[_Count, ...]  # the row numbers of those lines, or of a random 500 of them
