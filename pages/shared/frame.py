"""What surrounds every page: the sidebar, the progress bar, and the handling of errors."""

import logging
from pathlib import Path
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import count, listing
from kmeans_core.recipe import SCALINGS
from pages.shared.server import warm_up
from pages.shared.server.log import keep_data_out_of_log
from pages.shared.server.streamlit_changes import before_page, forget_old_widgets
from pages.shared.text import plain
from pages.shared.workspace import Workspace, current_workspace

_FIRST_LINK = Path(__file__).with_name("first_link.js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_suffix(".css")


def run_page(page: st.Page) -> None:
    keep_data_out_of_log()
    before_page()
    workspace = current_workspace()
    st.html(_STYLE)
    bar, alert = st.container(key="progress").empty(), st.empty()
    summary = st.sidebar.container(key="summary").empty()
    scripts = st.sidebar.container(gap=None)

    def keep_in_tab(key: str) -> None:
        workspace.sync_with_tab()
        with scripts:
            workspace.tab.exchange(key)

    try:
        with watched_by(_progress_in(bar)):
            workspace.settle()
            keep_in_tab("before_page")  # A refresh may come in the middle of long work.
            if workspace.refusal:
                alert.error(plain(f"{workspace.refusal} Nothing was changed."))
            _summarize(workspace, summary)
            page.run()
            _summarize(workspace, summary)
    except InputError as error:
        st.error(plain(error))
        st.page_link("pages/explore/features.py", label="Go to Features", icon=":material/tune:")
    except Exception as error:
        _apologize(error)
    keep_in_tab("after_page")
    with scripts:
        st.components.v2.component("first_link", js=_FIRST_LINK)()
    workspace.refusal = ""
    bar.empty()
    forget_old_widgets()
    warm_up.start_in_background()


def _progress_in(bar: DeltaGenerator) -> Progress:
    """Streamlit stops a stale run at its next call, so showing progress also cancels."""
    shown = 0.0

    def show(fraction: float, text: str) -> None:
        nonlocal shown
        if fraction == 0 or monotonic() - shown > 0.1:
            shown = monotonic()
            bar.progress(fraction, plain(text) + "…")

    return show


def _summarize(workspace: Workspace, place: DeltaGenerator) -> None:
    table, recipe = workspace.table(), workspace.recipe
    try:
        prepared = workspace.prepared()
        features, k = prepared.recipe.columns or (), workspace.known_k()
    except InputError:
        features, k = (), recipe.k
    rows = count(len(table), "row")
    if recipe.grouping:
        rows += f", grouped by {recipe.grouping.key}"
    if recipe.filters:
        rows += ", filtered"
    lines = [
        ":gray[Your table]",
        f"**{plain(table.title)}**",
        plain(rows),
        f"Features: {plain(listing(features, 3) or 'none')}",
        f"Scaling: {SCALINGS[recipe.scaling].lower()}",
        f"k: {k} (suggested)" if k and not recipe.k else f"k: {k or 'automatic'}",
    ]
    place.markdown("  \n".join(lines))


def _apologize(error: Exception) -> None:
    if isinstance(error, MemoryError):
        st.error("The machine ran out of memory. Choose fewer features or rows, and try again.")
    else:
        st.error(
            f"This page ran into a fault in the app ({type(error).__name__}). Your table and "
            "choices are safe: undo your last change, or go on to another page."
        )
    logging.getLogger("kmeans_explorer").error("A page failed", exc_info=error)
