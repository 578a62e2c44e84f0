"""What each lesson finds, computed from what the learner chose."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.wording import count, number, percent
from kmeans_core.choose.sweep import Study, Sweep
from kmeans_core.engine.ladder import Ladder
from kmeans_core.engine.learned_scaling import learn_scaling
from kmeans_core.engine.lloyd import Fit, StopRule, settle
from kmeans_core.engine.points import Metric, as_points
from kmeans_core.engine.starts import plus_plus, random_rows
from kmeans_core.explain.compare import flows
from kmeans_core.teach import narration
from kmeans_core.teach.run import PlayerRun
from kmeans_core.teach.setup import Setup
from kmeans_core.teach.shapes import generate
from kmeans_core.teach.typed import parse_points

Remedy = Literal["nothing", "remove", "raise_k", "medians"]
HardShape = Literal["overlapping", "stretched", "rings"]

_POINTS, _ = parse_points("(1,2)(2,1)(2,3)(3,2) (7,1)(8,2)(9,1)(8,4) (4,7)(5,9)(6,8)(5,6)")
DOZEN = Setup("typed", points=_POINTS, k=3, start="hand", placed=((1, 5), (4, 1), (2, 9)))
UNITS = {"dollars": 1, "thousands": 1e3, "millions": 1e6}


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    places: Floats
    labels: Ints
    centroids: Floats | None = None
    axes: tuple[str, str] = ("x", "y")


@dataclass(frozen=True, eq=False)
class Outcome:
    answer: str
    pictures: tuple[Picture, ...]


def _best(X: Floats, k: int, metric: Metric = "euclidean") -> Fit:
    return Ladder(as_points(X, metric), 0).fit(k)


def _picture(title: str, X: Floats, fit: Fit) -> Picture:
    return Picture(title, X, fit.labels, fit.centroids)


def _silhouette(study: Study, k: int) -> float:
    return study.silhouettes_of(study.fit(k).labels, k).mean


def _recovered(truth: Ints, labels: Ints) -> float:
    """The share of rows that are with their true group."""
    _, moved = flows(truth, labels, (truth.max() + 2, labels.max() + 2))
    return 1 - len(moved) / len(truth)


def how_it_works(show: PlayerRun | None) -> str:
    if not show or not show.steps:
        return "Place the centroids, and the answer will appear here."
    steps = show.steps[max(show.dragged, default=0) :]  # A drag can raise the inertia.
    moves = sum(step.phase == "move" for step in steps)
    return (
        f"From this start, the centroids move {count(moves, 'time')}, and inertia falls from "
        f"{number(steps[1].inertia)} to {number(show.final.inertia)}. Neither step can raise "
        f"it: a row only leaves for a nearer centroid, and the mean is the place with the least "
        f"squared distance to its rows. So the run must end. {narration.comparison(show)}"
    )


@dataclass(frozen=True, eq=False)
class Starts(Outcome):
    inertia: dict[str, Floats]
    best: float


def starts_matter(groups: int, starts: int, seed: int) -> Starts:
    X, _ = generate("blobs", 50 * groups, groups, 0.32, 1)
    points, rng, best = as_points(X), np.random.default_rng(seed), _best(X, groups)

    ways: dict[str, Callable[[], Floats]] = {
        "Random rows": lambda: random_rows(points, groups, rng),
        "k-means++": lambda: plus_plus(points, groups, rng, trials=1),
    }
    fits = {
        name: [settle(points, start(), StopRule(tol=None)).result()[0] for _ in range(starts)]
        for name, start in ways.items()
    }
    inertia = {name: np.array([fit.inertia for fit in runs]) for name, runs in fits.items()}
    plain, clever = (int((values < 1.001 * best.inertia).sum()) for values in inertia.values())
    worst = max(fits["Random rows"], key=lambda fit: fit.inertia)
    answer = (
        f"Of {starts} starts each, random rows reached the best result {count(plain, 'time')} and "
        f"k-means++ {count(clever, 'time')}. The worst random start ended with "
        f"{number(worst.inertia / best.inertia, 2)} times the best inertia. k-means only goes "
        "downhill from where it starts, so spread the centroids out, and try more than once."
    )
    pictures = _picture("The worst random start", X, worst), _picture("The best result", X, best)
    return Starts(answer, pictures, inertia, best.inertia)


def scale_matters(unit: str) -> Outcome:
    rng, truth = np.random.default_rng(2), np.repeat(np.arange(4), 50)
    middles = np.array([[26, 44_000], [26, 92_000], [61, 44_000], [61, 92_000]])
    X = rng.normal(middles[truth], [4, 8_500]) / [1, UNITS[unit]]
    raw, scaled = _best(X, 4), _best((X - X.mean(axis=0)) / X.std(axis=0), 4)
    axes = "age", f"income ({unit})"
    answer = (
        f"In {unit}, income makes up {percent(X[:, 1].var() / X.var(axis=0).sum())} of the "
        "distance "
        f"between people, and {percent(_recovered(truth, raw.labels))} of them end up with their "
        f"true group. After scaling, age and income count the same, and "
        f"{percent(_recovered(truth, scaled.labels))} do, whatever the unit."
    )
    pictures = (
        Picture("Raw", X, raw.labels, None, axes),
        Picture("Scaled first", X, scaled.labels, None, axes),
    )
    return Outcome(answer, pictures)


@dataclass(frozen=True, eq=False)
class Choosing(Outcome):
    sweep: Sweep


def choosing_k(groups: int, k: int) -> Choosing:
    X, _ = generate("blobs", 60 * groups, groups, 0.55, 3)
    sweep = Study(as_points(X), 0).sweep_over(range(1, 11))
    inertia, silhouette = sweep.scores["inertia"], sweep.scores["silhouette"]
    answer = (
        f"At k = {k}, inertia is {number(inertia[k])}: {percent(1 - inertia[k] / inertia[k - 1])} "
        f"less than at k = {k - 1}. At k = 10 it is {number(inertia[10])}, and with a cluster for "
        "each row it would be 0, so inertia alone always says “more”. The silhouette also asks "
        "how "
        f"far the next cluster is: it is {silhouette[k]:.2f} here, and peaks at k = "
        f"{silhouette.idxmax()} ({silhouette.max():.2f}). The data has {groups} groups."
    )
    return Choosing(answer, (_picture(f"The best {k} clusters", X, sweep.fits[k]),), sweep)


def outliers_drag(distance: float, remedy: Remedy) -> Outcome:
    truth = np.repeat([0, 1], 12)
    clean = np.array([[2.0, 5.0], [8.0, 5.0]])[truth] + np.random.default_rng(1).normal(
        0, 0.7, (24, 2)
    )
    X = clean if remedy == "remove" else np.vstack([clean, [8 + distance, 5]])
    metric: Metric = "manhattan" if remedy == "medians" else "euclidean"
    fit, undisturbed = _best(X, 2 + (remedy == "raise_k"), metric), _best(clean, 2, metric)
    right = np.bincount(fit.labels[12:24]).argmax()
    shift = float(
        np.linalg.norm(fit.centroids[right] - undisturbed.centroids[undisturbed.labels[-1]])
    )
    if right == np.bincount(fit.labels[:12]).argmax():
        effect = (
            "The outlier has taken a centroid for itself, and the two real groups share the other."
        )
    elif shift < 0.005:
        effect = "The right-hand centroid is just where it would be with no outlier."
    else:
        effect = (
            f"The right-hand centroid lies {number(shift, 2)} from where it would be with no "
            "outlier."
        )
    reason = {
        "nothing": (
            "A mean follows every row, and distances are squared, so one far row pulls hard."
        ),
        "remove": (
            "Removing a row is right if it is a mistake, and wrong if it is your best customer."
        ),
        "raise_k": "A spare centroid goes to a far enough outlier, which then pulls on no other.",
        "medians": "A median asks only which side a row is on, not how far out it is.",
    }[remedy]
    return Outcome(f"{effect} {reason}", (_picture(f"The best {fit.k} clusters", X, fit),))


def shapes_defeat(shape: HardShape, spread: float, remedy: bool) -> Outcome:
    groups = 2 if shape == "rings" else 3
    X, truth = generate(shape, 450, groups, spread, 2)
    fit = _best(X, groups)
    pictures = [Picture("The true groups", X, truth), _picture("What k-means finds", X, fit)]
    reason = {
        "overlapping": "Where groups overlap, a row's place cannot tell which one it came from.",
        "stretched": "k-means expects round groups, so it cuts long ones across.",
        "rings": (
            "The border between two centroids is a straight line, and no line parts two rings."
        ),
    }[shape]
    answer = (
        f"k-means puts {percent(_recovered(truth, fit.labels))} of rows with their true group. "
        f"{reason}"
    )
    if remedy and shape == "stretched":
        standardized = (X - X.mean(axis=0)) / X.std(axis=0)
        scaled = standardized @ learn_scaling(standardized, groups, 0).mixing
        again = _best(scaled, groups)
        pictures = [
            Picture("Under learned scaling", scaled, again.labels, again.centroids, ("", "")),
            Picture("The same clusters, in x and y", X, again.labels),
        ]
        answer = (
            f"Under learned scaling it gets {percent(_recovered(truth, again.labels))} right, "
            f"against {percent(_recovered(truth, fit.labels))} before: the distance is fitted to "
            "the groups' shape, so that they become round."
        )
    if remedy and shape == "rings":
        x, y = (X - X.mean(axis=0)).T
        turned = np.column_stack([np.arctan2(y, x) / (2 * np.pi), np.hypot(x, y)])
        again = _best(turned, groups)
        axes = "angle (turns)", "distance from the middle"
        pictures = [
            Picture("In polar coordinates", turned, again.labels, again.centroids, axes),
            Picture("The same clusters, in x and y", X, again.labels),
        ]
        answer = (
            f"In polar coordinates it gets {percent(_recovered(truth, again.labels))} right, "
            f"against {percent(_recovered(truth, fit.labels))} in x and y: the method is the "
            "same, and the features are better."
        )
    return Outcome(answer, tuple(pictures))


def from_nothing(k: int, seed: int) -> Outcome:
    noise, real = (
        Study(as_points(generate(shape, 300, k, 0.45, seed)[0]), 0)
        for shape in ("uniform", "blobs")
    )
    answer = (
        f"The noise splits into {k} tidy clusters, and inertia falls by "
        f"{percent(1 - noise.fit(k).inertia / noise.fit(1).inertia)}. Its silhouette is "
        f"{_silhouette(noise, k):.2f}, against {_silhouette(real, k):.2f} for real groups. "
        "k-means always answers, so ask whether there are gaps. Choose k would say "
        f"“{noise.sweep.verdict.title}” on the left, and “{real.sweep.verdict.title}” on the right."
    )
    pictures = (
        _picture(title, study.points.X, study.fit(k))
        for title, study in (("Uniform noise", noise), (f"{k} real groups", real))
    )
    return Outcome(answer, tuple(pictures))
