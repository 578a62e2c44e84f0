"""A printable worksheet, and its answer key, for a run on a small table."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.arrays import Floats
from kmeans_core.notices import count
from kmeans_core.recipe import METRICS
from kmeans_core.teach import narration
from kmeans_core.teach.arithmetic import figure, nearest_of
from kmeans_core.teach.run import Show

MOST_ROWS, MOST_COLUMNS, MOST_CLUSTERS = 30, 4, 6


@dataclass(frozen=True)
class Part:
    """A table. On the worksheet, all but the first `given` cells of each line are empty."""

    title: str
    heads: list[str]
    lines: list[list[str]]
    given: int = 1
    remark: str = ""


def fits_on_paper(show: Show) -> bool:
    rows, columns = show.stage.points.X.shape
    small = rows <= MOST_ROWS and columns <= MOST_COLUMNS and show.k <= MOST_CLUSTERS
    return small and bool(show.steps) and not show.stage.prepared.encoder.categories


def parts(show: Show) -> list[Part]:
    points, names = show.stage.points, show.stage.names(np.arange(len(show.stage.points)))
    features = [feature.column for feature in show.stage.prepared.encoder.numbers]
    centroids = [f"Centroid {cluster + 1}" for cluster in range(show.k)]

    def listed(labels: list[str], values: Floats) -> list[list[str]]:
        return [[label, *map(figure, line)] for label, line in zip(labels, values, strict=True)]

    found = [Part("The points", ["Point", *features], listed(names, points.X), 1 + len(features))]
    for index, step in enumerate(show.steps):
        title, remark = narration.heading(show, index), narration.step_sentence(show, index)
        if step.phase == "assign":
            costs, labels = points.costs(step.centroids).T, step.labels
            lines = listed(names, points.distance(costs))
            for line, label, cost in zip(lines, labels, costs, strict=True):
                line.append(f"{label + 1} (tie)" if len(nearest_of(cost)) > 1 else str(label + 1))
            heads = ["Point", *(f"Distance to {i + 1}" for i in range(show.k)), "Cluster"]
            found.append(
                Part(title, heads, [lines[i] for i in step.visited or range(len(lines))], 1, remark)
            )
        else:
            given = 1 + len(features) if step.phase == "start" else 1
            found.append(
                Part(title, ["", *features], listed(centroids, step.centroids), given, remark)
            )
    return found


def _by_pass(show: Show) -> list[Part]:
    """MacQueen's tables end where a point changes cluster, which would give the answers away."""
    given, start, first, *_ = parts(show)
    heads = [*first.heads, "Centroids after it"]
    lines = [[name, *[""] * (len(heads) - 1)] for name, *_ in given.lines]
    passes = range(1, max(step.iteration for step in show.steps) + 1)
    return [given, start, *(Part(f"Pass {number}", heads, lines) for number in passes)]


def _stop_rule(show: Show) -> str:
    return {
        "no_change": "Stop when no point changes cluster.",
        "small_move": "Stop when the centroids barely move.",
        "max_iter": f"Stop after {count(show.setup.iterations, 'iteration')} at most.",
    }[show.setup.stop]


def worksheet(show: Show, answers: bool) -> bytes:
    from kmeans_core.export.html import render

    when = "after each point" if show.method.update == "row" else "once all points are assigned"
    task = (
        f"Find {count(show.k, 'cluster')} by k-means, with {METRICS[show.stage.points.metric]} "
        f"distance. Give each point to its nearest centroid; a tie goes to the lowest number. Move "
        f"each centroid to the {show.middle} of its points {when}."
        f" {_stop_rule(show)}"
    )
    if show.stage.is_scaled:
        task += " The values have been scaled already."
    title = "k-means by hand: answer key" if answers else "k-means by hand"
    tables = parts(show) if answers or show.method.update == "pass" else _by_pass(show)
    ending = narration.stop_sentence(show)
    return render(
        "worksheet.html", title=title, task=task, parts=tables, answers=answers, ending=ending
    )
