"""Charts of any column, feature or not: the outcome, a selection's gaps, and series."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.base.wording import count, listing, percent, sentence_case
from kmeans_core.columns.scalar import Scalar
from kmeans_core.columns.variable import Choices, Numbers
from kmeans_core.explain.contrast import agreement_in_words
from kmeans_core.explain.outcome import Outcome, finding
from kmeans_core.explain.selection import Gap, Selection
from kmeans_core.explain.series import Curves
from kmeans_core.explain.summary import without_flagged
from kmeans_core.explain.variables import label_of
from kmeans_core.figures.chart import (
    Chart,
    axis,
    bars,
    figure,
    heatmap,
    height_for,
    named_axis,
    rows_axis,
    safe,
    translucent,
    wrapped,
)
from kmeans_core.figures.maps import axis_in_units

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_MOST_VALUES = 12
_BARS = 20
_MOST_BANDS = 6


def outcome_note(result: "Analysis", outcome: Outcome) -> str:
    notes = []
    if outcome.is_feature:
        notes.append(
            f"{sentence_case(outcome.label)} is also a feature: it shaped the clusters, so they "
            "were bound to differ in it."
        )
    if flagged := int(result.prepared.encoded.flagged.sum()):
        notes.append(f"These figures include {count(flagged, 'flagged row')}, as the export does.")
    if outcome.hidden is not None:
        notes.append("A figure for only one or two rows is left out.")
    if blank := int(result.sizes.sum() - outcome.counts.sum()):
        notes.append(f"It is blank for {result.describer.noun(result).counted(blank)}.")
    return " ".join(notes)


def outcome_chart(result: "Analysis", outcome: Outcome) -> Chart:
    """Rates or averages with their intervals; for a column of several classes, all their shares."""
    variable, title, note = (
        outcome.variable,
        finding(result, outcome),
        outcome_note(result, outcome),
    )
    if isinstance(variable, Choices) and not variable.featured and variable.size > 2:
        return _classes_chart(result, outcome, variable, title, note)
    rows, values = [*range(result.k)], outcome.values
    low, high = (np.where(np.isnan(end), values, end) for end in (outcome.low, outcome.high))
    texts = [*map(outcome.text, rows)]
    if outcome.of_total is not None:
        pairs = zip(texts, outcome.of_total, strict=True)
        texts = [f"{text}<br>{percent(share)} of total" for text, share in pairs]
    has_zero = outcome.is_rate or outcome.of_total is not None
    marks: dict[str, Any] = {"type": "scatter", "mode": "markers"}
    marks = {"type": "bar", "orientation": "h"} if has_zero else marks
    marks |= {
        "x": values,
        "y": rows,
        "marker": {"color": [*map(color, rows)]} | ({} if has_zero else {"size": 15}),
        "error_x": {"array": high - values, "arrayminus": values - low, "color": GRAY},
        "hovertext": [
            safe(f"95% interval: {outcome.show(a)} to {outcome.show(b)}")
            for a, b in zip(outcome.low, outcome.high, strict=True)
        ],
        "hoverinfo": "text",
    }
    least, most = min(np.nanmin(low), 0 if has_zero else np.inf), np.nanmax(high)
    span = most - least or 1
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": [max(most, 0 if has_zero else most) + 0.03 * span] * result.k,
        "y": rows,
        "text": [text.replace("$", "&#36;") for text in texts],
        "textposition": "middle right",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    at = {"x0": outcome.overall, "x1": outcome.overall, "y0": 0, "y1": 1, "yref": "paper"}
    said = {"x": outcome.overall, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    drawing = figure(
        [marks, labels],
        height_for(result.k * 1.15),
        yaxis=rows_axis(result.titles),
        xaxis={
            "visible": False,
            "range": [least - 0.03 * span, max(most, 0 if has_zero else most) + 0.06 * span],
        },
        shapes=[{"type": "line", "line": {"color": GRAY, "dash": "dash"}, **at}],
        annotations=[{"text": safe(f"{outcome.show(outcome.overall)} overall"), **said}],
        margin={
            "l": 10,
            "r": 20 + 7 * max(len(line) for t in texts for line in t.split("<br>")),
            "t": 28,
            "b": 10,
        },
    )
    what = f"{sentence_case(outcome.name)} in each {result.describer.word}, with a 95% interval."
    return Chart(title, drawing, f"{what} {note}".strip())


def _classes_chart(
    result: "Analysis", outcome: Outcome, variable: Choices, title: str, note: str
) -> Chart:
    totals, known = outcome.counts.sum(axis=0), outcome.counts.sum(axis=1, keepdims=True)
    shown = np.sort(
        np.argsort(-totals, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(totals))]
    )
    shares = np.vstack([outcome.counts / np.where(known, known, np.nan), totals / totals.sum()])
    hidden = np.array([*map(outcome.is_hidden, range(result.k)), False])
    shares[hidden] = np.nan
    texts = [
        ["–" if hide else percent(s) for s in line]
        for line, hide in zip(shares[:, shown], hidden, strict=True)
    ]
    notes = [f"Each value's share of a {result.describer.word}.", note]
    if len(shown) < np.count_nonzero(totals):
        notes.append(f"These are the {len(shown)} most common values.")
    if (agreement := outcome.agreement) is not None:
        if "agreement" not in title:
            notes.append(f"As a grouping, it matches {agreement_in_words(agreement)}.")
        notes.append(
            "Agreement (the adjusted Rand index) is 1 for the same groups, 0 for unrelated."
        )
    heads = [variable.labels[code] for code in shown]
    drawing = heatmap(shares[:, shown], texts, [*result.titles, "Overall"], heads)
    return Chart(title, drawing, " ".join(filter(None, notes)))


def gap_chart(selection: Selection, gap: Gap) -> Chart:
    """One column in the selected rows and in the rest, each as shares of its own number."""
    variable, label = gap.variable, label_of(selection.result.prepared, gap.variable)
    styles = (
        {"name": "Selected", "marker": {"color": ACCENT}},
        {"name": "The rest", "marker": {"color": GRAY}},
    )
    layout: dict[str, Any] = {"margin": {"l": 0, "r": 0, "t": 0, "b": 0}, "showlegend": False}
    if isinstance(variable, Choices):
        shares = np.array([gap.own / gap.own.sum(), gap.rest / gap.rest.sum()])
        shown = np.sort(np.argsort(-shares.max(axis=0), kind="stable")[:5])
        series = [
            {"x": own[shown], "text": [*map(percent, own[shown])]} | style
            for own, style in zip(shares, styles, strict=True)
        ]
        drawing = bars([variable.labels[code] for code in shown], series)
        return Chart(label, drawing.update_layout(layout, height=10 + 36 * len(shown)))
    feature = variable.feature.for_drawing()
    middles, shares = _histograms(selection, variable, feature)
    traces = [
        {"type": "bar", "x": middles, "y": own, "hoverinfo": "skip", "opacity": 0.7} | style
        for own, style in zip(shares[::-1], styles[::-1], strict=True)
    ]
    layout |= {"xaxis": axis_in_units("", feature, middles, 3), "yaxis": {"visible": False}}
    title = feature.axis_title(selection.result.prepared.label(variable.column))
    return Chart(title, figure(traces, 105, barmode="overlay", bargap=0.05, **layout))


def _histograms(selection: Selection, variable: Numbers, feature: Scalar) -> tuple[Floats, Floats]:
    """The middles of even bars, and (2, bars) shares. The outer bars take in all beyond them."""
    own, everyone = selection.ordered(variable)
    ends = [part[[len(part) // 200, -1 - len(part) // 200]] for part in (own, everyone)]
    low, high = feature.scaled(np.array([np.min(ends), np.max(ends)]))
    edges = np.linspace(low, high, _BARS + 1)
    is_whole = not (variable.sample % 1).any() and not variable.feature.log_scale
    if is_whole or low == high:  # Each bar holds equally many whole numbers.
        step = np.ceil((high - low + 1) / _BARS)
        edges = low - 0.5 + step * np.arange(np.ceil((high - low + 1) / step) + 1)
    inner = feature.unscaled(edges[1:-1])
    counts = np.array(
        [np.diff(np.r_[0, np.searchsorted(p, inner), len(p)]) for p in (own, everyone)]
    )
    counts[1] -= counts[0]
    return (edges[:-1] + edges[1:]) / 2, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def curves_chart(result: "Analysis", curves: Curves, selection: Selection | None = None) -> Chart:
    """A selected cluster is drawn alone, and other selected rows as a line of their own."""
    chosen = selection.cluster if selection else None
    clusters, traces = [*range(result.k)] if chosen is None else [chosen], []
    x, show = np.arange(len(curves.labels)), curves.columns[0].feature.show
    for cluster in clusters if len(clusters) <= _MOST_BANDS else ():
        known = x[~np.isnan(curves.low[cluster])]
        traces.append(
            {
                "type": "scatter",
                "x": np.r_[known, known[::-1]],
                "y": np.r_[curves.low[cluster, known], curves.high[cluster, known[::-1]]],
                "fill": "toself",
                "fillcolor": translucent(color(cluster), 0.16),
                "mode": "none",
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
    for cluster in clusters:
        means = curves.means[cluster]
        is_peak = np.isin(curves.labels, curves.peaks(cluster)[:1])
        pairs = zip(curves.labels, means, strict=True)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": x,
                "y": means,
                "name": wrapped(result.titles[cluster], 44, 1),
                "line": {"color": color(cluster), "width": 2.5},
                "marker": {"size": 11 * is_peak, "line": {"width": 0}, "opacity": 1},
                "hovertext": [safe(f"{cluster + 1} at {at}: {show(mean)}") for at, mean in pairs],
                "hoverinfo": "text",
            }
        )
    if selection and chosen is None and len(selection.rows):
        line = {"color": ACCENT, "width": 3, "dash": "dot"}
        own = [selection.means(each)[0] for each in curves.columns]
        traces.append(
            {"type": "scatter", "mode": "lines", "x": x, "y": own, "name": "Selected", "line": line}
        )
    ticks = x[:: 1 + len(x) // 8].tolist()
    across = named_axis([curves.labels[tick] for tick in ticks], 14) | {"tickvals": ticks}
    is_share = curves.columns[0].feature.relative == "share"
    meanings = {"share": "Share of the row's total", "gap": "Against the row's own average"}
    up = axis(
        meanings.get(curves.columns[0].feature.relative, "Average"), tickformat=".1%" * is_share
    )
    peaks = [
        f"{cluster + 1} at {peak[0]}" for cluster in clusters if (peak := curves.peaks(cluster))
    ]
    word = result.describer.word
    title = f"Where each {word} peaks: {listing(peaks, 6)}" if peaks else "The curves are flat"
    band = ", and its band holds the middle half of the rows" * (len(clusters) <= _MOST_BANDS)
    note = f"A line is a {word}'s average{band}. {without_flagged(result)}"
    drawing = figure(traces, 420, xaxis=across, yaxis=up, showlegend=result.k <= 12)
    return Chart(title, drawing, note.strip())


def peaks_in_words(result: "Analysis", curves: Curves) -> list[str]:
    show = curves.columns[0].feature.show

    def said(cluster: int) -> str:
        if not (peaks := curves.peaks(cluster)):
            return "is flat"
        own, then = curves.means[cluster], f", then {listing(peaks[1:])}" * (len(peaks) > 1)
        return (
            f"peaks at {peaks[0]} ({show(np.nanmax(own))}){then}, and is lowest at "
            f"{curves.labels[np.nanargmin(own)]} ({show(np.nanmin(own))})"
        )

    return [said(cluster) for cluster in range(result.k)]
