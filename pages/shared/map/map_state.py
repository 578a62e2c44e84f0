"""`MapState`: how one visitor looks at one workspace's map, and what they have selected."""

from pathlib import Path
from typing import Any

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.explain.map_views import Way
from kmeans_core.explain.selection import Selection, matching, of_cluster
from kmeans_core.figures.scene import Drawing
from pages.shared.canvas.component import component
from pages.shared.state.workspace import Workspace

_WEB = Path(__file__).parent / "web"


class MapState:
    """None of this changes the result, so none of it is part of the project."""

    def __init__(self, slot: str) -> None:
        self.key = f"{slot} map"
        self.way: Way | None = None
        self.axes: tuple[str, ...] = ()
        self.series = 0
        self.color_by: str | None = None
        self.query = ""
        self.selection: Selection | None = None
        self._result: Analysis | None = None
        self._drawing: Drawing | None = None
        self._answered = 0

    @property
    def result(self) -> Analysis:
        assert self._result
        return self._result

    def follow(self, result: Analysis) -> None:
        """A selection is of one set of clusters, under whatever names."""
        before, self._result = self._result, result
        if before and before.prepared.table is not result.prepared.table:
            self.way, self.axes, self.series, self.color_by = None, (), 0, None
        if before and before.nearest is not result.nearest:
            self.select(None)
        elif self.selection and before is not result:
            self.selection = Selection(result, self.selection.rows, self.selection.left_out)

    def select(self, selection: Selection | None) -> None:
        self.selection, self.query = selection, ""

    def select_cluster(self, cluster: int | None) -> None:
        self.select(None if cluster is None else of_cluster(self.result, cluster))

    def search(self, query: str) -> None:
        self.select(matching(self.result, query) if query.strip() else None)
        self.query = query

    def draw(self, drawing: Drawing) -> None:
        self._drawing, scene = drawing, drawing.scene
        message = st.session_state.get(self.key, {}).get("message") or {}
        is_shown = self.selection and len(self.selection.rows)
        data = {
            "scene_id": scene.id,
            "scene": None if message.get("have") == scene.id else drawing.sent,
            "highlight": drawing.highlight(self.selection.rows)
            if self.selection and is_shown
            else None,
            "answers": self._answered,
        }
        component(_WEB, "map")(
            key=self.key,
            data=data,
            on_message_change=lambda: self._take(st.session_state[self.key]["message"]["pick"]),
        )

    def _take(self, pick: dict[str, Any] | None) -> None:
        if not pick or pick["id"] <= self._answered:
            return
        self._answered, drawing, kind = pick["id"], self._drawing, pick["kind"]
        if not drawing or pick["scene"] != drawing.scene.id:  # The map has changed since.
            return
        if kind == "cluster":
            self.select_cluster(pick["index"])
        elif kind == "row":
            self.select(Selection(self.result, drawing.rows[[pick["index"]]]))
        elif kind == "region":
            self.select(Selection(self.result, drawing.rows_within(pick["index"], pick["polygon"])))
        else:
            self.select(None)


def map_state(workspace: Workspace) -> MapState:
    state: MapState = st.session_state.setdefault(
        f"MapState {workspace.slot}", MapState(workspace.slot)
    )
    state.follow(workspace.analysis())
    return state
