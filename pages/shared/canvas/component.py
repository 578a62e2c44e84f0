"""The player's browser side, as a Streamlit component."""

import base64
import re
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

_WEB = Path(__file__).parent / "web"


@cache
def _text(name: str) -> str:
    """A file's text. A component is one script, so each import becomes a data: URL."""

    def inlined(found: re.Match[str]) -> str:
        module = base64.b64encode(_text(found[1]).encode()).decode()
        return f'from "data:text/javascript;base64,{module}"'

    return re.sub(r'from "\./(\w+\.js)"', inlined, (_WEB / name).read_text(encoding="utf-8"))


def player_component() -> ComponentRenderer:
    return st.components.v2.component(
        "kmeans_player", html=_text("player.html"), css=_text("player.css"), js=_text("main.js")
    )
