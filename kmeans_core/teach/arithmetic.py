"""The sums behind one row's cluster, or one centroid's place, written out.

Each line holds as it is printed: numbers get more decimals until the next stage follows from them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.wording import count, listing
from kmeans_core.engine.kernels import TIE
from kmeans_core.teach.decimals import figure, printed
from kmeans_core.teach.run import PlayerRun

_TERMS = 4
_MEMBERS = 12
_MOST_EXTRA = 9  # decimals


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


def _n(value: float, decimals: int) -> str:
    return figure(value, decimals).replace("-", "−")


def _operand(value: float, decimals: int) -> str:
    return f"({_n(value, decimals)})" if printed(value, decimals) < 0 else _n(value, decimals)


def _sum(parts: list[str], more: bool = False) -> str:
    return " + ".join([*parts, "…"] if more else parts)


def _stage(
    inputs: list[float], compute: Callable[[list[float]], list[float]], least: int, shown: int
) -> tuple[int, str]:
    """The fewest decimals at which printed inputs give the printed results, and the sign between.

    `shown` is the decimals of the results.
    """
    wanted = [printed(value, shown) for value in compute(inputs)]
    for decimals in range(least, least + _MOST_EXTRA):
        got = compute([printed(value, decimals) for value in inputs])
        pairs = [*zip(got, wanted, strict=True)]
        if all(printed(a, shown) == b or abs(a - b) < 0.5 * 10.0**-shown for a, b in pairs):
            break
    return decimals, "=" if all(abs(a - b) < 10.0 ** -(shown + 7) for a, b in pairs) else "≈"


def nearest_of(costs: Floats) -> Ints:
    """The centroids that win; more than one is a tie."""
    return np.flatnonzero(costs * (1 - TIE) <= costs.min())


def decimals_to_part(show: PlayerRun, costs: Floats) -> int:
    """For one row's distances: enough that no other looks as short as the shortest."""
    distances, usual = show.player_data.points.distance(costs), show.player_data.decimals
    others = np.delete(distances, nearest_of(costs))
    for decimals in range(usual, usual + _MOST_EXTRA):
        if not len(others) or printed(others.min(), decimals) > printed(distances.min(), decimals):
            break
    return decimals


def _distance(metric: str, row: list[float], centroid: list[float], least: int, shown: int) -> str:
    more, size = len(row) > _TERMS, min(len(row), _TERMS)

    def terms_of(both: list[float]) -> list[float]:
        pairs = zip(both[: len(both) // 2], both[len(both) // 2 :], strict=True)
        if metric == "cosine":
            return [a * b for a, b in pairs]
        return [abs(a - b) ** (2 if metric == "euclidean" else 1) for a, b in pairs]

    def total_of(terms: list[float]) -> list[float]:
        return [
            {"cosine": 1 - sum(terms), "euclidean": abs(sum(terms)) ** 0.5}.get(metric, sum(terms))
        ]

    terms = terms_of(row + centroid)
    middle, second = _stage(terms, total_of, least, shown)
    first_decimals, first = _stage(row[:size] + centroid[:size], terms_of, least, middle)
    pairs = [
        (
            _operand(a, first_decimals) if metric == "cosine" else _n(a, first_decimals),
            _operand(b, first_decimals),
        )
        for a, b in zip(row[:size], centroid, strict=False)
    ]
    each, whole = {
        "euclidean": ("({} − {})²", "√({})"),
        "manhattan": ("|{} − {}|", "{}"),
        "cosine": ("{} × {}", "1 − ({})"),
    }[metric]
    written = whole.format(_sum([each.format(*pair) for pair in pairs], more))
    parts = whole.format(_sum([_operand(term, middle) for term in terms[:size]], more))
    return f"{written} {first} {parts} {second} {_n(total_of(terms)[0], shown)}"


def row_working(show: PlayerRun, centroids: Floats, line: int) -> Working:
    player_data, points = show.player_data, show.player_data.points
    row = points.X[line]
    costs = points.terms(row, centroids).sum(axis=1)
    winners, shown, lines = nearest_of(costs), decimals_to_part(show, costs), []
    for cluster, centroid in enumerate(centroids):
        if points.metric == "cosine" and not (row.any() and centroid.any()):
            text = f"zeros have no direction, so this counts as {_n(costs[cluster], shown)}"
        else:
            text = _distance(
                points.metric, row.tolist(), centroid.tolist(), player_data.decimals, shown
            )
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
    player_data, encoder = show.player_data, show.player_data.prepared.encoder
    feature, values = (
        encoder.numbers[column],
        encoder.unmixed(player_data.points.X[members])[:, column],
    )
    # The mean of scaled values is the scaled mean, so the file's units will do, except for logs.
    plain, shown = feature.is_linear and player_data.points.metric != "cosine", 2
    if plain:
        values, shown = feature.unscaled(values), player_data.decimals_in_units[column]
    few, size = len(values) <= _MEMBERS, len(values)
    if show.method.medians:
        middle = float(np.median(values))
        decimals, sign = _stage(values.tolist(), lambda v: [float(np.median(v))], shown, shown)
        among = (
            listing([_n(v, decimals) for v in np.sort(values)], _MEMBERS)
            if few
            else count(size, "value")
        )
        text = f"the middle of {among} is {'about ' * (sign != '=')}{_n(middle, shown)}"
    else:
        middle, parts = float(values.mean()), values.tolist() if few else [float(values.sum())]
        decimals, sign = _stage(parts, lambda v: [sum(v) / size], shown, shown)
        total = (
            f"({_sum([_operand(v, decimals) for v in parts])})" if few else _n(parts[0], decimals)
        )
        text = f"{total} ÷ {size:,} {sign} {_n(middle, shown)}"
    if not plain and player_data.points.metric != "cosine":
        text += f" when scaled, which is {feature.show(float(feature.unscaled(np.array(middle))))}"
    return Line(player_data.prepared.title(feature), text)
