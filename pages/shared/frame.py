"""What surrounds every page: the sidebar, the progress bar, and the handling of errors."""

import logging
from dataclasses import replace
from pathlib import Path
from threading import Lock
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import count, cut_at_a_word, some_of
from kmeans_core.recipe import SCALINGS
from pages.shared.canvas.component import script
from pages.shared.presenting import is_student
from pages.shared.server import warm_up
from pages.shared.server.log import keep_data_out_of_log
from pages.shared.server.streamlit_changes import before_page, forget_old_widgets
from pages.shared.state.session import Session, current_session
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import PageEnds

_setting_up = Lock()
_SCRIPT = Path(__file__).with_suffix(".js")
_APART = ("Lessons", "Documents", "Images")  # from the table of the other pages
_STYLE = Path(__file__).with_suffix(".css")


def run_page(page: st.Page) -> None:
    with _setting_up:  # A class may open a new server all at once.
        keep_data_out_of_log()
        before_page()
    session = current_session()
    st.html(_STYLE)
    bar, alert = st.container(key="progress").empty(), st.empty()
    steps = st.sidebar.container(key="history", gap=None)
    summary = st.sidebar.container(key="summary").empty()
    scripts = st.sidebar.container(gap=None)

    try:
        with watched_by(_progress_in(bar)):
            session.settle()
            _go_where_a_project_belongs(session)
            with scripts:  # A refresh may come in the middle of long work.
                session.tab.exchange("before_page")
            if page.title != "Lessons":
                _undo_and_redo(session, steps)
            _show_messages(session, alert.container())
            apart = (*_APART, "Step through") if is_student() else _APART
            if is_about_the_table := page.title not in apart:
                _summarize(session.main, summary)
            page.run()
            if is_about_the_table:
                _summarize(session.main, summary)
                session.main.work_ahead()
    except PageEnds:
        pass
    except InputError as error:
        st.error(plain(error))
        st.page_link("pages/explore/features.py", label="Go to Features", icon=":material/tune:")
    except Exception as error:
        _apologize(error)
    with scripts:
        session.tab.exchange("after_page")
        st.components.v2.component("frame", js=script(_SCRIPT))()
        # A browser reruns a page that has a timer as soon as it reconnects. Any other page would
        # look alive after a restart, with download buttons that do nothing.
        st.fragment(lambda: None, run_every=86_400)()
    for workspace in session.workspaces.values():
        workspace.news = ""
        if workspace.refusal and not workspace.refusal.draft:
            workspace.dismiss()
    bar.empty()
    forget_old_widgets()
    warm_up.start_in_background()


def _go_where_a_project_belongs(session: Session) -> None:
    page, session.page_to_open = session.page_to_open, ""
    refused = [each for each in (session.main, session.texts) if each.refusal]
    for workspace in refused if page else ():  # No reading option can mend a project.
        assert workspace.refusal
        workspace.refusal = replace(workspace.refusal, draft=None)
    if page and not refused:
        st.switch_page(f"pages/{page}.py")


def _undo_and_redo(session: Session, place: DeltaGenerator) -> None:
    history = session.history
    for word, steps, act in (
        ("Undo", history.past, session.undo),
        ("Redo", history.future, session.redo),
    ):
        if steps:
            label = plain(f"{word} {cut_at_a_word(steps[-1].label, 60)}")
            icon = f":material/{word.lower()}:"
            place.button(label, word.lower(), on_click=act, icon=icon, type="tertiary", wrap=True)


def _show_messages(session: Session, place: DeltaGenerator) -> None:
    for workspace in session.workspaces.values():
        refusal = workspace.refusal
        if refusal and not (refusal.draft or refusal.near):
            place.error(plain(f"{refusal.reason} Nothing was changed."))
        if workspace.news:
            place.success(plain(workspace.news))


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
    project, recipe = workspace.project, workspace.project.recipe
    try:
        prepared = workspace.prepared()
        features = [*map(prepared.title, prepared.encoder.features)]
        rows, k = prepared.extent, workspace.stages.known_k(project)
        if grouping := prepared.recipe.grouping:
            rows += f", one per {grouping.key}"
    except InputError:
        features, k, rows = [], recipe.k, count(len(workspace.table()), "row")
    pattern = ", by pattern" if recipe.compare == "pattern" else ""
    lines = [
        ":gray[Your table]",
        f"**{plain(workspace.table().title)}**",
        plain(rows),
        f"Features: {plain(some_of(features, 60) or 'none')}",
        f"Scaling: {SCALINGS[recipe.scaling].lower()}{pattern}",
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
