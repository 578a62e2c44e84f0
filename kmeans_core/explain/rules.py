"""A simple rule for each cluster, from a shallow decision tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.progress import pulse
from kmeans_core.base.wording import listing
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.engine.sampling import within_clusters
from kmeans_core.explain.profile import Profile
from kmeans_core.features.prepared import Prepared

_DEPTH = 3
_ROWS = 5_000
_TRAITS = 20
_WORTH_A_CONDITION = 0.02  # in F1 score


@dataclass(frozen=True)
class Condition:
    """low < value <= high. A category's value counts as 1 where it is present."""

    trait: Trait
    low: float = -np.inf
    high: float = np.inf

    def in_words(self, label: Callable[[str], str]) -> str:
        trait = self.trait
        return trait.feature.condition(trait, self.low, self.high, label(trait.column))


Branch = tuple[Condition, ...]


@dataclass(frozen=True)
class Rule:
    conditions: Branch
    catches: float  # the share of the cluster's rows that meet it
    right: float  # the share of the rows meeting it that are in the cluster

    def in_words(self, label: Callable[[str], str]) -> str:
        return listing([each.in_words(label) for each in self.conditions]) or "No simple rule"


def rules(prepared: Prepared, groups: Groups, profile: Profile) -> list[Rule]:
    """Learned on a sample, then checked as worded on all rows. A blank meets no threshold."""
    labels = groups.labels
    columns = {trait: _values(prepared, trait) for trait in profile.leading(_TRAITS)}
    if not columns:
        return [Rule((), 0.0, 0.0)] * groups.k
    least = min(200, 2 * _ROWS // groups.k)  # rows of each cluster
    rows, weights = within_clusters([labels], _ROWS, least, np.random.default_rng(0))
    sample = {trait: values[rows] for trait, values in columns.items()}
    found = []
    for cluster in range(groups.k):
        inside = labels == cluster
        conditions = _best_branch(sample, inside[rows], weights)
        meets = _meets(conditions, columns)
        hits = int((meets & inside).sum())
        found.append(Rule(conditions, hits / max(inside.sum(), 1), hits / max(meets.sum(), 1)))
        pulse()
    return found


def _values(prepared: Prepared, trait: Trait) -> Floats:
    values = prepared.reader.values(trait.feature)[prepared.clustered]
    return trait.feature.rule_values(values, trait)


def _meets(conditions: Branch, columns: dict[Trait, Floats]) -> Mask:
    meets = np.ones(len(next(iter(columns.values()))), bool)
    for each in conditions:
        meets &= (columns[each.trait] > each.low) & (columns[each.trait] <= each.high)
    return meets


def _best_branch(columns: dict[Trait, Floats], inside: Mask, weights: Floats) -> Branch:
    """Grow a tree for one cluster against the rest, and keep its most useful branch."""
    from sklearn.tree import DecisionTreeClassifier

    # The tree works in single precision, so it gets each value's rank instead.
    filled = [np.nan_to_num(values, nan=trait.overall) for trait, values in columns.items()]
    distinct, ranks = zip(*(np.unique(v, return_inverse=True) for v in filled), strict=True)
    model = DecisionTreeClassifier(max_depth=_DEPTH, random_state=0)
    tree, traits = model.fit(np.column_stack(ranks), inside, weights).tree_, [*columns]

    def branches(node: int, so_far: dict[Trait, Condition]) -> Iterator[Branch]:
        if so_far:
            yield tuple(so_far.values())
        if (place := tree.feature[node]) >= 0:
            trait, below = traits[place], int(tree.threshold[node])
            cut = _round_between(*distinct[place][below : below + 2])
            known = so_far.get(trait, Condition(trait))
            yield from branches(
                tree.children_left[node], so_far | {trait: replace(known, high=cut)}
            )
            yield from branches(
                tree.children_right[node], so_far | {trait: replace(known, low=cut)}
            )

    def usefulness(conditions: Branch) -> float:
        meets = _meets(conditions, columns)
        f1 = 2 * weights[meets & inside].sum() / (weights[meets].sum() + weights[inside].sum())
        return float(f1 - _WORTH_A_CONDITION * len(conditions))

    return max(branches(0, {}), key=usefulness, default=())


def _round_between(low: float, high: float) -> float:
    """The roundest number from `low` up to, but short of, `high`."""
    middle = (low + high) / 2
    for digits in range(-floor(log10(max(abs(low), abs(high)))) - 1, 16):
        for candidate in (round(middle, digits), round(low, digits)):
            if low <= candidate < high:
                return float(candidate)
    return float(low)
