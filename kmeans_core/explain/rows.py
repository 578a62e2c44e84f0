"""Single rows: finding and listing them, why one is where it is, and those most like it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import number, sentence_case
from kmeans_core.features.prepared import Prepared
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table, as_text

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

PICTURE = "\u2060Picture"  # the head of a column of thumbnails, like none of the user's
_LISTED = 60  # columns


def _lowest(scores: Floats, most: int) -> Ints:
    """The places of the lowest scores, lowest first."""
    best = np.argpartition(scores, most)[:most] if len(scores) > most else np.arange(len(scores))
    return np.take(best, np.lexsort([best, scores[best]]))


def typical_rows(result: "Analysis", cluster: int, most: int = 5) -> Ints:
    """The table's rows nearest to the centroid."""
    rows = result.prepared.shaping[result.members.labels == cluster]
    return np.take(rows, _lowest(result.distances[rows], most))


def _scaled_row(result: "Analysis", row: int) -> Floats:
    encoded = result.prepared.encoded
    if not encoded.included[row]:
        raise InputError(
            "This row is left out, by a filter or for its blanks, so it has no cluster."
        )
    line = int(encoded.included[:row].sum())
    return result.study.points.placed(encoded.X[line : line + 1].copy())


def similar_rows(result: "Analysis", row: int, most: int = 5) -> Ints:
    """The nearest other rows, in any cluster."""
    shaping = result.prepared.shaping
    nearest = shaping[_lowest(result.study.points.costs(_scaled_row(result, row))[0], most + 1)]
    return np.compress(nearest != row, nearest)[:most]


@dataclass(frozen=True, eq=False)
class Why:
    cluster: int
    runner_up: int
    distance: float
    next_distance: float
    pulls: dict[str, float]  # how much each feature favors the cluster over the runner-up

    @property
    def deciding(self) -> str:
        return next(iter(self.pulls))

    def in_words(self, names: Sequence[str]) -> str:
        return (
            f"It is {number(self.distance)} from its centroid, and {number(self.next_distance)} "
            f"from the next, “{names[self.runner_up]}”."
        )


def why(result: "Analysis", row: int) -> Why:
    points, cluster = result.study.points, int(result.assigned[row])
    values, encoder = _scaled_row(result, row)[0], result.prepared.encoder
    terms = points.terms(values, result.centroids)
    costs = terms.sum(axis=1)
    runner_up = int(np.argmin(np.where(np.arange(result.k) == cluster, np.inf, costs)))
    lead = terms[runner_up] - terms[cluster]
    if encoder.mixing:  # Each column's lead goes back to the features that it is a mix of.
        gaps = values - result.centroids[[cluster, runner_up]].mean(axis=0)
        slopes = np.divide(lead, gaps, out=0 * lead, where=gaps != 0)
        lead = encoder.unmixed(gaps) * encoder.mixed(slopes, transposed=True)
    pulls = {
        result.prepared.title(f): float(lead[block].sum())
        for f, block in result.prepared.encoder.blocks()
    }
    own, other = points.distance(costs[[cluster, runner_up]])
    return Why(cluster, runner_up, own, other, dict(sorted(pulls.items(), key=lambda p: -p[1])))


def holding(table: Table, column: str, query: str) -> Mask:
    """The rows whose cell has this text in it, in any letter case."""
    found = pc.match_substring(table.text(column), query, ignore_case=True)
    return np.asarray(found.fill_null(False).to_numpy())


def find_rows(prepared: Prepared, query: str) -> Ints:
    """By a name or ID, a row number, a part of a name, or else by any text; the first that fits."""
    table, query = prepared.table, query.strip()

    def attempts() -> Iterator[Mask]:
        named = np.zeros(len(table), bool)
        if column := prepared.label_column:
            named = holding(table, column, query)
            lengths = pc.utf8_length(pc.utf8_trim_whitespace(table.text(column))).fill_null(0)
            yield named & (lengths.to_numpy() == len(query))
        if query.isdecimal():
            yield table.row_numbers == int(query[:12])
        yield named
        texts = [name for name, kind in table.kinds.items() if kind == "text"]
        yield reduce(np.logical_or, (holding(table, name, query) for name in texts), named)

    return np.flatnonzero(next((found for found in attempts() if found.any()), []))


def with_similar(result: "Analysis", row: int) -> Ints:
    return np.append(row, similar_rows(result, row, 8))


def rows_frame(prepared: Prepared, rows: Ints, columns: Sequence[str]) -> pd.DataFrame:
    """Some rows as they were typed: their name, and then these columns."""
    table = prepared.table
    cells = {
        prepared.label(name): as_text(table.raw[name].take(rows)).fill_null("").to_pylist()
        for name in dict.fromkeys([prepared.label_column, *columns])
        if name
    }
    return pd.DataFrame(cells, index=pd.Index(table.row_numbers[rows], name="Row"))


def listed_rows(result: "Analysis", rows: Ints) -> pd.DataFrame:
    """Some rows with their cluster. Numbers and dates are typed, so that they sort as such."""
    prepared, names = result.prepared, listed_columns(result)
    frame = prepared.table.frame.iloc[rows][names]
    frame = frame.set_axis([*map(prepared.label, names)], axis=1)
    head = unused(result.describer.word.capitalize(), {*map(key, frame.columns)})
    titles = np.array([*result.titles, "None"], object)[result.assigned[rows]]
    frame.insert(int(bool(prepared.label_column or result.describer.own_columns)), head, titles)
    if pictures := result.describer.thumbnails(rows):
        frame.insert(0, PICTURE, pictures)
    return frame.set_axis(pd.Index(prepared.table.row_numbers[rows], name="Row"))


def left_out_rows(result: "Analysis", most: int | None = None) -> pd.DataFrame:
    """Texts or pictures that have no cluster, each with the reason."""
    table, rows = result.prepared.table, np.flatnonzero(result.assigned < 0)[:most]
    [column] = result.describer.own_columns
    return pd.DataFrame(
        {
            "Row": table.row_numbers[rows],
            unused(column, {"row", "why"}): table.text(column).take(rows).fill_null("").to_pylist(),
            "Why": [sentence_case(result.describer.why_left_out(result, row)) for row in rows],
        }
    )


def listed_columns(result: "Analysis") -> list[str]:
    prepared = result.prepared
    if result.describer.thumbnails(prepared.clustered[:1]):  # A picture says more than its figures.
        return [*result.describer.own_columns]
    first = [*result.describer.own_columns, prepared.label_column]
    return [name for name in dict.fromkeys([*first, *prepared.table.kinds]) if name][:_LISTED]


def in_order(result: "Analysis", rows: Ints, column: str | None, falling: bool, most: int) -> Ints:
    """The first of some rows by a column, blanks last; with none, the most typical first."""
    if column is None:
        distances = np.nan_to_num(result.distances[rows], nan=np.inf)
        return rows[_lowest(-distances if falling else distances, most)]
    values = pa.table({"by": pa.array(result.prepared.table.frame[column].iloc[rows])})
    order = pc.sort_indices(values, [("by", "descending" if falling else "ascending")])
    return np.take(rows, np.asarray(order[:most], np.intp))
