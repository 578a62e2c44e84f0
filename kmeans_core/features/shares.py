"""How much of the distance between rows each feature makes up."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import percent

if TYPE_CHECKING:
    from kmeans_core.features.prepared import Prepared


@dataclass(frozen=True)
class Share:
    """A feature's share of the distance between rows, before and after the user's choices."""

    column: str
    label: str
    before: float
    after: float


def distance_shares(prepared: "Prepared") -> list[Share]:
    def size(values: Floats) -> float:
        gaps = np.nan_to_num(values - np.nanmean(values, axis=0))
        return float((np.abs(gaps) if prepared.recipe.metric == "manhattan" else gaps**2).sum())

    before, after = [], []
    for feature, columns in prepared.encoder.blocks():
        scaled, values = prepared.X[:, columns], prepared.reader.values(feature)[prepared.shaping]
        after.append(size(scaled))
        before.append(size(feature.unscaled_size(values, scaled)))
    sum_before, sum_after = sum(before) or 1, sum(after) or 1
    return [
        Share(feature.column, prepared.title(feature), old / sum_before, new / sum_after)
        for feature, old, new in zip(prepared.encoder.features, before, after, strict=True)
    ]


def what_scaling_does(shares: list[Share]) -> str:
    """Before and after, in one sentence."""
    if len(shares) == 1:
        return "With one feature, scaling changes nothing."
    loudest, top = max(shares, key=lambda s: s.before), max(shares, key=lambda s: s.after)
    text = (
        f"Unscaled, {loudest.label} makes up {percent(loudest.before)} of the distance between rows"
    )
    if top.after - min(share.after for share in shares) < 1e-6:
        return f"{text}; now each feature counts the same, {percent(top.after)}."
    if sum(top.after - share.after < 1e-6 for share in shares) > 1:
        return f"{text}; now none counts for more than {percent(top.after)}."
    if top is not loudest or abs(top.after - top.before) > 1e-6:
        return f"{text}; now {top.label} counts most, {percent(top.after)}."
    return f"{text}."
