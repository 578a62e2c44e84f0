"""`PlayerRun`: the scenes of one run, from placing the centroids to the end, drags included."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
from kmeans_core.engine.lloyd import StopReason, StopRule
from kmeans_core.engine.starts import make_start, plus_plus_picks
from kmeans_core.engine.trace import Method, Step, record
from kmeans_core.teach.player_data import PlayerData
from kmeans_core.teach.setup import MOST_DRAGS, MOST_ITERATIONS, Drag, Place, Setup


@dataclass(frozen=True, eq=False)
class Pick:
    """A moment of k-means++: the centroids so far, and each row's chance of being next."""

    centroids: Floats
    chance: Floats  # of each drawn row
    row: int | None  # the row that was picked just before
    had: float  # the chance that it had


@dataclass(frozen=True, eq=False)
class PlayerRun:
    """`steps` is empty while centroids are still being placed by hand."""

    player_data: PlayerData
    setup: Setup
    k: int
    method: Method
    picks: tuple[Pick, ...]
    steps: tuple[Step, ...]
    stop_reason: StopReason | None
    dragged: dict[int, int]  # step -> the centroid that was dragged to begin it

    @property
    def final(self) -> Step:
        return self.steps[-1]

    @property
    def middle(self) -> str:
        return "median" if self.method.medians else "mean"

    @property
    def best_inertia(self) -> float:
        return min(self.player_data.study.fit(self.k).inertia, self.final.inertia)

    @property
    def excess(self) -> float:
        """How far this run ends above the best inertia found, as a share of that."""
        best = self.best_inertia
        return (
            0.0
            if self.final.inertia <= best * (1 + 1e-9) + 1e-20
            else self.final.inertia / (best or 1e-20) - 1
        )

    def placing(self, place: Place) -> Setup:
        """The set-up after a click that places the next centroid."""
        return replace(self.setup, placed=(*self.setup.placed, place)[: self.k])

    def dragging(self, frame: int, centroid: int, to: Place) -> Setup:
        """The set-up after a drag. What came after that frame is replaced."""
        setup, step = self.setup, frame - len(self.picks)
        earlier = tuple(drag for drag in setup.drags if drag.step < step)
        if step > 0 and len(earlier) < MOST_DRAGS and self.steps:
            return replace(setup, drags=(*earlier, Drag(step, centroid, to)))
        if self.steps:
            centroids = (self.steps[step] if step >= 0 else self.picks[frame]).centroids
            setup = replace(setup, start="hand", placed=tuple(map(tuple, centroids.tolist())))
        placed = (*setup.placed[:centroid], to, *setup.placed[centroid + 1 :])
        return replace(setup, placed=placed, drags=())


def method_of(setup: Setup, manhattan: bool) -> Method:
    limit = setup.iterations if setup.stop == "max_iter" else MOST_ITERATIONS
    stop = StopRule(limit, 1e-3 if setup.stop == "small_move" else None)
    return Method(manhattan and setup.medians, setup.update, stop)


def run_player(player_data: PlayerData, setup: Setup, k: int) -> PlayerRun:
    points, rng = player_data.points, np.random.default_rng(setup.seed)
    points.check_k(k)
    method, picks = method_of(setup, points.manhattan), []
    if any(
        len(place) != points.X.shape[1] for place in (*setup.placed, *(d.to for d in setup.drags))
    ):
        raise InputError("These centroids were placed for other features. Choose a new start.")
    if setup.start == "hand":
        if len(setup.placed) < k:
            return PlayerRun(player_data, setup, k, method, (), (), None, {})
        start = points.placed(np.array(setup.placed[:k], dtype=np.float64))
    elif setup.start == "k-means++":
        rows: list[int] = []
        had = 0.0
        for row, odds in islice(plus_plus_picks(points, rng, trials=1), k):
            chance = odds / odds.sum()
            picks.append(
                Pick(points.X[rows], chance[player_data.drawn], rows[-1] if rows else None, had)
            )
            rows.append(row)
            had = float(chance[row])
        start = points.X[rows]
    else:
        start = make_start(points, k, setup.start, rng)

    run = record(points, start, method)
    steps, dragged = run.steps, {}
    for drag in setup.drags:
        if drag.step >= len(steps) or drag.centroid >= k:
            break
        before = steps[drag.step]
        moved = before.centroids.copy()
        moved[drag.centroid] = drag.to
        run = record(points, points.placed(moved), method, before.labels)
        steps, dragged[drag.step + 1] = (*steps[: drag.step + 1], *run.steps), drag.centroid
    return PlayerRun(player_data, setup, k, method, tuple(picks), steps, run.stop_reason, dragged)


def renumbering(show: PlayerRun) -> str:
    """A result numbers its clusters by size, and a run by their start."""
    order = np.argsort(np.argsort(-show.final.sizes, kind="stable"))
    moves = [f"{old + 1} is now {new + 1}" for old, new in enumerate(order) if old != new]
    text = f" Here clusters are numbered and colored by size: the player's {listing(moves, 12)}."
    return "The run is kept." + text * bool(moves)
