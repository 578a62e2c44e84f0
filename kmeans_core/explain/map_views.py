"""The ways to lay out the rows on a map, and which rows lie within a region of one."""

from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Literal
from uuid import uuid4

import numpy as np
from msgspec.structs import replace

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.progress import report
from kmeans_core.base.wording import count
from kmeans_core.columns.amount import Amount
from kmeans_core.columns.place import Place
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.trait import Groups
from kmeans_core.columns.values import amounts
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.explain.outlines import CREDIT, outlines_around
from kmeans_core.explain.variables import as_clustered, label_of, variables_of
from kmeans_core.explain.view import Arrow, Axis, View, components_view, principal_view
from kmeans_core.features.prepared import Prepared

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

Way = Literal["overview", "places", "curves", "columns", "pairs", "neighbors"]

_NEIGHBOR_ROWS = 1_500
_FEWEST_FOR_NEIGHBORS = 20
_PAIRED = 4


@dataclass(frozen=True, eq=False)
class MapView:
    axes: tuple[Axis, ...]
    places: Floats  # (axes, rows that have a cluster); NaN for a row that is not on it
    note: str = ""
    is_to_scale: bool = False  # A step across is as long as a step up.
    arrows: tuple[Arrow, ...] = ()
    outlines: Floats | None = None  # (2, points), with NaN between lines
    is_sample: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)
    _by_height: dict[int, Ints] = field(default_factory=dict, repr=False)

    @property
    def panels(self) -> list[tuple[int, int]]:
        """The axes across and up in each."""
        return [*combinations(range(len(self.axes)), 2)]

    def middles(self, groups: Groups, rows: Mask | slice) -> Floats:
        """(clusters, axes): the mean place of some rows. On the globe, east meets west."""
        places, features = (
            self.places[:, rows],
            [axis.feature for axis in self.axes if axis.degrees],
        )
        if not (features and features[0] and features[1]):
            return np.column_stack([*map(groups.means, places)])
        east, north = features[0], features[1]
        degrees = np.column_stack([north.unscaled(places[1]), east.unscaled(places[0])])
        up, across = Place(column="north", longitude="east").averages(degrees, groups).values()
        across = (across - east.center + 180) % 360 - 180 + east.center
        return np.column_stack([east.scaled(across) + 0 * up, north.scaled(up) + 0 * up])

    def within(self, panel: int, polygon: Floats) -> Ints:
        """The rows inside a polygon of (corners, 2), as places among the rows with a cluster.

        A row is inside if an odd number of edges lie to its right. With the rows in order of
        height, each edge concerns one slice of them.
        """
        across, up = self.panels[panel]
        if up not in self._by_height:
            self._by_height[up] = np.argsort(self.places[up]).astype(np.int32)
        order = self._by_height[up]
        ends = np.searchsorted(self.places[up], polygon[:, 1], sorter=order)
        rows, ends = order[ends.min() : ends.max()], ends - ends.min()
        x, y, inside = self.places[across][rows], self.places[up][rows], np.zeros(len(rows), bool)
        for a, b in pairwise([*range(len(polygon)), 0]):
            if ends[a] != ends[b]:
                (x0, y0), (x1, y1), part = polygon[a], polygon[b], slice(*sorted(ends[[a, b]]))
                inside[part] ^= x[part] < x0 + (y[part] - y0) * ((x1 - x0) / (y1 - y0))
        chosen = np.zeros(len(order), bool)
        chosen[rows] = inside
        return np.flatnonzero(chosen)


def ways_for(result: "Analysis") -> list[Way]:
    """The views that this result has, the best first."""
    prepared, features = result.prepared, result.prepared.encoder.features
    series, place = result.exhibits.series(), place_columns(prepared)
    is_place_used = bool(place) and place[0] in prepared.encoder.by_column
    are_few = 0 < len(features) <= 2 and not is_place_used
    offered: dict[Way, bool] = {
        "overview": not are_few and len(features) != 1,
        "places": bool(place),
        "curves": bool(series),
        "columns": len(axis_options(result)) > (not are_few),
        "pairs": len(prepared.encoder.numbers) > 2,
        "neighbors": prepared.X.shape[1] > 3 and len(prepared.X) >= _FEWEST_FOR_NEIGHBORS,
    }
    best: dict[Way, bool] = {
        "places": is_place_used,
        "curves": sum(each.used for each in series) > len(features) / 2,
        "columns": are_few,
    }
    ways = sorted(filter(offered.get, offered), key=lambda way: not best.get(way))
    return ways or ["overview"]


def axis_options(result: "Analysis") -> list[str]:
    """Any column that says something; first the features that part the clusters best."""
    found = sorted(result.exhibits.ranked_columns(), key=lambda each: not each.is_feature)
    return [*dict.fromkeys(each.variable.column for each in found)]


def usual_axes(result: "Analysis") -> tuple[str, ...]:
    features = result.prepared.encoder.features
    if 0 < len(features) <= 2:
        return tuple(feature.column for feature in features)
    return tuple(axis_options(result)[:2])


def place_columns(prepared: Prepared) -> tuple[str, ...]:
    """A latitude and a longitude, whether they are a feature or not."""
    used = (f.columns for f in prepared.encoder.features if f.IS_PLACE)
    others = (
        about.battery
        for about in prepared.columns.values()
        if kind_of(about).IS_PLACE and len(about.battery) == 2
    )
    return next(used, None) or next(others, ())


def map_view(result: "Analysis", way: Way, columns: tuple[str, ...] = ()) -> MapView:
    """Views that do not depend on the clusters are kept with the features."""
    prepared = result.prepared
    if way == "overview" and (own := result.describer.own_view(result)):
        return prepared.memo.get(result.centroids.tobytes(), lambda: _projected(prepared, own))
    if way == "pairs":
        numbers = prepared.encoder.number_by_column
        columns = (*(name for name in result.profile.separation if name in numbers),)[:_PAIRED]
    elif way == "columns":
        columns = columns or usual_axes(result)
    views = {
        "overview": lambda: _projected(prepared, components_view(prepared)),
        "places": lambda: _places(prepared),
        "neighbors": lambda: _neighbors(result),
    }
    return prepared.memo.get((way, columns), views.get(way, lambda: _columns(prepared, columns)))


def usual_view(result: "Analysis") -> MapView:
    """The best one that draws each row as a point."""
    features = result.prepared.encoder.features
    if any(feature.IS_PLACE for feature in features):
        return map_view(result, "places")
    return map_view(result, "columns" if 0 < len(features) <= 2 else "overview")


def _projected(prepared: Prepared, view: View) -> MapView:
    places = np.ascontiguousarray((prepared.encoded.X @ view.basis - view.origin @ view.basis).T)
    return MapView(view.axes, places, view.note, True, view.arrows)


def _columns(prepared: Prepared, columns: tuple[str, ...]) -> MapView:
    rng, rows = np.random.default_rng(0), prepared.clustered

    def laid_out(variable: Variable | None) -> tuple[Axis, Floats]:
        if variable is None:
            return Axis(""), rng.uniform(-1, 1, len(rows))
        if isinstance(variable, Choices):
            codes = np.where(variable.codes[rows] < 0, np.nan, variable.codes[rows])
            axis = Axis(label_of(prepared, variable), names=variable.labels)
            return axis, codes + rng.uniform(-0.3, 0.3, len(rows))
        values = variable.values[rows]
        feature = variable.feature.for_drawing()
        if len(variable.sample):  # Near zero, so that single precision will do for drawing.
            low, middle, high = feature.scaled(np.quantile(variable.sample, [0.02, 0.5, 0.98]))
            feature = replace(feature, center=float(middle), spread=float(high - low) or 1.0)
        title = feature.axis_title(prepared.label(variable.column))
        return Axis(title, feature), feature.scaled(values) + 0 * values

    variables = [
        next((as_clustered(prepared, each) for each in variables_of(prepared, name)), None)
        for name in columns
    ]
    axes, places = zip(*map(laid_out, [*variables, None][: max(len(variables), 2)]), strict=True)
    is_jittered = any(not axis.feature for axis in axes)
    note = "Points are spread at random, so that they do not hide each other." * is_jittered
    return MapView(axes, np.array(places), note)


def _places(prepared: Prepared) -> MapView:
    """North is up, and degrees east are shortened as they are at the middle latitude."""
    columns = place_columns(prepared)
    north, east = (amounts(prepared.table, name)[prepared.clustered] for name in columns)
    known = (np.abs(north) <= 90) & (np.abs(east) <= 360)
    if not known.any():
        return MapView((Axis(""), Axis("")), np.full((2, len(north)), np.nan))
    # The map is cut at the date line, unless that would part places that lie close together.
    plain, turned = (east[known] + 180) % 360 - 180, east[known] % 360
    east = np.full(len(north), np.nan)
    east[known] = turned if np.ptp(turned) < min(np.ptp(plain), 180) else plain
    (west, far_east), (south, far_north) = ((v[known].min(), v[known].max()) for v in (east, north))
    middle = (west + far_east) / 2, (south + far_north) / 2
    widening = 1 / max(np.cos(np.radians(middle[1])), 0.1)
    features = (
        Amount(column=columns[1], unit="°", center=float(middle[0]), spread=float(widening)),
        Amount(column=columns[0], unit="°", center=float(middle[1])),
    )

    def placed(degrees: Floats) -> Floats:
        return np.array([f.scaled(v) + 0 * v for f, v in zip(features, degrees, strict=True)])

    reach = 1.5 * max(far_east - west, (far_north - south) * widening) + 1
    return MapView(
        (
            Axis(prepared.label(columns[1]), features[0], degrees="east"),
            Axis(prepared.label(columns[0]), features[1], degrees="north"),
        ),
        placed(np.array([east, north])),
        CREDIT,
        is_to_scale=True,
        outlines=placed(outlines_around(*middle, reach)),
    )


def _neighbors(result: "Analysis") -> MapView:
    from sklearn.manifold import TSNE

    prepared, points = result.prepared, result.study.points
    drawn = np.sort(np.random.default_rng(0).permutation(len(points))[:_NEIGHBOR_ROWS])
    report(0, f"Laying out {count(len(drawn), 'row')} by their neighbors")
    sample = points.take(drawn)
    found = TSNE(
        perplexity=min(30, (len(drawn) - 1) / 3),
        max_iter=500,
        metric="precomputed",
        init=np.asarray(1e-4 * _start(sample.X), np.float32),
        random_state=0,
    ).fit_transform(sample.distance(sample.costs(sample.X)))
    places = np.full((2, len(prepared.clustered)), np.nan)
    places[:, np.arange(places.shape[1])[prepared.unflagged][drawn]] = found.T
    note = "Similar rows lie side by side (t-SNE). Sizes and wide gaps mean little."
    if is_sample := len(drawn) < places.shape[1]:
        note += (
            f" This view has only {len(drawn):,} of the {places.shape[1]:,} rows, and so has any "
            "selection made on it."
        )
    return MapView((Axis(""), Axis("")), places, note, True, is_sample=is_sample)


def _start(X: Floats) -> Floats:
    """Principal components, so that the picture keeps the overview's large shape."""
    places = principal_view(X)[0].project(X)
    return np.asarray(places / (places[:, 0].std() or 1))
