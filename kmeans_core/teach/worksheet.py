"""A printable worksheet, and its answer key, for a run on a small table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import count
from kmeans_core.recipe import METRICS
from kmeans_core.teach import narration
from kmeans_core.teach.arithmetic import decimals_to_part, nearest_of, row_working
from kmeans_core.teach.decimals import figure
from kmeans_core.teach.run import PlayerRun

MOST_ROWS, MOST_COLUMNS, MOST_CLUSTERS = 30, 4, 6


@dataclass(frozen=True)
class Part:
    """A table. On the worksheet, all but the first `given` cells of each line are empty."""

    title: str
    heads: list[str]
    lines: list[list[str]]
    given: int = 1
    remark: str = ""


@dataclass(frozen=True)
class Plot:
    """Places are counted in squares from the lower left corner."""

    across: list[str]  # the value at each line of the grid
    up: list[str]
    points: list[tuple[str, list[float]]]
    centroids: list[list[float]]


def fits_on_paper(show: PlayerRun) -> bool:
    rows, columns = show.player_data.points.X.shape
    small = rows <= MOST_ROWS and columns <= MOST_COLUMNS and show.k <= MOST_CLUSTERS
    return small and bool(show.steps) and not show.player_data.prepared.encoder.has_blocks


def parts(show: PlayerRun) -> list[Part]:
    points, names = (
        show.player_data.points,
        show.player_data.names(np.arange(len(show.player_data.points))),
    )
    features = [feature.column for feature in show.player_data.prepared.encoder.numbers]
    centroids = [f"Centroid {cluster + 1}" for cluster in range(show.k)]

    def listed(labels: list[str], values: Floats) -> list[list[str]]:
        texts = ([figure(value, show.player_data.decimals) for value in line] for line in values)
        return [[label, *line] for label, line in zip(labels, texts, strict=True)]

    given_points = listed(names, points.X)
    found = [Part("The points", ["Point", *features], given_points, 1 + len(features))]
    for index, step in enumerate(show.steps):
        title, remark = narration.heading(show, index), narration.step_sentence(show, index)
        if step.phase == "assign":
            costs, lines = points.costs(step.centroids).T, []
            for row in step.visited or range(len(points)):
                cluster = str(step.labels[row] + 1)
                if len(nearest_of(costs[row])) > 1:
                    cluster += " (tie)"
                decimals = decimals_to_part(show, costs[row])
                distances = (figure(each, decimals) for each in points.distance(costs[row]))
                lines.append([show.player_data.point(row), *distances, cluster])
            heads = ["Point", *(f"To {i + 1}" for i in range(show.k)), "Cluster"]
            found.append(Part(title, heads, lines, 1, remark))
        else:
            given = 1 + len(features) if step.phase == "start" else 1
            found.append(
                Part(title, ["", *features], listed(centroids, step.centroids), given, remark)
            )
    return found


def _by_pass(show: PlayerRun) -> list[Part]:
    """MacQueen's tables end where a point changes cluster, which would give the answers away."""
    given, start, first, *_ = parts(show)
    heads = [*first.heads, "Centroids after it"]
    blanks = [""] * (len(heads) - 1)
    lines = [[show.player_data.point(row), *blanks] for row in range(len(given.lines))]
    passes = range(1, max(step.iteration for step in show.steps) + 1)
    return [given, start, *(Part(f"Pass {number}", heads, lines) for number in passes)]


def _example(show: PlayerRun) -> str:
    start = show.steps[0].centroids
    row = int((start[0] != show.player_data.points.X).sum(axis=1).argmax())  # Zeros show nothing.
    working = row_working(show, start, row)
    name = show.player_data.names(np.array([row]))[0]
    return f"For example, from {name} to centroid 1: {working.lines[0].text}."


def _plot(show: PlayerRun) -> Plot | None:
    """Squared paper with the points and the starting centroids, if there are two features."""
    X, start = show.player_data.points.X, show.steps[0].centroids
    if X.shape[1] != 2:
        return None
    both = np.vstack([X, start])
    rough = float(np.ptp(both, axis=0).max()) / 10 or 1.0
    step = next(s for s in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if s >= rough)
    low = np.ceil(both.min(axis=0) / step) - 1
    squares = (np.floor(both.max(axis=0) / step) + 1 - low).astype(int)
    across, up = (
        [figure((low[i] + n) * step, show.player_data.decimals) for n in range(squares[i] + 1)]
        for i in (0, 1)
    )
    places = (both / step - low).tolist()
    names = show.player_data.names(np.arange(len(X)))
    return Plot(across, up, [*zip(names, places[: len(X)], strict=True)], places[len(X) :])


def _stop_rule(show: PlayerRun) -> str:
    return {
        "no_change": "Stop when no point changes cluster.",
        "small_move": "Stop when the centroids barely move.",
        "max_iter": f"Stop after {count(show.setup.iterations, 'iteration')} at most.",
    }[show.setup.stop]


def rules_of(show: PlayerRun) -> str:
    """All that is needed to arrive at the key."""
    by_row, metric = show.method.update == "row", METRICS[show.player_data.points.metric]
    when = "after each point" if by_row else "once all points are assigned"
    rules = [
        f"Find {count(show.k, 'cluster')} by k-means, with {metric} distance. Give each point to "
        "its nearest centroid; a tie goes to the lowest number. Move each centroid to the "
        f"{show.middle} of its points {when}."
    ]
    if by_row and not show.final.sizes.all():
        rules.append("A centroid with no points stays where it is.")
    elif any(step.phase == "assign" and not (by_row or step.sizes.all()) for step in show.steps):
        rules.append(
            "If a centroid gets no points, it takes the point that lies farthest from its own "
            "centroid, before any of them move."
        )
    scaled = ["The values have been scaled already."] * show.player_data.is_scaled
    return " ".join([*rules, _stop_rule(show), *scaled])


def worksheets(runs: Sequence[PlayerRun], answers: bool, *, numbered: bool = False) -> bytes:
    """Those of a set are `numbered`, and set small enough for one to a page."""
    from kmeans_core.export.html import render

    sheets = [
        {
            "task": f"{rules_of(show)} {_example(show)}",
            "parts": parts(show) if answers or show.method.update == "pass" else _by_pass(show),
            "plot": _plot(show),
            "ending": narration.stop_sentence(show),
        }
        for show in runs
    ]
    title = "k-means by hand: answer key" if answers else "k-means by hand"
    return render("worksheet.html", title=title, sheets=sheets, answers=answers, numbered=numbered)
