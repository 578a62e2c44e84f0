"""`PlayerState`: one player's set-up, and what the clicks and drags in the browser do to it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.memo import Memo
from kmeans_core.teach.class_set import ClassSet
from kmeans_core.teach.experiments import DOZEN
from kmeans_core.teach.movie import Movie, make_movie, sketch, working
from kmeans_core.teach.player_data import PlayerData, own_player_data
from kmeans_core.teach.practice import exercise_of, practice_of, run_of
from kmeans_core.teach.run import PlayerRun, run_player
from kmeans_core.teach.setup import MOST_POINTS, Setup, Source, first_setup
from pages.shared.canvas.component import component
from pages.shared.presenting import is_student
from pages.shared.state.session import current_session
from pages.shared.text import plain

WEB = Path(__file__).parent / "web"

_MOST_UNDONE = 100
_DATA = (
    "source",
    "sample",
    "recipe",
    "shape",
    "rows",
    "groups",
    "spread",
    "data_seed",
    "points",
    "names",
    "columns",
    "metric",
    "view",
)


class PlayerState:
    opening = Setup()

    def __init__(self) -> None:
        self.setup = self.opening
        self.problem = ""
        self._links = {""}  # all that were opened or written; a quick click may send an old one
        self._opened: str | None = None  # the last of those that was opened
        self._features = ""
        self._tab = current_session().tab
        self._start_at = 0
        self._last_action = 0
        self._player_data, self._movies, self._practice = Memo(), Memo(), Memo()
        self._earlier: list[Setup] = []
        self.is_practicing = False
        self.class_set = ClassSet()

    def _go(self, setup: Setup, start_at: int = 0) -> None:
        if setup != self.setup:
            self._earlier = [*self._earlier, self.setup][-_MOST_UNDONE:]
        self.setup, self._start_at, self.problem = setup, start_at, ""

    def change(self, **changes: Any) -> None:
        """Drags belong to the run that they were made in, so any change ends them."""
        self._go(replace(self.setup, drags=(), **changes))

    def undo(self) -> None:
        if self._earlier:
            self.setup, self._start_at, self.problem = self._earlier.pop(), 0, ""
            st.session_state.pop("typed_points", None)

    def look_at(self, columns: list[str] | None) -> None:
        self.setup = replace(self.setup, view=tuple(columns) if columns else None)

    def switch(self, source: Source) -> None:
        """Each kind of data keeps its own set-up, so that a drawing is not lost."""
        self.setup, self._start_at = self._tab.read(self._name(source), first_setup(source)), 0
        self._earlier, self.problem = [], ""

    def follow_table(self, features: str, is_upload: bool) -> None:
        """Centroids placed among one set of features mean nothing among another."""
        if features != self._features:
            self._features = features
            if self.setup.source == "sample" and is_upload:
                self.switch("table")
            elif self.setup.source == "table":
                fresh = replace(self.setup, placed=(), drags=(), k=None, metric=None)
                self.setup, self._start_at = self._tab.read(self._name("table"), fresh), 0
                self._earlier = []

    def sync_with_tab(self) -> None:
        """Note the set-up in the browser tab; after a refresh, bring it back."""
        own_link = self._tab.read("link to the table", "")
        if self.setup.source == "sample" and own_link == self._opened:
            self._opened = None
            self.switch("table")  # The address bar only held what the refresh interrupted.
        source: Source = self._tab.sync("player", self.setup.source, "table", Source)
        if source != self.setup.source:
            problem = self.problem  # Taking up what the tab kept mends no link.
            self.switch(source)
            self.problem = problem
        self.setup = self._tab.sync(self._name(source), self.setup, first_setup(source))

    def _name(self, source: Source) -> str:
        return f"player {self._features if source == 'table' else source}"

    def follow_link(self) -> None:
        """Open the set-up in the address bar, unless it has been here before."""
        link = st.query_params.get("setup", "")
        if link not in self._links:
            self._links.add(link)
            self._opened, self._earlier = link, []
            self.is_practicing = st.query_params.get("for") == "practice"
            try:
                self.setup, self._start_at = Setup.from_link(link), 0
            except InputError as error:
                self.problem = str(error)

    def write_link(self, setup: Setup | None) -> None:
        self._links.add(link := setup.to_link() if setup else "")
        if link and self.setup.source == "table":
            self._tab.write("link to the table", link)
        if is_student():
            st.query_params["for"] = "practice" if self.is_practicing else "watching"
        if not link:
            st.query_params.pop("setup", None)
        elif link != st.query_params.get("setup"):
            st.query_params["setup"] = link

    def own_player_data(self) -> PlayerData:
        needs = tuple(getattr(self.setup, name) for name in _DATA)
        return self._player_data.get(needs, lambda: own_player_data(self.setup))

    def run(
        self, player_data: Callable[[], PlayerData], k: int, movies: Memo | None = None
    ) -> tuple[PlayerRun | None, Movie]:
        """There is no run while too few points are drawn. `movies` holds the result."""
        setup, movies = self.setup, movies or self._movies
        if setup.source == "drawn" and len({*setup.points}) < k:
            return movies.get((setup, k), lambda: (None, sketch(setup, k)))
        rows = player_data()

        def run_and_record() -> tuple[PlayerRun | None, Movie]:
            run = run_player(rows, setup, k)
            return run, make_movie(run, self._start_at)

        return movies.get((rows, setup, k), run_and_record)

    def play(
        self,
        player_data: Callable[[], PlayerData],
        k: int,
        keep: Callable[[PlayerRun], None] | None = None,
        movies: Memo | None = None,
    ) -> PlayerRun | None:
        """Draw the player. `keep` is offered at the end of a run."""
        key, (show, movie) = type(self).__name__.lower(), self.run(player_data, k, movies)
        message = st.session_state.get(key, {}).get("message") or {}
        asked, answer = message.get("inspect"), None
        if asked and show and message["have"] == movie.id:
            answer = working(show, asked["frame"], asked["kind"], asked["index"])
        data = {
            "movie_id": movie.id,
            "movie": None if message.get("have") == movie.id else movie,
            "working": answer,
            "can_keep": keep is not None,
            "can_undo": bool(self._earlier),
        }
        component(WEB, "player")(
            key=key,
            data=msgspec.to_builtins(data),
            on_message_change=lambda: self._act(
                st.session_state[key]["message"]["actions"], show, keep
            ),
        )
        return show

    def practice(self, show: PlayerRun) -> None:
        exercise = exercise_of(show)
        data = self._practice.get(
            exercise, lambda: msgspec.to_builtins(practice_of(run_of(exercise)))
        )
        component(WEB, "practice")(key="practice", data=data)

    def show_problem(self) -> None:
        """It stays until the next change."""
        if self.problem:
            st.error(plain(self.problem))

    def restart(self) -> None:
        self._go(self.setup.restarted())

    def _act(
        self,
        actions: list[dict[str, Any]],
        show: PlayerRun | None,
        keep: Callable[[PlayerRun], None] | None,
    ) -> None:
        for action in actions:
            if action["id"] <= self._last_action:
                continue
            self._last_action, kind = action["id"], action["kind"]
            if kind == "restart":
                self.restart()
            elif kind == "undo":
                self.undo()
            elif kind == "draw":
                drawn = [(round(x, 2), round(y, 2)) for x, y in action["points"]]
                points = (*self.setup.points, *drawn)
                self.change(points=points[:MOST_POINTS])
                if len(points) > MOST_POINTS:
                    self.problem = f"A drawing holds {MOST_POINTS} points at most."
            elif kind == "remove":
                self.change(
                    points=tuple(p for i, p in enumerate(self.setup.points) if i != action["row"])
                )
            elif show and kind == "keep" and keep:
                keep(show)
            elif show and kind in ("place", "drag"):
                show = replace(show, setup=self.setup)  # An earlier action may have changed it.
                place = show.player_data.at(action["x"], action["y"], action["row"])
                if kind == "place":
                    self._go(show.placing(place))
                else:
                    dragged = show.dragging(action["frame"], action["centroid"], place)
                    self._go(dragged, action["frame"] + 1 if dragged.drags else 0)


class LessonPlayer(PlayerState):
    opening = DOZEN
