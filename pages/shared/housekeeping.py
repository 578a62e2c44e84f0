"""Giving memory back. Left alone, Streamlit would keep several things that hold whole tables.

Some of this needs its private attributes. If a later Streamlit renames those, the app still
works, and a test in tests/browser fails.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from time import monotonic, sleep
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmeans_core import allocator


@dataclass
class _Visit:
    state: Any  # Streamlit's session state
    last_seen: float


_visits: dict[str, _Visit] = {}  # by session


def release_files(file_ids: list[str]) -> None:
    """It keeps every file that a visitor has ever uploaded."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def note_visit() -> None:
    context = get_script_run_ctx()
    # Streamlit's test driver has only a stand-in for the server, with no sessions to close.
    if context and runtime.exists() and type(runtime.get_instance()) is runtime.Runtime:
        _start_rounds()
        with suppress(AttributeError):
            _visits[context.session_id] = _Visit(context.session_state._state, monotonic())


def forget_old_widgets() -> None:
    """It keeps the callbacks of widgets that are gone, and with them the pages' old results."""
    if context := get_script_run_ctx():
        with suppress(AttributeError):
            widgets = context.session_state._state._new_widget_state.widget_metadata
            for gone in widgets.keys() - context.shared.widget_ids_this_run.snapshot():
                if not widgets[gone].persist_state:
                    del widgets[gone]


def _close_abandoned(server: Any, patience: float) -> None:
    """It keeps a closed tab's session until the next tab closes, which may be tomorrow."""

    def close(session_id: str) -> None:
        if not server.is_active_session(session_id) and (visit := _visits.pop(session_id, None)):
            server.close_session(session_id)
            visit.state.clear()  # Its main loop still points at the last session that it served.
            visit.state._new_widget_state.widget_metadata.clear()

    for session_id, visit in [*_visits.items()]:
        if server.is_active_session(session_id):
            visit.last_seen = monotonic()
        elif monotonic() - visit.last_seen > patience:
            server._get_async_objs().eventloop.call_soon_threadsafe(close, session_id)


@cache
def _start_rounds() -> None:
    # A session can be closed only while Streamlit still knows it, so act at half its time.
    patience = st.get_option("server.disconnectedSessionTTL") / 2
    server = runtime.get_instance()
    allocator.keep_heaps_small()

    def rounds() -> None:
        while True:
            sleep(patience / 8)
            with suppress(AttributeError):
                _close_abandoned(server, patience)
                server.media_file_mgr.remove_orphaned_files()
            allocator.give_back()  # Here, and not after every run, where users would wait.

    threading.Thread(target=rounds, name="housekeeping", daemon=True).start()
