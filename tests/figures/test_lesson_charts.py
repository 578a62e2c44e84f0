import numpy as np
import pandas as pd
from figures.reading import cluster_colors, labels_at
from made_up import groups
from numpy.testing import assert_allclose

from kmeans_core.teach import charts
from kmeans_core.teach.experiments import Picture, Starts

POINTS, LABELS = groups(3, rows=10)


def test_a_picture_draws_each_row_in_its_cluster_and_each_centroid_in_its_place():
    means = pd.DataFrame(POINTS).groupby(LABELS).mean().to_numpy()
    chart = charts.picture(Picture("Three groups", POINTS, LABELS, means))
    *clouds, centroids = chart.figure.data
    assert [cloud.name for cloud in clouds] == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert [cloud.marker.color for cloud in clouds] == cluster_colors(3)
    for cluster, cloud in enumerate(clouds):
        assert_allclose(np.column_stack([cloud.x, cloud.y]), POINTS[cluster == LABELS])
    assert_allclose(np.column_stack([centroids.x, centroids.y]), means)
    assert chart.figure.layout.yaxis.scaleanchor == "x"
    assert chart.title == "Three groups"


def test_axes_in_different_units_have_their_own_names_and_scales():
    figure = charts.picture(Picture("Raw", POINTS, LABELS, None, ("age", "income"))).figure
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("age", "income")
    assert figure.layout.yaxis.scaleanchor is None
    assert len(figure.data) == 3


def test_each_run_is_a_dot_at_its_inertia_beside_the_name_of_its_start():
    rng = np.random.default_rng(0)
    inertia = {"Random rows": rng.uniform(10, 50, 30), "k-means++": rng.uniform(10, 20, 30)}
    chart = charts.final_inertia(Starts("", "", (), inertia, best=9.5))
    layout, drawn = chart.figure.layout, {}
    for dots in chart.figure.data:
        [name] = {*labels_at(layout.yaxis, np.round(dots.y))}
        drawn[name] = [*dots.x]
    assert drawn == {name: [*values] for name, values in inertia.items()}
    assert [(mark.text, mark.x) for mark in layout.annotations] == [("best", 9.5)]
    assert chart.title == "Where each start ends"
