"""Scrolling back to the top when a page shows something new in the same place."""

import streamlit as st

_SCRIPT = """
const shown = new WeakMap();
export default function ({ data, parentElement }) {
  if ((shown.get(parentElement) ?? data) !== data) {
    document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  }
  shown.set(parentElement, data);
}
"""


def to_top_on_change(value: str) -> None:
    st.components.v2.component("to_top", js=_SCRIPT)(key="to_top", data=value)
