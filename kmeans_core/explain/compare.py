"""Which rows went where, between a pinned result and the present one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Ints
from kmeans_core.columns.survey import label_column, survey
from kmeans_core.tables.table import Table, as_text


@dataclass(frozen=True, eq=False)
class Pinned:
    """Just enough of a result to compare with: no matrix, no fits."""

    about: str
    names: tuple[str, ...]
    assigned: Ints  # for each line of the file: its cluster from 0, or -1


@dataclass(frozen=True, eq=False)
class Flows:
    counts: Ints  # (old clusters + 1, new clusters + 1); the last of each is "left out"
    moved: Ints  # the lines that did not go where most of their old cluster's match went

    @property
    def share_kept(self) -> float:
        return 1 - len(self.moved) / int(self.counts.sum())


def flows(old: Pinned, new: Pinned) -> Flows:
    """Clusters are matched one to one, so that as many rows as possible count as staying."""
    from scipy.optimize import linear_sum_assignment

    shape = len(old.names) + 1, len(new.names) + 1
    before, after = old.assigned % shape[0], new.assigned % shape[1]
    counts = np.bincount(
        np.ravel_multi_index((before, after), shape), minlength=shape[0] * shape[1]
    )
    counts = counts.reshape(shape)
    partner = np.append(np.full(len(old.names), -1), len(new.names))
    matched, partners = linear_sum_assignment(counts[:-1, :-1], maximize=True)
    partner[matched] = partners
    return Flows(counts, np.flatnonzero(partner[before] != after))


def moved_rows(table: Table, old: Pinned, new: Pinned, lines: Ints) -> pd.DataFrame:
    """Some lines of the file, with where each was and where it is now."""
    columns = {}
    if label := label_column(survey(table)):
        columns["Name"] = as_text(table.raw[label].take(lines)).to_pylist()
    for head, result in (("Pinned", old), ("Now", new)):
        columns[head] = [(*result.names, "Left out")[cluster] for cluster in result.assigned[lines]]
    return pd.DataFrame(columns, index=pd.Index(table.row_numbers[lines], name="Row"))
