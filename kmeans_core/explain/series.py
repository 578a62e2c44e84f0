"""Columns that form a series, such as weeks, hours or years, and each cluster's curve over them."""

import calendar
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats
from kmeans_core.base.progress import pulse
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.values import amounts
from kmeans_core.columns.variable import Numbers
from kmeans_core.explain.variables import as_clustered, variables_of
from kmeans_core.features.prepared import Prepared

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_FEWEST = 4
_FEWEST_UNNAMED = 12  # columns that only their values show to be a series
_SAMPLE = 2_000
_NAMED = {
    name.lower(): (kind, place)
    for kind, lists in (
        ("month", (calendar.month_name, calendar.month_abbr)),
        ("day", (calendar.day_name, calendar.day_abbr)),
    )
    for names in lists
    for place, name in enumerate(names)
}


@dataclass(frozen=True)
class Series:
    title: str  # W0 to W51
    columns: tuple[str, ...]  # in the order of time
    used: int  # how many of them are features


@dataclass(frozen=True, eq=False)
class Curves:
    """Arrays are (clusters, columns of the series)."""

    labels: list[str]
    columns: list[Numbers]
    means: Floats
    low: Floats  # the ends of the middle half
    high: Floats

    def peaks(self, cluster: int) -> list[str]:
        """The highest few, the highest first; none for a flat line."""
        means = self.means[cluster]
        if np.isnan(means).all() or np.nanmin(means) == np.nanmax(means):
            return []
        order = np.argsort(-means, kind="stable")[: 3 if len(means) >= 12 else 1]
        return [self.labels[place] for place in order if means[place] > np.nanmin(means)]


def find_series(prepared: Prepared) -> list[Series]:
    """Those with the most features first."""
    families: defaultdict[str, list[tuple[tuple[int, ...], str]]] = defaultdict(list)
    for name, about in prepared.columns.items():
        is_amount = kind_of(about).IS_ADDITIVE or about.scale
        if is_amount and about.role in ("", "constant") and (parsed := _stem_and_time(name)):
            families[parsed[0]].append((parsed[1], name))
    found, times = [], {stem: sorted(time for time, _ in own) for stem, own in families.items()}
    timed = [times[stem] for stem in times if {*vocabulary.words(stem)} & vocabulary.PERIOD]
    for stem, members in families.items():
        if stem.count("#") == 3 and all(time[2] > 31 for time, _ in members):
            members = _dates_in_order(members)
        columns = tuple(name for _, name in sorted(members))
        is_year = all(any(1800 <= part <= 2200 for part in time) for time, _ in members)
        letters = {*vocabulary.words(stem)} - {"#"}
        is_rating = any(prepared.columns[name].scale for name in columns)
        is_named = is_year or times[stem] in timed or not (letters or is_rating)
        if len(columns) >= _FEWEST and (
            is_named or (not is_rating and _is_smooth(prepared, columns))
        ):
            title = f"{prepared.label(columns[0])} to {prepared.label(columns[-1])}"
            found.append(Series(title, columns, len({*columns} & {*prepared.encoder.by_column})))
    return sorted(found, key=lambda series: -series.used)


def _stem_and_time(name: str) -> tuple[str, tuple[int, ...]] | None:
    """`Sales 2024-03` gives `sales #-#` and (2024, 3); `Mar 2024` gives `month #` and the same."""
    text, named = name.casefold(), []
    for word in re.findall(r"[a-z]+", text):
        if word in _NAMED:
            text = re.sub(rf"(?<![a-z]){word}(?![a-z])", _NAMED[word][0], text, count=1)
            named.append(_NAMED[word][1])
    time = [int(digits[:12]) for digits in re.findall(r"[0-9]+", text)]
    if len(time) == 2 and time[1] >= 1800 > time[0]:  # Q3 2024
        time.reverse()
    return (re.sub(r"[0-9]+", "#", text), (*time, *named)) if time or named else None


def _dates_in_order(
    members: list[tuple[tuple[int, ...], str]],
) -> list[tuple[tuple[int, ...], str]]:
    """Dates that end in their year. Where neither part goes past 12, the file's order holds."""
    for day, month in (0, 1), (1, 0):
        if any(time[day] > 12 for time, _ in members):
            return [((time[2], time[month], time[day]), name) for time, name in members]
    return [((time[2], place), name) for place, (time, name) in enumerate(members)]


def _is_smooth(prepared: Prepared, columns: tuple[str, ...]) -> bool:
    """Whether neighbors are more alike than columns that lie far apart."""
    if len(columns) < _FEWEST_UNNAMED:
        return False
    step = 1 + len(prepared.table) // _SAMPLE
    X = np.column_stack([amounts(prepared.table, name)[::step] for name in columns])
    near, far = (np.nan_to_num(np.abs(X - np.roll(X, lag, 1))) for lag in (1, len(columns) // 2))
    return bool(near.mean() < 0.9 * far.mean())


def curves_of(result: "Analysis", series: Series) -> Curves:
    prepared, members = result.prepared, result.members
    found = (each for name in series.columns for each in variables_of(prepared, name))
    numbers = [own for each in found if isinstance(own := as_clustered(prepared, each), Numbers)]
    if len({each.feature.relative for each in numbers}) > 1:  # Shares and amounts have no one axis.
        numbers = [each for each in numbers if each.feature.relative]
    figures = []
    for each in numbers:
        parts = members.split(each.values[prepared.shaping])
        figures.append(
            [[p.mean(), *np.percentile(p, [25, 75])] if len(p) else [np.nan] * 3 for p in parts]
        )
        pulse()
    means, low, high = np.transpose(figures)
    return Curves([prepared.label(each.column) for each in numbers], numbers, means, low, high)
