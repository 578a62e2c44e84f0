"""A folder of HTML, CSS and JavaScript modules as one Streamlit component, with no build step."""

import re
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from kmeans_core.figures.canvas import Bundle

_SHARED = Path(__file__).parent / "web"
_CSS_IMPORT = re.compile(r'@import "(.+)";')
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


@cache
def script(main: Path) -> str:
    """A module after all that it imports. No two may have a top-level name in common."""
    modules: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in modules:
            text = path.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(text):
                add((path.parent / imported).resolve())
            modules[path] = re.sub(r"(?m)^export (?!default)", "", _IMPORT.sub("", text))

    add(main.resolve())
    return "\n".join(modules.values())


@cache
def bundle(folder: Path, name: str) -> Bundle:
    """Of the three files with this name."""

    def text(path: Path) -> str:
        return _CSS_IMPORT.sub(lambda m: text(folder / m[1]), path.read_text(encoding="utf-8"))

    css = text(_SHARED / "canvas.css") + text(folder / f"{name}.css")
    return Bundle(text(folder / f"{name}.html"), css, script(folder / f"{name}.js"))


def component(folder: Path, name: str) -> ComponentRenderer:
    parts = bundle(folder, name)
    return st.components.v2.component(f"kmeans_{name}", html=parts.html, css=parts.css, js=parts.js)
