"""Charts of a picture's colors."""

from collections.abc import Sequence

from kmeans_core.base.arrays import Floats
from kmeans_core.base.palette import GRAY
from kmeans_core.base.wording import numbered, percent
from kmeans_core.figures.chart import Chart, bars, figure


def palette(hex_codes: Sequence[str], shares: Floats, word: str = "color") -> Chart:
    labels = numbered(hex_codes)
    marker = {"color": hex_codes, "line": {"color": GRAY, "width": 1}}
    drawing = bars(labels, [{"x": shares, "text": [*map(percent, shares)], "marker": marker}])
    most = "most common color" if word == "color" else f"largest {word}"
    return Chart(f"The {most} covers {percent(shares.max())} of the picture", drawing)


def color_space(pixels: Floats, centroids: Floats, hex_codes: Sequence[str]) -> Chart:
    """Some pixels (rows of red, green, blue) and the centroids, each in its own color."""

    def cloud(places: Floats, **marker: object) -> dict[str, object]:
        axes = dict(zip("xyz", places[:, :3].T, strict=True))
        return {
            "type": "scatter3d",
            "mode": "markers",
            "hoverinfo": "skip",
            "marker": marker,
            **axes,
        }

    shades = [f"rgb({red:.0f},{green:.0f},{blue:.0f})" for red, green, blue in pixels[:, :3]]
    traces = [
        cloud(pixels, size=2.5, color=shades, opacity=0.6),
        cloud(
            centroids, size=10, color=hex_codes, symbol="diamond", line={"color": GRAY, "width": 3}
        ),
    ]
    names = {"xaxis": "red", "yaxis": "green", "zaxis": "blue"}
    scene = {key: {"title": {"text": name}, "range": [0, 255]} for key, name in names.items()}
    drawing = figure(
        traces, 480, scene=scene | {"camera": {"eye": {"x": 1.5, "y": -1.5, "z": 0.7}}}
    )
    note = f"{len(pixels):,} pixels; diamonds are the centroids. Drag to turn it."
    return Chart("To k-means, each pixel is a row with three features", drawing, note)
