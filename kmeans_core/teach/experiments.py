"""What each lesson finds. Every claim is worded from the numbers of what the learner chose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, standardized
from kmeans_core.base.wording import count, number, percent
from kmeans_core.choose.silhouette import Silhouettes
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
from kmeans_core.teach.shapes import Shape, generate
from kmeans_core.teach.typed import parse_points

YES, NO = "Yes", "No"
AT_THE_TRUTH, AT_THE_TOP = "At the true number of groups", "At 10"
NO_HARM, PULLS, TAKES = "Move no centroid", "Pull a centroid", "Get a centroid of its own"
STARTS = 50  # of each kind
NEARLY_ALL = 0.9

_POINTS, _ = parse_points("(1,2)(2,1)(2,3)(3,2) (7,1)(8,2)(9,1)(8,4) (4,7)(5,9)(6,8)(5,6)")
DOZEN = Setup("typed", points=_POINTS, k=3, start="hand", placed=((1, 5), (4, 1), (2, 9)))
UNITS = {"dollars": 1, "thousands": 1e3, "millions": 1e6}


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    places: Floats
    labels: Ints | None = None  # None before any clustering
    centroids: Floats | None = None
    axes: tuple[str, str] = ("x", "y")
    ringed: int | None = None  # a row
    links: tuple[tuple[str, Ints], ...] = ()  # from that row: what each bundle shows, and its rows


@dataclass(frozen=True, eq=False)
class Outcome:
    answer: str
    truth: str  # the right prediction
    pictures: tuple[Picture, ...]

    @property
    def before(self) -> Picture:
        """What there is to predict from."""
        last = self.pictures[-1]
        return Picture("The rows", last.places, axes=last.axes, ringed=last.ringed)


def _yes_if(condition: bool) -> str:
    return YES if condition else NO


def _best(X: Floats, k: int, metric: Metric = "euclidean") -> Fit:
    return Ladder(as_points(X, metric), 0).fit(k)


def _picture(title: str, X: Floats, fit: Fit) -> Picture:
    return Picture(title, X, fit.labels, fit.centroids)


def _recovered(truth: Ints, labels: Ints) -> float:
    """The share of rows that are with their true group."""
    _, moved = flows(truth, labels, (truth.max() + 2, labels.max() + 2))
    return 1 - len(moved) / len(truth)


def how_it_works(show: PlayerRun | None) -> Outcome | None:
    if not show or not show.steps:
        return None
    steps = show.steps[max(show.dragged, default=0) :]  # A drag can raise the inertia.
    moves = sum((a.centroids != b.centroids).any() for a, b in pairwise(steps))
    first, last = number(steps[1].inertia), number(show.final.inertia)
    change = f"stays at {last}" if first == last else f"goes from {first} to {last}"
    answer = (
        f"From this start, the centroids move {count(moves, 'time')}, and inertia {change}. "
        "Neither step can raise it: a row only leaves for a nearer centroid, and the mean is the "
        f"place with the least squared distance to its rows. So the run must end. "
        f"{narration.comparison(show)}"
    )
    return Outcome(answer, NO, ())


@dataclass(frozen=True, eq=False)
class Starts(Outcome):
    inertia: dict[str, Floats]
    best: float


def starts_matter(groups: int, draw: int) -> Starts:
    X, _ = generate("blobs", 50 * groups, groups, 0.32, 1)
    points, rng, best = as_points(X), np.random.default_rng(draw), _best(X, groups)
    ways: dict[str, Callable[[], Floats]] = {
        "Random rows": lambda: random_rows(points, groups, rng),
        "k-means++": lambda: plus_plus(points, groups, rng, trials=1),
    }
    fits = {
        name: [settle(points, start(), StopRule(tol=None)).result()[0] for _ in range(STARTS)]
        for name, start in ways.items()
    }
    inertia = {name: np.array([fit.inertia for fit in runs]) for name, runs in fits.items()}
    plain, clever = (int((values < 1.001 * best.inertia).sum()) for values in inertia.values())
    worst = max(fits["Random rows"], key=lambda fit: fit.inertia)
    answer = (
        f"Of {STARTS} starts each, random rows reached the best result {count(plain, 'time')} and "
        f"k-means++ {count(clever, 'time')}. "
    )
    pictures = [_picture("The best result", X, best)]
    if plain == STARTS:
        answer += "With groups as few and clear as these, no random start got stuck. Add some."
    else:
        advice = "spread the centroids out, and " * (clever > plain)
        answer += (
            f"The worst random start ended with {number(worst.inertia / best.inertia)} times the "
            f"best inertia. k-means only goes downhill from where it starts, so {advice}try more "
            "than once."
        )
        pictures.insert(0, _picture("The worst random start", X, worst))
    return Starts(answer, _yes_if(plain == STARTS), tuple(pictures), inertia, best.inertia)


def scale_matters(unit: str) -> Outcome:
    rng, truth = np.random.default_rng(2), np.repeat(np.arange(4), 50)
    middles = np.array([[26, 44_000], [26, 92_000], [61, 44_000], [61, 92_000]])
    X = rng.normal(middles[truth], [4, 8_500]) / [1, UNITS[unit]]
    raw, scaled = _best(X, 4), _best(standardized(X), 4)
    axes, right = ("age", f"income ({unit})"), _recovered(truth, raw.labels)
    answer = (
        f"In {unit}, income makes up {percent(X[:, 1].var() / X.var(axis=0).sum())} of the "
        f"squared distance between people, and {percent(right)} of them end up with their true "
        "group. After scaling, age and income count the same, and "
        f"{percent(_recovered(truth, scaled.labels))} do, whatever the unit."
    )
    pictures = (
        Picture("Raw", X, raw.labels, None, axes),
        Picture("Scaled first", X, scaled.labels, None, axes),
    )
    return Outcome(answer, _yes_if(right >= NEARLY_ALL), pictures)


@dataclass(frozen=True, eq=False)
class Choosing(Outcome):
    sweep: Sweep
    k: int


@cache
def _swept(shape: Shape, rows: int, groups: int, spread: float, seed: int) -> tuple[Floats, Sweep]:
    X, _ = generate(shape, rows, groups, spread, seed)
    return X, Study(as_points(X), 0).sweep_over(range(1, 11))


def choosing_k(k: int, groups: int) -> Choosing:
    X, sweep = _swept("blobs", 60 * groups, groups, 0.55, 3)
    inertia, silhouette = sweep.measures["inertia"], sweep.measures["silhouette"]
    at_ten = f"At k = 10 it is {number(inertia[10])}, and with"
    answer = (
        f"At k = {k}, inertia is {number(inertia[k])}: {percent(1 - inertia[k] / inertia[k - 1])} "
        f"less than at k = {k - 1}. {at_ten if k < 10 else 'With'} "
        "a cluster for each row it would be 0, so inertia alone always says “more”. The silhouette "
        f"also asks how far the next cluster is: it is {silhouette[k]:.2f} here, and peaks at k = "
        f"{silhouette.idxmax()} ({silhouette.max():.2f}). The data has {groups} groups."
    )
    truth = AT_THE_TRUTH if inertia.idxmin() == groups else AT_THE_TOP
    return Choosing(
        answer, truth, (_picture(f"The best {k} clusters", X, sweep.fits[k]),), sweep, k
    )


def outliers_drag(distance: int, remedy: str) -> Outcome:
    middles, rng = np.repeat([[2.0, 5.0], [8.0, 5.0]], 12, axis=0), np.random.default_rng(1)
    clean = middles + rng.normal(0, 0.7, (24, 2))
    X = clean if remedy == "remove" else np.vstack([clean, [8 + distance, 5]])
    metric: Metric = "manhattan" if remedy == "medians" else "euclidean"
    fit = _best(X, 2 + (remedy == "raise_k"), metric)
    pictures = (_picture(f"The best {fit.k} clusters", X, fit),)
    if remedy == "remove":
        answer = (
            "With the outlier gone, each centroid is in the middle of its group. Removing a row is "
            "right if it is a mistake, and wrong if it is your best customer."
        )
        return Outcome(answer, NO_HARM, pictures)
    own = fit.labels[:-1] == fit.labels[-1]
    if not own.any():
        rest = (
            "and so pulls on no other" if fit.k == 3 else "and the two real groups share the other"
        )
        return Outcome(f"The outlier has a centroid to itself, {rest}.", TAKES, pictures)
    without = np.median(clean[own], axis=0) if remedy == "medians" else clean[own].mean(axis=0)
    shift = float(np.linalg.norm(fit.centroids[fit.labels[-1]] - without))
    effect = (
        f"The outlier's centroid lies {number(shift, 2)} from where its other rows would put it."
    )
    reason = {
        "nothing": "A mean follows every row, so the farther out one lies, the harder it pulls.",
        "raise_k": "It is not far enough out to get the spare centroid, which splits a real group.",
        "medians": "A median asks only which side a row is on, not how far out it is.",
    }[remedy]
    return Outcome(f"{effect} {reason}", PULLS if shift else NO_HARM, pictures)


def shapes_defeat(
    shape: Shape, spread: int, features: str = "xy", scaling: str = "none"
) -> Outcome:
    groups = 2 if shape == "rings" else 3
    X, truth = generate(shape, 450, groups, spread / 10, 2)
    fit = _best(X, groups)
    plain = _recovered(truth, fit.labels)
    if (features, scaling) == ("xy", "none"):
        why = {
            "overlapping": "Where groups overlap, a row's place cannot tell which it came from.",
            "stretched": "k-means expects round groups, so it cuts long ones across.",
            "rings": "The border between two centroids is straight, and no such line parts rings.",
        }[shape]
        if plain >= NEARLY_ALL:
            why = "At this spread, the groups lie far enough apart for it. Raise the spread."
        answer = f"k-means puts {percent(plain)} of rows with their true group. {why}"
        pictures = Picture("The true groups", X, truth), _picture("What k-means finds", X, fit)
        return Outcome(answer, _yes_if(plain >= NEARLY_ALL), pictures)
    if features == "polar":
        x, y = (X - X.mean(axis=0)).T
        seen = np.column_stack([np.arctan2(y, x) / (2 * np.pi), np.hypot(x, y)])
        title, axes = "In polar coordinates", ("angle (turns)", "distance from the middle")
        why = "The method is the same, and the features are better."
    else:
        seen = standardized(X) @ learn_scaling(standardized(X), groups, 0).mixing
        title, axes = "Under learned scaling", ("", "")
        why = "The distance is fitted to the groups' shape, so that they become round."
    again = _best(seen, groups)
    right = _recovered(truth, again.labels)
    if right <= plain:
        why = "At this spread, it does not help."
    answer = f"{title} it gets {percent(right)} right, against {percent(plain)} without. {why}"
    pictures = (
        Picture(title, seen, again.labels, again.centroids, axes),
        Picture("The same clusters, in x and y", X, again.labels),
    )
    return Outcome(answer, _yes_if(right >= NEARLY_ALL), pictures)


def from_nothing(k: int, draw: int) -> Outcome:
    (real_rows, real), (noise_rows, noise) = (
        _swept("blobs", 300, k, 0.45, 1),
        _swept("uniform", 300, 1, 0.45, draw),
    )
    fall = 1 - noise.fits[k].inertia / noise.fits[1].inertia
    answer = (
        f"The noise splits into {k} tidy clusters, and inertia falls by {percent(fall)}. Its "
        f"silhouette is {noise.silhouettes[k].mean:.2f}, against {real.silhouettes[k].mean:.2f} "
        "for real groups. k-means always answers, so ask whether there are gaps. The verdict is "
        f"“{noise.verdict.title}” for the noise, and “{real.verdict.title}” for the real groups."
    )
    if noise.verdict.kind != "none":
        answer += " So this draw of noise fools the check too, as one will now and then."
    pictures = (
        _picture(f"{k} real groups", real_rows, real.fits[k]),
        _picture("Uniform noise", noise_rows, noise.fits[k]),
    )
    return Outcome(answer, _yes_if(fall >= 1 / 3), pictures)


def picking_features(noise: int, groups: int) -> Outcome:
    rng, truth = np.random.default_rng(4), np.repeat(np.arange(groups), 60)
    X = np.column_stack([rng.normal(20 + 20 * truth, 2.5), rng.uniform(0, 100, (len(truth), 5))])
    alone, fit = (_best(standardized(X[:, : 1 + n]), groups) for n in (0, noise))
    right = _recovered(truth, fit.labels)
    at_best = percent(_recovered(truth, alone.labels))
    answer = f"By the score alone, {at_best} of rows are with their true group."
    if noise:
        answer += (
            f" With {count(noise, 'column')} of noise it is {percent(right)}. After scaling, each "
            f"column counts the same, so noise makes up {percent(noise / (noise + 1))} of the "
            "squared distance. Use only the columns that you want the clusters to differ in."
        )
    axes = "score", "noise" if noise else "noise (not used)"
    pictures = (
        Picture("The true groups", X[:, :2], truth, None, axes),
        Picture("What k-means finds", X[:, :2], fit.labels, None, axes),
    )
    return Outcome(answer, _yes_if(right >= NEARLY_ALL), pictures)


@dataclass(frozen=True, eq=False)
class Reading(Outcome):
    scored: Silhouettes
    row: int


def reading_silhouettes(row: int, k: int) -> Reading:
    X, _ = generate("blobs", 36, 3, 1.15, 6)
    study, row = Study(as_points(X), 0), row - 1
    labels, distances = study.fit(k).labels, np.linalg.norm(X - X[row], axis=1)
    members = [np.setdiff1d(np.flatnonzero(labels == cluster), row) for cluster in range(k)]
    own = members.pop(labels[row])
    other = min(members, key=lambda rows: distances[rows].mean())
    a, b = (round(float(distances[rows].mean()), 2) for rows in (own, other))
    scored = study.silhouettes_of(labels, k)
    value = round((b - a) / max(a, b), 2)
    where = "well inside its cluster" if value > 0.5 else "nearer its own cluster, but not by much"
    if value < 0.1:
        where = "on a border"
    answer = (
        f"For row {row + 1}, a is {a:.2f} and b is {b:.2f}, so its silhouette is ({b:.2f} − "
        f"{a:.2f}) ÷ {max(a, b):.2f} ≈ {value:.2f}: it lies {where}. The plot has such a bar for "
        f"every row, sorted within each cluster. Their mean is {scored.mean:.2f}."
    )
    links = (f"a = {a:.2f}, to its own cluster", own), (f"b = {b:.2f}, to the next", other)
    picture = Picture(f"Row {row + 1}'s distances", X, labels, ringed=row, links=links)
    return Reading(answer, _yes_if(value > 0.5), (picture,), scored, row)
