import base64
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from kmeans_core import InputError, Recipe
from kmeans_core.base.wording import number
from kmeans_core.teach import experiments, player_data
from kmeans_core.teach.decimals import figure
from kmeans_core.teach.movie import NO_CLUSTER, make_movie, working
from kmeans_core.teach.run import run_player
from kmeans_core.teach.setup import Setup
from kmeans_core.teach.shapes import SHAPES
from kmeans_core.teach.typed import parse_points, write_points
from kmeans_core.teach.worksheet import parts, worksheets

LINE = Setup("typed", points=((0,), (1,), (10,), (11,)), start="hand", placed=((0,), (1,)))
BLOBS = Setup("generated")


def show_of(setup, k=None):
    return run_player(player_data.own_player_data(setup), setup, k or len(setup.placed))


def worksheet(show, answers):
    return worksheets([show], answers)


def unpacked(text, kind):
    return np.frombuffer(base64.b64decode(text), kind)


def test_each_step_has_a_sentence_with_its_own_numbers():
    movie = make_movie(show_of(LINE))
    assert [frame.sentence for frame in movie.frames[1:4]] == [
        "All 4 rows joined their nearest centroid. Inertia is 181.",
        "Centroid 2 moved to the mean of its rows. Inertia fell from 181 to 60.7.",
        "1 row moved to a nearer centroid. Inertia fell from 60.7 to 21.6.",
    ]
    assert movie.frames[-1].table == [["2", "0.5"], ["2", "10.5"]]
    assert (
        movie.ending == "Stopped: no row changed cluster. This is the best result found for k = 2."
    )


def test_the_end_names_a_local_optimum_and_an_early_stop():
    corners = Setup(
        "typed", points=((0, 0), (0, 1), (2, 0), (2, 1)), start="hand", placed=((1, 0), (1, 1))
    )
    assert "300% above the best found (1): a local optimum" in make_movie(show_of(corners)).ending
    assert (
        "limit of 1 iteration"
        in make_movie(show_of(replace(LINE, stop="max_iter", iterations=1))).ending
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("metric", "cost"),
    [("euclidean", "euclidean"), ("manhattan", "cityblock"), ("cosine", "cosine")],
)
def test_what_is_sent_to_the_browser_matches_the_trace(shape, metric, cost):
    show = show_of(
        replace(BLOBS, shape=shape, metric=metric, rows=80, stop="max_iter", iterations=2), 4
    )
    movie, labels = make_movie(show), np.full(80, NO_CLUSTER)
    for frame, step in zip(movie.frames, show.steps, strict=True):
        labels[unpacked(frame.changed, "<u4")] = unpacked(frame.joined, "u1")
        assert (labels == step.labels % 256).all()
    lengths, owners = unpacked(movie.frames[0].regions, "<u4").reshape(-1, 2).T
    regions = np.repeat(owners, lengths).reshape(movie.region_grid, -1)
    left, right, bottom, top = movie.region_box
    x, y = unpacked(movie.places, "<f8").reshape(-1, 2).T
    cells = (
        ((top - y) / (top - bottom) * len(regions)).astype(int),
        ((x - left) / (right - left) * len(regions)).astype(int),
    )
    nearest = cdist(np.column_stack([x, y]), show.steps[0].centroids, cost).argmin(axis=1)
    assert np.mean(regions[cells] == nearest) > 0.9


def test_k_means_plus_plus_shows_each_rows_true_chance():
    show = show_of(replace(BLOBS, start="k-means++"), 4)
    assert len(show.picks) == 4
    for pick in show.picks[1:]:
        odds = cdist(show.player_data.points.X, pick.centroids, "sqeuclidean").min(axis=1)
        assert pick.chance == pytest.approx(odds / odds.sum())


def test_a_drag_keeps_the_past_and_goes_on_from_there():
    before = show_of(BLOBS, 4)
    after = show_of(before.dragging(2, 1, (5.0, 5.0)), 4)
    assert [step.inertia for step in after.steps[:3]] == [step.inertia for step in before.steps[:3]]
    assert after.steps[3].centroids[1].tolist() == [5, 5]
    assert (after.steps[3].labels == before.steps[2].labels).all()
    assert (
        after.steps[4].labels
        == cdist(after.player_data.points.X, after.steps[3].centroids).argmin(axis=1)
    ).all()


def test_the_arithmetic_is_written_out_and_a_tie_is_shown_as_one():
    show = show_of(
        Setup("typed", points=((1, 1), (4, 5), (7, 9)), start="hand", placed=((1, 1), (7, 9)))
    )
    row = working(show, 0, "row", 1)
    assert row.lines[0].text == "√((4 − 1)² + (5 − 1)²) = √(9 + 16) = 5"
    assert row.conclusion.startswith("A tie between centroids 1 and 2")
    centroid = working(show, 2, "centroid", 0)
    assert [line.text for line in centroid.lines] == ["(1 + 4) ÷ 2 = 2.5", "(1 + 5) ÷ 2 = 3"]
    assert "A and B" in centroid.conclusion


def test_a_projection_says_so_draws_no_regions_and_places_centroids_on_rows():
    show = show_of(Setup("sample", "Wine", Recipe()), 3)
    movie = make_movie(show)
    assert (movie.snap, movie.region_box, "projection" in movie.note) == (True, None, True)
    assert show.player_data.at(0, 0, 5) == tuple(show.player_data.points.X[5])


def test_a_large_table_is_computed_whole_and_drawn_as_a_stated_sample(monkeypatch):
    monkeypatch.setattr(player_data, "MOST_DRAWN", 100)
    movie = make_movie(show_of(BLOBS, 3))
    assert len(movie.names) == 100
    assert "draws 100 random rows, and computes on all 300" in movie.note


@pytest.mark.parametrize(
    "text",
    [
        "A1(2, 10), A2(2.5, -5)",
        "A1 = (2,10)\nA2 = (2.5,−5)\n",
        "name x y\nA1 2 10\nA2 2.5 -5",
        "A1\t2\t10\nA2\t2,5\t-5",
        "A1: 2; 10\nA2: 2,5; -5",
        "A1,2,10\r\nA2,2.5,-5",
    ],
)
def test_points_as_textbooks_write_them(text):
    assert parse_points(text) == (((2, 10), (2.5, -5)), ("A1", "A2"))
    assert parse_points(write_points(*parse_points(text))) == parse_points(text)


def test_a_bare_list_is_one_column_and_mistakes_are_named():
    assert parse_points("2, 4, 10")[0] == parse_points("{2,4,10}")[0] == ((2,), (4,), (10,))
    for text, cause in (
        ("(1, 2) (3, x)", "3, x"),
        ("(1, 2) (3)", "same number of values"),
        ("", "from 1 to"),
    ):
        with pytest.raises(InputError, match=cause):
            parse_points(text)


def test_a_link_reopens_a_set_up_exactly_and_its_sizes_are_bounded():
    setup = show_of(replace(BLOBS, k=4, seed=7), 4).dragging(3, 0, (1.25, 1 / 3))
    assert Setup.from_link(setup.to_link()) == setup
    for greedy in (
        {"rows": 10**9},
        {"k": 9_999},
        {"points": ((1.0,),) * 99_999},
        {"source": "table"},
    ):
        with pytest.raises(InputError, match="link"):
            Setup.from_link(replace(BLOBS, **greedy).to_link())


def test_the_answer_key_has_the_numbers_and_the_worksheet_does_not():
    key, sheet = (worksheet(show_of(LINE), answers).decode() for answers in (True, False))
    for answer in ("7.33", "10.5", "no row changed cluster"):
        assert (answer in key, answer in sheet) == (True, False)
    assert key.count("<tr>") == sheet.count("<tr>")


def test_a_comma_is_never_guessed_to_be_a_decimal_mark():
    assert parse_points("A (2 ,10)")[0] == ((2, 10),)
    with pytest.raises(InputError, match="could be a decimal mark"):
        parse_points("2, 4,10, 12")


def test_the_worksheet_gives_the_points_as_they_were_typed_and_the_stop_rule():
    points = ((100.21,), (100.24,), (100.31,), (100.34,))
    show = show_of(replace(LINE, points=points, placed=points[:2], stop="max_iter", iterations=2))
    assert [line[1] for line in parts(show)[0].lines] == ["100.21", "100.24", "100.31", "100.34"]
    assert b"Stop after 2 iterations" in worksheet(show, answers=False)


def test_a_macqueen_worksheet_does_not_show_where_points_change_cluster():
    sheet = worksheet(show_of(replace(LINE, update="row")), answers=False).decode()
    passes = sheet.split("<h3>Pass ")[1:]
    assert len(passes) > 1
    assert all(f"<td>{name} (" in table for table in passes for name in "ABCD")


def test_a_click_among_small_values_keeps_its_digits():
    small = player_data.own_player_data(Setup("typed", points=((0.001, 0.001), (0.004, 0.004))))
    assert small.at(0.0015001, 0.001, None) == (0.0015, 0.001)


def test_runs_with_nothing_to_move_or_an_empty_cluster_say_so():
    settled = make_movie(show_of(replace(LINE, placed=((0.5,), (10.5,)))))
    assert settled.frames[2].sentence.startswith("Each centroid is already at the mean")
    lonely = make_movie(show_of(replace(LINE, placed=((0,), (50,)), update="row")))
    assert "Centroid 2 got no rows" in lonely.ending


def test_the_first_lesson_counts_from_the_last_drag():
    start = show_of(replace(experiments.DOZEN, placed=((2, 2), (8, 2), (5, 7))))
    answer = experiments.how_it_works(show_of(start.dragging(2, 1, (4, 7)))).answer
    before, after = map(float, re.search(r"from ([\d.]+) to ([\d.]+)\. ", answer).groups())
    assert before > after


def value_of(text):
    """A printed stage of a sum, worked out by Python."""
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text.replace(",", ""))
    for sign, code in {"−": "-", "²": "**2", "√": "sqrt", "÷": "/", "×": "*"}.items():
        text = text.replace(sign, code)
    return eval(text, {"sqrt": np.sqrt})


def assert_holds_as_printed(line):
    stages = re.split(" ([=≈]) ", line)
    for left, sign, right in zip(stages[:-1:2], stages[1::2], stages[2::2], strict=True):
        numbers = re.findall(r"[\d,]+(?:\.(\d+))?", right)
        slack = sum(0.5001 * 10.0 ** -max(2, len(n)) for n in numbers) if sign == "≈" else 1e-9
        inner = (re.sub("^√", "", each) if "√" in right else each for each in (left, right))
        assert abs(np.subtract(*map(value_of, inner))) <= slack, line


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("offset", "size"), [(1_000, 1), (0, 1), (-5, 0.01), (180, 0.5)])
def test_each_line_of_arithmetic_holds_as_printed(metric, offset, size):
    points = tuple(
        map(tuple, (offset + size * np.random.default_rng(3).integers(0, 30, (11, 2))).tolist())
    )
    show = show_of(Setup("typed", points=points, metric=metric, medians=False), 3)
    for frame in range(len(show.steps)):
        for kind, indexes in ("row", range(11)), ("centroid", range(3)):
            for line in (line for i in indexes for line in working(show, frame, kind, i).lines):
                assert_holds_as_printed(line.text)


def test_means_keep_their_decimals_and_halves_round_up():
    points = ((1001, 183), (1002, 184), (1004, 183.5), (1020, 150))
    show = show_of(Setup("typed", points=points, start="hand", placed=points[::3]))
    assert make_movie(show).frames[2].table[0] == ["3", "1,002.33", "183.5"]
    assert b"1,002.33<" in worksheet(show, True)
    assert [figure(0.1235, 2), figure(0.1235, 3), figure(2.0005, 2), number(2.5, 1)] == [
        "0.12",
        "0.1235",
        "2",
        "3",
    ]
    assert figure(1.00005, 3) == "1"
    assert figure(0.000050001, 4) == "0.0001"


def test_the_rule_for_an_empty_cluster_is_stated_and_no_step_is_past_the_limit():
    points = ((1, 1), (2, 1), (4, 3), (5, 4))
    setup = Setup("typed", points=points, start="hand", placed=((0, 0), (10, 10)))
    assert b"If a centroid gets no points" in worksheet(show_of(setup), False)
    movie = make_movie(show_of(replace(LINE, stop="max_iter", iterations=1)))
    assert [frame.heading[:11] for frame in movie.frames[1:]] == [
        *["Iteration 1"] * 2,
        "Final clust",
    ]


def test_lists_and_named_centroids_as_a_book_writes_them():
    assert parse_points("(1,1), (2,1) and (5,4).") == (((1, 1), (2, 1), (5, 4)), ())
    assert parse_points("D = {(1,1), (2,1)}") == (((1, 1), (2, 1)), ())
    for text in "D = {2, 4, 10}", "2, 4 and 10":
        assert parse_points(text) == (((2,), (4,), (10,)), ())
    points, names = parse_points("A1(2, 10), A2(2, 5), B1(5, 8), and C1(1, 2)")
    rows = player_data.own_player_data(Setup("typed", points=points, names=names))
    for text in "A1, B1, C1", "a1 b1 c1", "A1, B1 and C1":
        assert rows.named_places(text) == ((2, 10), (5, 8), (1, 2))
    assert not rows.named_places("(1, 2) (3, 4)")
