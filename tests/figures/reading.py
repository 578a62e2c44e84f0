"""Read a chart as a person would, by its labels; and read a result from its CSV."""

from io import BytesIO

import numpy as np
import pandas as pd

from kmeans_core.base.palette import color


def exported(result):
    rows = pd.read_csv(BytesIO(result.to_csv()))
    assert not np.any(rows.get("flagged", False)), "These tests need tables with no wild values."
    return rows


def titles(rows):
    """`1. Name` for each cluster."""
    names = rows.groupby("cluster")["cluster_name"].first()
    return [f"{cluster:.0f}. {name}" for cluster, name in names.items()]


def cluster_colors(k):
    return [color(cluster) for cluster in range(k)]


def standardized(frame):
    return (frame - frame.mean()) / frame.std(ddof=0)


def percents(shares):
    return [f"{share:.0%}" for share in shares]


def as_number(text):
    return float(text.replace(",", "").rstrip("%")) / (100 if text.endswith("%") else 1)


def as_day(text):
    return (pd.Timestamp(text) - pd.Timestamp(0)).days


def channels(shade):
    """Red, green and blue of `#rrggbb`, `rgb(…)` or `rgba(…)`."""
    if shade.startswith("#"):
        return tuple(bytes.fromhex(shade[1:]))
    return tuple(int(part) for part in shade.rstrip(")").split("(")[1].split(",")[:3])


def labels_at(axis, places):
    """The label of the tick at each place."""
    ticks = dict(zip(axis.tickvals, axis.ticktext, strict=True))
    return [ticks[place].replace("<br>", " ") for place in places]


def reads_downward(axis):
    return axis.autorange == "reversed" or bool(axis.range and axis.range[0] > axis.range[1])


def bars(chart, name=None):
    """One series of horizontal bars from the top down, indexed by the label beside each."""
    [trace] = [trace for trace in chart.figure.data if trace.name == name]
    layout = chart.figure.layout
    assert trace.orientation == "h"
    assert reads_downward(layout.yaxis)
    if layout.xaxis.range:
        low, high = layout.xaxis.range
        assert low <= min(0, *trace.x) <= max(trace.x) <= high, "A bar is cut off."
    columns = {"length": trace.x, "text": trace.text, "color": trace.marker.color, "y": trace.y}
    return pd.DataFrame(columns, index=labels_at(layout.yaxis, trace.y)).sort_values("y")


def cells(chart, part):
    """A heatmap's `z` or `text`, under the labels of its rows and columns."""
    values, layout = np.array(chart.figure.data[0][part]), chart.figure.layout
    assert reads_downward(layout.yaxis)
    rows, heads = map(labels_at, (layout.yaxis, layout.xaxis), map(range, values.shape))
    return pd.DataFrame(values, rows, heads)


def cell_color(chart, value):
    """The red, green and blue with which a heatmap paints a value."""
    trace = chart.figure.data[0]
    low = np.min(trace.z) if trace.zmin is None else trace.zmin
    high = np.max(trace.z) if trace.zmax is None else trace.zmax
    share = (value - low) / (high - low)
    stops, shades = zip(*trace.colorscale, strict=True)
    parts = np.transpose([*map(channels, shades)])
    return np.array(
        [np.interp(1 - share if trace.reversescale else share, stops, p) for p in parts]
    )


def in_units(axis, places, read=as_number):
    """What a ruler laid along a linear axis's ticks gives for each place."""
    marks = [*map(read, axis.ticktext)]
    ruler = np.polynomial.Polynomial.fit(axis.tickvals, marks, 1)
    np.testing.assert_allclose(ruler(np.array(axis.tickvals)), marks, atol=1e-6)
    assert marks[0] < marks[-1]
    assert axis.tickvals[0] < axis.tickvals[-1]
    assert not reads_downward(axis)
    return ruler(np.asarray(places, dtype=float))


def bands(chart):
    """A flow chart's bands, as {(from node, to node): rows}."""
    link = chart.figure.data[0].link
    return dict(zip(zip(link.source, link.target, strict=True), link.value, strict=True))
