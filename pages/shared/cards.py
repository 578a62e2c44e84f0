"""A card for each cluster, with a name that can be edited."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmeans_core.base import palette
from kmeans_core.base.wording import percent
from kmeans_core.explain.story import Card, Story
from pages.shared.text import plain
from pages.shared.widgets import control, page_of

_STABILITY = (
    "How well this cluster comes back when the rows are resampled and clustered again (mean "
    "Jaccard overlap). 0.85 and over is highly stable; under 0.6 is not to be trusted."
)


def show_cards(
    story: Story, cards: Sequence[Card], rename: Callable[[int, str], None], rows: str = "rows"
) -> Callable[[], None]:
    """Returns a function that adds the stability. Call it last, so that the page need not wait."""
    shown = page_of(cards, 12, "cards")
    grid = st.grid(2 if len(shown) in (2, 4) else 3, min_column_width=250, border=True)
    waiting: dict[int, DeltaGenerator] = {}
    for card in shown:
        cluster = card.number - 1
        with grid.container(gap="xxsmall", height="stretch"):
            mark = f':color[{palette.glyph(cluster)}]{{foreground="{palette.color(cluster)}"}}'
            st.subheader(f"{mark} {card.number}\\. {plain(card.name)}", anchor=False)
            st.markdown(f"**{card.size:,} {rows} ({percent(card.share)})**")
            st.markdown(plain(card.sentence))
            with st.container(horizontal=True, vertical_alignment="center"):
                waiting[cluster] = st.empty()
                with st.popover("Rename", type="tertiary", key=f"rename_{card.number}"):
                    control(
                        st.text_input,
                        f"Name of cluster {card.number}",
                        card.name,
                        partial(rename, card.number),
                        key=f"name_{card.number}_{story.clustering.fingerprint}",
                    )
                    st.caption("Names last until this tab is closed. Downloads keep them.")

    def add_stability() -> None:
        for cluster, place in waiting.items():
            place.caption(story.stability_of(cluster), help=_STABILITY)

    return add_stability
