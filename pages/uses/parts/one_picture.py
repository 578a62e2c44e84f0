"""One picture, redrawn in k colors or regions."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.memo import Memo
from kmeans_core.base.wording import count, numbered, percent
from kmeans_core.export.file_names import file_stem
from kmeans_core.figures import choosing
from kmeans_core.figures import colors as figures
from kmeans_core.uses.images import Pixels, Segments
from kmeans_core.uses.pictures import SAMPLE_CREDIT
from pages.shared.choosing import show_curves, show_verdict
from pages.shared.state.workspace import Workspace
from pages.shared.widgets import (
    control,
    download,
    lead,
    show_chart,
    show_open_tab,
)

MOST_COLORS = 64


def _word(pixels: Pixels) -> str:
    """With position weighted, two parts can have one color."""
    return "region" if pixels.position else "color"


def one_segment(pixels: Pixels, preview: Segments, results: Memo, stem: str) -> None:
    names = numbered(preview.hex_codes)
    segment = st.selectbox("Segment", range(len(names)), format_func=names.__getitem__, width=200)
    st.image(preview.mask(segment), output_format="PNG", alt=f"Segment {segment + 1} alone")
    download(
        "This segment",
        lambda: (full := pixels.painted(preview.centroids)).to_png(full.mask(segment)),
        f"{stem} segment {segment + 1}.png",
    )


def step_by_step(pixels: Pixels, preview: Segments, results: Memo, stem: str) -> None:
    k = len(preview.palette)
    steps = results.get(
        ("steps", k), lambda: [s for s in pixels.steps(k).steps if s.phase != "assign"]
    )
    move = st.slider("Moves of the centroids", 0, len(steps) - 1, width=420)
    st.caption(
        "Plain k-means, from the colors of random pixels. Inertia is at "
        f"{percent(steps[move].inertia / (steps[0].inertia or 1))} of where it began."
    )
    st.image(
        pixels.small.painted(steps[move].centroids).image,
        output_format="PNG",
        alt=f"The picture after {count(move, 'move')}",
    )


def color_space(pixels: Pixels, preview: Segments, results: Memo, stem: str) -> None:
    show_chart(figures.color_space(pixels.sample(2_000).X, preview.centroids, preview.hex_codes))


def palette(pixels: Pixels, preview: Segments, results: Memo, stem: str) -> None:
    show_chart(
        figures.palette(
            preview.hex_codes,
            results.get(("shares", len(preview.palette)), lambda: pixels.shares(preview.centroids)),
            _word(pixels),
        )
    )


def which_k(pixels: Pixels, preview: Segments, results: Memo, stem: str) -> None:
    if pixels.sweep is None:
        st.info("This picture is almost all one color, so there is no k to choose.")
        return
    st.caption(
        "This asks how many separate groups of color there are. To look good, a picture usually "
        "needs more."
    )
    show_verdict(pixels.sweep)
    k = len(preview.palette)
    show_curves(choosing.elbow(pixels.sweep, k), choosing.silhouette_by_k(pixels.sweep, k))


def show_picture(workspace: Workspace) -> None:
    project, settings = workspace.project, workspace.project.picture
    (pixels, results), preview = (
        workspace.stages.pixels(project),
        workspace.stages.segments(project),
    )
    file, parts = next(iter(project.files), None), count(len(preview.palette), _word(pixels))
    stem = file_stem(file.name) if file else "sample"

    def choose(**changes: Any) -> None:
        workspace.update(picture=replace(settings, **changes))

    colors = count(len(pixels.colors[0]), "color")
    lead(f"{file.name if file else 'This sample'} has {colors}. Here it is in {parts}.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        control(
            st.slider,
            f"{_word(pixels).capitalize()}s (k)",
            settings.colors,
            lambda k: choose(colors=k),
            key="colors_k",
            min_value=2,
            max_value=MOST_COLORS,
            width=300,
        )
        control(
            st.slider,
            "Weight of position",
            settings.position,
            lambda weight: choose(position=weight),
            min_value=0.0,
            max_value=3.0,
            step=0.25,
            width=220,
            help="At 0, only color counts. Raise it to keep nearby pixels together, in regions.",
        )
    left, right = st.columns(2)
    style: dict[str, Any] = {"width": "stretch", "output_format": "PNG"}
    original = pixels.small.picture.image
    left.image(original, "Original" if file else SAMPLE_CREDIT, alt="The original picture", **style)
    right.image(preview.image, parts, alt="The picture redrawn", **style)
    full = partial(pixels.painted, preview.centroids)
    with st.container(horizontal=True):
        download(
            "Picture at full size",
            lambda: full().to_png(),
            f"{stem} in {parts}.png",
            type="primary",
        )
        download("Palette", lambda: full().palette_csv(), f"{stem} palette.csv")
    views = {
        "Palette": palette,
        "One segment": one_segment,
        "Color space": color_space,
        "Step by step": step_by_step,
        "Which k?": which_k,
    }
    show_open_tab(views, "image_views", pixels, preview, results, stem)
