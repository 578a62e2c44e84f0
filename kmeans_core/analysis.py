"""`analyze`: a table and a recipe in, an Analysis out. Every figure anywhere comes from it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.memo import once
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import numbered
from kmeans_core.choose.silhouette import Silhouettes
from kmeans_core.choose.sweep import Study, Sweep
from kmeans_core.columns.trait import Groups
from kmeans_core.engine.points import Nearest
from kmeans_core.explain import cautions, clusters, summary
from kmeans_core.explain.customers import describer_for
from kmeans_core.explain.describer import Describer
from kmeans_core.explain.following import naming_of, with_namings
from kmeans_core.explain.outcome import by_cluster
from kmeans_core.explain.profile import Profile, profile
from kmeans_core.explain.rules import Rule, rules
from kmeans_core.explain.selection import describe
from kmeans_core.export import delimited, excel, script
from kmeans_core.export.labelled import Labelled, labelled_result, labels_series
from kmeans_core.export.sheets import summary_sheets
from kmeans_core.export.story import story_of
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.figures.exhibits import Exhibits
from kmeans_core.recipe import Recipe
from kmeans_core.saved.model import Model, model_of
from kmeans_core.tables.read import Data, as_table

_Value = TypeVar("_Value")
_LONGEST_NAME = 120


def _shared(compute: Callable[["Analysis"], _Value]) -> Callable[["Analysis"], _Value]:
    """For what depends on the clusters alone: copies with other names or notes share it."""

    return wraps(compute)(lambda self: self.remembered(compute, lambda: compute(self)))


@dataclass(frozen=True, eq=False)
class Analysis:
    """A table's rows in clusters. Arrays count clusters from 0, largest first; tables from 1."""

    prepared: Prepared = field(repr=False)
    study: Study = field(repr=False)  # of the rows that shape the clusters
    centroids: Floats = field(repr=False)
    nearest: Nearest = field(repr=False)  # for the rows that get a cluster, flagged ones too
    recipe: Recipe  # with every choice filled in
    describer: Describer = field(default_factory=Describer, repr=False)
    given_names: Mapping[int, str] = field(default_factory=dict)  # by cluster, from 1
    notes: Mapping[int, str] = field(default_factory=dict)
    outcome: str | None = None  # the column that clusters are held against; "" for none
    saved_assessment: str = ""  # of a result that was reopened, so that no sweep is needed
    more_notices: tuple[Notice, ...] = ()
    _computed: dict[Any, Any] = field(default_factory=dict, repr=False)

    def remembered(self, name: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Something that follows from the clusters alone, worked out once."""
        return once(self._computed, name, compute)

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def sweep(self) -> Sweep:
        return self.study.sweep

    @property
    @_shared
    def labels(self) -> "pd.Series[int]":
        """For each input row: 1..k by falling size, or NA for a row left out."""
        return labels_series(self.prepared.rows, self.assigned)

    @property
    @_shared
    def assigned(self) -> Ints:
        """For each row of the table: its cluster, or -1."""
        return clusters.per_row(self.nearest.labels, self.prepared.encoded.included, -1)

    @property
    @_shared
    def distances(self) -> Floats:
        """For each row of the table: its distance to its centroid, in scaled units."""
        distance = self.study.points.distance(self.nearest.cost)
        return clusters.per_row(distance, self.prepared.encoded.included, np.nan)

    @property
    def everyone(self) -> Groups:
        """The clusters of all rows that have one. Counts and totals are of these."""
        return Groups(self.nearest.labels, self.k)

    @property
    @_shared
    def members(self) -> Groups:
        """The clusters of the rows that shape them. Averages are of these."""
        return Groups(self.nearest.labels[self.prepared.unflagged], self.k)

    @property
    @_shared
    def sizes(self) -> Ints:
        return np.bincount(self.nearest.labels, minlength=self.k)

    @property
    @_shared
    def inertia(self) -> Floats:
        """Of each cluster."""
        cost = self.nearest.cost[self.prepared.unflagged]
        return np.asarray(np.bincount(self.members.labels, cost, self.k), dtype=np.float64)

    @property
    def silhouettes(self) -> Silhouettes:
        return self.study.silhouettes_of(self.members.labels, self.k)

    @property
    def stability(self) -> Floats:
        """Of each cluster: its mean Jaccard overlap under resampling."""
        return self.study.stability_of(self.members.labels, self.centroids)

    @property
    @_shared
    def profile(self) -> Profile:
        return profile(self.prepared, self.members)

    @property
    @_shared
    def rules(self) -> list[Rule]:
        return rules(self.prepared, self.everyone, self.profile)

    @property
    @_shared
    def cautions(self) -> tuple[Notice, ...]:
        return tuple(cautions.cautions(self))

    @property
    @_shared
    def means(self) -> pd.DataFrame:
        """Each numeric feature's mean in the file's units, indexed by cluster from 1."""
        return summary.means(self)

    @property
    def quality(self) -> pd.DataFrame:
        return summary.quality(self)

    @cached_property
    def our_names(self) -> tuple[str, ...]:
        return self.describer.names(self)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.given_names.get(i + 1) or self.our_names[i] for i in range(self.k))

    @property
    def titles(self) -> list[str]:
        return numbered(self.names)

    @cached_property
    def exhibits(self) -> Exhibits:
        return Exhibits(self)

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """What was decided in reading the table, making the features, and exporting."""
        source, own = self.prepared.rows.source, self.describer.notices(self)
        return (*self.more_notices, *source.notices, *own, *delimited.formula_notices(source))

    @cached_property
    def model(self) -> Model:
        return model_of(self)

    def named(self, names: Mapping[int, str]) -> Self:
        """The same result with some clusters renamed. An empty name brings ours back."""
        self.require(names)
        tidy = {number: " ".join(name.split())[:_LONGEST_NAME] for number, name in names.items()}
        given = {**self.given_names, **tidy}
        return replace(self, given_names={number: name for number, name in given.items() if name})

    def noted(self, notes: Mapping[int, str]) -> Self:
        """The same result with a note on some clusters, for the slides, report and workbook."""
        self.require(notes)
        return replace(self, notes={n: text for n, text in {**self.notes, **notes}.items() if text})

    def require(self, numbers: Iterable[int]) -> None:
        if unknown := [number for number in numbers if number not in range(1, self.k + 1)]:
            raise InputError(f"There is no cluster {unknown[0]}; they go from 1 to {self.k}.")

    def with_outcome(self, column: str | None) -> Self:
        """The same result, held against another column in its files; with None, against none."""
        self.prepared.table.require([column] if column else [])
        return replace(self, outcome=column or "")

    def by_cluster(self, column: str) -> pd.DataFrame:
        """Any column by cluster: each value's share, or a number's mean, median and total."""
        return by_cluster(self, column)

    def describe(self, rows: ArrayLike) -> pd.DataFrame:
        """What sets the rows at these positions apart: a line for each column, the most first."""
        return describe(self, rows)

    def named_after(self, model: Model) -> Self:
        """With a saved model's name on each cluster that is mostly that model's cluster."""
        rows, placed = self.prepared.rows, model.assign(self.prepared.rows.source)
        lines = placed.members_by_line
        namings = [naming_of(rows.source, lines == i, name) for i, name in enumerate(model.names)]
        return with_namings(self, namings)

    def labelled(self, *, grouped: bool = False) -> Labelled:
        """The input's rows with their cluster; with `grouped`, the "one row per…" table's."""
        return labelled_result(self, grouped)

    def to_csv(self, *, grouped: bool = False) -> bytes:
        return delimited.to_csv(self.labelled(grouped=grouped))

    def to_excel(self, *, grouped: bool = False) -> bytes:
        return excel.to_excel(self.labelled(grouped=grouped), summary_sheets(self))

    def to_html(
        self,
        *,
        title: str | None = None,
        sections: Iterable[str] | None = None,
        include_rows: bool = False,
    ) -> bytes:
        """A report in one file. It holds nothing about single rows unless asked to."""
        from kmeans_core.export.report import write_report

        return write_report(story_of(self, title, sections, include_rows))

    def to_pptx(
        self,
        *,
        title: str | None = None,
        sections: Iterable[str] | None = None,
        include_rows: bool = False,
    ) -> bytes:
        """Slides with editable charts. They hold nothing about single rows unless asked to."""
        from kmeans_core.export.slides import write_slides

        return write_slides(story_of(self, title, sections, include_rows))

    def to_python(self) -> str:
        """A script that puts the rows of any file into these clusters."""
        return script.to_python(self.prepared.rows.source, self.model)


def fitted(prepared: Prepared, study: Study, recipe: Recipe, describer: Describer) -> Analysis:
    """The last stage of `analyze`: at the recipe's k or centroids, or else at the suggested k."""
    centroids, nearest = clusters.find(prepared, study, recipe)
    filled = replace(prepared.recipe, k=len(centroids), centroids=recipe.centroids)
    return Analysis(prepared, study, centroids, nearest, filled, describer)


def analyze(
    data: Data, recipe: Recipe | None = None, *, progress: Progress | None = None
) -> Analysis:
    """Cluster a table. Whatever the recipe leaves open is chosen for you.

    Args:
        data: A Table, a pandas DataFrame, or anything that `read_table` takes.
        recipe: The features, scaling, k and so on.
        progress: Called with a fraction and a text during long work; raise from it to cancel.

    Example:
        >>> from kmeans_core import sample_table
        >>> result = analyze(sample_table("Customers"), Recipe(["income", "spending"]))
        >>> result.k, len(result.labels)
        (5, 300)
    """
    recipe = recipe or Recipe()
    with watched_by(progress):
        prepared = prepare(as_table(data), recipe)
        named = [*recipe.log, *recipe.weights, *recipe.categories, *recipe.kinds, *recipe.orders]
        prepared.table.require(named)
        return fitted(prepared, clusters.study_of(prepared), recipe, describer_for(prepared, data))


def reopened(model: Model, prepared: Prepared, study: Study) -> Analysis:
    """The rows in the model's clusters, under our own names."""
    nearest = clusters.all_points(prepared, study).nearest(model.centroid_array)
    describer = describer_for(prepared)
    result = Analysis(prepared, study, model.centroid_array, nearest, model.recipe, describer)
    filled = np.bincount(result.members.labels, minlength=model.k).all()
    if filled and model.is_digest_of(prepared.rows) and tuple(result.sizes) == model.sizes:
        return result
    if not filled or model.is_digest_of(prepared.rows):
        raise InputError(
            "This model no longer gives the clusters it was saved with; it was edited."
        )
    text = (
        "This table is now read differently from when it was saved: it has "
        f"{len(nearest.labels):,} rows to cluster, and had {sum(model.sizes):,}. They are put "
        "into the saved clusters."
    )
    return replace(result, more_notices=(Notice("read_differently", text),))


def restore(model: Model, data: Data) -> Analysis:
    """The analysis that a model was saved from. Nothing is fitted again.

    Args:
        model: From `Model.from_json`.
        data: The table that it was made from.

    Example:
        >>> from kmeans_core import sample_table
        >>> table = sample_table("Iris")
        >>> restore(analyze(table, Recipe(k=3)).model, table).k
        3
    """
    table = as_table(data, model.options)
    if not model.was_made_from(table):
        raise InputError(
            "This is not the table that the model was made from. Its rows can still be assigned "
            "to the model's clusters."
        )
    prepared = prepare(table, model.recipe, model.encoder)
    return reopened(model, prepared, clusters.study_of(prepared)).named(
        dict(enumerate(model.names, 1))
    )
