"""Charts for choosing features."""

import numpy as np

from kmeans_core.base.palette import ACCENT
from kmeans_core.base.wording import count
from kmeans_core.columns.scalar import Scalar
from kmeans_core.features.prepared import Prepared
from kmeans_core.figures.chart import Chart, axis, figure
from kmeans_core.figures.maps import axis_in_units


def distribution(prepared: Prepared, feature: Scalar) -> Chart:
    """A feature's values on the scale that is clustered, with its outliers marked."""
    place = prepared.encoder.numbers.index(feature)
    counts, edges = np.histogram(prepared.unmixed[:, place], bins=40)
    middles = (edges[:-1] + edges[1:]) / 2
    low, high = feature.outlier_limits or (-np.inf, np.inf)
    values = feature.unscaled(middles)
    bar = {
        "type": "bar",
        "x": middles,
        "y": counts,
        "marker": {"color": ["#d55e00" if v < low or v > high else ACCENT for v in values]},
        "hovertext": [
            f"{count(n, 'row')} near {feature.show(v)}" for n, v in zip(counts, values, strict=True)
        ],
        "hoverinfo": "text",
    }
    label = prepared.title(feature)
    outliers = len(prepared.outlying_rows(feature))
    title = f"{label} has {count(outliers, 'outlier') if outliers else 'no outliers'}"
    layout = {
        "xaxis": axis_in_units(feature.axis_title(label), feature, edges),
        "yaxis": axis("Rows"),
    }
    note = "An outlier lies more than three times the middle half's width beyond that half"
    note += ", on the log scale." if feature.log_scale and feature.skewed else "."
    if outliers and (feature.caps or feature.fences):
        note += " Those that are capped or set aside are not drawn where they lie."
    return Chart(title, figure([bar], 260, bargap=0.05, **layout), note)
