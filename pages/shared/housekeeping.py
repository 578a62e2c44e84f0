"""Giving memory back. Left alone, Streamlit would keep three things that hold whole tables.

Two of them can only be reached through its private attributes. If a later Streamlit renames
those, the app still works, and a test in tests/browser fails.
"""

import threading
from contextlib import suppress
from functools import cache
from time import monotonic, sleep
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kmeans_core import budget

_last_seen: dict[str, float] = {}  # by session


def release_files(file_ids: list[str]) -> None:
    """It keeps every file that a visitor has ever uploaded."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def tidy_after_run() -> None:
    """It keeps the callbacks of widgets that are gone, and with them the pages' old results."""
    if context := get_script_run_ctx():
        _last_seen[context.session_id] = monotonic()
        _start_rounds()
        with suppress(AttributeError):
            widgets = context.session_state._state._new_widget_state.widget_metadata
            for gone in widgets.keys() - context.shared.widget_ids_this_run.snapshot():
                if not widgets[gone].persist_state:
                    del widgets[gone]


def _close_abandoned(server: Any, patience: float) -> None:
    """It keeps a closed tab's session until the next tab closes, which may be tomorrow."""
    for session_id, seen in [*_last_seen.items()]:
        if server.is_active_session(session_id):
            _last_seen[session_id] = monotonic()
        elif monotonic() - seen > patience:
            del _last_seen[session_id]
            with suppress(AttributeError):
                loop = server._get_async_objs().eventloop
                loop.call_soon_threadsafe(server.close_session, session_id)


@cache
def _start_rounds() -> None:
    # A session can be closed only while Streamlit still knows it, so act at half its time.
    patience = st.get_option("server.disconnectedSessionTTL") / 2

    def rounds() -> None:
        while True:
            sleep(patience / 8)
            if _last_seen and runtime.exists():
                _close_abandoned(runtime.get_instance(), patience)
                sleep(1)
                budget.give_back()  # Here, and not after every run, where users would wait.

    threading.Thread(target=rounds, name="housekeeping", daemon=True).start()
