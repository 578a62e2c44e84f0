"""The controls around the player."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.recipe import METRICS
from kmeans_core.teach import worksheet
from kmeans_core.teach.run import Show
from kmeans_core.teach.setup import (
    MOST_CLUSTERS,
    MOST_GENERATED,
    MOST_ITERATIONS,
    MOST_SEED,
)
from kmeans_core.teach.shapes import FIXED_GROUPS, SHAPES
from kmeans_core.teach.stage import Stage
from kmeans_core.teach.typed import parse_points, write_points
from pages.shared.player.desk import Desk
from pages.shared.widgets import choice, control, download

_STARTS = {
    "random": "Random rows",
    "positions": "Random positions",
    "k-means++": "k-means++",
    "hand": "By hand",
}
_STOPS = {
    "no_change": "No row changes cluster",
    "small_move": "Centroids barely move",
    "max_iter": "After a set number",
}
_UPDATES = {"pass": "After each full pass (Lloyd)", "row": "After each row (MacQueen)"}


def _sets(desk: Desk, name: str, **also: Any) -> Callable[[Any], None]:
    return lambda value: desk.change(**{name: value}, **also)


def start_controls(desk: Desk, k: int) -> None:
    control(
        st.number_input,
        "Clusters (k)",
        k,
        _sets(desk, "k"),
        min_value=1,
        max_value=MOST_CLUSTERS,
        width=130,
    )
    about = "Where the centroids begin. k-means++ picks rows that lie far apart."
    control(
        st.selectbox,
        "Start",
        desk.setup.start,
        _sets(desk, "start", placed=()),
        options=[*_STARTS],
        format_func=_STARTS.get,
        width=180,
        help=about,
    )
    st.button("New start", on_click=desk.restart, icon=":material/shuffle:")


def method_controls(desk: Desk, stage: Stage) -> None:
    setup, metric = desk.setup, stage.points.metric
    about = (
        "Euclidean is the straight line; Manhattan adds up the differences; cosine is the angle."
    )
    choice("Distance", metric, METRICS, _sets(desk, "metric"), help=about)
    if metric == "manhattan":
        choice(
            "Centroids are",
            setup.medians,
            {True: "Medians", False: "Means"},
            _sets(desk, "medians"),
        )
    control(
        st.radio,
        "Centroids move",
        setup.update,
        _sets(desk, "update"),
        options=[*_UPDATES],
        format_func=_UPDATES.get,
    )
    control(
        st.radio, "Stop", setup.stop, _sets(desk, "stop"), options=[*_STOPS], format_func=_STOPS.get
    )
    if setup.stop == "max_iter":
        control(
            st.number_input,
            "Iterations",
            setup.iterations,
            _sets(desk, "iterations"),
            min_value=1,
            max_value=MOST_ITERATIONS,
        )

    def typed(text: str) -> None:
        try:
            placed = stage.typed_centroids(parse_points(text, MOST_CLUSTERS)[0])
            desk.change(start="hand", placed=placed, k=len(placed))
        except InputError as error:
            desk.problem = str(error)

    st.text_input(
        "Or type the starting centroids",
        placeholder="(2, 10) (5, 8) (1, 2)",
        key="typed_centroids",
        on_change=lambda: (
            typed(st.session_state["typed_centroids"])
            if st.session_state["typed_centroids"]
            else None
        ),
    )


def generator_controls(desk: Desk) -> None:
    setup = desk.setup
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        control(
            st.selectbox,
            "Shape",
            setup.shape,
            _sets(desk, "shape"),
            options=[*SHAPES],
            format_func=SHAPES.get,
            width=160,
        )
        control(
            st.number_input,
            "Rows",
            setup.rows,
            _sets(desk, "rows"),
            min_value=10,
            max_value=MOST_GENERATED,
            step=50,
            width=150,
        )
        control(
            st.slider,
            "Groups",
            setup.groups,
            _sets(desk, "groups"),
            min_value=1,
            max_value=12,
            width=150,
            disabled=setup.shape in FIXED_GROUPS,
        )
        control(
            st.slider,
            "Spread",
            setup.spread,
            _sets(desk, "spread"),
            min_value=0.1,
            max_value=2.0,
            step=0.1,
            format="%.1f",
            width=150,
            disabled=setup.shape == "uniform",
        )
        st.button(
            "New points",
            on_click=desk.change,
            kwargs={"data_seed": (setup.data_seed + 1) % MOST_SEED},
        )


def typed_points(desk: Desk) -> None:
    def typed() -> None:
        try:
            points, names = parse_points(st.session_state["typed_points"])
        except InputError as error:
            desk.problem = str(error)  # The text stays, to be mended.
        else:
            same_width = len(points[0]) == len(desk.setup.points[0])
            desk.change(points=points, names=names, placed=desk.setup.placed if same_width else ())

    st.session_state.setdefault("typed_points", write_points(desk.setup.points, desk.setup.names))
    st.text_area(
        "Points, such as A (2, 10). They are not scaled, so the numbers match the book.",
        key="typed_points",
        on_change=typed,
        height=68,
    )


def worksheets(show: Show | None) -> None:
    if show and worksheet.fits_on_paper(show):
        download("Worksheet", lambda: worksheet.worksheet(show, answers=False), "worksheet.html")
        download("Answer key", lambda: worksheet.worksheet(show, answers=True), "answer key.html")


def share_link() -> None:
    with st.popover("Link for a class", icon=":material/link:"):
        st.caption("This link, which is also in the address bar, opens this set-up from its start.")
        query = urlencode(st.query_params.to_dict())
        st.code(f"{st.context.url or ''}?{query}", language=None)
