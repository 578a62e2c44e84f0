"""A folder of HTML, CSS and JavaScript modules as one Streamlit component, with no build step."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

_SHARED = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


@dataclass(frozen=True)
class Bundle:
    html: str
    css: str
    js: str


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
def bundle(folder: Path, name: str, main: str = "main.js") -> Bundle:
    html, shared, own = (
        path.read_text(encoding="utf-8")
        for path in (folder / f"{name}.html", _SHARED / "canvas.css", folder / f"{name}.css")
    )
    return Bundle(html, shared + own, script(folder / main))


def component(folder: Path, name: str) -> ComponentRenderer:
    parts = bundle(folder, name)
    return st.components.v2.component(f"kmeans_{name}", html=parts.html, css=parts.css, js=parts.js)
