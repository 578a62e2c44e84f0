import base64
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import csv, every_kind, groups, people
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial import Delaunay
from sklearn.manifold import trustworthiness

from kmeans_core import InputError, Model, Recipe, analyze, restore, sample_table
from kmeans_core.explain import map_views
from kmeans_core.explain.map_views import map_view
from kmeans_core.explain.rows import in_order
from kmeans_core.explain.selection import Selection, matching
from kmeans_core.explain.series import find_series
from kmeans_core.explain.view import make_view
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.labelled import only_rows
from kmeans_core.figures.columns import gap_chart
from kmeans_core.narrowing import inside_of, with_rows_set_aside
from kmeans_core.project import File, Project
from kmeans_core.project_file import open_project, save_project
from kmeans_core.shape.purchases import LogColumns
from kmeans_core.stages import Stages


@pytest.fixture(scope="module")
def table():
    frame, rng = people(sizes=(200, 150, 100)), np.random.default_rng(2)
    frame["calls"], frame["plan"] = rng.poisson(9, 450), rng.choice(["Basic", "Plus"], 450)
    return frame.assign(bill=rng.lognormal(3, 1.5, 450).round(2))


@pytest.fixture(scope="module")
def result(table):
    return analyze(table, Recipe(["age", "income"], k=3))


def test_describe_ranks_every_column_by_figures_that_scipy_and_pandas_give(result, table):
    inside = table["calls"] > 12
    found = result.describe(np.flatnonzero(inside))
    assert (found.index[0], found.index[-1], len(found)) == ("calls", "id", table.shape[1])
    for name in "calls", "age":
        own, rest = table[name][inside], table[name][~inside]
        delta = abs(2 * stats.mannwhitneyu(own, rest).statistic / len(own) / len(rest) - 1)
        wanted = [delta, own.mean(), rest.mean()]
        assert_allclose(found.loc[name, ["difference", "selected", "rest"]].astype(float), wanted)
    plus = result.describe(table["plan"] == "Plus").iloc[0]
    assert (plus.name, *plus) == ("plan", 1, "Plus", 1, 0)


@pytest.mark.parametrize("rows", [[], [450], [-1], ["a"], [[1]]])
def test_rows_that_are_not_positions_are_refused(result, rows):
    with pytest.raises(InputError):
        result.describe(rows)


def test_a_selections_sentence_holds_in_pandas(result, table):
    def said(inside):
        return Selection(result, np.flatnonzero(inside)).sentence

    dear = table["bill"] > 150
    own, rest = table["bill"][dear].median(), table["bill"][~dear].median()
    assert said(dear).startswith(f"Median bill is {own:.0f}, against {rest:.3g} for the rest")
    middling = table["bill"].between(14, 28)
    band = re.match(r"Bill is (\S+) to (\S+) for (\d+)%, against (\d+)%", said(middling))
    low, high, *shares = map(float, band.groups())
    within = table["bill"].between(low, high)
    assert shares == [round(100 * within[rows].mean()) for rows in (middling, ~middling)]
    assert said(table.index % 7 == 0) == "No column sets them far apart from the rest."
    assert "no others" in said(table.index >= 0)


def test_paired_histograms_are_each_sides_own_shares(result, table):
    inside = table["calls"] > 12
    selection = Selection(result, np.flatnonzero(inside))
    rest, own = gap_chart(selection, selection.telling[0]).figure.data
    assert (rest.name, own.name) == ("The rest", "Selected")
    step = own.x[1] - own.x[0]
    edges = [-np.inf, *(own.x[:-1] + step / 2), np.inf]
    for trace, rows in (own, inside), (rest, ~inside):
        assert_allclose(trace.y, np.histogram(table["calls"][rows], edges)[0] / rows.sum())


def test_a_region_holds_all_its_rows_and_not_only_those_drawn(monkeypatch):
    frame = pd.DataFrame(groups(3, rows=400)[0], columns=["a", "b"])
    result = analyze(frame, Recipe(k=3))
    monkeypatch.setattr(result.describer, "most_drawn", 200)
    drawing = result.exhibits.drawing("columns", (), None)
    places, rng = drawing.view.places.T, np.random.default_rng(0)
    assert len(drawing.rows) < 300
    for _ in range(20):
        corners = rng.uniform(-1, 1, (3, 2))
        wanted = np.flatnonzero(Delaunay(corners).find_simplex(places) >= 0)
        assert_allclose(drawing.rows_within(0, corners.tolist()), wanted)
    bent = [[-9, -9], [9, -9], [9, 0.1], [0.1, 0.1], [0.1, 9], [-9, 9]]
    rows = drawing.rows_within(0, bent)
    assert_allclose(rows, np.flatnonzero(~(places > 0.1).all(axis=1)))
    bits = np.frombuffer(base64.b64decode(drawing.highlight(rows)["drawn"]), np.uint8)
    is_on = np.unpackbits(bits, bitorder="little")[: len(drawing.rows)]
    assert_allclose(is_on, np.isin(drawing.rows, rows))


def test_the_listed_rows_sort_as_a_whole_and_download_as_typed(result, table):
    rows = np.flatnonzero(table["plan"] == "Plus")
    assert [*in_order(result, rows, "bill", True, 5)] == [*table["bill"][rows].nlargest(5).index]
    saved = pd.read_csv(io.BytesIO(to_csv(only_rows(result, rows))))
    assert [*saved["id"]] == [*table["id"][rows]]
    assert [*saved["cluster"]] == [*result.labels[rows]]


def test_a_search_takes_a_whole_name_before_a_part_of_one():
    result = analyze(sample_table("Countries"))
    names = result.prepared.table.frame["country"]
    assert [*names[matching(result, " niger ").rows]] == ["Niger"]
    assert [*names[matching(result, "nige").rows]] == ["Niger", "Nigeria"]
    assert len(matching(result, "Oceania").rows) == 2
    assert matching(result, "zzz").extent == "That finds no rows."


def test_places_are_north_up_at_true_proportions_and_named_by_the_compass():
    result = analyze(sample_table("Places"), Recipe(k=5))
    frame, view = result.prepared.table.frame, map_view(result, result.exhibits.ways()[0])
    for x, y in view.places, make_view(result.prepared).project(result.prepared.X).T:
        assert np.corrcoef(x, frame["longitude"])[0, 1] > 0.99
        assert np.corrcoef(y, frame["latitude"])[0, 1] > 0.99
    wide, high = (np.ptp(view.places[i]) / np.ptp(frame.iloc[:, 2 - i]) for i in (0, 1))
    assert wide / high == pytest.approx(np.cos(np.radians(50.9)), 0.01)
    by_place = dict(zip(result.names, result.means.round().to_numpy().tolist(), strict=True))
    assert (by_place["South"], by_place["Northeast"]) == ([48, 12], [53, 13])
    # Germany, Poland and Czechia meet at 50.87° north, 14.82° east.
    east, north = (a.feature.unscaled(v) for a, v in zip(view.axes, view.outlines, strict=True))
    assert np.nanmin(np.hypot(east - 14.82, north - 50.87)) < 0.05


def test_places_on_both_sides_of_the_date_line_stay_together():
    rng = np.random.default_rng(0)
    lon = (rng.normal(180, 2, 80) + 180) % 360 - 180
    result = analyze(pd.DataFrame({"lat": rng.normal(-17, 1, 80), "lon": lon}), Recipe(k=2))
    assert np.ptp(map_view(result, "places").places[0]) < 15


@pytest.mark.parametrize(
    "names",
    [
        ["W8", "W9", "W10", "W11"],
        ["1999", "2000", "2001", "2002"],
        ["Jan", "Feb", "Mar", "Apr"],
        ["Nov 2023", "Dec 2023", "Jan 2024", "Feb 2024"],
        ["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
        ["30/12/2023", "31/12/2023", "01/01/2024", "02/01/2024"],
        ["08:30", "09:00", "09:30", "10:00"],
    ],
)
def test_a_series_is_put_in_its_own_order(names):
    frame = pd.DataFrame(groups(2, 20, 4)[0], columns=names)[[names[i] for i in (2, 0, 3, 1)]]
    [series] = find_series(analyze(frame, Recipe([*frame], k=2)).prepared)
    assert [*series.columns] == names


def test_numbered_questions_and_components_are_no_series():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 14))).add_prefix("V")
    frame = frame.join(pd.DataFrame(rng.integers(1, 6, (200, 14))).add_prefix("Q"))
    assert not analyze(frame, Recipe(k=2)).exhibits.series()


def test_curves_are_each_clusters_mean_and_middle_half():
    result = analyze(sample_table("Curves"), Recipe(k=3, outliers="keep"))
    assert result.exhibits.ways()[0] == "curves"
    hours = result.prepared.table.frame.filter(like=":").groupby(result.labels)
    chart = result.exhibits.picture()
    bands, lines = chart.figure.data[:3], chart.figure.data[3:]
    assert_allclose([line.y for line in lines], hours.mean())
    assert_allclose([band.y[:24] for band in bands], hours.quantile(0.25))
    assert_allclose([band.y[:23:-1] for band in bands], hours.quantile(0.75))
    assert all(f"{n} at {peak}" in chart.title for n, peak in hours.mean().idxmax(axis=1).items())


def test_the_neighbors_view_keeps_neighbors_and_says_that_it_is_a_sample(monkeypatch):
    monkeypatch.setattr(map_views, "_NEIGHBOR_ROWS", 90)
    result = analyze(pd.DataFrame(groups(4, 40, 6)[0], columns=[*"abcdef"]), Recipe(k=4))
    view = map_view(result, "neighbors")
    rows = view.within(0, np.array([[-1e3, -1e3], [1e3, -1e3], [0, 1e3]]))
    assert "only 90 of the 160 rows" in view.note
    assert len(rows) == 90
    assert trustworthiness(result.prepared.X[rows], view.places.T[rows]) > 0.9


def test_any_two_columns_can_be_drawn_and_colored_by_any_other():
    frame = every_kind()
    result = analyze(frame, Recipe(["income", "Item A", "Item B"], k=3))
    for across, up in zip(frame, np.roll(frame.columns, 1), strict=True):
        scene = result.exhibits.drawing("columns", (across, up), across).scene
        shades = np.frombuffer(base64.b64decode(scene.shades), "<u2")
        assert shades.max() < len(scene.legend) == len(scene.colors)
        assert np.isfinite(scene.boxes).all()
    drawing = result.exhibits.drawing("columns", ("Item B", "Item C"), "income")
    shades = np.frombuffer(base64.b64decode(drawing.scene.shades), "<u2")
    limit = float(drawing.scene.legend[0].removeprefix("Up to ").replace(",", ""))
    assert [*(shades == 0)] == [*(frame["income"][drawing.rows] <= limit)]


def test_rows_set_aside_shape_nothing_and_get_their_nearest(table):
    stages, project = Stages(), Project(files=(File("t.csv", csv(table)),))
    project = project.changed(columns=["age", "income"], k=2)
    old = np.flatnonzero(table["age"] > 55)
    result = stages.analysis(with_rows_set_aside(project, stages.analysis(project), old))
    without = analyze(table.drop(index=old), project.recipe)
    assert_allclose(result.means, without.means[::-1])  # The old make the other cluster the larger.
    assert [*result.labels] == [*(3 - without.model.predict(table))]
    assert [*np.flatnonzero(pd.read_csv(io.BytesIO(result.to_csv()))["flagged"])] == [*old]
    again = restore(Model.from_json(result.model.to_json()), stages.table(project))
    assert again.to_csv() == result.to_csv()
    with pytest.raises(InputError, match="nearly every row"):
        stages.checked(with_rows_set_aside(project, result, np.arange(450)))


@pytest.mark.parametrize(
    "first", [Project(sample="Countries"), Project("texts", "Support tickets"), None]
)
def test_a_cluster_becomes_a_table_of_its_own_that_saves_and_leads_back(first):
    log = Project(files=(File("log.csv", csv(sample_table("Orders").frame)),), log=LogColumns())
    stages = Stages()
    outer = stages.checked(first or log)
    whole = stages.analysis(outer)
    inner = stages.checked(inside_of(outer, whole, 1))
    wanted = whole.prepared.table.frame[whole.assigned == 1].reset_index(drop=True)
    assert stages.table(inner).frame.equals(wanted)
    inner = with_rows_set_aside(inner.changed(k=2), stages.analysis(inner), np.array([0, 3]))
    result = stages.analysis(inner)
    assert [*np.flatnonzero(result.prepared.encoded.flagged)] == [0, 3]
    opened, later = open_project(File("a.kmeans", save_project(inner, result))), Stages()
    assert later.analysis(opened).labels.equals(result.labels)
    assert later.analysis(opened.outer).labels.equals(whole.labels)
    with pytest.raises(InputError, match="no longer in this table"):
        later.table(replace(opened, inside=replace(opened.inside, rows=b"x")))
