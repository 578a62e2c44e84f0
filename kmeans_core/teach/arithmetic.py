"""The sums behind one row's cluster, or one centroid's place, written out."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.wording import count, listing, number
from kmeans_core.engine.kernels import TIE
from kmeans_core.teach.run import PlayerRun

_TERMS = 4
_MEMBERS = 12


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    cluster: int | None = None
    wins: bool = False


@dataclass(frozen=True)
class Working:
    title: str
    lines: tuple[Line, ...]
    conclusion: str


def figure(value: float, digits: int = 4) -> str:
    """A short number exactly, as a book gives it; any other is rounded to `digits`."""
    value = round(value, 9)
    if (exact := number(value, 7)) == number(value, 12):
        return exact
    return number(value, digits)


def _n(value: float) -> str:
    return figure(value, 4 if abs(value) >= 10 else 3).replace("-", "−")


def _operand(value: float) -> str:
    return f"({_n(value)})" if round(value, 9) < 0 else _n(value)


def _sum(parts: list[str], more: bool = False) -> str:
    return " + ".join([*parts, "…"] if more else parts)


def nearest_of(costs: Floats) -> Ints:
    """The centroids that win; more than one is a tie."""
    return np.flatnonzero(costs * (1 - TIE) <= costs.min())


def row_working(show: PlayerRun, centroids: Floats, line: int) -> Working:
    player_data, points = show.player_data, show.player_data.points
    row, terms = points.X[line], points.terms(points.X[line], centroids)
    costs, more = terms.sum(axis=1), len(row) > _TERMS
    winners, lines = nearest_of(costs), []
    for cluster, centroid in enumerate(centroids):
        pairs, cost = [*zip(row[:_TERMS], centroid, strict=False)], costs[cluster]
        parts = _sum([*map(_n, terms[cluster, :_TERMS])], more)
        if points.metric == "cosine" and not row.any():
            text = f"a row of zeros has no direction, so it counts as {_n(cost)}"
        elif points.metric == "cosine":
            products = _sum([f"{_operand(a)} × {_operand(b)}" for a, b in pairs], more)
            text = f"1 − ({products}) = {_n(cost)}"
        elif points.manhattan:
            gaps = _sum([f"|{_n(a)} − {_operand(b)}|" for a, b in pairs], more)
            text = f"{gaps} = {parts} = {_n(cost)}"
        else:
            squares = _sum([f"({_n(a)} − {_operand(b)})²" for a, b in pairs], more)
            text = f"√({squares}) = √({parts}) = {_n(cost**0.5)}"
        lines.append(Line(f"Centroid {cluster + 1}", text, cluster, cluster in winners))
    conclusion = f"Centroid {winners[0] + 1} is nearest."
    if len(winners) > 1:
        conclusion = f"A tie between centroids {listing(winners + 1)}: the lowest number wins."
    if player_data.is_scaled:
        conclusion += " These are the scaled values, which is what k-means sees."
    return Working(
        f"Distances from {player_data.names(np.array([line]))[0]}", tuple(lines), conclusion
    )


def centroid_working(show: PlayerRun, index: int, cluster: int) -> Working:
    """The last move, up to step `index`, that set this centroid."""
    title, player_data = f"Centroid {cluster + 1}", show.player_data
    for step, before in zip(show.steps[index:0:-1], show.steps[index - 1 :: -1], strict=False):
        moved = (step.centroids[cluster] != before.centroids[cluster]).any()
        if step.phase == "start" and moved:
            break
        if step.phase == "move" and (moved or not step.visited):
            members = np.flatnonzero(step.labels == cluster)
            lines = [
                _middle(show, members, column)
                for column in range(min(len(player_data.prepared.encoder.numbers), 6))
            ]
            who = listing(player_data.names(members), _MEMBERS) if len(members) <= _MEMBERS else ""
            conclusion = f"It is the {show.middle} of {count(len(members), 'row')}"
            conclusion += f": {who}." if who else "."
            if player_data.points.metric == "cosine":
                conclusion += " Rows are first scaled to length 1, and so is the result."
            return Working(title, tuple(lines), conclusion)
    return Working(title, (), "It is still where it was put. Step on to see it move.")


def _middle(show: PlayerRun, members: Ints, column: int) -> Line:
    feature, values = (
        show.player_data.prepared.encoder.numbers[column],
        show.player_data.prepared.encoder.unmixed(show.player_data.points.X[members])[:, column],
    )
    # The mean of scaled values is the scaled mean, so the file's units will do, except for logs.
    plain = feature.is_linear and show.player_data.points.metric != "cosine"
    if plain:
        values = feature.unscaled(values)
    few = len(values) <= _MEMBERS
    if show.method.medians:
        middle = np.median(values)
        among = ", ".join(map(_n, np.sort(values))) if few else count(len(values), "value")
        text = f"the middle of {among} is {_n(middle)}"
    else:
        middle = values.mean()
        total = f"({_sum([*map(_operand, values)])})" if few else _n(values.sum())
        text = f"{total} ÷ {len(values):,} = {_n(middle)}"
    if not plain and show.player_data.points.metric != "cosine":
        text += f" when scaled, which is {feature.show(float(feature.unscaled(np.array(middle))))}"
    return Line(show.player_data.prepared.title(feature), text)
