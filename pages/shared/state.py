"""A visitor's state: where it is kept, and how results are remembered between runs."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

_Value = TypeVar("_Value")


def visitor_state(kind: type[_Value]) -> _Value:
    """This visitor's one instance of `kind`. Nothing in it is shared with other visitors."""
    if kind.__name__ not in st.session_state:
        st.session_state[kind.__name__] = kind()
    state: _Value = st.session_state[kind.__name__]
    return state


class Memo:
    """The `most` latest results, each under everything that it depends on."""

    def __init__(self, most: int = 1) -> None:
        self.most = most
        self._results: dict[Hashable, Any] = {}

    def get(self, needs: Hashable, compute: Callable[[], _Value]) -> _Value:
        results = self._results
        value: _Value = results[needs] if needs in results else compute()
        # A new dict each time: a run that is being stopped may still be reading the old one.
        others = [item for item in results.items() if item[0] != needs]
        self._results = dict([*others, (needs, value)][-self.most :])
        return value
