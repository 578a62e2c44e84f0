import io
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from kmeans_core import InputError, Recipe
from kmeans_core.explain.clusters import study_of
from kmeans_core.features.prepared import prepare
from kmeans_core.tables.read import as_table
from kmeans_core.teach import class_set
from kmeans_core.teach.class_set import ClassSet
from kmeans_core.teach.player_data import player_data_of
from kmeans_core.teach.practice import as_on_paper, practice_of, run_of
from kmeans_core.teach.run import run_player
from kmeans_core.teach.setup import Setup
from kmeans_core.teach.worksheet import parts
from pages.shared.canvas.component import bundle
from pages.shared.player.player_state import WEB

BOOK = Setup(
    "typed", points=((1, 1), (2, 1), (4, 3), (5, 4)), start="hand", placed=((1, 1), (2, 1))
)


def by_hand(setup):
    """Each iteration's distances, by plain NumPy."""
    X, centroids, found = np.array(setup.points), np.array(setup.placed), []
    while len(found) < 2 or (found[-1].argmin(axis=1) != found[-2].argmin(axis=1)).any():
        found.append(
            cdist(X, centroids, "cityblock" if setup.metric == "manhattan" else "euclidean")
        )
        centroids = np.array(
            [X[found[-1].argmin(axis=1) == c].mean(axis=0) for c in range(setup.k)]
        )
    return found


@pytest.mark.parametrize(
    ("points", "k", "iterations", "metric"),
    [*product((7, 12), class_set.CLUSTERS, class_set.ITERATIONS, ("euclidean", "manhattan"))],
)
def test_all_variants_differ_and_are_equally_hard(points, k, iterations, metric):
    exercises = ClassSet(3, points, k, iterations, metric).exercises()
    assert len({each.points for each in exercises}) == 3
    for each in exercises:
        assert {*np.ravel(each.points)} <= {*range(1, 11)}
        distances = by_hand(each)
        assert len(distances) == iterations == run_of(each).final.iteration
        for own in distances:
            assert np.diff(np.sort(own))[:, 0].min() > 0.05
            assert len({*own.argmin(axis=1)}) == k


def test_the_same_settings_give_the_same_zip_with_the_keys_apart():
    page, chosen = bundle(WEB, "practice"), ClassSet(3)
    data = chosen.to_zip(page)
    assert data == chosen.to_zip(page) != replace(chosen, seed=2).to_zip(page)
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert sorted(archive.namelist()) == [
        *(f"for students/practice 00{n}.html" for n in (1, 2, 3)),
        "for students/worksheets.html",
        "for the teacher/answer keys.html",
    ]
    assert b"Stopped" not in archive.read("for students/worksheets.html")
    assert archive.read("for the teacher/answer keys.html").count(b"Stopped") == 3
    with pytest.raises(InputError, match="up to 100"):
        ClassSet(101)


def test_the_tasks_are_the_textbooks_steps_with_the_usual_slips():
    tasks = practice_of(run_of(BOOK)).tasks
    assert [task.kind for task in tasks] == ["assign", *["move", "assign", "stop"] * 2]
    answers = [[question.answer for question in task.questions] for task in tasks]
    assert answers[0] == [[0], [1], [1], [1]]
    assert np.array(answers[1]) == pytest.approx(np.array([[1, 1], [11 / 3, 8 / 3]]))
    assert (answers[2], answers[3], answers[6]) == ([[0], [0], [1], [1]], [[1]], [[0]])

    def slip(question, values):
        return next(each.text for each in question.slips if each.values == values)

    assert "That is the sum" in slip(tasks[1].questions[1], [11, 8])
    assert "where the centroid was" in slip(tasks[1].questions[1], [2, 1])
    assert "old centroids" in slip(tasks[2].questions[1], [1])
    corner = replace(BOOK, points=((0, 0), (3, 3), (0, 5)), placed=((3, 3), (0, 5)))
    assert "Manhattan" in slip(practice_of(run_of(corner)).tasks[0].questions[0], [1])


def test_the_key_of_a_scaled_table_follows_from_its_printed_values():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"height": rng.integers(150, 190, 9), "weight": rng.integers(50, 90, 9)})
    prepared = prepare(as_table(frame), Recipe(["height", "weight"]))
    show = run_player(player_data_of(prepared, study_of(prepared), None), Setup(), 2)
    given, start, first, *_ = parts(as_on_paper(show))
    assert given.heads[1:] == ["height (scaled)", "weight (scaled)"]
    points, centroids = (np.array([line[1:] for line in p.lines], float) for p in (given, start))
    key = np.array([line[1:3] for line in first.lines], float)
    assert np.abs(key - np.linalg.norm(points[:, None] - centroids, axis=2)).max() <= 0.005
