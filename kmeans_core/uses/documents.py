"""Texts to topics: vectors by words or by meaning, then the usual analysis of those vectors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmeans_core.analysis import Analysis
from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import check_texts
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import Noun, percent, shortened
from kmeans_core.columns.trait import Difference
from kmeans_core.explain.describer import all_different
from kmeans_core.explain.rows import holding, typical_rows
from kmeans_core.tables.table import Table
from kmeans_core.uses import meaning
from kmeans_core.uses.embedded import Embedded, Grouped
from kmeans_core.uses.texts import TEXT, table_of_texts
from kmeans_core.uses.words import count_words

By = Literal["words", "meaning"]

_SHORT = 40  # words
_SNIPPET = 300


class Corpus(Embedded):
    """One column of texts, ready to be split into any number of topics, and to describe them."""

    word, most_drawn, search_hint = "topic", 15_000, "A word or phrase"

    def __init__(self, table: Table, column: str, by: By) -> None:
        if by not in ("words", "meaning"):
            raise InputError('Texts can be grouped by "words" or by "meaning".')
        self.column, self.by, self.own_columns = column, by, (column,)
        cells = table.text(column)
        check_texts(len(cells), cells.nbytes)
        blank = table.frame[column].isna().to_numpy()
        self.texts: list[str] = pc.if_else(blank, "", pc.utf8_trim_whitespace(cells)).to_pylist()
        if len({*self.texts} - {""}) < 2:
            raise InputError(
                "Topics need at least 2 different texts. Add more, or pick another column."
            )
        self.words = count_words(self.texts)
        super().__init__(
            table, self.words.vectors() if by == "words" else meaning.embed(self.texts)
        )

    @cached_property
    def are_short(self) -> bool:
        return bool(np.median([len(text.split()) for text in self.texts[:2_000]]) < _SHORT)

    def search(self, result: Analysis, query: str) -> Ints:
        """The rows whose text holds `query`, with a topic or without."""
        return np.flatnonzero(holding(self.table, self.column, query.strip()))

    def why_left_out(self, result: Analysis, row: int) -> str:
        if not self.texts[row]:
            return "it is empty, or stands for a blank"
        if self.words.has_a_word(row):
            return "too few other texts have a word like its own"
        return "it has only very common words, or none"

    def snippet(self, row: int, most: int = _SNIPPET) -> str:
        return shortened(" ".join(self.texts[row][: 2 * most].split()), most)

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

    def glimpse(self, result: Analysis, rows: Ints) -> pd.DataFrame:
        numbers = pd.Index(self.table.row_numbers[rows], name="Row")
        return pd.DataFrame({"Text": [*map(self.snippet, rows)]}, index=numbers)

    def typical(self, result: Analysis, cluster: int, most: int = 5) -> Ints:
        """With no text twice, and last those that only a like word has placed."""
        rows = typical_rows(result, cluster, 20 * most)
        if self.by == "words":
            rows = rows[np.argsort(~self.words.has_telling_word()[rows], kind="stable")]
        return self._different(rows, most)

    def settings(self, result: Analysis) -> Iterator[tuple[str, str]]:
        method = {"words": "TF-IDF, reduced by SVD", "meaning": meaning.MODEL}
        yield "Column", self.column
        yield "Texts grouped by", f"Their {self.by} ({method[self.by]})"


@dataclass(frozen=True, eq=False)
class Topics(Grouped):
    """What `cluster_documents` gives."""

    corpus: Corpus

    @property
    def keywords(self) -> dict[int, list[str]]:
        return dict(enumerate(self.corpus.keywords(self.analysis), 1))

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
        return Topics(corpus.split(k), corpus)
