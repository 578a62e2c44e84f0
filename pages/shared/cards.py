"""A card for each cluster, with a name and a note that can be edited."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmeans_core.analysis import Analysis
from kmeans_core.base import palette
from kmeans_core.base.wording import quoted
from kmeans_core.choose.stability import HIGHLY_STABLE, UNSTABLE
from kmeans_core.explain.following import waiting_names
from kmeans_core.explain.summary import Card
from kmeans_core.export.html import part, parts_style
from pages.shared.state.workspace import Workspace
from pages.shared.text import marked, plain
from pages.shared.widgets import control, page_of

_STABILITY = (
    "How well this cluster comes back when the rows are resampled and clustered again (mean "
    f"Jaccard overlap). {HIGHLY_STABLE} and over is highly stable; under {UNSTABLE} is not to be "
    "trusted."
)


def show_cards(
    workspace: Workspace, result: Analysis, more: Callable[[int], None] | None = None
) -> Callable[[], None]:
    """Returns a function that adds the stability. Call it last, so that the page need not wait."""
    if names := waiting_names(result, workspace.project.namings):
        st.info(
            plain(
                f"{quoted(names)} named {'a cluster' if len(names) == 1 else 'clusters'} that this "
                "result does not have. A name comes back whenever its cluster does."
            )
        )
    st.html(f"<style>{parts_style()}</style>")
    shown = page_of(result.exhibits.cards(), 12, "cards")
    grid = st.grid(2 if len(shown) in (2, 4) else 3, min_column_width=250, border=True)
    waiting: dict[int, DeltaGenerator] = {}
    for card in shown:
        cluster = card.number - 1
        with grid.container(gap="xxsmall", height="stretch"):
            st.subheader(marked(result.titles, cluster), anchor=False)
            st.markdown(f"**{plain(card.extent)}**  \n{plain(card.outcome)}")
            if card.differences:
                st.html(part("bars", card.differences, palette.color(cluster)))
            if more:
                more(cluster)
            if card.needs_sentence:
                st.markdown(plain(card.sentence))
            if about := f"{card.example} {card.caveat}".strip():
                st.caption(plain(about))
            if card.note:
                st.markdown(f"*{plain(card.note)}*")
            with st.container(horizontal=True, vertical_alignment="center"):
                waiting[cluster] = st.empty()
                _rename(workspace, card)
    if any(card.differences for card in shown):
        less = ", less its flagged rows" * bool(result.prepared.encoded.flagged.any())
        st.caption(f"A bar is a cluster's own figure; the tick, and “vs”, the whole table's{less}.")

    def add_stability() -> None:
        for cluster, place in waiting.items():
            place.caption(result.exhibits.stability()[cluster], help=_STABILITY)

    return add_stability


def _rename(workspace: Workspace, card: Card) -> None:
    rename = partial(workspace.rename, card.number)
    with st.popover("Rename", type="tertiary", key=f"rename_{card.number}"):
        control(st.text_input, f"Name of cluster {card.number}", card.name, rename)
        control(
            st.text_input,
            f"Note on cluster {card.number}",
            card.note,
            lambda note: rename(note=note),
            max_chars=2_000,
        )
        keep = (
            "download the groups" if workspace.project.use == "collection" else "save the project"
        )
        st.caption(f"Names last until this tab is closed. To keep them, {keep}.")
