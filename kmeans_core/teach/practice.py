"""`Practice`: a small run as tasks for a student, with every answer and usual slip worked out."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import count, listing
from kmeans_core.engine.trace import Step
from kmeans_core.teach import narration, worksheet
from kmeans_core.teach.arithmetic import Working, centroid_working, nearest_of, row_working
from kmeans_core.teach.decimals import place, printed
from kmeans_core.teach.movie import Movie, make_movie
from kmeans_core.teach.player_data import own_player_data
from kmeans_core.teach.run import PlayerRun, run_player
from kmeans_core.teach.setup import Setup


@dataclass(frozen=True)
class Slip:
    """A wrong answer that students often give, and what to tell them."""

    values: list[float]
    text: str


@dataclass(frozen=True)
class Question:
    label: str
    answer: list[float]  # the place of the right option, or a centroid's values
    working: Working
    slips: list[Slip]


@dataclass(frozen=True)
class Task:
    kind: Literal["assign", "move", "stop"]
    heading: str
    prompt: str
    frame: int  # of the movie, once the task is done
    options: list[str]  # to pick from; for a move, the columns to type
    questions: list[Question]


@dataclass(frozen=True)
class Practice:
    movie: Movie
    rules: str
    decimals: int  # that a typed value is asked for
    tasks: list[Task]


def can_practice(show: PlayerRun) -> bool:
    is_plain = show.player_data.points.metric != "cosine" and show.k > 1
    return worksheet.fits_on_paper(show) and is_plain


def exercise_of(show: PlayerRun) -> Setup:
    """The run's points and start, as typed ones, for Lloyd's method until nothing changes."""
    player_data = show.player_data

    def as_printed(X: Floats) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(printed(v, player_data.decimals) for v in row) for row in X.tolist())

    names = player_data.names(np.arange(len(player_data.points)))
    scaled = " (scaled)" * player_data.is_scaled
    return Setup(
        "typed",
        columns=tuple(f"{f.column[:50]}{scaled}" for f in player_data.prepared.encoder.numbers),
        points=as_printed(player_data.points.X),
        names=tuple(name[:30] for name in names),
        k=show.k,
        start="hand",
        placed=as_printed(show.steps[0].centroids),
        metric=player_data.points.metric,
        medians=show.setup.medians,
    )


def run_of(exercise: Setup) -> PlayerRun:
    return run_player(own_player_data(exercise), exercise, len(exercise.placed))


def as_on_paper(show: PlayerRun) -> PlayerRun:
    """Scaled values are printed rounded, and a key must follow from what is printed."""
    if not show.player_data.is_scaled or show.player_data.points.metric == "cosine":
        return show
    kept = {name: getattr(show.setup, name) for name in ("update", "stop", "iterations")}
    return run_of(replace(exercise_of(show), **kept))


def practice_of(show: PlayerRun) -> Practice:
    """`show` is the run of an exercise."""
    tasks = []
    for index, step in enumerate(show.steps[1:], 1):
        if step.phase == "move":
            tasks.append(_move(show, index))
        else:
            tasks += [_assign(show, index), *[_stop(show, index)] * (index > 1)]
    movie = replace(make_movie(show, with_regions=False), id="", click="inspect", note="")
    return Practice(movie, worksheet.rules_of(show), max(show.player_data.decimals, 1), tasks)


def _assign(show: PlayerRun, index: int) -> Task:
    points, step, decimals = show.player_data.points, show.steps[index], show.player_data.decimals
    other, way = ("euclidean", "Euclidean") if points.manhattan else ("cityblock", "Manhattan")
    by_other_distance, costs = (
        cdist(points.X, step.centroids, other),
        points.costs(step.centroids).T,
    )
    earlier, questions = show.steps[max(index - 2, 0)].labels, []
    for row in range(len(points)):
        slips = [
            *(
                Slip([int(c)], "That one is as near, but it is a tie.")
                for c in nearest_of(costs[row])
            ),
            Slip(
                [int(earlier[row])],
                "That was right for the old centroids. Measure to the new ones.",
            ),
            Slip(
                [int(by_other_distance[row].argmin())],
                f"That is nearest by {way} distance, which is the wrong one here.",
            ),
        ]
        working = row_working(show, step.centroids, row)
        questions.append(
            Question(show.player_data.point(row), [int(step.labels[row])], working, slips)
        )
    prompt = f"Pick each point's nearest centroid. {_places(step, decimals)}"
    options = [str(cluster + 1) for cluster in range(show.k)]
    return Task("assign", narration.heading(show, index), prompt, index, options, questions)


def _places(step: Step, decimals: int) -> str:
    places = (place(own, decimals) for own in step.centroids)
    return f"Centroid {listing([f'{n} is at ({at})' for n, at in enumerate(places, 1)], 9)}."


def _move(show: PlayerRun, index: int) -> Task:
    X, step, questions = show.player_data.points.X, show.steps[index], []
    for cluster, (new, old) in enumerate(
        zip(step.centroids, show.steps[index - 1].centroids, strict=True)
    ):
        own = X[step.labels == cluster]
        size, points = len(own), count(len(own), "point")
        other, other_name = (
            (own.mean(0), "mean") if show.method.medians else (np.median(own, 0), "median")
        )
        slips = [
            (own.sum(axis=0), f"That is the sum. Divide it by the {points} in this cluster."),
            (old, "That is where the centroid was. Work out its new place from its points."),
            (new[::-1], "Those are the right values in the wrong order."),
            (
                (own.sum(axis=0) + old) / (size + 1),
                "The old centroid is not one of the points, so leave it out.",
            ),
            (
                own.sum(axis=0) / len(X),
                f"Divide by the {points} in this cluster, not by all {len(X)}.",
            ),
            (other, f"That is the {other_name}. Here centroids move to the {show.middle}."),
        ]
        working, told = (
            centroid_working(show, index, cluster),
            [Slip(v.tolist(), t) for v, t in slips],
        )
        names = listing(
            [show.player_data.point(int(row)) for row in np.flatnonzero(step.labels == cluster)], 30
        )
        questions.append(Question(f"Centroid {cluster + 1}: {names}", new.tolist(), working, told))
    decimals = count(max(show.player_data.decimals, 1), "decimal")
    prompt = (
        f"Type each centroid's new place, the {show.middle} of its points: to {decimals}, or as a "
        "fraction."
    )
    if len(step.changed):
        prompt += " An empty cluster has been given the farthest point."
    columns = [feature.column for feature in show.player_data.prepared.encoder.numbers]
    return Task("move", narration.heading(show, index), prompt, index, columns, questions)


def _stop(show: PlayerRun, index: int) -> Task:
    changed = listing(show.player_data.names(show.steps[index].changed), 8)
    why = f"{changed} changed cluster, so the centroids move again."
    if not changed:
        why = "No point changed cluster, so no centroid would move."
    question = Question("Does it stop here?", [int(bool(changed))], Working("Why", (), why), [])
    heading, prompt = f"After iteration {show.steps[index].iteration}", "Is the run over?"
    return Task("stop", heading, prompt, index, ["Stop", "Go on"], [question])
