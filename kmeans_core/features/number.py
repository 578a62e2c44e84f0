"""A column of numbers or dates as a feature."""

from dataclasses import dataclass, replace

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_VALUE
from kmeans_core.base.wording import number
from kmeans_core.columns.extremes import Fences, logged, stand_in, tail, unlogged
from kmeans_core.columns.values import amounts, as_date
from kmeans_core.recipe import Recipe, Scaling
from kmeans_core.tables.table import Kind, Table

_LARGEST = MAX_VALUE / 1e20


@dataclass(frozen=True)
class NumberFeature:
    """scaled = (log(cap(fill(value))) - center) / spread, each step only where it applies."""

    column: str
    is_date: bool = False
    skewed: bool = False
    stand_in: float | None = None
    fences: Fences | None = None  # a row with a value outside is flagged
    caps: Fences | None = None
    usual: Fences | None = None  # a value outside is an outlier, whatever is done about that
    log_scale: float | None = None
    fill: float = 0.0
    center: float = 0.0
    spread: float = 1.0  # the feature's weight is folded in

    @property
    def width(self) -> int:
        return 1

    @property
    def title(self) -> str:
        """For an axis."""
        return f"{self.column} (log scale)" if self.log_scale else self.column

    @property
    def kind(self) -> Kind:
        return "date" if self.is_date else "number"

    @property
    def is_sound(self) -> bool:
        """Whether these values, perhaps from a damaged file, can be computed with."""
        sizes = (self.spread, 1 if self.log_scale is None else self.log_scale)
        values = (self.fill, self.center, *(self.caps or ()))
        return all(1e-200 < v < MAX_VALUE for v in sizes) and max(map(abs, values)) < MAX_VALUE

    def read(self, table: Table) -> Floats:
        values = amounts(table, self.column)
        if self.stand_in is not None:
            return np.where(values == self.stand_in, np.nan, values)
        return values

    def outside(self, values: Floats) -> Mask:
        low, high = self.fences or (-np.inf, np.inf)
        return (values < low) | (values > high)

    def scaled(self, values: Floats | Ints) -> Floats:
        out: Floats = np.where(np.isnan(values), self.fill, values)
        # However wild a value is, its square must stay finite.
        np.clip(out, *(self.caps or (-_LARGEST, _LARGEST)), out=out)
        if self.log_scale:
            out = logged(out, self.log_scale)
        out -= self.center
        out /= self.spread
        return out

    def unscaled(self, scaled: Floats) -> Floats:
        values = scaled * self.spread + self.center
        return unlogged(values, self.log_scale) if self.log_scale else values

    def show(self, value: float) -> str:
        return as_date(value) if self.is_date else number(value)


def inspect_number(table: Table, column: str, rows: Mask, recipe: Recipe) -> NumberFeature:
    """The first half of learning: what is blank, wild or skewed among `rows`."""
    feature = NumberFeature(column, table.kinds[column] == "date")
    values = feature.read(table)
    ordered = np.sort(values[rows & ~np.isnan(values)])
    if not len(ordered):
        raise InputError(f"“{column}” is blank in every row. Take it out of the features.")
    if recipe.stand_ins and (code := stand_in(ordered)) is not None:
        feature, ordered = replace(feature, stand_in=code), ordered[ordered != code]
    found = tail(np.clip(ordered, -_LARGEST, _LARGEST))
    skewed = found.skewed and not feature.is_date
    use_log = recipe.log.get(column, skewed and recipe.scaling != "none")
    unusual = found.outliers or found.wild
    return replace(
        feature,
        skewed=skewed,
        usual=unusual,
        log_scale=found.log_scale if use_log else None,
        fences={"wild": found.wild, "set_aside": unusual}.get(recipe.outliers),
        caps=unusual if recipe.outliers == "cap" else None,
    )


def learn_number(feature: NumberFeature, values: Floats, recipe: Recipe) -> NumberFeature:
    """The second half: fill and scale, from the values of the rows that shape the clusters."""
    known = values[~np.isnan(values)]
    if not len(known):
        raise InputError(
            f"“{feature.column}” is blank in all the rows that are left. Take it out of the "
            "features."
        )
    if np.abs(known).max() > _LARGEST and not feature.caps:
        raise InputError(
            f"“{feature.column}” holds numbers too large to compute with. Divide the column by "
            "a large number in your spreadsheet, or take it out of the features."
        )
    feature = replace(
        feature, fill=float(known.mean() if recipe.blanks == "mean" else np.median(known))
    )
    center, spread = _center_and_spread(feature.scaled(values), recipe.scaling)
    return replace(feature, center=center, spread=spread / stretch(feature.column, recipe))


def stretch(column: str, recipe: Recipe) -> float:
    """The factor that makes a feature of weight 2 count in the inertia as two features would."""
    weight = recipe.weights.get(column, 1.0)
    return weight if recipe.metric == "manhattan" else float(weight**0.5)


def _center_and_spread(values: Floats, scaling: Scaling) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if scaling == "none":
        return 0.0, 1.0
    if scaling == "minmax" or low == high:
        return low, high - low or 1.0
    deviation = float((values / (high - low)).std()) * (high - low)
    if scaling == "standard":
        return float(values.mean()), deviation
    lower, median, upper = map(float, np.percentile(values, [25, 50, 75]))
    return median, upper - lower or deviation  # Mostly equal values have no middle half.
