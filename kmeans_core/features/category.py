"""A column of categories as a feature: one matrix column each, together weighing as one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.columns.survey import MOST_CATEGORIES
from kmeans_core.columns.values import keys_of, levels
from kmeans_core.features.number import stretch
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Kind, Table

BLANK, UNSEEN = -1, -2


@dataclass(frozen=True)
class CategoryFeature:
    """scaled = (is this category - its share) * scale. A blank or unseen value is all zeros."""

    column: str
    is_code: bool  # the categories are numbers
    labels: tuple[str, ...]
    spellings: tuple[tuple[str, ...], ...]  # of each label, as seen; SQL cannot fold all cases
    shares: tuple[float, ...]
    scale: float

    @property
    def width(self) -> int:
        return len(self.labels)

    @property
    def kind(self) -> Kind:
        return "number" if self.is_code else "text"

    @property
    def is_sound(self) -> bool:
        """Whether these values, perhaps from a damaged file, can be computed with."""
        keys = keys_of(pd.Index(self.labels, dtype="str"))
        written = [text for spellings in self.spellings for text in spellings]
        return (
            len(self.labels) == len(self.spellings) == len(self.shares) == keys.nunique() > 0
            and all(0 <= share <= 1 for share in self.shares)
            and 0 < self.scale < 1e12
            and not (
                self.is_code and pd.to_numeric(pd.Series(written), errors="coerce").isna().any()
            )
        )

    def read(self, table: Table) -> Ints:
        """Each row's place in `labels`, or BLANK, or UNSEEN."""
        found = levels(table, self.column)
        known = keys_of(pd.Index(self.labels, dtype="str")).get_indexer(found.keys)
        return np.asarray(np.append(np.where(known < 0, UNSEEN, known), BLANK)[found.codes])

    def scaled(self, places: Floats | Ints) -> Floats:
        """(rows, width)"""
        lines = np.vstack([np.eye(self.width) - self.shares, np.zeros((2, self.width))])
        return np.asarray((lines * self.scale)[places.astype(np.intp)])


def learn_category(table: Table, column: str, rows: Mask, recipe: Recipe) -> CategoryFeature:
    found = levels(table, column)
    counts = found.counts(rows)
    common = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    if not len(common):
        raise InputError(f"“{column}” is blank in every row. Take it out of the features.")
    shares = counts[common] / counts[common].sum()
    # Standardized, the columns' variances add up to 1, as one number's does. Otherwise two
    # different categories are 1 apart, like the two ends of a min-max scale.
    unlike = float(1 - shares @ shares) or 1.0
    standardized = recipe.scaling in ("standard", "robust")
    if recipe.metric == "manhattan":
        scale = 0.5 / unlike if standardized else 0.5
    else:
        scale = (unlike if standardized else 2.0) ** -0.5

    is_code = table.kinds[column] != "text"
    labels = tuple(found.labels[common])
    spellings = [(label,) for label in labels]
    if not is_code:
        written = pd.DataFrame({"code": found.codes, "text": table.text(column).to_pandas()})
        written = written[np.isin(found.codes, common)].drop_duplicates()
        spellings = [tuple(written["text"][written["code"] == code][:50]) for code in common]
    scale *= stretch(column, recipe)
    return CategoryFeature(column, is_code, labels, tuple(spellings), tuple(shares.tolist()), scale)
