"""Each visitor's state is in a locker, which is emptied a while after they have left.

Streamlit lets go of a closed tab's state only when the next tab closes, so without this the
last class's tables would stay in memory overnight.
"""

import gc
import threading
from collections.abc import Callable
from functools import cache
from time import monotonic, sleep
from typing import Any
from weakref import WeakSet

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_ROUND_SECONDS = 20


class Locker:
    def __init__(self, session_id: str) -> None:
        self.session_id, self.last_seen = session_id, monotonic()
        self.things: dict[str, Any] = {}


_lockers: WeakSet[Locker] = WeakSet()
_lock = threading.Lock()


def own_locker() -> Locker:
    if "locker" not in st.session_state:
        context = get_script_run_ctx()
        st.session_state["locker"] = Locker(context.session_id if context else "")
        with _lock:
            _lockers.add(st.session_state["locker"])
        _start_rounds()
    locker: Locker = st.session_state["locker"]
    return locker


def empty_abandoned(is_here: Callable[[str], bool], patience: float) -> None:
    with _lock:
        in_use = [locker for locker in _lockers if locker.things]
    for locker in in_use:
        if is_here(locker.session_id):
            locker.last_seen = monotonic()
        elif monotonic() - locker.last_seen > patience:
            locker.things.clear()
    if in_use:
        gc.collect()  # Here, and not after every run as Streamlit would, where users wait for it.
        pa.default_memory_pool().release_unused()


@cache
def _start_rounds() -> None:
    def rounds() -> None:
        while True:
            sleep(_ROUND_SECONDS)
            # Until then, a dropped connection can still come back to its session.
            patience = st.get_option("server.disconnectedSessionTTL") + _ROUND_SECONDS
            if runtime.exists():
                empty_abandoned(runtime.get_instance().is_active_session, patience)

    threading.Thread(target=rounds, name="lockers", daemon=True).start()
