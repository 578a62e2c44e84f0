"""A result in brief: cards, small tables, and whether the clusters can be trusted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kmeans_core.base.wording import count, listing, percent, quoted
from kmeans_core.choose.evidence import PRESENTABLE
from kmeans_core.choose.stability import UNSTABLE, in_words
from kmeans_core.columns.trait import Difference, Groups
from kmeans_core.explain.profile import profile
from kmeans_core.recipe import METRICS

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


@dataclass(frozen=True)
class Card:
    number: int  # from 1
    name: str
    size: int
    share: float
    extent: str  # 95 customers (32%)
    sentence: str
    differences: Sequence[Difference]  # what the sentence says, for bars
    outcome: str  # its figure for the outcome, if there is one
    examples: Sequence[str]  # names of typical rows
    caveat: str
    note: str  # the user's

    @property
    def needs_sentence(self) -> bool:
        """Bars of columns say all that it does."""
        return not any(each.column for each in self.differences)

    @property
    def example(self) -> str:
        text = f"For example: {listing(self.examples)}" if self.examples else ""
        return text if text[-1:] in "”.…" else f"{text}."


def cards(result: "Analysis") -> list[Card]:
    describer, shares = result.describer, result.sizes / result.sizes.sum()
    noun, outcome = describer.noun(result), result.exhibits.outcome()

    def caveat(cluster: int) -> str:
        text = without_flagged(result, cluster)
        if text and outcome:
            return f"{text.removesuffix('.')}, except for the outcome, {outcome.label}."
        return text

    return [
        Card(
            i + 1,
            result.names[i],
            int(size),
            float(shares[i]),
            f"{noun.counted(size)} ({percent(shares[i])})",
            describer.sentence(result, i),
            describer.differences(result, i),
            outcome.on_card(i) if outcome else "",
            describer.examples(result, i),
            caveat(i),
            result.notes.get(i + 1, ""),
        )
        for i, size in enumerate(result.sizes)
    ]


def without_flagged(result: "Analysis", cluster: int | None = None) -> str:
    """To stand beside any average, or beside one cluster's."""
    flagged = result.prepared.encoded.flagged
    if cluster is not None:
        flagged = flagged & (result.assigned == cluster)
    rows = int(flagged.sum())
    return f"Averages leave out {count(rows, 'flagged row')}." if rows else ""


def assessment(result: "Analysis") -> str:
    """Are these clusters real? For the user, who is also told if we would take another k."""
    if result.saved_assessment:
        return result.saved_assessment
    suggested = result.sweep.best_k
    return trust(result) + f" We would suggest {suggested}." * (suggested != result.k)


def trust(result: "Analysis") -> str:
    """The sweep's verdict, if these are the clusters that it judged."""
    verdict, word = result.sweep.verdict, result.describer.word
    if (
        verdict.k == result.k
        and result.study.numbering_of(result.members.labels, result.k) is not None
    ):
        return f"{verdict.title}. {verdict.meaning}"
    shaky = np.flatnonzero(result.stability < UNSTABLE) + 1
    outcome = f"{'both' if result.k == 2 else f'all {result.k}'} {word}s come back"
    if len(shaky) == 1:
        outcome = f"{word} {shaky[0]} breaks up, and the others come back"
    elif len(shaky) == result.k:
        outcome = f"every {word} breaks up"
    elif len(shaky):
        outcome = f"{word}s {listing(shaky, 6)} break up"
    borders = {
        "groups": "The data has real gaps, though these borders need not all follow them.",
        "segments": "The data has no clean gaps, so the borders are conventions, like age bands.",
        "none": "The data has no clear clusters, so any split of it is arbitrary.",
    }
    return f"When the rows are resampled, {outcome}. {borders[verdict.kind]}"


def finer_split(result: "Analysis") -> str:
    """Where two segments say only "more" and "less": the finest stable split, and what it adds."""
    verdict, prepared = result.sweep.verdict, result.prepared
    if not verdict.finer:
        return ""
    coarse, fine = (
        profile(prepared, Groups(result.study.fit(k).labels, k)).separation
        for k in (verdict.k, verdict.finer)
    )
    gains = {column: fine[column] - coarse[column] for column in fine}
    best = sorted(gains, key=gains.__getitem__, reverse=True)[:2]
    names = [prepared.label(column) for column in best if gains[column] > max(gains.values()) / 2]
    text = f"Up to k = {PRESENTABLE}, the finest stable split has {verdict.finer} clusters."
    return f"{text} It tells rows apart better by {quoted(names)}." if names else text


def stability_in_words(result: "Analysis") -> list[str]:
    return [f"{in_words(overlap).capitalize()} ({overlap:.2f})" for overlap in result.stability]


def means(result: "Analysis") -> pd.DataFrame:
    prepared, columns = result.prepared, dict[str, Any]()
    for feature in prepared.encoder.features:
        columns |= feature.averages(feature.read(prepared.table)[prepared.shaping], result.members)
    return pd.DataFrame(columns, index=pd.RangeIndex(1, result.k + 1, name="cluster"))


def quality(result: "Analysis") -> pd.DataFrame:
    columns = {
        "Rows": result.sizes,
        "Inertia": result.inertia,
        "Silhouette": result.silhouettes.by_cluster,
        "Stability": result.stability,
    }
    return _by_title(result, columns)


def rules_table(result: "Analysis") -> pd.DataFrame:
    columns = {
        "Rule": [rule.in_words(result.prepared.label) for rule in result.rules],
        "Catches": [percent(rule.catches) for rule in result.rules],
        "Is right": [percent(rule.right) for rule in result.rules],
    }
    return _by_title(result, columns)


def _by_title(result: "Analysis", columns: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns, index=pd.Index(result.titles, name="Cluster"))


def settings(result: "Analysis") -> Iterator[tuple[str, str]]:
    prepared, recipe = result.prepared, result.recipe
    yield "File", prepared.rows.source.name
    yield (
        "Clustered",
        f"{result.sizes.sum():,} of {result.describer.noun(result).counted(len(prepared.table))}",
    )
    yield from result.describer.settings(result)
    yield "Distance", METRICS[recipe.metric]
    yield "Clusters (k)", str(result.k)
    yield "Inertia", f"{result.inertia.sum():,.6g}"
    yield "Mean silhouette", f"{result.silhouettes.mean:.2f}"
    yield "Seed", str(recipe.seed)
