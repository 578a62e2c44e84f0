"""A card for each cluster, with a name that can be edited."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmeans_core import palette
from kmeans_core.explain.story import Card, Story
from kmeans_core.notices import percent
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
    across = 2 if len(shown) in (2, 4) else 3
    waiting: dict[int, DeltaGenerator] = {}
    for first in range(0, len(shown), across):
        for card, place in zip(shown[first : first + across], st.columns(across), strict=False):
            cluster = card.number - 1
            with place.container(border=True, height="stretch", gap="xsmall"):
                mark = f':color[{palette.glyph(cluster)}]{{foreground="{palette.color(cluster)}"}}'
                st.markdown(
                    f"{mark} **Cluster {card.number}** · {card.size:,} {rows} ({percent(card.share)})"
                )
                control(
                    st.text_area, f"Name of cluster {card.number}", card.name, partial(rename, card.number),
                    key=f"name_{card.number}_{story.clustering.fingerprint}", label_visibility="collapsed", height="content",
                )  # fmt: skip
                st.markdown(plain(card.sentence))
                waiting[cluster] = st.empty()

    def add_stability() -> None:
        for cluster, place in waiting.items():
            place.caption(story.stability_of(cluster), help=_STABILITY)

    return add_stability
