"""Download buttons, and two of Streamlit's habits that get in the way of large files.

Both are changed through its private names. If a later Streamlit renames those, downloads still
work, and a test in tests/browser fails.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from time import monotonic
from typing import Any

import streamlit as st


def download(label: str, build: Callable[[], bytes | str], name: str, **options: Any) -> None:
    """The file is built only when it is asked for, and the page stays as it is."""
    _adjust_streamlit()
    st.download_button(label, build, name, on_click="ignore", icon=":material/download:", **options)


@cache
def _adjust_streamlit() -> None:
    for adjust in (_keep_files_until_fetched, _send_files_unzipped):
        with suppress(ImportError, AttributeError):
            adjust()


def _keep_files_until_fetched() -> None:
    """It drops a built file after any two clicks by anyone, which in a class is at once."""
    patience = st.get_option("server.disconnectedSessionTTL") / 4
    kind = import_module("streamlit.runtime.media_file_manager").MediaFileMetadata
    mark_for_delete = kind.mark_for_delete

    def mark_when_old(file: Any) -> None:
        if monotonic() - vars(file).setdefault("unused_since", monotonic()) > patience:
            mark_for_delete(file)

    kind.mark_for_delete = mark_when_old


def _send_files_unzipped() -> None:
    """It zips each file twice over for the trip, which takes far longer than building it."""
    zipping: Any = import_module("streamlit.web.server.starlette.starlette_gzip_middleware")
    bypasses = zipping._should_bypass_gzip
    zipping._should_bypass_gzip = lambda path, *more: "/media/" in path or bypasses(path, *more)
