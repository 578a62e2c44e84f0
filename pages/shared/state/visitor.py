"""Where a visitor's state is kept between runs."""

from typing import TypeVar

import streamlit as st

_Value = TypeVar("_Value")


def visitor_state(kind: type[_Value]) -> _Value:
    """This visitor's one instance of `kind`. Nothing in it is shared with other visitors."""
    if kind.__name__ not in st.session_state:
        st.session_state[kind.__name__] = kind()
    state: _Value = st.session_state[kind.__name__]
    return state
