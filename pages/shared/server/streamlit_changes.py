"""The only place that touches Streamlit's private parts.

Each change prevents a leak, a lost or slow download, or memory that grows without bound.
requirements.txt pins the minor version that they were made for, and tests/browser has a test for
each.
"""

import gc
import threading
from dataclasses import dataclass
from functools import cache
from time import monotonic, sleep
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileMetadata
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette import starlette_gzip_middleware


@dataclass
class _Visit:
    state: Any  # Streamlit's session state
    last_seen: float


_visits: dict[str, _Visit] = {}  # by session


def before_page() -> None:
    """Apply the changes, once, and note that this visitor is here."""
    context = get_script_run_ctx()
    # Streamlit's test driver has only a stand-in for the server, with no sessions to close.
    if context and runtime.exists() and type(runtime.get_instance()) is runtime.Runtime:
        _change_once()
        _visits[context.session_id] = _Visit(context.session_state._state, monotonic())


def forget_old_widgets() -> None:
    """Drop the callbacks of widgets that are gone, which would keep every old result alive."""
    if context := get_script_run_ctx():
        widgets = context.session_state._state._new_widget_state.widget_metadata
        for gone in widgets.keys() - context.shared.widget_ids_this_run.snapshot():
            if not widgets[gone].persist_state:
                del widgets[gone]


def release_files(file_ids: list[str]) -> None:
    """Drop old uploads, which Streamlit would keep for the whole visit."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)


@cache
def _change_once() -> None:
    MultiPartParser.spool_max_size = 0  # Otherwise an upload over 1 MB passes through a file.
    # Otherwise each download is gzipped on its way, which takes ten times as long as writing it.
    vars(starlette_gzip_middleware)["_STARLETTE_HANDLES_MEDIA_AND_RANGE"] = False
    # A session can be closed only while Streamlit still knows it, so act at half its time.
    patience = st.get_option("server.disconnectedSessionTTL") / 2
    _keep_downloads_for(patience / 2)
    server = runtime.get_instance()

    def make_rounds() -> None:
        while True:
            sleep(patience / 8)
            _close_abandoned_sessions(server, patience)
            server.media_file_mgr.remove_orphaned_files()
            gc.collect()  # Here, and not after every run, where users would wait.

    threading.Thread(target=make_rounds, name="housekeeping", daemon=True).start()


def _keep_downloads_for(seconds: float) -> None:
    """Streamlit drops a built file after any two clicks by anyone, which in a class is at once."""
    mark_for_delete = MediaFileMetadata.mark_for_delete

    def mark_when_old(file: MediaFileMetadata) -> None:
        if monotonic() - vars(file).setdefault("unused_since", monotonic()) > seconds:
            mark_for_delete(file)

    MediaFileMetadata.mark_for_delete = mark_when_old  # type: ignore[method-assign, assignment]


def _close_abandoned_sessions(server: Any, patience: float) -> None:
    """Streamlit keeps a closed tab's session until another tab closes, maybe tomorrow."""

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
