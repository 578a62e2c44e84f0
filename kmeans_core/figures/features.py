"""Charts for choosing features."""

from collections.abc import Sequence

import numpy as np

from kmeans_core.base.palette import ACCENT, GRAY
from kmeans_core.base.wording import count, percent
from kmeans_core.features.findings import Share
from kmeans_core.features.number import NumberFeature
from kmeans_core.features.prepared import Prepared
from kmeans_core.figures.chart import Chart, axis, bars, figure
from kmeans_core.figures.maps import axis_in_units

_MOST_FEATURES = 20


def distance_shares(shares: Sequence[Share]) -> Chart:
    shown = sorted(shares, key=lambda share: (-round(share.after, 6), -share.before))[
        :_MOST_FEATURES
    ]
    loudest, top = max(shares, key=lambda share: share.before), shown[0]
    title = (
        f"Unscaled, {loudest.column} makes up {percent(loudest.before)} of the distance between "
        "rows."
    )
    if len(shares) > 1 and top.after - min(share.after for share in shares) < 1e-6:
        title += f" Now each feature counts the same: {percent(top.after)}."
    elif abs(top.after - top.before) > 1e-6:
        title += f" Now {top.column} counts most: {percent(top.after)}."
    series = [
        {"name": name, "x": values, "text": [*map(percent, values)], "marker": {"color": shade}}
        for name, values, shade in (
            ("As in the file", [share.before for share in shown], GRAY),
            ("With your choices", [share.after for share in shown], ACCENT),
        )
    ]
    note = (
        f"The top {len(shown)} of {count(len(shares), 'feature')}."
        if len(shown) < len(shares)
        else ""
    )
    return Chart(title, bars([share.column for share in shown], series), note)


def distribution(prepared: Prepared, feature: NumberFeature) -> Chart:
    """A feature's values on the scale that is clustered, with its outliers marked."""
    place = prepared.encoder.numbers.index(feature)
    counts, edges = np.histogram(prepared.X[:, place], bins=40)
    middles = (edges[:-1] + edges[1:]) / 2
    low, high = feature.usual or (-np.inf, np.inf)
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
    outliers = len(prepared.outlying_rows(feature))
    title = f"{feature.column} has {count(outliers, 'outlier') if outliers else 'no outliers'}"
    layout = {"xaxis": axis_in_units(feature.title, feature, edges), "yaxis": axis("Rows")}
    note = "An outlier lies more than three times the middle half's width beyond that half."
    return Chart(title, figure([bar], 260, bargap=0.05, **layout), note)
