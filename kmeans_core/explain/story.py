"""`Story`: a clustering with its names, and everything that pages and files say about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, listing, numbered, percent
from kmeans_core.choose.stability import UNSTABLE, in_words
from kmeans_core.clustering import Clustering
from kmeans_core.explain import naming
from kmeans_core.explain.columns import share_of_total
from kmeans_core.explain.compare import Pinned
from kmeans_core.explain.profile import Profile, profile
from kmeans_core.explain.rules import Rule, rules
from kmeans_core.explain.trust import cautions
from kmeans_core.features.number import NumberFeature
from kmeans_core.features.overview import not_chosen
from kmeans_core.recipe import METRICS, SCALINGS


class Facts:
    """What takes time to work out and does not depend on names, so that renaming is free."""

    def __init__(self, clustering: Clustering) -> None:
        self.clustering = clustering

    @cached_property
    def profile(self) -> Profile:
        return profile(self.clustering)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return naming.names(self.profile, self.clustering.k)

    @cached_property
    def rules(self) -> list[Rule]:
        return rules(self.clustering, self.profile)

    @cached_property
    def cautions(self) -> tuple[Notice, ...]:
        return tuple(cautions(self.clustering))


@dataclass(frozen=True)
class Card:
    number: int  # from 1
    name: str
    size: int
    share: float
    sentence: str


@dataclass(frozen=True, eq=False)
class Story:
    facts: Facts
    given_names: tuple[str, ...] = ()  # an empty one stands for the generated name

    @property
    def clustering(self) -> Clustering:
        return self.facts.clustering

    @property
    def k(self) -> int:
        return self.clustering.k

    @cached_property
    def names(self) -> tuple[str, ...]:
        given = self.given_names or ("",) * self.k
        return tuple(name or self.facts.names[i] for i, name in enumerate(given))

    @property
    def titles(self) -> list[str]:
        return numbered(self.names)

    @property
    def cards(self) -> list[Card]:
        sizes, profile = self.clustering.sizes, self.facts.profile
        return [
            Card(i + 1, name, int(sizes[i]), sizes[i] / sizes.sum(), naming.sentence(profile, i))
            for i, name in enumerate(self.names)
        ]

    def cards_with_total(
        self, column: str | None, rows: str = "rows", total: str = ""
    ) -> list[Card]:
        """The cards, each also with its share of a column's total."""
        if column is None:
            return self.cards
        cards = []
        for card, share in zip(self.cards, share_of_total(self.clustering, column), strict=True):
            more = f"{percent(card.share)} of {rows}, {percent(share)} of {total or column}."
            cards.append(replace(card, sentence=f"{card.sentence} {more[0].upper()}{more[1:]}"))
        return cards

    @property
    def headline(self) -> str:
        sizes, leading = self.clustering.sizes, [*self.facts.profile.separation][:2]
        return (
            f"{count(int(sizes.sum()), 'row')} fall into {self.k} clusters, which differ most in "
            f"{listing(leading)}. The largest holds {percent(sizes[0] / sizes.sum())} of the rows."
        )

    @property
    def assessment(self) -> str:
        """Are these clusters real? The sweep's verdict, if they are the ones that it judged."""
        verdict = self.clustering.study.sweep.verdict
        if verdict.k == self.k and self.clustering.is_best_found:
            return f"{verdict.title}. {verdict.meaning}"
        shaky = np.flatnonzero(self.clustering.stability < UNSTABLE) + 1
        outcome = "they all come back"
        if len(shaky) == 1:
            outcome = f"cluster {shaky[0]} breaks up"
        elif len(shaky):
            outcome = f"clusters {listing(shaky, 6)} break up"
        return (
            f"These clusters are your own choice; we suggest {verdict.k}. When the rows are "
            f"resampled, {outcome}."
        )

    def stability_of(self, cluster: int) -> str:
        overlap = self.clustering.stability[cluster]
        return f"{in_words(overlap).capitalize()} ({overlap:.2f})"

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each numeric feature's mean in the file's units, indexed by cluster from 1."""
        columns = {
            trait.label: pd.to_datetime(trait.means, unit="D").round("s")
            if trait.feature.is_date
            else trait.means
            for trait in self.facts.profile.traits
            if isinstance(trait.feature, NumberFeature)
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, self.k + 1, name="cluster"))

    def means_in_words(self, most: int) -> pd.DataFrame:
        """A row for each cluster, and a column for each of the leading features."""
        traits = self.facts.profile.leading(most)
        columns = {trait.label: [*map(trait.show, trait.means)] for trait in traits}
        return pd.DataFrame(columns, index=pd.Index(self.titles, name="Cluster"))

    @property
    def quality(self) -> pd.DataFrame:
        clustering = self.clustering
        columns = {
            "Rows": clustering.sizes,
            "Inertia": clustering.inertia,
            "Silhouette": clustering.silhouettes.by_cluster,
            "Stability": clustering.stability,
        }
        return pd.DataFrame(columns, index=pd.Index(self.titles, name="Cluster"))

    @property
    def rules_table(self) -> pd.DataFrame:
        rows = [
            (str(rule), percent(rule.catches), percent(rule.right)) for rule in self.facts.rules
        ]
        columns = ["Rule", "Catches", "Is right"]
        return pd.DataFrame(rows, columns=columns, index=pd.Index(self.titles, name="Cluster"))

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was decided in reading the table and making the features."""
        prepared = self.clustering.prepared
        return (*prepared.rows.source.notices, *prepared.notices)

    def settings(self) -> Iterator[tuple[str, str]]:
        prepared = self.clustering.prepared
        recipe = prepared.recipe
        yield "File", prepared.rows.source.name
        if recipe.grouping:
            yield "One row per", recipe.grouping.key
        yield "Rows clustered", f"{self.clustering.sizes.sum():,} of {len(prepared.table):,}"
        yield "Features", listing(recipe.columns or (), 60)
        if unused := not_chosen(prepared.columns, recipe.columns or ()):
            yield "Not used", listing([*unused], 60)
        if recipe.weights:
            yield "Weights", listing([f"{name}: {w:g}" for name, w in recipe.weights.items()], 60)
        if recipe.filters:
            yield "Filtered by", listing([rule.column for rule in recipe.filters], 60)
        yield "Scaling", SCALINGS[recipe.scaling]
        yield "Distance", METRICS[recipe.metric]
        yield "Clusters (k)", str(self.k)
        yield "Inertia", f"{self.clustering.inertia.sum():,.6g}"
        yield "Mean silhouette", f"{self.clustering.silhouettes.mean:.2f}"
        yield "Seed", str(recipe.seed)

    def pinned(self) -> Pinned:
        prepared = self.clustering.prepared
        about = (
            f"{self.k} clusters by {listing(prepared.recipe.columns or (), 3)}, "
            f"scaling {SCALINGS[prepared.recipe.scaling].lower()}"
        )
        assigned = prepared.rows.per_line(self.clustering.assigned, -1)
        return Pinned(about, tuple(self.titles), assigned.astype(np.int16))
