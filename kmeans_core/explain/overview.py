"""The Profile: every column by cluster, used or not, those that differ most first."""

from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.wording import count, percent
from kmeans_core.columns.trait import FEW_ROWS
from kmeans_core.columns.variable import Numbers, Variable, mean_ranks
from kmeans_core.explain.contrast import (
    AGREES_IN_PART,
    Contrast,
    agreement_in_words,
    agreement_with,
    contrast,
    within_chance,
)
from kmeans_core.explain.variables import all_variables, as_clustered, label_of

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_FULL_SHADE = 1.5  # standard deviations
_RANK_DEVIATION = 12**-0.5


@dataclass(frozen=True, eq=False)
class Ranked:
    variable: Variable
    contrast: Contrast
    is_feature: bool
    by_chance: bool  # never for a feature: the clusters were made to differ in it
    among_features: bool  # Texts have none, so there is no point in saying that it is not one.

    @property
    def remark(self) -> str:
        if self.is_feature:
            return "Feature"
        remarks = ["not used"] * self.among_features
        agreement = agreement_with(self.variable, self.contrast.counts)
        if self.by_chance:
            remarks.append("could be chance")
        elif agreement and agreement >= AGREES_IN_PART:
            remarks.append(f"matches the clusters {agreement_in_words(agreement)}")
        return "; ".join(remarks).capitalize()


@dataclass(frozen=True, eq=False)
class Line:
    """One figure for each cluster, and last for all rows."""

    label: str
    measure: str  # "average", "median" or "share"
    values: Floats
    texts: list[str]
    shades: Floats  # from -1, far below all rows, to 1


def ranked_columns(result: "Analysis") -> list[Ranked]:
    prepared, used = result.prepared, result.prepared.encoder.by_column
    variables = [
        as_clustered(prepared, variable)
        for variable in all_variables(prepared)
        if variable.column not in result.describer.own_columns
    ]
    contrasts = parallel_map(
        lambda variable: contrast(variable, prepared.shaping, result.members),
        variables,
        len(prepared.shaping),
    )
    unused = np.array([variable.column not in used for variable in variables], bool)
    by_chance = np.zeros(len(variables), bool)
    by_chance[unused] = within_chance(np.array([each.p_value for each in contrasts])[unused])
    among = repeat(result.describer.has_features)
    found = map(Ranked, variables, contrasts, (~unused).tolist(), by_chance.tolist(), among)
    return sorted(found, key=lambda each: -each.contrast.strength)


def lines_of(result: "Analysis", ranked: Ranked, most: int) -> list[Line]:
    """Of a category, the `most` values whose shares differ most; or all, of hardly more."""
    variable = ranked.variable
    if isinstance(variable, Numbers):
        return [number_line(result, variable, ranked.contrast, variable.measure)]
    counts, label = ranked.contrast.counts, label_of(result.prepared, variable)
    counts, lines = np.vstack([counts, counts.sum(axis=0)]), []
    for name, codes in variable.sides().items():
        having = counts[:, codes].sum(axis=1)
        if having[-1] < FEW_ROWS and not variable.featured:
            continue
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = having / counts.sum(axis=1)
            gaps = (shares - shares[-1]) / np.sqrt(shares[-1] * (1 - shares[-1]))
        lines.append(
            Line(f"{label}: {name}", "share", shares, [*map(percent, shares)], _shades(gaps))
        )
    lines.sort(
        key=lambda line: -(np.nan_to_num(line.values - line.values[-1]) ** 2) @ counts.sum(1)
    )
    if variable.size == 2:
        return lines[:1]
    return lines if len(lines) <= most + 2 else lines[:most]


def number_line(result: "Analysis", variable: Numbers, found: Contrast, measure: str) -> Line:
    values, members = variable.values[result.prepared.shaping], result.members
    known, counts = values[~np.isnan(values)], found.counts
    is_median = measure == "median"
    own = members.medians(values) if is_median else members.means(values)
    overall = (np.median(known) if is_median else known.mean()) if len(known) else np.nan
    ranks = counts @ (mean_ranks(counts.sum(axis=0)) - 0.5) / np.maximum(counts.sum(axis=1), 1)
    # Never against the printed figure, which may lie on the other side.
    gaps = np.where(ranks * (own - overall) > 0, ranks / _RANK_DEVIATION, 0)
    figures = np.append(own, overall)
    texts = [*map(variable.feature.show, figures)]
    return Line(
        label_of(result.prepared, variable), measure, figures, texts, _shades(np.r_[gaps, 0])
    )


def _shades(gaps: Floats) -> Floats:
    return np.asarray(np.nan_to_num(gaps / _FULL_SHADE).clip(-1, 1))


def profile_note(result: "Analysis") -> str:
    notes = [
        "Orange lies above the overall figure, and blue below it. “Differs” is the share of a "
        "column's variation that lies between clusters (for numbers, by rank)."
    ]
    if unused := sum(not each.is_feature for each in result.exhibits.ranked_columns()):
        allowing = f", allowing for {unused:,} tests" * (unused > 1)
        notes.append(f"Columns that shaped no cluster are tested against chance{allowing}.")
    if flagged := int(result.prepared.encoded.flagged.sum()):
        notes.append(f"These figures leave out {count(flagged, 'flagged row')}.")
    return " ".join(notes)
