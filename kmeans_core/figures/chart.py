"""`Chart`, and the layout and escaping that all charts share."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from kmeans_core.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Chart:
    """`title` states the finding. It and `note` are plain text, drawn around the figure."""

    title: str
    figure: go.Figure
    note: str = ""

    def __post_init__(self) -> None:
        self.figure.layout.meta = {"title": self.title, "note": self.note}  # for a saved picture


def safe(text: str) -> str:
    """A user's text for Plotly, which would otherwise read tags and $mathematics$."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def wrapped(text: str, width: int = 24, lines: int = 2) -> str:
    """Safe text on a few short lines."""
    if len(text) <= width:
        return safe(text)
    # A name with underscores may break after one.
    parts = [line.replace("_ ", "_") for line in textwrap.wrap(text.replace("_", "_ "), width)]
    shown = "<br>".join(map(safe, parts[:lines]))
    return f"{shown}…" if len(parts) > lines else shown


def translucent(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str, **more: Any) -> dict[str, Any]:
    sizes = {"title": {"text": safe(title), "font": {"size": 15}}, "tickfont": {"size": 14}}
    return sizes | {"automargin": True, "zeroline": False, **more}


def named_axis(labels: Sequence[str], width: int = 24, **more: Any) -> dict[str, Any]:
    """An axis of names at 0, 1, 2…, since Plotly would take a name such as 2024 for a number."""
    ticks = {"tickvals": [*range(len(labels))], "ticktext": [wrapped(x, width) for x in labels]}
    return axis("", showgrid=False, fixedrange=True, **ticks, **more)


def rows_axis(labels: Sequence[str]) -> dict[str, Any]:
    """The same, reading from the top down."""
    return named_axis(labels, range=[len(labels) - 0.5, -0.5])


def height_for(rows: float) -> int:
    return int(min(70 + 40 * rows, 1400))


def figure(traces: Sequence[dict[str, Any]], height: int = 340, **layout: Any) -> go.Figure:
    shared = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "font": {"size": 14},
        "showlegend": False,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
            "font": {"size": 14},
        },
        "hovermode": "closest",
        "dragmode": False,  # A swipe scrolls the page.
        "separators": ".,",
    }
    return go.Figure(list(traces), shared | layout)


def bars(labels: Sequence[str], series: Sequence[dict[str, Any]], **layout: Any) -> go.Figure:
    """Horizontal bars, one row for each label."""
    common = {"type": "bar", "orientation": "h", "y": [*range(len(labels))], "hoverinfo": "skip"}
    style = {"cliponaxis": False, "textposition": "outside", "constraintext": "none"}
    traces = [common | style | each for each in series]
    values = [value for each in series for value in each["x"]]
    room = [min(0, 1.4 * min(values)), 1.45 * max(values)]  # for the text beside the longest bar
    shared = {
        "yaxis": rows_axis(labels),
        "xaxis": {"visible": False, "fixedrange": True, "range": room},
        "margin": {"l": 10, "r": 30, "t": 24, "b": 10},
    }
    return figure(
        traces,
        height_for(len(labels) * (1.15 if len(series) > 1 else 1)),
        showlegend=len(series) > 1,
        **shared | layout,
    )


def heatmap(
    values: Floats, texts: Sequence[Sequence[str]], rows: Sequence[str], heads: Sequence[str]
) -> go.Figure:
    trace = {
        "type": "heatmap",
        "z": values,
        "text": texts,
        "texttemplate": "%{text}" if len(heads) <= 20 else "",
        "textfont": {"color": "#1b2430"},
        "hoverinfo": "text",
        "showscale": False,
        "colorscale": [[0, "#f3f1ec"], [1, "#55b8b8"]],
        "xgap": 2,
        "ygap": 2,
    }
    top = named_axis(heads, 16, side="top")
    return figure(
        [trace], height_for(len(rows) + 2 * (len(heads) > 4)), xaxis=top, yaxis=rows_axis(rows)
    )
