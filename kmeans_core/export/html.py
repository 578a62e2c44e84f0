"""HTML files that stand alone: no link to anything outside, and all text escaped."""

from collections.abc import Callable
from functools import cache

import jinja2
import markupsafe
import plotly.graph_objects as go

from kmeans_core.base import palette
from kmeans_core.base.wording import cut_at_a_word, number, percent, sentence_case
from kmeans_core.figures.chart import Chart


def _drawing(chart: Chart) -> markupsafe.Markup:
    """Plotly escapes the figure's JSON for use inside a script."""
    figure = go.Figure(chart.figure).update_layout(
        template="plotly_white", font={"size": 12}, meta=None
    )
    config = {"displayModeBar": False, "responsive": True}
    return markupsafe.Markup(figure.to_html(config=config, full_html=False, include_plotlyjs=False))


@cache
def _templates() -> jinja2.Environment:
    from plotly.offline import get_plotlyjs

    loader = jinja2.PackageLoader("kmeans_core.export")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    filters: dict[str, Callable[..., object]] = {
        "drawing": _drawing,
        "number": number,
        "percent": percent,
        "cut": cut_at_a_word,
        "sentence_case": sentence_case,
    }
    templates.filters.update(filters)
    templates.globals.update(palette=palette, plotly=lambda: markupsafe.Markup(get_plotlyjs()))
    return templates


def render(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode()


def part(name: str, *values: object) -> str:
    """One of the pieces in parts.html, for a page."""
    return str(getattr(_templates().get_template("parts.html").module, name)(*values))


def parts_style() -> str:
    return _templates().get_template("parts.css").render()
