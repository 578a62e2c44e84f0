"""A Python script that labels any file with the saved clusters."""

from typing import TYPE_CHECKING

from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.saved.model import Model

SCRIPT_NAME = "label_rows.py"

_SCRIPT = '''"""Run: python label_rows.py TABLE. First, in K-Means Explorer's folder: pip install .

It puts each row of the table into the saved clusters, as the New rows page does.
"""

import argparse
from pathlib import Path

try:
    import kmeans_core
except ModuleNotFoundError:
    raise SystemExit(
        "This needs K-Means Explorer. In its folder, run: pip install .\\n"
        "Or put this script into that folder, and run it with the Python that runs the app."
    ) from None

ORIGINAL = {original}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", help="by default, the original one")
    parser.add_argument("--no-filters", action="store_true", help="label every row")
    parser.add_argument("--refit", action="store_true", help="find new clusters in this table")
    asked = parser.parse_args()

    model = kmeans_core.Model.from_json(MODEL)
    if asked.no_filters:
        model = model.without_filters()
    table = model.read(asked.table or ORIGINAL)
    if asked.refit:  # A cluster keeps a name only if it is mostly the same rows.
        result = kmeans_core.analyze(table, model.fresh_recipe).named_after(model)
    else:
        result = model.assign(table)
    for notice in result.notices:
        print(notice)
    if not result.labels.count():
        raise SystemExit("No row gets a cluster. If a filter is the cause, add --no-filters.")
    suffix = "tsv" if table.options.separator == "\\t" else "csv"
    out = Path(f"{{Path(table.name).stem}} clusters.{{suffix}}")
    out.write_bytes(result.to_csv())
    print(f"{{result.labels.count():,}} of {{len(table):,}} rows have a cluster. Saved as {{out}}")


MODEL = r"""
{model}
"""

try:
    main()
except kmeans_core.InputError as error:
    raise SystemExit(str(error)) from None
'''


def to_python(table: Table, model: "Model") -> str:
    """JSON escapes its quotes, so no text in the model can end the string that holds it."""
    original = f"kmeans_core.sample_table({table.name!r})" if table.is_sample else repr(table.name)
    return _SCRIPT.format(original=original, model=model.to_json())
