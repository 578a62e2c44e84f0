"""What the user should know about their features, most important first: one notice of each kind."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Ints
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, listing, quoted, rows_text

if TYPE_CHECKING:
    from kmeans_core.features.prepared import Prepared

_SAMPLE = 5_000
_NEAR_DUPLICATE = 0.95
_TOLD = 2  # of several notices of one kind


def findings(prepared: "Prepared") -> Iterator[Notice]:
    numbers, own = prepared.encoder.numbers, [*feature_notices(prepared, new_rows=False)]
    if len(wild := np.flatnonzero(prepared.encoded.flagged & ~prepared.set_aside)):
        yield _flagged(prepared, wild)
    yield from set_aside_notices(prepared)
    yield from (notice for notice in own if notice.topic == "stand_in")
    yield from left_out_notices(prepared)
    if names := tuple(feature.column for feature in numbers if feature.log_scale):
        text = (
            f"{_quoted(prepared, names)} {'is' if len(names) == 1 else 'are'} on a log scale, so "
            "that a few very large values do not decide the clusters."
        )
        yield Notice("logged", text, names)
    yield from blank_notices(prepared)
    yield from (notice for notice in own if notice.topic != "stand_in")
    if names := tuple(feature.column for feature in numbers if feature.caps):
        yield Notice("capped", "Outliers are capped at three times the middle range.", names)
    if families := near_duplicates(prepared):
        parts = [f"{_quoted(prepared, names)} say nearly the same thing" for names in families]
        more = f", and likewise {count(len(parts) - _TOLD, 'more set')}" if parts[_TOLD:] else ""
        text = f"{'; '.join(parts[:_TOLD])}{more}. What is said twice counts twice."
        yield Notice("near_duplicates", text, tuple(name for names in families for name in names))


def _quoted(prepared: "Prepared", names: tuple[str, ...]) -> str:
    return quoted([*map(prepared.label, names)], 3)


def feature_notices(prepared: "Prepared", new_rows: bool) -> Iterator[Notice]:
    by_topic: dict[str, list[Notice]] = {}
    for feature in prepared.encoder.features:
        label = prepared.title(feature)
        for notice in feature.notices(prepared.table, prepared.rows.passing, label, new_rows):
            by_topic.setdefault(notice.topic, []).append(notice)
    for topic, notices in by_topic.items():
        names = (*dict.fromkeys(name for notice in notices for name in notice.columns),)
        if topic == "stand_in":
            codes = [*dict.fromkeys(code for notice in notices for code in notice.text.split())]
            text = (
                f"In {_quoted(prepared, names)}, {listing(codes)} "
                f"{'lies' if len(codes) == 1 else 'lie'} outside the real values, and so "
                f"{'counts' if len(codes) == 1 else 'count'} as blank."
            )
            yield Notice(topic, text, names)
            continue
        more = f" Likewise in {count(len(names) - _TOLD, 'more column')}." if names[_TOLD:] else ""
        text = " ".join(notice.text for notice in notices[:_TOLD]) + more
        summary = " ".join(notice.without_rows().text for notice in notices[:_TOLD]) + more
        yield Notice(topic, text, names, summary)


def set_aside_notices(prepared: "Prepared") -> Iterator[Notice]:
    if rows := int(prepared.set_aside.sum()):
        text = (
            f"Set aside by hand: {prepared.rows.noun.counted(rows)}. Such rows are flagged and get "
            "their nearest cluster, but do not shape the clusters."
        )
        yield Notice("set_aside", text)


def _flagged(prepared: "Prepared", places: Ints) -> Notice:
    causes = {
        feature: values[outside]
        for feature in prepared.encoder.numbers
        if feature.fences
        and (outside := feature.outside(values := prepared.reader.values(feature)[places])).any()
    }
    feature, values = next(iter(causes.items()))
    kind = "a wild value" if prepared.recipe.outliers == "wild" else "an outlier"
    one = len(places) == 1
    text = (
        f"{rows_text(prepared.table.row_numbers[places]).capitalize()} {'has' if one else 'have'} "
        f"{kind}{'' if one else ' each'}, such as {feature.show(values[0])} in "
        f"“{feature.named(prepared.title(feature))}”. Such rows are flagged and get their nearest "
        "cluster, but do not shape the clusters."
    )
    summary = f"Flagged for {kind}, and not shaping the clusters: {count(len(places), 'row')}."
    return Notice("flagged", text, tuple(feature.column for feature in causes), summary)


def left_out_notices(prepared: "Prepared") -> Iterator[Notice]:
    table, out = prepared.table, prepared.rows.passing & ~prepared.encoded.included
    if out.any():
        why = "a blank feature" if prepared.recipe.blanks == "drop" else "too many blank features"
        text = summary = (
            f"Left out for {why}, but kept in the export: {rows_text(table.row_numbers[out])}"
        )
        if (column := prepared.label_column) and table.kinds[column] == "text":
            names = table.frame[column][out].dropna()
            text += f" ({listing(names.tolist())})" if len(names) else ""
        yield Notice("left_out", f"{text}.", summary=f"{summary}.")


def blank_notices(prepared: "Prepared") -> Iterator[Notice]:
    blanks = {}
    for feature in prepared.encoder.features:
        blank = feature.is_blank(feature.read(prepared.table))
        if number := int((blank & prepared.encoded.included).sum()):
            blanks[feature] = number
    if blanks:
        parts = [f"{n:,} in “{prepared.title(f)}” (as {f.filling})" for f, n in blanks.items()]
        text = f"Blank cells are filled in with their column's usual value: {listing(parts, 3)}."
        yield Notice("blanks", text, tuple(feature.column for feature in blanks))


def near_duplicates(prepared: "Prepared") -> list[tuple[str, ...]]:
    numbers = prepared.encoder.numbers
    X = prepared.unmixed[:: 1 + len(prepared.X) // _SAMPLE, : len(numbers)]
    if len(X) < 20 or X.shape[1] < 3:
        return []
    X = X - X.mean(axis=0)
    X /= np.linalg.norm(X, axis=0) + 1e-300
    alike, free, families = np.abs(X.T @ X) >= _NEAR_DUPLICATE, np.ones(X.shape[1], bool), []
    for first in range(X.shape[1]):
        if free[first] and len(family := np.flatnonzero(alike[first] & free)) > 1:
            free[family] = False
            families.append(tuple(numbers[i].column for i in family))
    return families
