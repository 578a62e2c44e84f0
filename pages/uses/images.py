"""Images: a picture redrawn in k colors."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.wording import count, numbered, percent
from kmeans_core.export.file_names import file_stem
from kmeans_core.figures import choosing
from kmeans_core.figures import colors as figures
from kmeans_core.project import Project
from kmeans_core.uses.images import Pixels, Segments
from kmeans_core.uses.pictures import SAMPLE_CREDIT
from pages.shared.choosing import show_curves, show_verdict
from pages.shared.intake import uploader
from pages.shared.state.session import SAMPLE_PICTURE, current_session
from pages.shared.widgets import (
    ask_for_file_again,
    control,
    download,
    lead,
    next_page,
    show_chart,
    show_open_tab,
)

MOST_COLORS = 64


def choose(**changes: Any) -> None:
    workspace.update(picture=replace(settings, **changes))


def one_segment(pixels: Pixels, preview: Segments) -> None:
    names = numbered(preview.hex_codes)
    segment = st.selectbox("Segment", range(len(names)), format_func=names.__getitem__, width=200)
    st.image(preview.mask(segment), output_format="PNG", alt=f"Segment {segment + 1} alone")
    download(
        "This segment",
        lambda: (full := pixels.painted(preview.centroids)).to_png(full.mask(segment)),
        f"{stem} segment {segment + 1}.png",
    )


def step_by_step(pixels: Pixels, preview: Segments) -> None:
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


def color_space(pixels: Pixels, preview: Segments) -> None:
    show_chart(figures.color_space(pixels.sample(2_000).X, preview.centroids, preview.hex_codes))


def palette(pixels: Pixels, preview: Segments) -> None:
    show_chart(
        figures.palette(
            preview.hex_codes,
            results.get(("shares", len(preview.palette)), lambda: pixels.shares(preview.centroids)),
        )
    )


def which_k(pixels: Pixels, preview: Segments) -> None:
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


session = current_session()
workspace = session.picture
st.title("Images", anchor=False)
if workspace.lost:
    ask_for_file_again(workspace.lost)
uploader("Upload a picture", "picture", partial(session.take, workspace), help="PNG, JPEG or WebP.")
project = workspace.project
(pixels, results), preview = workspace.stages.pixels(project), workspace.stages.segments(project)
settings, k = project.picture, len(preview.palette)
file = next(iter(project.files), None)
stem = file_stem(file.name) if file else "sample"

lead(
    f"{file.name if file else 'This sample'} has "
    f"{count(len(pixels.colors[0]), 'color')}. Here it is in the best {k}."
)
with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
    control(
        st.slider,
        "Colors (k)",
        settings.colors,
        lambda k: choose(colors=k),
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
    if file:
        st.button(
            "Back to the sample",
            on_click=session.open,
            args=(workspace, Project("picture", SAMPLE_PICTURE)),
        )
left, right = st.columns(2)
left.image(
    pixels.small.picture.image,
    "Original" if file else SAMPLE_CREDIT,
    width="stretch",
    output_format="PNG",
    alt="The original picture",
)
right.image(
    preview.image,
    count(k, "color"),
    width="stretch",
    output_format="PNG",
    alt="The picture redrawn",
)
with st.container(horizontal=True):
    download(
        "Picture at full size",
        lambda: pixels.painted(preview.centroids).to_png(),
        f"{stem} in {k} colors.png",
        type="primary",
    )
    download(
        "Palette", lambda: pixels.painted(preview.centroids).palette_csv(), f"{stem} palette.csv"
    )

parts = {
    "Palette": palette,
    "One segment": one_segment,
    "Color space": color_space,
    "Step by step": step_by_step,
    "Which k?": which_k,
}
show_open_tab(parts, "image_views", pixels, preview)
next_page("explore/data", "Data")
