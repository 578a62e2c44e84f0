"""`analyze`: a table and a recipe in, an Analysis out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.choose.sweep import Study, Sweep
from kmeans_core.clustering import cluster, study_of, with_centroids
from kmeans_core.explain.story import Facts, Story
from kmeans_core.export import delimited, excel, script
from kmeans_core.export.labelled import Labelled, labelled
from kmeans_core.export.sheets import summary_sheets
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.recipe import Recipe
from kmeans_core.saved.assignment import labels_series
from kmeans_core.saved.model import Model, model_of
from kmeans_core.tables.read import Data, as_table

_LONGEST_NAME = 120


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(Story):
    recipe: Recipe  # with every choice filled in

    @property
    def sweep(self) -> Sweep:
        return self.clustering.study.sweep

    @cached_property
    def labels(self) -> "pd.Series[int]":
        """For each input row: 1..k by falling size, or NA for a row left out."""
        return labels_series(self.clustering.prepared.rows, self.clustering.assigned)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        return (*super().notices, *delimited.formula_notices(self.clustering.prepared.rows.source))

    @cached_property
    def model(self) -> Model:
        return model_of(self.clustering, self.recipe, self.names)

    def named(self, names: Mapping[int, str]) -> Self:
        """The same result with some clusters renamed. An empty name brings ours back."""
        if unknown := [number for number in names if number not in range(1, self.k + 1)]:
            raise InputError(f"There is no cluster {unknown[0]}; they go from 1 to {self.k}.")
        given = dict(enumerate(self.given_names or ("",) * self.k, 1)) | dict(names)
        tidy = tuple(" ".join(name.split())[:_LONGEST_NAME] for name in given.values())
        return replace(self, given_names=tidy)

    def labelled(self, *, grouped: bool = False) -> Labelled:
        """The input's rows with their cluster; with `grouped`, the "one row per…" table's."""
        clustering, rows = self.clustering, self.clustering.prepared.rows
        if grouped:
            rows = replace(rows, source=rows.table, of_line=None)
        silhouette = np.full(len(rows.table), np.nan)
        scored = clustering.silhouettes
        silhouette[clustering.prepared.shaping[scored.rows]] = scored.values
        details = {
            "flagged": rows.per_line(clustering.prepared.encoded.flagged, False),
            "distance": rows.per_line(clustering.distances, np.nan),
            "silhouette": rows.per_line(silhouette, np.nan),
        }
        return labelled(rows.source, rows.per_line(clustering.assigned, -1), self.names, details)

    def to_csv(self, *, grouped: bool = False) -> bytes:
        return delimited.to_csv(self.labelled(grouped=grouped))

    def to_excel(self, *, grouped: bool = False) -> bytes:
        return excel.to_excel(self.labelled(grouped=grouped), summary_sheets(self))

    def to_html(self, *, include_rows: bool = False) -> bytes:
        """A report in one file. It holds nothing about single rows unless asked to."""
        from kmeans_core.export.report import cluster_report

        return cluster_report(self, include_rows)

    def to_python(self) -> str:
        return script.to_python(self.clustering.prepared.rows.source, self.recipe, self.names)


def conclude(prepared: Prepared, study: Study, recipe: Recipe) -> Analysis:
    """The last stage of `analyze`, for a caller that keeps the earlier ones."""
    clustering = cluster(prepared, study, recipe)
    filled = replace(prepared.recipe, k=clustering.k, centroids=recipe.centroids)
    return Analysis(Facts(clustering), recipe=filled)


def analyze(
    data: Data, recipe: Recipe | None = None, *, progress: Progress | None = None
) -> Analysis:
    """Cluster a Table or DataFrame. Whatever the recipe leaves open is chosen for you."""
    recipe = recipe or Recipe()
    with watched_by(progress):
        prepared = prepare(as_table(data), recipe)
        prepared.table.require([*recipe.log, *recipe.weights, *recipe.categories])
        return conclude(prepared, study_of(prepared), recipe)


def reopened(model: Model, prepared: Prepared, study: Study) -> Analysis:
    clustering = with_centroids(prepared, study, model.centroid_array)
    if (
        tuple(clustering.sizes) != model.sizes
        or not np.bincount(clustering.members, minlength=model.k).all()
    ):
        raise InputError(
            "This model no longer gives the clusters it was saved with; it was edited."
        )
    return Analysis(Facts(clustering), model.names, recipe=model.recipe)


def restore(model: Model, data: Data) -> Analysis:
    """The analysis that a model was saved from, given the same table. Nothing is fitted again."""
    table = as_table(data, model.options)
    if not model.was_made_from(table):
        raise InputError(
            "This is not the table that the model was made from. Its rows can still be assigned "
            "to the model's clusters."
        )
    prepared = prepare(table, model.recipe, model.encoder)
    return reopened(model, prepared, study_of(prepared))
