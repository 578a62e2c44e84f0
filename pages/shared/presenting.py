"""A view for the projector: no sidebar, and larger type."""

import streamlit as st

_STYLE = """<style>
html { font-size: 20px !important; }
[data-testid="stSidebar"], [data-testid="stExpandSidebarButton"] { display: none !important; }
[data-testid="stMainBlockContainer"] { max-width: none !important; }
.js-plotly-plot text { font-size: 16px !important; }
</style>"""


def presenting_toggle() -> None:
    about = "Hides the sidebar and enlarges the type."
    if st.toggle("Present", key="presenting", persist_state="session", help=about):
        st.html(_STYLE)
    st.space("xsmall")  # for Streamlit's own menu


def is_student() -> bool:
    """Whether this visit began with a link for a class."""
    if "for" in st.query_params:
        st.session_state["is_student"] = True
    return "is_student" in st.session_state
