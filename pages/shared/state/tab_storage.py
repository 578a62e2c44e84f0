"""Choices outlive a refresh in the browser tab's storage: never in the URL, never on disk."""

from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import msgspec
import streamlit as st

from kmeans_core.base.errors import InputError

_Value = TypeVar("_Value")

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_MOST_SENT = 12  # of the latest values, on each run; the tab has the older ones already


class TabStorage:
    """Values by name. What the tab held before a refresh arrives a moment after the first run."""

    def __init__(self) -> None:
        self._session = uuid4().hex
        self._found: dict[str, str] = {}
        self._written: dict[str, str] = {}

    def read(self, name: str, default: _Value, kind: Any = None) -> _Value:
        """A value that a newer version of the app cannot read counts as none."""
        text = self._written.get(name) or self._found.get(name)
        try:
            value: _Value = (
                msgspec.json.decode(text, type=kind or type(default)) if text else default
            )
        except (msgspec.DecodeError, InputError):
            return default
        return value

    def write(self, name: str, value: object) -> None:
        others = {other: text for other, text in self._written.items() if other != name}
        self._written = others | {name: msgspec.json.encode(value).decode()}

    def sync(self, name: str, value: _Value, default: _Value, kind: Any = None) -> _Value:
        """Store `value` and return it; but if nothing was chosen yet, return what the tab kept."""
        if name not in self._written and value == default:
            value = self.read(name, default, kind)
            if value == default:
                return value
        self.write(name, value)
        return value

    def exchange(self, key: str) -> None:
        """Send the tab what was written, and take in what it kept."""

        def take_found() -> None:
            self._found = st.session_state[key]["found"]["values"]

        latest = dict([*self._written.items()][-_MOST_SENT:])
        mount = st.components.v2.component("tab_storage", js=_SCRIPT)
        mount(
            key=key, data={"session": self._session, "written": latest}, on_found_change=take_found
        )
