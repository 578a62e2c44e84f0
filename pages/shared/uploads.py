"""Uploaded files: kept in memory only, and read within the server's memory budget."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256

import streamlit as st

from kmeans_core.base.progress import report
from kmeans_core.tables.read import read_with
from kmeans_core.tables.table import ReadOptions, Table
from pages.shared.server import budget
from pages.shared.server.streamlit_changes import release_files
from pages.shared.state import Memo

TABLE_HELP = "CSV, TSV or other text in columns (gzipped too), Excel, ODS or Parquet."


@dataclass(eq=False)
class Upload:
    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        self.digest = sha256(self.data).hexdigest()
        self._tables = Memo()

    def table(self, options: ReadOptions, usual: ReadOptions | None = None) -> Table:
        def read() -> tuple[Table, budget.Claim]:
            report(0, "Reading the file")
            claim = budget.Claim(budget.guess_for_file(self.data))
            table = read_with(self.data, options, usual or ReadOptions(), self.name)
            claim.resize(len(self.data) + budget.needed_for(table))
            return table, claim

        return self._tables.get(repr((options, usual)), read)[0]


def uploader(
    label: str,
    name: str,
    take: Callable[[list[Upload]], None],
    *,
    many: bool = False,
    help: str | None = None,
) -> None:
    """A drop zone that hands its files to `take`, and is then empty again.

    Streamlit's own uploader forgets its file on a page switch, so it cannot be the keeper.
    """
    turn = st.session_state.setdefault(f"{name}_turn", 0)
    key = f"{name}_{turn}"

    def changed() -> None:
        files = st.session_state[key] if many else [st.session_state[key]]
        if any(file is not None for file in files):
            st.session_state[f"{name}_turn"] = turn + 1
            take([Upload(file.name, file.getvalue()) for file in files])
            release_files([file.file_id for file in files])

    if many:
        st.file_uploader(label, key=key, on_change=changed, help=help, accept_multiple_files=True)
    else:
        st.file_uploader(label, key=key, on_change=changed, help=help)
