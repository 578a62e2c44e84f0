"""Texts to topics: vectors by words or by meaning, then the usual analysis of those vectors."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmeans_core.analysis import Analysis, fitted
from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import check_texts
from kmeans_core.base.memo import Memo
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import Noun, count, percent, shortened
from kmeans_core.columns.trait import Difference, Groups
from kmeans_core.engine.points import unit_rows
from kmeans_core.explain.clusters import all_points, study_of
from kmeans_core.explain.describer import Describer, all_different
from kmeans_core.explain.rows import typical_rows
from kmeans_core.explain.view import View, wheel_view
from kmeans_core.features.findings import set_aside_notices
from kmeans_core.features.prepared import prepare_vectors
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table
from kmeans_core.uses import meaning
from kmeans_core.uses.texts import TEXT, table_of_texts
from kmeans_core.uses.words import count_words

By = Literal["words", "meaning"]

_RECIPE = Recipe((), "none", metric="cosine", spread=False)
_SHORT = 40  # words
_SNIPPET = 300


class Corpus(Describer):
    """One column of texts, ready to be split into any number of topics, and to describe them."""

    word, has_features, most_drawn, search_hint = "topic", False, 15_000, "A word or phrase"

    def __init__(self, table: Table, column: str, by: By) -> None:
        if by not in ("words", "meaning"):
            raise InputError('Texts can be grouped by "words" or by "meaning".')
        self.table, self.column, self.by, self.own_columns = table, column, by, (column,)
        cells = table.text(column)
        check_texts(len(cells), cells.nbytes)
        blank = table.frame[column].isna().to_numpy()
        self.texts: list[str] = pc.if_else(blank, "", pc.utf8_trim_whitespace(cells)).to_pylist()
        if len({*self.texts} - {""}) < 2:
            raise InputError(
                "Topics need at least 2 different texts. Add more, or pick another column."
            )
        self.words = count_words(self.texts)
        vectors = unit_rows(self.words.vectors() if by == "words" else meaning.embed(self.texts))
        self.prepared = prepare_vectors(table, vectors, _RECIPE)
        self.study = study_of(self.prepared)
        self._narrowed = Memo()

    def setting_aside(self, numbers: tuple[int, ...]) -> "Corpus":
        """The same texts, of which those in these rows shape no topic."""

        def compute() -> Corpus:
            other = copy(self)
            other.prepared = self.prepared.setting_aside(numbers)
            other.study = study_of(other.prepared)
            return other

        return self._narrowed.get(numbers, compute) if numbers else self

    @cached_property
    def are_short(self) -> bool:
        return bool(np.median([len(text.split()) for text in self.texts[:2_000]]) < _SHORT)

    def search(self, result: Analysis, query: str) -> Ints:
        """The rows whose text holds `query`, with a topic or without."""
        found = pc.match_substring(self.table.text(self.column), query.strip(), ignore_case=True)
        return np.flatnonzero(found.fill_null(False).to_numpy())

    def why_left_out(self, result: Analysis, row: int) -> str:
        return "it shares no telling word with another text" if self.texts[row] else "it is empty"

    def snippet(self, row: int, most: int = _SNIPPET) -> str:
        return shortened(" ".join(self.texts[row][: 2 * most].split()), most)

    def topics(self, k: int | None) -> Analysis:
        return fitted(self.prepared, self.study, replace(_RECIPE, k=k), self)

    def with_topics(self, assigned: Ints) -> Analysis:
        """The texts in the topics that were saved, with no fitting."""
        labels, k = assigned[self.prepared.clustered[: len(assigned)]], int(assigned.max()) + 1
        whole = len(assigned) == len(self.texts) and labels.min() >= 0
        if not (
            whole and k > 1 and np.bincount(labels[self.prepared.unflagged], minlength=k).all()
        ):
            raise InputError("The saved topics do not fit these texts. Group them again.")
        points, groups = (
            all_points(self.prepared, self.study),
            Groups(labels[self.prepared.unflagged], k),
        )
        centroids = unit_rows(np.column_stack([*map(groups.means, self.study.points.X.T)]))
        nearest = points.nearest(centroids)._replace(labels=labels.astype(np.int32))
        return Analysis(self.prepared, self.study, centroids, nearest, replace(_RECIPE, k=k), self)

    def keywords(self, result: Analysis) -> list[list[str]]:
        return result.remembered("keywords", lambda: self.words.keywords(result.assigned, result.k))

    def _different(self, rows: Ints, most: int) -> Ints:
        first = {self.texts[row]: row for row in rows[::-1]}
        return np.array([row for row in rows if first[self.texts[row]] == row][:most], int)

    def noun(self, result: Analysis) -> Noun:
        return Noun("text", "texts")

    def names(self, result: Analysis) -> tuple[str, ...]:
        keywords = self.keywords(result)
        return all_different([[", ".join(words[:3]) or "No keywords" for words in keywords]])

    def sentence(self, result: Analysis, cluster: int) -> str:
        return f"Keywords: {', '.join(self.keywords(result)[cluster]) or 'none stand out'}."

    def differences(self, result: Analysis, cluster: int, most: int = 3) -> list[Difference]:
        """The share of texts that have each of its first keywords."""
        found, known = [], result.prepared.clustered
        for word in self.keywords(result)[cluster][:most]:
            having = self.words.having(word)[known]
            shares, overall = result.everyone.means(having), float(having.mean())
            own = float(shares[cluster])
            lift = (own - overall) / (float(having.std()) or 1)
            found.append(
                Difference("", f"“{word}”", shares, own, overall, False, percent, 0, 1, lift)
            )
        return found

    def examples(self, result: Analysis, cluster: int) -> list[str]:
        return [f"“{self.snippet(row, 120)}”" for row in self.typical(result, cluster, 1)]

    def about_rows(self, result: Analysis, rows: Ints) -> str:
        sides = np.where(result.assigned < 0, -1, 1)
        sides[rows] = 0
        words = self.words.keywords(sides, 2)[0][:6]
        return f"The words that set them apart: {', '.join(words)}." if words else ""

    def headline(self, result: Analysis) -> str:
        sizes = result.sizes
        return (
            f"{count(int(sizes.sum()), 'text')} fall into {result.k} topics. The largest, "
            f"“{result.names[0]}”, holds {percent(sizes[0] / sizes.sum())} of them."
        )

    def own_view(self, result: Analysis) -> View:
        return wheel_view(result.centroids, self.prepared.X)

    def glimpse(self, result: Analysis, rows: Ints) -> pd.DataFrame:
        numbers = pd.Index(self.table.row_numbers[rows], name="Row")
        return pd.DataFrame({"Text": [*map(self.snippet, rows)]}, index=numbers)

    def typical(self, result: Analysis, cluster: int, most: int = 5) -> Ints:
        """With no text twice."""
        return self._different(typical_rows(result, cluster, 20 * most), most)

    def notices(self, result: Analysis) -> list[Notice]:
        left_out = len(self.texts) - len(self.prepared.clustered)
        why = "empty" if self.by == "meaning" else "empty, or no telling word shared with another"
        text = f"With no topic ({why}): {count(left_out, 'text')}. The export keeps them in place."
        return [*[Notice("left_out", text)][:left_out], *set_aside_notices(self.prepared)]

    def settings(self, result: Analysis) -> Iterator[tuple[str, str]]:
        method = {"words": "TF-IDF, reduced by SVD", "meaning": meaning.MODEL}
        yield "Column", self.column
        yield "Texts grouped by", f"Their {self.by} ({method[self.by]})"


@dataclass(frozen=True, eq=False)
class Topics:
    """What `cluster_documents` gives: an Analysis, under the names that suit texts."""

    corpus: Corpus
    analysis: Analysis

    @property
    def k(self) -> int:
        return self.analysis.k

    @property
    def labels(self) -> "pd.Series[int]":
        """For each text: 1..k by falling size, or NA for one with no topic."""
        return self.analysis.labels.rename("topic")

    @property
    def keywords(self) -> dict[int, list[str]]:
        return dict(enumerate(self.corpus.keywords(self.analysis), 1))

    def named(self, names: Mapping[int, str]) -> Self:
        return replace(self, analysis=self.analysis.named(names))

    def to_csv(self) -> bytes:
        return self.analysis.to_csv()

    def to_excel(self) -> bytes:
        return self.analysis.to_excel()

    def to_pptx(self, *, include_rows: bool = False) -> bytes:
        return self.analysis.to_pptx(include_rows=include_rows)

    def to_html(self, *, include_rows: bool = False) -> bytes:
        return self.analysis.to_html(include_rows=include_rows)


def cluster_documents(
    texts: Iterable[str | None],
    k: int | None = None,
    *,
    by: By = "words",
    progress: Progress | None = None,
) -> Topics:
    """Sort texts into topics.

    Args:
        texts: One for each document. An empty one keeps its place, with no topic.
        k: How many topics; by default, the suggested number.
        by: "words", or "meaning", which is for English and downloads a model once.
        progress: Called with a fraction and a text; raise from it to cancel.

    Example:
        >>> texts = ["red apple pie", "green apple pie", "fast train", "slow train", "old train"]
        >>> cluster_documents(texts, 2).labels.tolist()
        [2, 2, 1, 1, 1]
    """
    with watched_by(progress):
        corpus = Corpus(table_of_texts(texts), TEXT, by)
        return Topics(corpus, corpus.topics(k))
