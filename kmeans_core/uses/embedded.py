"""`Embedded`: texts or pictures as directions in space, ready to be split into any number."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from kmeans_core.analysis import Analysis, fitted
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.memo import Memo
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import percent
from kmeans_core.columns.trait import Groups
from kmeans_core.engine.points import unit_rows
from kmeans_core.explain.clusters import all_points, study_of
from kmeans_core.explain.describer import Describer
from kmeans_core.explain.view import View, wheel_view
from kmeans_core.features.findings import set_aside_notices
from kmeans_core.features.prepared import Prepared, prepare_vectors
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

_MOST_SUGGESTED = 20  # More than this nobody reads. Looking inside one finds the finer ones.

_EACH = 15  # rows, for each of the clusters that the search tries past 8
_RECIPE = Recipe((), "none", metric="cosine", spread=False)


class Embedded(Describer):
    has_features = False

    def __init__(self, table: Table, vectors: Floats) -> None:
        """A row of NaN gets no cluster."""
        self.table, self._narrowed = table, Memo()
        self._use(prepare_vectors(table, unit_rows(vectors), _RECIPE))

    def _use(self, prepared: Prepared) -> None:
        self.prepared, self.study = prepared, study_of(prepared)
        self.study.most_swept = min(max(len(prepared.X) // _EACH, 8), _MOST_SUGGESTED)

    def setting_aside(self, numbers: tuple[int, ...]) -> "Embedded":
        """The same, but that these rows shape no cluster."""

        def compute() -> Embedded:
            (other := copy(self))._use(self.prepared.setting_aside(numbers))
            return other

        return self._narrowed.get(numbers, compute) if numbers else self

    def split(self, k: int | None) -> Analysis:
        return fitted(self.prepared, self.study, replace(_RECIPE, k=k), self)

    def with_labels(self, assigned: Ints) -> Analysis:
        """In the saved clusters, with no fitting. One that had none gets its nearest."""
        prepared, k = self.prepared, int(assigned.max(initial=0)) + 1
        if len(assigned) != len(self.table):
            raise self._misfit()
        labels = assigned[prepared.clustered]
        shaping = labels[prepared.unflagged]
        known = shaping >= 0
        if k < 2 or not np.bincount(shaping[known], minlength=k).all():
            raise self._misfit()
        means = map(Groups(shaping[known], k).means, self.study.points.X[known].T)
        centroids = unit_rows(np.column_stack([*means]))
        nearest = all_points(prepared, self.study).nearest(centroids)
        nearest = nearest._replace(
            labels=np.where(labels < 0, nearest.labels, labels).astype(np.int32)
        )
        return Analysis(prepared, self.study, centroids, nearest, replace(_RECIPE, k=k), self)

    def _misfit(self) -> InputError:
        return InputError(f"The saved {self.word}s do not fit this file. Group it again.")

    def headline(self, result: Analysis) -> str:
        sizes = result.sizes
        return (
            f"{self.noun(result).counted(sizes.sum())} fall into {result.k} {self.word}s. The "
            f"largest, “{result.names[0]}”, holds {percent(sizes[0] / sizes.sum())} of them."
        )

    def own_view(self, result: Analysis) -> View:
        return wheel_view(result.centroids, self.prepared.X)

    def notices(self, result: Analysis) -> Sequence[Notice]:
        if not (left_out := len(self.table) - len(self.prepared.clustered)):
            return [*set_aside_notices(self.prepared)]
        text = (
            f"With no {self.word}, but kept in the export: {self.noun(result).counted(left_out)}."
        )
        return [Notice("left_out", text), *set_aside_notices(self.prepared)]


@dataclass(frozen=True, eq=False)
class Grouped:
    """An Analysis of texts or pictures, under the names that suit them."""

    analysis: Analysis

    @property
    def k(self) -> int:
        return self.analysis.k

    @property
    def labels(self) -> "pd.Series[int]":
        """For each text or file: 1..k by falling size, or NA for one with no cluster."""
        return self.analysis.labels.rename(self.analysis.describer.word)

    @property
    def names(self) -> tuple[str, ...]:
        return self.analysis.names

    def named(self, names: Mapping[int, str]) -> Self:
        return replace(self, analysis=self.analysis.named(names))
