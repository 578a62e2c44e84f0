"""A place: latitude and longitude as one feature, a point on the globe."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.columns.amount import Amount
from kmeans_core.columns.round import Round
from kmeans_core.columns.sample import OPTIONAL, Column, Sample
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import amounts
from kmeans_core.columns.variable import Numbers, Variable
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter

_EARTH_RADIUS = 6_371.0  # km
# The mean of places that span continents lies deep inside the globe, and "east of it" says nothing.
_ONE_REGION = 0.9
_MOST_OTHER_AMOUNTS = 3  # beside which places are a feature by default


class Place(Round, frozen=True, kw_only=True, tag="place"):
    """`column` is the latitude. The straight line between two places ranks them as the way does."""

    TITLE, MADE_OF, MIDDLING, IS_PLACE = "Place", ("number",), "central", True

    longitude: str

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        def within(words: frozenset[str], limit: int) -> list[Sample]:
            named = (s for s in samples if s.type == "number" and s.mentions(words))
            return [s for s in named if np.mean(np.abs(s.numbers) <= limit) > 0.95]

        def rest(sample: Sample) -> set[str]:
            return {*vocabulary.words(sample.name)} - vocabulary.LATITUDE - vocabulary.LONGITUDE

        east = within(vocabulary.LONGITUDE, 360)
        others = sum(sample.type == "number" and not sample.is_whole for sample in samples) - 2
        reason = f"a place{OPTIONAL}" if others > _MOST_OTHER_AMOUNTS else ""
        for north in within(vocabulary.LATITUDE, 90):
            if partner := next(
                (s for s in east if rest(s) == rest(north) and s is not north), None
            ):
                east.remove(partner)
                pair = north.name, partner.name
                yield from (Column(name, cls.name(), reason, battery=pair) for name in pair)

    @classmethod
    def sources(cls, about: Column, chosen: Sequence[Column]) -> tuple[str, ...]:
        """Two columns that the user made places are latitude and longitude, in that order."""
        same = [column for column in chosen if column.kind == about.kind]
        names = [column.name for column in same]
        if len(about.battery) == 2 and {*about.battery} <= {*names}:
            return about.battery
        loose = [c.name for c in same if not (len(c.battery) == 2 and {*c.battery} <= {*names})]
        return tuple(loose) if len(loose) == 2 else ()

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        place = cls(column=about.battery[0], longitude=about.battery[1])
        if place.is_blank(place.read(table))[rows].all():
            raise InputError(f"“{place.column}” holds no latitudes, which run from -90 to 90.")
        return place

    @classmethod
    def variables_of(cls, table: Table, about: Column, recipe: Recipe) -> list[Variable]:
        values = amounts(table, about.name)
        degrees = np.where(np.abs(values) <= 360, values, np.nan)
        return [Numbers(about.name, degrees, Amount(column=about.name, unit="°"))]

    @property
    def compass(self) -> Floats:
        north, east = np.radians(_degrees(np.array(self.center)))
        up = -np.sin(north) * np.cos(east), -np.sin(north) * np.sin(east), np.cos(north)
        return np.column_stack([(-np.sin(east), np.cos(east), 0), up])

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, self.longitude

    @property
    def width(self) -> int:
        return 3

    def read(self, table: Table) -> Floats:
        """(rows, 2). Half a place, or one that is not on the globe, is blank."""
        values = np.column_stack([amounts(table, name) for name in self.columns])
        values[~(np.abs(values) <= (90, 360)).all(axis=1)] = np.nan
        return values

    def points(self, values: Floats) -> Floats:
        north, east = np.radians(values).T
        flat = np.cos(north)
        parts = flat * np.cos(east), flat * np.sin(east), np.sin(north)
        return np.asarray(_EARTH_RADIUS * np.column_stack(parts))

    def show(self, value: float, digits: int = 3) -> str:
        return f"{round(value, max(2, digits - 6)):.12g}°" if np.isfinite(value) else "blank"

    def averages(self, values: Floats, groups: Groups) -> dict[str, Any]:
        middles = np.array([*map(groups.means, self.points(values).T)])
        return dict(zip(self.columns, _degrees(middles), strict=True))

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        means, overall = self.averages(values, groups), _degrees(np.array(self.center))
        gaps = (values - overall + 180) % 360 - 180
        flat = np.array([1, np.cos(np.radians(overall[0]))])  # Degrees east shrink toward a pole.
        size = np.sqrt(np.nanmean((gaps * flat) ** 2)) or 1.0
        lifts = np.nan_to_num([*map(groups.means, gaps.T)]) * flat[:, None] / size
        words = tuple(map(_direction, *lifts))
        if np.linalg.norm(self.center) < _ONE_REGION * _EARTH_RADIUS:
            words = tuple(map(_coordinates, *means.values()))
        else:  # Of several in one direction, the one that lies farthest out is "far".
            reach = np.hypot(*lifts)
            words = tuple(
                f"far {word}"
                if words.count(word) > 1 and own == reach[np.equal(words, word)].max()
                else word
                for word, own in zip(words, reach, strict=True)
            )
        return [
            Trait(self, name, means[name], middle, lift, words=words)
            for name, middle, lift in zip(self.columns, overall, lifts, strict=True)
        ]

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        """Latitude and longitude give the same words, which a name then has once."""
        return trait.words[cluster]

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        return f"{label} is around {self.show(trait.means[cluster])}"

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        return values[:, self.columns.index(trait.column)]

    def sql_points(self, sql: "SqlWriter") -> "list[Sql]":
        north, east = (sql.amount(name) for name in self.columns)
        on_globe = (sql.call("ABS", north) <= 90).and_(sql.call("ABS", east) <= 360)
        north, east = north * sql.double(np.pi / 180), east * sql.double(np.pi / 180)
        flat = sql.call("COS", north)
        parts = flat * sql.call("COS", east), flat * sql.call("SIN", east), sql.call("SIN", north)
        return [sql.case([(on_globe, part * sql.double(_EARTH_RADIUS))], None) for part in parts]


def _degrees(points: Floats) -> Floats:
    x, y, z = points
    return np.asarray(np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def _direction(north: float, east: float) -> str:
    """One of eight points of the compass."""
    points = "north northeast east southeast south southwest west northwest".split()
    return points[round(float(np.arctan2(east, north) / (np.pi / 4))) % 8]


def _coordinates(north: float, east: float) -> str:
    if np.isnan(north):
        return "no place"
    up, across = "north" if north >= 0 else "south", "east" if east >= 0 else "west"
    return f"near {abs(north):.0f}° {up}, {abs(east):.0f}° {across}"
