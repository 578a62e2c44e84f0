"""What downloaded files are called."""

import re

from kmeans_core.export.delimited import separator_for
from kmeans_core.tables.table import Table


def file_stem(name: str) -> str:
    return re.sub(r"[^\w -]+", "_", re.sub(r"(\.\w{2,7})+$", "", name))[:60] or "table"


def csv_name(table: Table, contents: str) -> str:
    """Excel would put a tab-separated file that is called .csv into one column."""
    suffix = "tsv" if separator_for(table) == "\t" else "csv"
    return f"{file_stem(table.name)} {contents}.{suffix}"
