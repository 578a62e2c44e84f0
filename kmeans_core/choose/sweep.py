"""`sweep`: fit a range of k, score each one, and suggest the best."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MAX_K
from kmeans_core.base.memo import once
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import Progress, report, watched_by
from kmeans_core.base.shared import Shared
from kmeans_core.base.wording import count
from kmeans_core.choose.clouds import Clouds
from kmeans_core.choose.elbow import bends, elbow
from kmeans_core.choose.evidence import Split, describe_splits, weigh
from kmeans_core.choose.silhouette import Silhouettes, silhouettes
from kmeans_core.choose.stability import stability
from kmeans_core.choose.verdict import Findings, Kind, Verdict, judge
from kmeans_core.engine.ladder import LADDER_TOP, Ladder, largest_first
from kmeans_core.engine.lloyd import Fit
from kmeans_core.engine.points import Metric, Points, as_points, as_weights

_Value = TypeVar("_Value")
_BATCH = 10
_FAINT = 0.1  # a silhouette that cuts through wide noise stay under
_SOME_PARTED = 0.15
_STEEPER = 1.35


@dataclass(frozen=True, eq=False)
class Sweep:
    """`measures` has a row for each k in `fits`; k = 1 has no silhouette."""

    fits: Mapping[int, Fit]
    silhouettes: Mapping[int, Silhouettes]
    measures: pd.DataFrame
    elbow_k: int | None
    verdict: Verdict
    notices: tuple[Notice, ...]
    _clouds: Clouds

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The measures and the gap statistic, which has no vote, and so waits until it is read."""
        gap, error = self._clouds.gap({k: fit.inertia for k, fit in self.fits.items()})
        return self.measures.assign(gap=gap, gap_error=error)

    @property
    def best_k(self) -> int:
        return self.verdict.k

    @property
    def has_clusters(self) -> bool:
        """True for separate groups only."""
        return self.verdict.kind == "groups"


class Study:
    """Everything measured on one set of points, each thing once and only when asked for.

    If the points were scaled to suit these very rows, `ceiling` gives the best verdict that
    other rows bear out at a k.
    """

    def __init__(
        self, points: Points, seed: int, ceiling: Callable[[int], Kind] = lambda _: "groups"
    ) -> None:
        self.points, self.seed, self.ceiling = points, seed, cache(ceiling)
        self.ladder, self.most_swept = Ladder(points, seed), LADDER_TOP
        self._by_labels: dict[Hashable, Any] = {}
        self._stability: dict[int, Floats] = {}
        self._sweep: Shared[Sweep] = Shared()

    def fit(self, k: int) -> Fit:
        return self.ladder.fit(k)

    @property
    def has_swept(self) -> bool:
        return self._sweep.is_done

    def numbering_of(self, labels: Ints, k: int) -> Ints | None:
        """The number in `labels` of each cluster of our fit; None if the clusters differ."""
        if self.points.distinct(k) < k:
            return None
        ours, theirs = self.fit(k).labels, np.zeros(k, np.int32)
        theirs[ours] = labels
        return theirs if len(set(theirs)) == k and (theirs[ours] == labels).all() else None

    def silhouettes_of(self, labels: Ints, k: int) -> Silhouettes:
        """The sweep's own numbers if it has scored these clusters; it is never run for this."""
        swept = self.has_swept and k in self.sweep.silhouettes

        def compute() -> Silhouettes:
            if swept and (numbers := self.numbering_of(labels, k)) is not None:
                scored = self.sweep.silhouettes[k]
                return replace(scored, labels=numbers[scored.labels])
            return silhouettes(self.points, [labels], self.seed)[0]

        return self._about(labels, ("silhouettes", swept), compute)

    def stability_of(self, labels: Ints, centroids: Floats) -> Floats:
        """As `stability`, for clusters under any numbering. No k is fitted for this."""

        def compute() -> Floats:
            # Resamples are drawn cluster by cluster, so number the clusters as our fits are.
            ordered, own = largest_first(self.points, centroids, labels)
            numbers = np.zeros(len(centroids), np.intp)
            numbers[labels] = own
            if len(ordered) in self._stability and (self.fit(len(ordered)).labels == own).all():
                return self._stability[len(ordered)][numbers]
            fit = Fit(ordered, own, 0.0, 0, "no_change")
            return stability(self.points, fit, self.seed)[numbers]

        return self._about(labels, "stability", compute)

    def _about(self, labels: Ints, what: Hashable, compute: Callable[[], _Value]) -> _Value:
        needs = what, sha256(labels.astype(np.uint8).tobytes()).digest()
        return once(self._by_labels, needs, compute)

    def stability(self, k: int) -> Floats:
        if k not in self._stability:
            self._stability[k] = stability(self.points, self.fit(k), self.seed)
        return self._stability[k]

    @property
    def sweep(self) -> Sweep:
        return self._sweep.get(self._sweep_widely)

    def _sweep_widely(self) -> Sweep:
        """Ten ks at a time, for as long as the answer may lie further on."""
        self.points.check_k(2)
        most = self.points.distinct(self.most_swept)
        most = min(most, max(len(self.points) - 1, 2))  # One row per cluster says nothing.
        tally = _Tally(self)
        for top in range(_BATCH, LADDER_TOP + 1, _BATCH):
            tally.add(range(top - _BATCH + 1, min(top, most) + 1))
            if top >= most or not tally.may_lie_beyond():
                break
        return tally.conclude()

    def sweep_over(self, ks: Iterable[int]) -> Sweep:
        self.points.check_k(2)
        wanted = sorted(set(ks))
        most = self.points.distinct(MAX_K)
        possible = [k for k in wanted if k <= most or k > MAX_K]
        if not wanted or wanted[-1] < 2:
            raise InputError("A sweep needs at least one k of 2 or more.")
        for k in possible if possible and possible[-1] > 1 else wanted:
            self.points.check_k(k)
        tally = _Tally(self)
        tally.add(possible)
        return tally.conclude()


class _Tally:
    """The scores of a sweep in the making."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.fits: dict[int, Fit] = {}
        self.silhouettes: dict[int, Silhouettes] = {}
        self.splits: dict[int, Split] = {}
        self.clouds = Clouds(study.points, study.seed)

    def add(self, ks: Sequence[int]) -> None:
        study = self.study
        for done, k in enumerate(ks):
            report(0.6 * done / len(ks), f"Finding the best {count(max(k, 2), 'cluster')}")
            fit = study.fit(k)
            if self.fits:
                fit = study.ladder.no_worse_than(self.fits[max(self.fits)], fit)
            self.fits[int(k)] = fit
        report(0.6, "Measuring silhouettes")
        new = {int(k): self.fits[k] for k in ks if k > 1}
        scored = silhouettes(study.points, [fit.labels for fit in new.values()], study.seed)
        self.silhouettes.update(zip(new, scored, strict=True))
        self.splits |= describe_splits(study.points, new, study.seed)
        faint = [k for k in new if self.splits[k].parted and self.silhouettes[k].mean < _FAINT]
        for k in self.clouds.cut_as_tightly(faint):
            self.splits[k] = replace(self.splits[k], parted=0)

    @property
    def inertia(self) -> dict[int, float]:
        return {k: fit.inertia for k, fit in self.fits.items()}

    @property
    def silhouette(self) -> dict[int, float]:
        return {k: scores.mean for k, scores in self.silhouettes.items()}

    @property
    def curve(self) -> dict[int, float]:
        """Inertia from k = 1, so that k = 2 can be an elbow even where 1 was not asked for."""
        return {1: self.study.fit(1).inertia} | self.inertia if 2 in self.fits else self.inertia

    @property
    def calinski_harabasz(self) -> dict[int, float]:
        """Spread between clusters over spread within them, each per degree of freedom."""
        total, rows = self.study.fit(1).inertia, len(self.study.points)
        return {
            k: (total - within) / (k - 1) / max(within, total * 1e-15) * (rows - k)
            for k, within in self.inertia.items()
            if k > 1
        }

    def may_lie_beyond(self) -> bool:
        """Whether clusters still come apart cleanly, or still get better, at the top."""
        top = max(self.fits)
        last = [self.splits[k] for k in range(top - 2, top + 1)]
        if any(split.clear for split in last):
            return True
        early, late = self.clouds.falls(top)
        if late > _STEEPER * early + 0.2:  # as on a grid, whose groups part only all at once
            return True
        index, silhouette = self.calinski_harabasz, self.silhouette
        rising = max(index, key=index.__getitem__) >= top - 1
        rising |= max(silhouette, key=silhouette.__getitem__) >= top - 1
        rising |= index[top] > index[top - 1] > index[top - 2]
        return rising and max(split.parted for split in last) >= _SOME_PARTED

    def conclude(self) -> Sweep:
        study, inertia, silhouette = self.study, self.inertia, self.silhouette
        report(0.8, "Weighing the evidence")
        clouds, top = self.clouds, max(self.fits)
        bend, index = bends(self.curve), self.calinski_harabasz
        findings = Findings(
            weigh(self.splits, bend, [index, silhouette]),
            self.splits,
            bend,
            silhouette,
            elbow(self.curve),
            study.stability,
            cache(lambda: clouds.explain_away(lambda k: study.fit(k).inertia)),
            top == LADDER_TOP and clouds.falls(top)[1] > _STEEPER * 2,
            study.ceiling,
        )
        scores = pd.DataFrame(
            {"inertia": inertia, "silhouette": silhouette, "calinski_harabasz": index}, dtype=float
        ).rename_axis("k")
        verdict, notices = judge(findings), self._notices()
        return Sweep(
            self.fits,
            self.silhouettes,
            scores.sort_index(),
            findings.elbow,
            verdict,
            notices,
            clouds,
        )

    def _notices(self) -> tuple[Notice, ...]:
        scored = self.silhouettes[max(self.silhouettes)]
        if not scored.sampled:
            return ()
        text = (
            f"Silhouettes come from {len(scored.rows):,} of the {len(self.study.points):,} rows, "
            "sampled within each cluster and weighted by its true size."
        )
        return (Notice("silhouette_sample", text),)


def sweep(
    X: ArrayLike,
    ks: Iterable[int] | None = None,
    *,
    metric: Metric = "euclidean",
    sample_weight: ArrayLike | None = None,
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> Sweep:
    """Fit and score each k. With `ks=None` the range starts at 1..10 and widens up to 40.

    Args:
        X: (rows, features), already scaled.
        ks: The numbers of clusters to try.
        metric: "euclidean", "manhattan" or "cosine".
        sample_weight: A weight above zero for each row.
        random_state: The seed; None for a fresh one.
        progress: Called with a fraction and a text; raise from it to cancel.

    Example:
        >>> sweep([[0], [1], [10], [11]], [2]).fits[2].inertia
        1.0
    """
    if ks is not None and not isinstance(ks, Iterable):
        raise InputError("Give ks as a range or a list, such as range(2, 9).")
    points = as_points(X, metric)
    if (weights := as_weights(sample_weight, len(points))) is not None:
        if not weights.all():
            raise InputError("A sweep needs weights above zero. Leave the other rows out.")
        points = points.weighted(weights)
    seed = int(np.random.default_rng().integers(2**31)) if random_state is None else random_state
    study = Study(points, seed)
    with watched_by(progress):
        return study.sweep if ks is None else study.sweep_over(ks)
