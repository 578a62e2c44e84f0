"""A run or an exercise as one HTML file that plays with no server."""

import base64
import gzip
from dataclasses import replace

import msgspec
import numpy as np

from kmeans_core.base.progress import pulse
from kmeans_core.export.html import render
from kmeans_core.figures.canvas import Bundle
from kmeans_core.teach.arithmetic import Working
from kmeans_core.teach.movie import make_movie, working
from kmeans_core.teach.practice import Practice
from kmeans_core.teach.run import PlayerRun

_MOST_LINES = 16_000  # of arithmetic, over all rows, centroids and steps


def run_file(show: PlayerRun, player: Bundle) -> bytes:
    movie = make_movie(show)
    # Steps that have the same centroids share their rows' arithmetic.
    places = [str(frame.centroids) for frame in movie.frames]
    firsts = [*map(places.index, places)]
    rows, most = len(movie.names), max(_MOST_LINES // (len({*firsts}) * show.k), 1)
    chosen, note = range(rows), movie.note
    if rows > most:
        chosen = np.random.default_rng(0).choice(rows, most, replace=False).tolist()
        note += f" This file has the arithmetic of {most:,} rows; R goes through them."

    def sums(frame: int, kind: str, indexes: range) -> dict[int, Working | None]:
        pulse()
        return {index: working(show, frame, kind, index) for index in indexes}

    workings = {
        "rows": {frame: sums(frame, "row", chosen) for frame in sorted({*firsts})},
        "firsts": firsts,
        "worked": sorted(chosen),
        "centroids": [sums(frame, "centroid", range(show.k)) for frame in range(len(places))],
    }
    movie = replace(movie, click="inspect", note=note.strip())
    return _file(
        "k-means, step by step",
        player,
        {"movie": movie, "movie_id": movie.id, "workings": workings},
    )


def practice_file(practice: Practice, page: Bundle, title: str = "k-means practice") -> bytes:
    return _file(title, page, practice)


def _file(title: str, bundle: Bundle, data: object) -> bytes:
    packed = base64.b64encode(gzip.compress(msgspec.json.encode(data), mtime=0)).decode()
    return render("standalone.html", title=title, bundle=bundle, packed=packed)
