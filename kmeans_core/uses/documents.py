"""Texts to topics: vectors by words or by meaning, then the usual analysis of those vectors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmeans_core.analysis import Analysis, conclude
from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import check_texts
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.base.wording import count, percent, shortened
from kmeans_core.clustering import study_of
from kmeans_core.engine.points import unit_rows
from kmeans_core.explain.rows import similar_rows, typical_rows
from kmeans_core.explain.story import Card
from kmeans_core.explain.view import wheel_view
from kmeans_core.export import delimited, excel
from kmeans_core.export.labelled import Labelled, labelled
from kmeans_core.features.prepared import prepare
from kmeans_core.figures import clusters, maps
from kmeans_core.figures.chart import Chart, wrapped
from kmeans_core.recipe import Recipe
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import Table
from kmeans_core.uses import meaning
from kmeans_core.uses.texts import TEXT, table_of_texts
from kmeans_core.uses.words import count_words

By = Literal["words", "meaning"]

_SHORT = 40  # words
_SNIPPET = 300


class Corpus:
    """One column of texts, ready to be split into any number of topics."""

    def __init__(self, table: Table, column: str, by: By) -> None:
        if by not in ("words", "meaning"):
            raise InputError('Texts can be grouped by "words" or by "meaning".')
        self.table, self.column, self.by = table, column, by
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
        names = [f"theme {i + 1}" for i in range(vectors.shape[1])]
        self._recipe = Recipe(
            names,
            "none",
            metric="cosine",
            outliers="keep",
            stand_ins=False,
            categories=dict.fromkeys(names, False),
        )
        features = replace(
            as_table(pd.DataFrame(vectors, columns=names)), row_numbers=table.row_numbers
        )
        self.prepared = prepare(features, self._recipe)
        self.study = study_of(self.prepared)

    @cached_property
    def are_short(self) -> bool:
        return bool(np.median([len(text.split()) for text in self.texts[:2_000]]) < _SHORT)

    @property
    def notices(self) -> list[Notice]:
        left_out = len(self.texts) - len(self.prepared.shaping)
        why = "empty" if self.by == "meaning" else "empty, or no telling word shared with another"
        text = f"With no topic ({why}): {count(left_out, 'text')}. The export keeps them in place."
        return [Notice("left_out", text)] if left_out else []

    def search(self, query: str) -> Ints:
        """The rows with a topic whose text holds `query`."""
        found = pc.match_substring(self.table.text(self.column), query.strip(), ignore_case=True)
        return np.flatnonzero(found.fill_null(False).to_numpy() & self.prepared.encoded.included)

    def snippet(self, row: int, most: int = _SNIPPET) -> str:
        return shortened(" ".join(self.texts[row][: 2 * most].split()), most)

    def topics(self, k: int | None) -> "Topics":
        analysis = conclude(self.prepared, self.study, replace(self._recipe, k=k))
        found = self.words.keywords(analysis.clustering.assigned, analysis.k)
        return Topics(self, analysis, dict(enumerate(found, 1))).named({})


@dataclass(frozen=True, eq=False)
class Topics:
    corpus: Corpus
    analysis: Analysis  # of the texts' vectors
    keywords: Mapping[int, list[str]]  # by topic, from 1

    @property
    def k(self) -> int:
        return self.analysis.k

    @property
    def labels(self) -> "pd.Series[int]":
        """For each text: 1..k by falling size, or NA for one with no topic."""
        return self.analysis.labels.set_axis(self.corpus.table.frame.index).rename("topic")

    def named(self, names: Mapping[int, str]) -> Self:
        """A topic with no name of the user's is called by its first keywords."""
        usual = {n: ", ".join(words[:3]) or f"Topic {n}" for n, words in self.keywords.items()}
        given = {number: name for number, name in names.items() if name.strip()}
        return replace(self, analysis=self.analysis.named(usual | given))

    @property
    def headline(self) -> str:
        sizes = self.analysis.clustering.sizes
        return (
            f"{count(int(sizes.sum()), 'text')} fall into {self.k} topics. The largest, "
            f"“{self.analysis.names[0]}”, holds {percent(sizes[0] / sizes.sum())} of them."
        )

    @property
    def cards(self) -> list[Card]:
        sizes = self.analysis.clustering.sizes
        return [
            Card(
                number,
                name,
                int(size),
                size / sizes.sum(),
                f"Keywords: {', '.join(words) or 'none stand out'}.",
            )
            for (number, words), name, size in zip(
                self.keywords.items(), self.analysis.names, sizes, strict=True
            )
        ]

    def cards_with_example(self) -> list[Card]:
        """Each also quotes its most typical text."""
        examples = (self.corpus.snippet(self.typical(i, 1)[0], 120) for i in range(self.k))
        return [
            replace(card, sentence=f"{card.sentence} For example: “{example}”")
            for card, example in zip(self.cards, examples, strict=True)
        ]

    def typical(self, topic: int, most: int = 5) -> Ints:
        """The rows nearest to the middle of a topic (from 0), with no text twice."""
        return self._different(typical_rows(self.analysis.clustering, topic, 20 * most), most)

    def similar(self, row: int, most: int = 5) -> Ints:
        return self._different(similar_rows(self.analysis.clustering, row, 20 * most), most)

    def _different(self, rows: Ints, most: int) -> Ints:
        first = {self.corpus.texts[row]: row for row in rows[::-1]}
        return np.array([row for row in rows if first[self.corpus.texts[row]] == row][:most], int)

    def frame(self, rows: Ints) -> pd.DataFrame:
        titles, assigned = self.analysis.titles, self.analysis.clustering.assigned
        columns = {
            "Text": [*map(self.corpus.snippet, rows)],
            "Topic": [titles[i] for i in assigned[rows]],
        }
        return pd.DataFrame(
            columns, index=pd.Index(self.corpus.table.row_numbers[rows], name="Row")
        )

    def map(self, marked: Ints | None = None, *, with_texts: bool = True) -> Chart:
        """`marked` rows get a ring."""
        prepared = self.corpus.prepared
        view = wheel_view(self.analysis.clustering.centroids, prepared.X)
        if not with_texts:
            return maps.outline_map(self.analysis, view)
        rows = prepared.shaping[maps.drawn_lines(self.analysis)]
        hover = [wrapped(self.corpus.snippet(row, 150), 50, 3) for row in rows]
        lines = None if marked is None else np.searchsorted(prepared.shaping, marked)
        return maps.cluster_map(self.analysis, view, hover=hover, marked=lines)

    def labelled(self) -> Labelled:
        clustering = self.analysis.clustering
        details = {"distance": clustering.distances}
        return labelled(
            self.corpus.table, clustering.assigned, self.analysis.names, details, "topic"
        )

    def to_csv(self) -> bytes:
        return delimited.to_csv(self.labelled())

    def to_excel(self) -> bytes:
        lines = [(card.number, card.name, card.size, card.sentence) for card in self.cards]
        topics = pd.DataFrame(lines, columns=["Topic", "Name", "Texts", "Keywords"])
        return excel.to_excel(self.labelled(), {"Topics": topics})

    def to_html(self, *, include_rows: bool = False) -> bytes:
        from kmeans_core.export.report import Contents, write_report

        corpus = self.corpus
        method = {
            "words": "Their words (TF-IDF, reduced by SVD)",
            "meaning": f"Their meaning ({meaning.MODEL})",
        }
        examples = (self.frame(self.typical(topic, 3))[["Text"]] for topic in range(self.k))
        contents = Contents(
            self.headline,
            self.cards,
            [()] * self.k,
            [clusters.sizes(self.analysis), self.map(with_texts=include_rows)],
            [*examples] if include_rows else [],
            [
                ("File", corpus.table.name),
                ("Column", corpus.column),
                ("Texts grouped by", method[corpus.by]),
                ("Distance", "Cosine"),
            ],
            corpus.notices,
        )
        return write_report(f"Topics in {corpus.table.name}", self.analysis, contents)


def cluster_documents(
    texts: Iterable[str | None],
    k: int | None = None,
    *,
    by: By = "words",
    progress: Progress | None = None,
) -> Topics:
    """Sort texts into k topics, or a suggested number. `by="meaning"` downloads a model once."""
    with watched_by(progress):
        return Corpus(table_of_texts(texts), TEXT, by).topics(k)
