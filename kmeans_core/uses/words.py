"""Texts as vectors of the words in them: TF-IDF, reduced by SVD."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.progress import pulse, report

_COMPONENTS = 40  # More add mostly noise, which short texts suffer from.
_MOST_WORDS = 100_000
_KEYWORDS = 10
_ENDING = re.compile(r"(?<=...)(?:ings?|ies|ed|es|ey|ly|[sye])$")  # "pricey" is like "prices"
_FEW = 5  # texts, that make no topic of their own
_NO_WORDS = (
    "These texts have no words that tell them apart. Check that this is the column with the text, "
    "and that its language is written with spaces."
)
_MARKUP = re.compile(r"&#?\w+;|</?[a-zA-Z][^<>]{0,200}>|https?://\S+")
# Left over from contractions, or missing from scikit-learn's list.
_ALSO_COMMON = {
    "don",
    "doesn",
    "didn",
    "isn",
    "wasn",
    "ve",
    "ll",
    "does",
    "did",
    "just",
    "using",
    "said",
}
# Python's \w leaves out the vowel signs of Indian scripts, Arabic and Hebrew.
_WORD = re.compile(
    r"[^\W\d_][\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff]+"
)


@dataclass(frozen=True, eq=False)
class Words:
    weights: Any  # a sparse (texts, words) matrix of TF-IDF
    vocabulary: list[str]  # in order
    stems: Any  # the same for words without their endings, rare and common ones too

    def vectors(self) -> Floats:
        """(texts, components). A text that nothing links to a topic is all NaN."""
        from sklearn.utils.extmath import randomized_svd

        report(0.3, "Finding the main themes")
        components = min(_COMPONENTS, *self.weights.shape)
        _, _, themes = randomized_svd(self.weights, components, n_iter=7, random_state=0)
        vectors = np.asarray(self.weights @ themes.T)
        # One with no telling word lies among the texts that have a word like one of its own.
        alone = np.linalg.norm(vectors, axis=1) < 1e-9
        of_stems = (self.stems.T @ vectors) / np.maximum(
            np.asarray(self.stems.sum(axis=0)).reshape(-1, 1), 1e-9
        )
        vectors[alone] = self.stems[alone] @ of_stems
        vectors[(np.linalg.norm(vectors, axis=1) < 1e-9) | self._are_apart()] = np.nan
        return vectors

    def _are_apart(self) -> Mask:
        """Three times "ok" among many answers: no word leads from them to any topic."""
        from scipy.sparse import block_array, csr_array
        from scipy.sparse.csgraph import connected_components

        texts, words = self.stems.shape
        links = block_array([[None, self.stems], [csr_array((words, texts)), None]], format="csr")
        island = connected_components(links, directed=False)[1][:texts]
        is_small = np.bincount(island)[island] < _FEW
        return np.asarray(is_small & (is_small.mean() < 0.5))

    def has_telling_word(self) -> Mask:
        return np.asarray(np.diff(self.weights.indptr) > 0)

    def has_a_word(self, text: int) -> bool:
        """Other than the common ones."""
        return bool(self.stems.indptr[text + 1] > self.stems.indptr[text])

    def having(self, word: str) -> Floats:
        """For each text: 1 if it has the word."""
        column = self._by_word[:, [bisect_left(self.vocabulary, word)]]
        return np.asarray(column.toarray().ravel() > 0, np.float64)

    @cached_property
    def _by_word(self) -> Any:
        return self.weights.tocsc()

    def keywords(self, assigned: Ints, k: int) -> list[list[str]]:
        """For each cluster, the words that weigh most more in it than in the other texts."""
        sums = np.array([np.ravel(self.weights[assigned == i].sum(axis=0)) for i in range(k)])
        sizes = np.bincount(assigned[assigned >= 0], minlength=k)[:, None]
        lead = sums / sizes - (sums.sum(axis=0) - sums) / (sizes.sum() - sizes)
        best = np.argsort(-lead, axis=1, kind="stable")[:, :_KEYWORDS]
        return [[self.vocabulary[j] for j in row if lead[i, j] > 0] for i, row in enumerate(best)]


@cache
def _stop_lists() -> list[frozenset[str]]:
    import stopwordsiso
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    # That collection's English list holds words such as "computer" and "home".
    others = sorted(stopwordsiso.langs() - {"en"})
    return [
        ENGLISH_STOP_WORDS | _ALSO_COMMON,
        *(frozenset(stopwordsiso.stopwords(code)) for code in others),
    ]


def _common_words(texts: Sequence[str]) -> frozenset[str]:
    """The stop words of each language that a fair share of the texts are written in."""
    lists, votes = _stop_lists(), Counter[int]()
    seen: list[set[str]] = [set() for _ in lists]  # the words of the texts that voted for each
    sample = texts[:: 1 + len(texts) // 300]
    for text in sample:
        found = set(_WORD.findall(text[:1_000].lower()))
        hits = [len(found & stop_list) for stop_list in lists]
        if max(hits):
            votes[hits.index(max(hits))] += 1
            seen[hits.index(max(hits))] |= found
    common = [i for i, times in votes.items() if times >= 0.15 * votes.total()]
    # One word proves nothing: "car" is a stop word in French.
    return frozenset().union(*(lists[i] for i in common if i == 0 or len(seen[i] & lists[i]) > 2))


def count_words(texts: Sequence[str]) -> Words:
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    report(0, "Counting words")
    common = _common_words(texts)

    def telling_words(text: str) -> list[str]:
        pulse()
        return [
            word for word in _WORD.findall(_MARKUP.sub(" ", text).lower()) if word not in common
        ]

    try:
        counts = (counter := CountVectorizer(analyzer=telling_words)).fit_transform(texts)
    except ValueError as error:
        raise InputError(_NO_WORDS) from error
    # A word in one text links nothing; a word in most of them parts nothing.
    words, size = counter.get_feature_names_out(), sum(map(bool, texts))
    least, most = (2, 0.5) if size >= 30 else (1, 0.8)
    having = np.bincount(counts.indices, minlength=len(words))
    telling = np.flatnonzero((having >= least) & (having <= max(1, int(most * size))))
    if not len(telling):
        raise InputError(_NO_WORDS)
    telling = np.sort(telling[np.argsort(-having[telling], kind="stable")[:_MOST_WORDS]])
    stem_of = pd.factorize(np.array([_ENDING.sub("", word) for word in words], object))[0]
    by_stem = csr_array((np.ones(len(words)), stem_of, np.arange(len(words) + 1)))
    weights, stems = (
        TfidfTransformer(sublinear_tf=True).fit_transform(each)
        for each in (counts[:, telling], counts @ by_stem)
    )
    return Words(weights, words[telling].tolist(), stems)
