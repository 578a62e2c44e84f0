"""A set for the class: numbered variants of one exercise, all equally hard."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from string import ascii_uppercase
from typing import Literal

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import pulse
from kmeans_core.engine.lloyd import StopRule
from kmeans_core.engine.points import as_points
from kmeans_core.engine.trace import Method, record
from kmeans_core.figures.canvas import Bundle
from kmeans_core.teach.practice import practice_of, run_of
from kmeans_core.teach.setup import Setup
from kmeans_core.teach.standalone import practice_file
from kmeans_core.teach.worksheet import worksheets

MOST_VARIANTS = 100
POINTS, CLUSTERS, ITERATIONS = range(7, 13), range(2, 4), range(2, 5)

_SIDE = 10  # Coordinates go from 1 to this.
_CLEAR_LEAD = 0.1  # of the nearest centroid, so that no sensible rounding changes an answer


@dataclass(frozen=True)
class ClassSet:
    variants: int = 30
    points: int = 8
    k: int = 2
    iterations: int = 3  # counting the last, in which no point changes cluster
    metric: Literal["euclidean", "manhattan"] = "euclidean"
    seed: int = 1

    def __post_init__(self) -> None:
        sizes = self.points in POINTS and self.k in CLUSTERS and self.iterations in ITERATIONS
        if not (sizes and 1 <= self.variants <= MOST_VARIANTS):
            raise InputError(
                f"A set has up to {MOST_VARIANTS} variants, of 7 to 12 points, 2 or 3 clusters, "
                "and 2 to 4 iterations."
            )

    def exercises(self) -> list[Setup]:
        """A larger set begins with the variants of a smaller one."""
        return [*islice(self._drawn(), self.variants)]

    def _drawn(self) -> Iterator[Setup]:
        rng, seen = np.random.default_rng(self.seed), set()
        while True:
            cells = rng.choice(_SIDE**2, self.points, replace=False)
            X = np.column_stack(np.divmod(cells, _SIDE)) + 1.0
            start = X[np.sort(rng.choice(self.points, self.k, replace=False))]
            if frozenset(cells) not in seen and self._is_fair(X, start):
                seen.add(frozenset(cells))
                points, placed = (tuple(map(tuple, each.tolist())) for each in (X, start))
                names = tuple(ascii_uppercase[: self.points])
                yield Setup(
                    "typed",
                    points=points,
                    names=names,
                    k=self.k,
                    start="hand",
                    placed=placed,
                    metric=self.metric,
                    medians=False,
                )
            pulse()

    def _is_fair(self, X: Floats, start: Floats) -> bool:
        points = as_points(X, self.metric)
        run = record(points, start, Method(stop=StopRule(self.iterations, None)))
        if run.stop_reason != "no_change" or run.steps[-1].iteration != self.iterations:
            return False
        for step in run.steps[1::2]:
            nearest, second = np.sort(points.distance(points.costs(step.centroids)), axis=0)[:2]
            if (second - nearest).min() < _CLEAR_LEAD or not step.sizes.all():
                return False
        return bool(run.steps[-1].sizes.min() > 1)

    def to_zip(self, practice_page: Bundle) -> bytes:
        runs = [*map(run_of, self.exercises())]
        files = {
            "for students/worksheets.html": worksheets(runs, answers=False, numbered=True),
            "for the teacher/answer keys.html": worksheets(runs, answers=True, numbered=True),
        }
        for number, run in enumerate(runs, 1):
            title = f"k-means practice, variant {number}"
            page = practice_file(practice_of(run), practice_page, title)
            files[f"for students/practice {number:03}.html"] = page
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for name, data in files.items():  # With no date, the same set is the same bytes.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return out.getvalue()
