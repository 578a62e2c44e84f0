"""What the user should know about their features, most important first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, listing, quoted, rows_text
from kmeans_core.columns.survey import MOST_CATEGORIES, label_column, survey
from kmeans_core.features.category import BLANK, UNSEEN
from kmeans_core.features.encoder import Encoded, Encoder
from kmeans_core.features.number import NumberFeature
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows

_SAMPLE = 5_000
_NEAR_DUPLICATE = 0.95


def findings(rows: Rows, encoder: Encoder, encoded: Encoded, recipe: Recipe) -> Iterator[Notice]:
    if encoded.flagged.any():
        yield _flagged(rows, encoder, encoded, recipe)
    for feature in encoder.numbers:
        if feature.stand_in is not None:
            text = (
                f"In “{feature.column}”, {feature.stand_in:.10g} repeats far outside the other "
                "values, so it counts as blank."
            )
            yield Notice("stand_in", text, (feature.column,))
    yield from left_out_notices(rows, encoded, recipe)
    if names := tuple(feature.column for feature in encoder.numbers if feature.log_scale):
        text = (
            f"{quoted(names)} {'is' if len(names) == 1 else 'are'} on a log scale, so that a few "
            "very large values do not decide the clusters."
        )
        yield Notice("logged", text, names)
    yield from blank_notices(rows, encoder, encoded, recipe)
    yield from unseen_notices(
        rows, encoder, f"are not among the {MOST_CATEGORIES} most common, and"
    )
    if names := tuple(feature.column for feature in encoder.numbers if feature.caps):
        yield Notice("capped", "Outliers are capped at three times the middle range.", names)
    yield from _near_duplicates(encoder, encoded)


def _flagged(rows: Rows, encoder: Encoder, encoded: Encoded, recipe: Recipe) -> Notice:
    places = np.flatnonzero(encoded.flagged)
    causes = {
        feature: values[outside]
        for feature in encoder.numbers
        if feature.fences
        and (outside := feature.outside(values := feature.read(rows.table)[places])).any()
    }
    feature, values = next(iter(causes.items()))
    kind = "a wild value" if recipe.outliers == "wild" else "an outlier"
    one = len(places) == 1
    text = (
        f"{rows_text(rows.table.row_numbers[places]).capitalize()} {'has' if one else 'have'} "
        f"{kind}{'' if one else ' each'}, such as {feature.show(values[0])} in “{feature.column}”. "
        f"Such rows are flagged and get their nearest cluster, but do not shape the clusters."
    )
    summary = f"Flagged for {kind}, and not shaping the clusters: {count(len(places), 'row')}."
    return Notice("flagged", text, tuple(feature.column for feature in causes), summary)


def left_out_notices(rows: Rows, encoded: Encoded, recipe: Recipe) -> Iterator[Notice]:
    if len(sparse := rows.table.row_numbers[rows.passing & ~encoded.included]):
        why = "a blank feature" if recipe.blanks == "drop" else "too many blank features"
        summary = f"Left out for {why}, but kept in the export: {rows_text(sparse)}"
        text = summary
        if column := label_column(survey(rows.table)):
            names = rows.table.frame[column][rows.passing & ~encoded.included].dropna()
            text += f" ({listing(names.tolist())})" if len(names) else ""
        yield Notice("left_out", f"{text}.", summary=f"{summary}.")


def blank_notices(
    rows: Rows, encoder: Encoder, encoded: Encoded, recipe: Recipe
) -> Iterator[Notice]:
    blanks = {}
    for feature in encoder.features:
        values = feature.read(rows.table)
        blank = np.isnan(values) if isinstance(feature, NumberFeature) else values == BLANK
        if number := int((blank & encoded.included).sum()):
            blanks[feature] = number
    if not blanks:
        return
    average = "mean" if recipe.blanks == "mean" else "median"
    parts = [
        f"{number:,} in “{feature.column}”"
        + (
            f" ({average} {feature.show(feature.fill)})"
            if isinstance(feature, NumberFeature)
            else ""
        )
        for feature, number in blanks.items()
    ]
    text = f"Blank cells count as their column's {average}: {listing(parts, 3)}."
    yield Notice("blanks", text, tuple(feature.column for feature in blanks))


def unit_notices(rows: Rows, encoder: Encoder) -> Iterator[Notice]:
    """For new rows: columns that seem to be in another unit, such as 0.13 for 13%."""
    for feature in encoder.numbers:
        values = feature.read(rows.table)[:_SAMPLE]
        values = values[~np.isnan(values)]
        if len(values) >= 5 and feature.fill > 0 and (median := float(np.median(values))) > 0:
            unlike = not 1 / 30 < median / feature.fill < 30
            if unlike and (values < feature.fill).mean() in (0, 1):
                text = (
                    f"“{feature.column}” is typically {feature.show(median)} here, but was "
                    f"{feature.show(feature.fill)} in the original table. Check that it is in the "
                    "same unit (a workbook holds 13% as 0.13), or these clusters will be wrong."
                )
                yield Notice("unit", text, (feature.column,))


def unseen_notices(rows: Rows, encoder: Encoder, why: str) -> Iterator[Notice]:
    for feature in encoder.categories:
        unseen = np.flatnonzero((feature.read(rows.table) == UNSEEN) & rows.passing)
        if len(unseen):
            values = rows.table.text(feature.column).take(unseen[:1_000]).unique().to_pylist()
            text = (
                f"In “{feature.column}”, the values of {count(len(unseen), 'row')} "
                f"({quoted(values, 3)}) {why} count as average in that feature."
            )
            summary = f"In “{feature.column}”, rare values count as average in that feature."
            yield Notice("unseen", text, (feature.column,), summary)


def _sample(encoded: Encoded) -> Ints:
    """Lines of the matrix, evenly spread, that are not flagged."""
    lines = np.flatnonzero(~encoded.flagged[encoded.included])
    return lines[:: 1 + len(lines) // _SAMPLE]


def _near_duplicates(encoder: Encoder, encoded: Encoded) -> Iterator[Notice]:
    X = encoded.X[_sample(encoded), : len(encoder.numbers)]
    if len(X) < 20 or X.shape[1] < 3:
        return
    X = X - X.mean(axis=0)
    X /= np.linalg.norm(X, axis=0) + 1e-300
    alike, free = np.abs(X.T @ X) >= _NEAR_DUPLICATE, np.ones(X.shape[1], bool)
    for first in range(X.shape[1]):
        if free[first] and len(family := np.flatnonzero(alike[first] & free)) > 1:
            free[family] = False
            names = tuple(encoder.numbers[i].column for i in family)
            times = "twice" if len(names) == 2 else f"{len(names)} times"
            text = f"{quoted(names)} say nearly the same thing, so it counts {times}."
            yield Notice("near_duplicates", text, names)


@dataclass(frozen=True)
class Share:
    """A feature's share of the distance between rows, before and after the user's choices."""

    column: str
    before: float
    after: float


def distance_shares(rows: Rows, encoder: Encoder, encoded: Encoded, recipe: Recipe) -> list[Share]:
    def size(values: Floats) -> float:
        gaps = np.nan_to_num(values - np.nanmean(values, axis=0))
        return float((np.abs(gaps) if recipe.metric == "manhattan" else gaps**2).sum())

    shaping = encoded.included & ~encoded.flagged
    lines = shaping[encoded.included]
    before, after = [], []
    for feature, columns in encoder.blocks():
        after.append(size(encoded.X[lines, columns]))
        if isinstance(feature, NumberFeature):
            before.append(size(feature.read(rows.table)[shaping]))
        else:
            before.append(size(encoded.X[lines, columns] / feature.scale))
    sum_before, sum_after = sum(before), sum(after)
    return [
        Share(feature.column, old / (sum_before or 1), new / (sum_after or 1))
        for feature, old, new in zip(encoder.features, before, after, strict=True)
    ]
