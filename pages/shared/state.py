"""A visitor's state: where it is kept, and how results are remembered between runs."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import streamlit as st

from kmeans_core.notices import InputError
from pages.shared.text import plain

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Value = TypeVar("_Value")
_Request = TypeVar("_Request", bound="DataclassInstance")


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


class Attempt(Generic[_Request]):
    """What a page was last asked for, and the last request that worked, to fall back on."""

    def __init__(self, first: _Request) -> None:
        self.wanted = self.working = first
        self.problem = ""

    def change(self, **changes: Any) -> None:
        self.wanted = replace(self.working, **changes)

    def result(self, compute: Callable[[_Request], _Value]) -> _Value:
        """The result for the new request; or, with a message, for the one before it."""
        try:
            value, self.working = compute(self.wanted), self.wanted
        except InputError as error:
            self.problem, self.wanted = str(error), self.working
            value = compute(self.working)
        if self.problem:
            st.error(plain(f"{self.problem} Your earlier work is as you left it."))
        self.problem = ""
        return value
