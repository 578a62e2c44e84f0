"""What Documents and a collection of pictures share: k, the cards, those left out, and the map."""

from collections.abc import Callable

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.explain.rows import left_out_rows
from kmeans_core.export.delimited import frame_to_csv
from kmeans_core.export.file_names import csv_name
from pages.shared.cards import show_cards
from pages.shared.choosing import k_picker, show_curves, show_verdict
from pages.shared.map.section import show_map
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import download

_LISTED = 1_000


def show_groups(
    workspace: Workspace, result: Analysis, more: Callable[[int], None] | None = None
) -> Callable[[], None]:
    """Returns a function that adds what is slow. Call it last, so that the page need not wait."""
    word, picker = result.describer.word, st.container()
    add_stability = show_cards(workspace, result, more)
    _show_left_out(workspace, result)
    st.subheader("Map", anchor=False)
    show_map(workspace)

    def finish() -> None:
        sweep = result.sweep
        with picker:
            k_picker(sweep, result.k, lambda k: workspace.change(k=k), f"{word}s")
            if result.k == sweep.best_k >= result.study.most_swept - 1:
                st.caption(f"For finer {word}s, pick one on the map below, and look inside it.")
            title = f"Why {sweep.best_k} {word}s?"
            with (why := st.expander(title, key="why_this_many", on_change="rerun")):
                if why.open:
                    show_verdict(sweep)
                    show_curves(result.exhibits.elbow(), result.exhibits.silhouette_by_k())
        add_stability()

    return finish


def _show_left_out(workspace: Workspace, result: Analysis) -> None:
    table, word = result.prepared.table, result.describer.word
    if aside := int(result.prepared.set_aside.sum()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"Set aside by hand: {result.describer.noun(result).counted(aside)}.",
                width="content",
            )
            st.button("Let them count again", on_click=workspace.change, kwargs={"set_aside": ()})
    if left_out := len(table) - int(result.sizes.sum()):
        title = plain(f"{left_out:,} with no {word}, kept in the export")
        with (fold := st.expander(title, key="left_out", on_change="rerun")):
            if fold.open:
                st.dataframe(left_out_rows(result, _LISTED), hide_index=True)
                name = csv_name(table, f"with no {word}")
                download("All of these", lambda: frame_to_csv(left_out_rows(result), table), name)
