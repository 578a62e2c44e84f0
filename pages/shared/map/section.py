"""The whole map, as any page shows it: its controls, its picture, and what is selected."""

from functools import partial

import streamlit as st

from kmeans_core.base.wording import cut_at_a_word, told_apart
from kmeans_core.explain.map_views import Way, axis_options, usual_axes
from kmeans_core.figures.columns import curves_chart, peaks_in_words
from pages.shared.map import selected
from pages.shared.map.map_state import MapState, map_state
from pages.shared.state.workspace import Workspace
from pages.shared.text import marked, plain
from pages.shared.widgets import choice, control, lead, show_chart

_WAYS: dict[Way, str] = {
    "overview": "Overview",
    "places": "Places",
    "curves": "Curves",
    "columns": "Two columns",
    "pairs": "Pairs",
    "neighbors": "Neighbors",
}
_MOST_BUTTONS = 12


def show_map(workspace: Workspace) -> None:
    state = map_state(workspace)
    result = state.result
    ways = result.exhibits.ways()
    way = state.way if state.way in ways else ways[0]
    axes = _controls(state, ways, way)
    noun, word = result.describer.noun(result), result.describer.word
    others = "" if way == "curves" else f", lasso some points, or click one {noun.one}"
    invitation = f"Pick a {word}{others}, to see what sets it apart."
    lead(state.selection.extent if state.selection else invitation, "lead_map")

    picture, panel = st.columns([15, 8], gap="medium")
    with picture:
        if way == "curves":
            _curves(state)
        else:
            color_by = state.color_by if state.color_by in axis_options(result) else None
            state.draw(drawing := result.exhibits.drawing(way, axes, color_by))
            st.caption(plain(drawing.scene.note))
    with panel:
        if state.selection:
            selected.show_findings(workspace, state, state.selection)
        else:
            _clusters_to_pick(state)
    if state.selection:
        selected.show_rows(state.selection)


def _controls(state: MapState, ways: list[Way], way: Way) -> tuple[str, ...]:
    """Returns the columns to draw, for the view of two columns."""
    result, axes = state.result, tuple[str, ...]()
    options, label = axis_options(result), result.prepared.label
    pick = partial(control, st.selectbox, format_func=label, width=170)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(ways) > 1:
            choice("View", way, {w: _WAYS[w] for w in ways}, partial(setattr, state, "way"))
        if way == "columns":
            axes = state.axes if state.axes and {*state.axes} <= {*options} else usual_axes(result)
            across, up = (*axes, None)[:2]
            choose = partial(setattr, state, "axes")
            pick("Across", across, lambda name: choose((name, *axes[1:])), options=options)
            pick("Up", up, lambda name: choose((across, name)), options=options)
        elif way == "curves" and len(found := result.exhibits.series()) > 1:
            pick(
                "Series",
                min(state.series, len(found) - 1),
                partial(setattr, state, "series"),
                options=range(len(found)),
                format_func=lambda place: found[place].title,
                width=260,
            )
        if way != "curves" and options:
            names = told_apart([f"The {result.describer.word}s", *map(label, options)])
            pick(
                "Color by",
                state.color_by if state.color_by in options else "",
                lambda name: setattr(state, "color_by", name or None),
                options=["", *options],
                format_func=dict(zip(["", *options], names, strict=True)).get,
            )
        control(
            st.text_input,
            "Find",
            state.query,
            state.search,
            placeholder=result.describer.search_hint,
            icon=":material/search:",
            width=190,
        )
    return axes


def _curves(state: MapState) -> None:
    exhibits = state.result.exhibits
    series = exhibits.series()[min(state.series, len(exhibits.series()) - 1)]
    show_chart(curves_chart(state.result, exhibits.curves(series), state.selection))
    peaks = peaks_in_words(state.result, exhibits.curves(series))
    lines = (f"- {marked(state.result.titles, i)} {plain(text)}." for i, text in enumerate(peaks))
    st.markdown("\n".join(lines))


def _clusters_to_pick(state: MapState) -> None:
    result, word = state.result, state.result.describer.word
    if result.k > _MOST_BUTTONS:
        options = {"options": range(result.k), "format_func": result.titles.__getitem__}
        control(
            st.selectbox,
            word.capitalize(),
            None,
            state.select_cluster,
            key="map_cluster",
            **options,
        )
        return
    titles = [cut_at_a_word(title, 70) for title in result.titles]
    with st.container(key="legend", gap="xsmall"):
        for cluster, size in enumerate(result.sizes):
            st.button(
                f"{marked(titles, cluster)}&nbsp;:gray[({size:,})]",
                f"map_cluster_{cluster}",
                on_click=state.select_cluster,
                args=(cluster,),
                width="stretch",
                wrap=True,
            )
