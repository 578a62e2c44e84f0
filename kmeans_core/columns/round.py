"""`Round`: what a time of day and a place have in common."""

from typing import TYPE_CHECKING, Self

import numpy as np
from msgspec.structs import replace

from kmeans_core.base.arrays import Floats
from kmeans_core.base.limits import MAX_VALUE
from kmeans_core.columns.feature import Feature, Field, all_blank, stretch
from kmeans_core.recipe import Recipe

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter


class Round(Feature, frozen=True, kw_only=True):
    """scaled = (point on a circle or a globe - center) / spread. A blank is at the center."""

    AVERAGES_PLAINLY = False

    center: tuple[float, ...] = ()
    spread: float = 1.0

    def points(self, values: Floats) -> Floats:
        """(rows, width), in the unit that counts with no scaling."""
        raise NotImplementedError

    def sql_points(self, sql: "SqlWriter") -> "list[Sql]":
        raise NotImplementedError

    def learned(self, values: Floats, recipe: Recipe) -> Self:
        points = self.points(values[~self.is_blank(values)])
        if not len(points):
            raise all_blank(self.column)
        center = points.mean(axis=0)
        spread = 1.0 if recipe.scaling == "none" else _spread(points - center, recipe)
        spread /= stretch(self.column, recipe)
        return replace(self, center=tuple(center.tolist()), spread=spread)

    @property
    def is_sound(self) -> bool:
        placed = len(self.center) == self.width and max(map(abs, self.center)) < 1e5
        return placed and 1e-50 < self.spread < MAX_VALUE and self.type in self.MADE_OF

    def scaled(self, values: Floats) -> Floats:
        return np.asarray(np.nan_to_num((self.points(values) - self.center) / self.spread))

    def unscaled_size(self, values: Floats, scaled: Floats) -> Floats:
        return self.points(values)

    def fields(self) -> list[Field]:
        return [Field(column, None) for column in self.columns]

    def sql_is_blank(self, sql: "SqlWriter") -> "Sql":
        return sql.is_null(self.sql_points(sql)[0])

    def sql_scaled(self, sql: "SqlWriter") -> "list[Sql]":
        gaps = (sql.less(p, c) for p, c in zip(self.sql_points(sql), self.center, strict=True))
        return [sql.call("COALESCE", g * sql.double(1 / self.spread), sql.double(0)) for g in gaps]


def _spread(gaps: Floats, recipe: Recipe) -> float:
    """What makes its matrix columns together count as one number."""
    if recipe.scaling == "minmax":
        size = np.linalg.norm(np.ptp(gaps, axis=0))
    elif recipe.metric == "manhattan":
        size = np.abs(gaps).sum(axis=1).mean()
    else:
        size = np.sqrt((gaps * gaps).sum(axis=1).mean())
    return float(size) if size > 1e-12 else 1.0
