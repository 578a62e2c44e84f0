"""`suggest`: other views of a table that are worth a look. See docs/method.md."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kmeans_core.analysis import Analysis, fitted
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.wording import count, listing, sentence_case
from kmeans_core.choose.agreement import agreement
from kmeans_core.choose.hidden_groups import FEWEST_VALUES, columns_with_groups
from kmeans_core.choose.sweep import Study
from kmeans_core.engine.learned_scaling import gain
from kmeans_core.engine.points import as_points
from kmeans_core.explain.cautions import differ_only_in_level
from kmeans_core.explain.clusters import study_of
from kmeans_core.explain.describer import Describer
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.recipe import Recipe
from kmeans_core.tables.read import Data, as_table

_ROWS = 2_000
_FEWEST_ROWS = 30
_MOST = 3
_SAME = 0.9  # agreement from which a view shows nothing new
_MORE_GAIN = 0.02
_MORE_EXPLAINED = 0.03


@dataclass(frozen=True, eq=False)
class Suggestion:
    title: str
    reason: str
    recipe: Recipe
    changes: Mapping[str, Any] = field(repr=False)  # to the recipe that was given
    _trial: "_Trial" = field(repr=False)

    @property
    def preview(self) -> Analysis:
        """Its clusters, on a sample if the table is large."""
        return self._trial.result

    @property
    def outlook(self) -> str:
        """Its k and its verdict."""
        verdict, rows = self.preview.sweep.verdict, len(self.preview.prepared.clustered)
        sample = (
            f" in a sample of {rows:,} rows; all rows may differ" if self._trial.is_sample else ""
        )
        at = f" at k = {verdict.k}" if verdict.k != self.preview.k else ""
        return f"k = {self.preview.k} · {verdict.title}{at}{sample}"


@dataclass(frozen=True, eq=False)
class _Trial:
    """One recipe, on the sample of rows."""

    prepared: Prepared
    recipe: Recipe  # as chosen
    study: Study
    is_sample: bool

    @cached_property
    def result(self) -> Analysis:
        return fitted(self.prepared, self.study, self.recipe, Describer())

    def changed(self, changes: Mapping[str, Any]) -> "_Trial":
        recipe, rows = replace(self.recipe, **changes), self.prepared.rows
        prepared = replace(prepare(rows.source, recipe, rows=rows), labels=self.prepared.labels)
        return replace(self, prepared=prepared, recipe=recipe, study=study_of(prepared))

    def shows_more(self, seen: Sequence["_Trial"], k: int | None = None) -> bool:
        """Whether its clusters, or its fit at k, differ from those of each of the others."""
        labels = self.study.fit(k).labels if k else self.result.members.labels
        rows = self.prepared.shaping
        return all(agreement(labels, other.result.assigned[rows]) < _SAME for other in seen)

    def offer(self, title: str, reason: str, changes: Mapping[str, Any]) -> Suggestion:
        recipe = replace(self.recipe, **changes)
        return Suggestion(title, sentence_case(reason), recipe, changes, self)


def suggest(data: Data, recipe: Recipe | None = None) -> list[Suggestion]:
    """Up to three other recipes that are worth a look, best first; none where there is none.

    Args:
        data: Anything that `analyze` takes.
        recipe: The choices so far. Its k, if it has one, is kept.

    Example:
        >>> from kmeans_core import sample_table
        >>> [each.title for each in suggest(sample_table("Iris"))][0]
        'Only 2 features'
    """
    recipe = recipe or Recipe()
    return suggestions_for(prepare(as_table(data), recipe), recipe)


def suggestions_for(
    prepared: Prepared, recipe: Recipe, study: Study | None = None
) -> list[Suggestion]:
    """With the `study` of these features, a small table is not swept a second time."""
    if len(prepared.shaping) < _FEWEST_ROWS:
        return []
    if is_sample := len(prepared.clustered) > _ROWS:
        drawn = np.random.default_rng(recipe.seed).choice(prepared.clustered, _ROWS, replace=False)
        passing = np.zeros(len(prepared.table), bool)
        passing[drawn] = True
        prepared, study = prepared.of_rows(passing), None
    present = _Trial(
        prepared, replace(recipe, centroids=None), study or study_of(prepared), is_sample
    )
    found: list[Suggestion] = []
    for look in _few_columns, _learned, _every_column, _pattern:
        with suppress(InputError):  # A view that this table cannot give is no suggestion.
            seen = present, *(each._trial for each in found)
            if len(found) < _MOST and (suggestion := look(present, seen)):
                found.append(suggestion)
    return found


def _few_columns(present: _Trial, seen: Sequence[_Trial]) -> Suggestion | None:
    prepared = present.prepared
    if prepared.encoder.relative:  # Without the others, a column's pattern is another one.
        return None
    numbers, features = prepared.encoder.numbers, prepared.encoder.features
    chosen = [numbers[i] for i in columns_with_groups(prepared.standardized, present.recipe.seed)]
    if not 0 < len(chosen) < len(features):
        return None
    changes: dict[str, Any] = {"columns": [feature.column for feature in chosen]}
    if present.recipe.scaling == "learned":
        changes |= {"scaling": "standard", "learned_k": None}
    view = present.changed(changes)
    if not (view.study.sweep.has_clusters and view.shows_more(seen)):
        return None
    names = listing([*map(prepared.title, chosen)], 5)
    rest = [prepared.title(feature) for feature in features if feature not in chosen]
    others = listing(rest) if len(rest) < 3 else f"the other {len(rest):,} features"
    reason = (
        f"{names} alone {'shows' if len(chosen) == 1 else 'show'} {view.study.sweep.best_k} "
        f"separate groups; adding {others} blurs them."
    )
    return view.offer(f"Only {count(len(chosen), 'feature')}", reason, changes)


def _learned(present: _Trial, seen: Sequence[_Trial]) -> Suggestion | None:
    if present.recipe.scaling == "learned" or len(present.prepared.encoder.numbers) < 2:
        return None
    view = present.changed({"scaling": "learned"})
    k, X = view.prepared.recipe.learned_k or 2, view.prepared.standardized
    labels, usual = view.study.fit(k).labels, present.result.assigned[view.prepared.shaping]
    if (
        (usual < 0).any()
        or gain(X, labels) < max(gain(X, usual), 0) + _MORE_GAIN
        or not view.shows_more(seen, k)
        or _follows_a_few_values(X, labels)
        or view.study.ceiling(k) != "groups"
        or not (view.study.sweep.has_clusters and view.shows_more(seen))
    ):
        return None
    reason = "A distance that is fitted to the groups’ own shape parts them better."
    return view.offer("Learned scaling", reason, {"scaling": "learned", "learned_k": k})


def _follows_a_few_values(X: Floats, labels: Ints) -> bool:
    """Whether the clusters only repeat a column such as a yes or no."""
    codes = (np.unique(column, return_inverse=True)[1] for column in X.T)
    return any(agreement(labels, c) > _SAME for c in codes if c.max() < FEWEST_VALUES)


def _every_column(present: _Trial, seen: Sequence[_Trial]) -> Suggestion | None:
    prepared, k = present.prepared, present.result.k
    used = prepared.recipe.columns or ()
    more = [name for name, c in prepared.columns.items() if c.is_optional and name not in used]
    if not more:
        return None
    changes = {"columns": [*used, *more]}
    view, rng = present.changed(changes), np.random.default_rng(present.recipe.seed)
    shuffled = view.prepared.X.copy()
    for feature, block in view.prepared.encoder.blocks():
        if feature.column in more:
            shuffled[:, block] = rng.permutation(shuffled[:, block])
    chance = Study(as_points(shuffled, view.recipe.metric), view.recipe.seed)
    lead = (chance.fit(k).inertia - view.study.fit(k).inertia) / view.study.fit(1).inertia
    if lead < _MORE_EXPLAINED or not view.shows_more(seen, k):
        return None
    if present.study.sweep.has_clusters and not view.study.sweep.has_clusters:
        return None
    names = listing([*map(prepared.label, more)], 3)
    reason = f"Adding {names} brings structure that the present features lack."
    return view.offer("With more columns", reason, changes)


def _pattern(present: _Trial, seen: Sequence[_Trial]) -> Suggestion | None:
    if not differ_only_in_level(present.result):
        return None
    view = present.changed(changes := {"compare": "pattern"})
    reason = "The clusters differ only in level. By pattern, rows group by what stands out."
    if not view.shows_more(seen) or view.study.sweep.verdict.kind == "none":
        return None
    return view.offer("By pattern", reason, changes)
