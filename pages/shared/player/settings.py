"""The controls around the player."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.recipe import METRICS
from kmeans_core.teach.player_data import PlayerData
from kmeans_core.teach.setup import (
    MOST_CLUSTERS,
    MOST_GENERATED,
    MOST_ITERATIONS,
    MOST_SEED,
)
from kmeans_core.teach.shapes import FIXED_GROUPS, SHAPES
from kmeans_core.teach.typed import parse_points, write_points
from pages.shared.player.player_state import PlayerState
from pages.shared.widgets import choice, control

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


def _sets(player: PlayerState, name: str, **also: Any) -> Callable[[Any], None]:
    return lambda value: player.change(**{name: value}, **also)


def start_controls(player: PlayerState, k: int) -> None:
    control(
        st.number_input,
        "Clusters (k)",
        k,
        _sets(player, "k"),
        min_value=1,
        max_value=MOST_CLUSTERS,
        width=130,
    )
    about = "Where the centroids begin. k-means++ picks rows that lie far apart."
    control(
        st.selectbox,
        "Start",
        player.setup.start,
        _sets(player, "start", placed=()),
        options=[*_STARTS],
        format_func=_STARTS.get,
        width=180,
        help=about,
    )
    st.button("New start", on_click=player.restart, icon=":material/shuffle:")


def method_controls(player: PlayerState, player_data: PlayerData) -> None:
    setup, metric = player.setup, player_data.points.metric
    about = (
        "Euclidean is the straight line; Manhattan adds up the differences; cosine is the angle."
    )
    choice("Distance", metric, METRICS, _sets(player, "metric"), help=about)
    if metric == "manhattan":
        choice(
            "Centroids are",
            setup.medians,
            {True: "Medians", False: "Means"},
            _sets(player, "medians"),
        )
    control(
        st.radio,
        "Centroids move",
        setup.update,
        _sets(player, "update"),
        options=[*_UPDATES],
        format_func=_UPDATES.get,
    )
    control(
        st.radio,
        "Stop",
        setup.stop,
        _sets(player, "stop"),
        options=[*_STOPS],
        format_func=_STOPS.get,
    )
    if setup.stop == "max_iter":
        control(
            st.number_input,
            "Iterations",
            setup.iterations,
            _sets(player, "iterations"),
            min_value=1,
            max_value=MOST_ITERATIONS,
        )

    def typed() -> None:
        text = st.session_state["typed_centroids"]
        try:
            placed = player_data.named_places(text)[:MOST_CLUSTERS]
            placed = placed or player_data.typed_centroids(parse_points(text, MOST_CLUSTERS)[0])
            player.change(start="hand", placed=placed, k=len(placed))
        except InputError as error:
            player.problem = str(error)

    with st.form("centroids", border=False):  # A form takes Enter, although the text is the same.
        label, example = "Or type the starting centroids", "(2, 10) (5, 8), or A, D"
        st.text_input(label, placeholder=example, key="typed_centroids")
        st.form_submit_button("Start from these", on_click=typed)


def generator_controls(player: PlayerState) -> None:
    setup = player.setup
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        control(
            st.selectbox,
            "Shape",
            setup.shape,
            _sets(player, "shape"),
            options=[*SHAPES],
            format_func=SHAPES.get,
            width=160,
        )
        control(
            st.number_input,
            "Rows",
            setup.rows,
            _sets(player, "rows"),
            min_value=10,
            max_value=MOST_GENERATED,
            step=50,
            width=150,
        )
        control(
            st.slider,
            "Groups",
            setup.groups,
            _sets(player, "groups"),
            min_value=1,
            max_value=12,
            width=150,
            disabled=setup.shape in FIXED_GROUPS,
        )
        control(
            st.slider,
            "Spread",
            setup.spread,
            _sets(player, "spread"),
            min_value=0.1,
            max_value=2.0,
            step=0.1,
            format="%.1f",
            width=150,
            disabled=setup.shape == "uniform",
        )
        st.button(
            "New points",
            on_click=player.change,
            kwargs={"data_seed": (setup.data_seed + 1) % MOST_SEED},
        )


def typed_points(player: PlayerState) -> None:
    def typed() -> None:
        try:
            points, names = parse_points(st.session_state["typed_points"])
        except InputError as error:
            player.problem = str(error)  # The text stays, to be mended.
        else:
            same_width = len(points[0]) == len(player.setup.points[0])
            player.change(
                points=points, names=names, placed=player.setup.placed if same_width else ()
            )

    st.session_state.setdefault(
        "typed_points", write_points(player.setup.points, player.setup.names)
    )
    st.text_area(
        "Points, such as A (2, 10). They are not scaled, so the numbers match the book.",
        key="typed_points",
        on_change=typed,
        height=68,
    )
