"""`PlayerData`: the rows that the player runs on, and how they are drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.wording import count, quoted
from kmeans_core.choose.sweep import Study
from kmeans_core.engine.points import Metric, Points
from kmeans_core.explain.clusters import study_of
from kmeans_core.explain.view import View, make_view
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.recipe import Recipe
from kmeans_core.tables.read import as_table
from kmeans_core.tables.samples import sample_table
from kmeans_core.tables.table import ReadOptions
from kmeans_core.teach.decimals import decimals_for, figure, place
from kmeans_core.teach.setup import MOST_POINTS, Place, Setup
from kmeans_core.teach.shapes import generate

MOST_DRAWN = 50_000


@dataclass(frozen=True, eq=False)
class PlayerData:
    prepared: Prepared
    study: Study
    view: View

    @property
    def points(self) -> Points:
        return self.study.points

    @cached_property
    def drawn(self) -> Ints:
        """The lines of the matrix that are drawn: all, or an even sample."""
        if len(self.points) <= MOST_DRAWN:
            return np.arange(len(self.points))
        return np.sort(np.random.default_rng(0).choice(len(self.points), MOST_DRAWN, replace=False))

    @cached_property
    def places(self) -> Floats:
        return self.view.project(self.prepared.X[self.drawn])

    @cached_property
    def _length(self) -> float:
        """How far out to draw a centroid. For cosine, it is only a direction."""
        if self.points.metric != "cosine":
            return 1.0
        return float(np.median(np.linalg.norm(self.prepared.X[self.drawn[:2_000]], axis=1))) or 1.0

    @cached_property
    def decimals(self) -> int:
        """For the values that k-means sees."""
        return decimals_for(self.points.X)

    @cached_property
    def decimals_in_units(self) -> list[int]:
        """For each of the first few features, in the file's units."""
        X, numbers = self.prepared.unmixed[:2_000], self.prepared.encoder.numbers[:6]
        if not self.is_scaled:
            return [self.decimals] * len(numbers)
        return [decimals_for(f.unscaled(X[:, place])) for place, f in enumerate(numbers)]

    @property
    def is_scaled(self) -> bool:
        """Whether k-means sees other numbers than those in the file."""
        encoder = self.prepared.encoder
        changed = any((f.center, f.spread, f.log_scale) != (0, 1, None) for f in encoder.numbers)
        changed |= not all(feature.is_linear for feature in encoder.numbers)
        return (
            changed or bool(encoder.mixing) or encoder.has_blocks or self.points.metric == "cosine"
        )

    def names(self, lines: Ints) -> list[str]:
        return self.prepared.row_names(self.prepared.shaping[lines])

    def point(self, line: int) -> str:
        """A (2, 10)."""
        return f"{self.names(np.array([line]))[0]} ({place(self.points.X[line], self.decimals)})"

    def on_screen(self, centroids: Floats) -> Floats:
        return self.view.project(centroids * self._length)

    def in_words(self, centroid: Floats, most: int) -> list[str]:
        """A centroid's first features, in the file's units."""
        encoder = self.prepared.encoder
        scaled = encoder.unmixed(centroid) * self._length
        values = (float(f.unscaled(v)) for f, v in zip(encoder.numbers, scaled, strict=False))
        return [
            figure(value, decimals) if f.is_linear and not f.unit else f.show(value, 4)
            for f, value, decimals in zip(
                encoder.numbers[:most], values, self.decimals_in_units, strict=False
            )
        ]

    def named_places(self, text: str) -> tuple[Place, ...]:
        """Centroids given as the names of rows, such as A1, B1 and C1; none if that is not so."""
        wanted = [name for name in re.split(r"\s*(?:[,;&]|\band\b)\s*", text.strip(" .")) if name]
        if len(self.points) > MOST_POINTS:
            return ()
        names = [name.casefold() for name in self.names(np.arange(len(self.points)))]
        if len(wanted) == 1 and wanted[0].casefold() not in names:
            wanted = wanted[0].split()
        if not all(name.casefold() in names for name in wanted):
            return ()
        return tuple(
            tuple(self.prepared.X[names.index(name.casefold())].tolist()) for name in wanted
        )

    def at(self, x: float, y: float, drawn_row: int | None) -> Place:
        """The centroid that a click means. In a projection, only a row has all the features."""
        if drawn_row is not None:
            return tuple(self.prepared.X[self.drawn[drawn_row]].tolist())
        place = self.view.unproject(np.array([x, y]))
        if not self.is_scaled:  # Round numbers, to work with by hand.
            span = float(np.ptp(self.places, axis=0).max()) or 1.0
            place = place.round(2 - min(int(np.floor(np.log10(span))), 0))
        return tuple(place.tolist())

    def typed_centroids(self, typed: Sequence[Place]) -> tuple[Place, ...]:
        """Centroids in the file's units, scaled."""
        encoder = self.prepared.encoder
        if encoder.has_blocks or any(
            feature.type != "number" or feature.relative for feature in encoder.numbers
        ):
            raise InputError(
                "Centroids can be typed only if all features are numbers. Click rows instead."
            )
        if encoder.width == 1 and len(typed) == 1:
            typed = [(value,) for value in typed[0]]
        if len(typed[0]) != encoder.width:
            names = quoted([feature.column for feature in encoder.numbers], 10)
            raise InputError(f"Each centroid needs {count(encoder.width, 'value')}: {names}.")
        columns = [
            f.scaled(values) for f, values in zip(encoder.numbers, np.transpose(typed), strict=True)
        ]
        return tuple(map(tuple, encoder.mixed(np.transpose(columns)).tolist()))


def player_data_of(
    prepared: Prepared, study: Study, columns: Sequence[str] | None, metric: Metric | None = None
) -> PlayerData:
    """`columns` to show are dropped if they are no longer features; `metric` overrides theirs."""
    if metric and metric != prepared.recipe.metric:
        rows = prepared.rows
        prepared = prepare(rows.source, replace(prepared.recipe, metric=metric), rows=rows)
        study = study_of(prepared)
    known = {feature.column for feature in prepared.encoder.numbers}
    usable = columns if columns and {*columns} <= known else None
    return PlayerData(prepared, study, make_view(prepared, usable))


def own_data(setup: Setup) -> Prepared:
    """The rows of a set-up that brings its own. Points stay unscaled, to match the book."""
    if setup.source == "sample" and setup.sample and setup.recipe:
        recipe = replace(setup.recipe, metric=setup.metric or setup.recipe.metric)
        return prepare(sample_table(setup.sample), recipe)
    if setup.source == "generated":
        X, _ = generate(setup.shape, setup.rows, setup.groups, setup.spread, setup.data_seed)
    else:
        X = np.array(setup.points, dtype=np.float64)
    if not X.size:
        raise InputError("There are no points yet. Type or draw some.")
    columns = (
        [*"xyz"][: X.shape[1]] if X.shape[1] <= 3 else [f"x{i + 1}" for i in range(X.shape[1])]
    )
    if len({*setup.columns} - {"point"}) == len(setup.columns) == len(columns):
        columns = [*setup.columns]
    frame = pd.DataFrame(X, columns=columns)
    letters = ascii_uppercase if len(X) <= 26 else [f"P{i + 1}" for i in range(len(X))]
    given = setup.names if setup.source == "typed" and setup.names else [""] * len(X)
    frame.insert(0, "point", [name or letter for name, letter in zip(given, letters, strict=False)])
    recipe = Recipe(
        columns,
        "none",
        metric=setup.metric or "euclidean",
        outliers="keep",
        stand_ins=False,
        categories=dict.fromkeys(columns, False),
    )
    table = as_table(frame, ReadOptions(types={"point": "text"}))
    return prepare(replace(table, name=f"{setup.source.capitalize()} points", key="point"), recipe)


def usual_k(setup: Setup) -> int:
    if setup.source == "generated" and setup.shape != "uniform":
        return 2 if setup.shape == "moons" else setup.groups
    return 3


def as_file(player_data: PlayerData) -> tuple[str, bytes]:
    """The player's own rows as a named CSV file, to carry on with in the other pages."""
    table = player_data.prepared.rows.source
    return table.name, table.frame.to_csv(index=False).encode()


def own_player_data(setup: Setup) -> PlayerData:
    prepared = own_data(setup)
    return player_data_of(prepared, study_of(prepared), setup.view)
