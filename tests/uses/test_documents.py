import io
import os

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from kmeans_core import InputError, cluster_documents
from kmeans_core.explain.rows import similar_rows
from kmeans_core.uses import meaning
from kmeans_core.uses.sample_texts import sample_texts

GERMAN = [
    "der Hund bellt und die Katze schläft",
    "die Katze jagt und der Hund schläft",
    "der Hund und die Katze fressen",
    "der Zug und die Bahn fahren",
    "die Bahn wartet und der Zug hält",
    "der Zug ist nicht die Bahn",
]


def test_the_sample_gives_its_five_subjects():
    topics = cluster_documents(sample_texts().frame["text"])
    assert topics.k == 5
    for word in ("parcel", "refund", "password", "app", "size"):
        assert sum(word in keywords for keywords in topics.keywords.values()) == 1
    row = topics.corpus.search(topics.analysis, "PASSWORD")[0]
    assert set(topics.labels[similar_rows(topics.analysis, row)]) == {topics.labels[row]}


def test_common_words_of_another_language_are_no_topic():
    topics = cluster_documents(GERMAN, 2)
    assert normalized_mutual_info_score([0, 0, 0, 1, 1, 1], topics.labels) == 1
    assert {frozenset(words[:2]) for words in topics.keywords.values()} == {
        frozenset({"hund", "katze"}),
        frozenset({"zug", "bahn"}),
    }


def test_empty_and_repeated_texts_keep_their_place():
    given = [GERMAN[0], "", *GERMAN[1:], None, GERMAN[0]]
    topics = cluster_documents(given, 2).named({1: "Tiere"})
    rows = pd.read_csv(io.BytesIO(topics.to_csv()))
    assert rows["text"].fillna("").tolist() == [text or "" for text in given]
    assert np.flatnonzero(rows["topic"].isna()).tolist() == [1, 7]
    assert rows["topic_name"][0] == rows["topic_name"][8] == "Tiere"
    assert len(pd.read_excel(io.BytesIO(topics.to_excel()), engine="openpyxl")) == 9
    assert GERMAN[2].encode() not in topics.to_html()
    assert GERMAN[2].encode() in topics.to_html(include_rows=True)


@pytest.mark.parametrize(
    ("given", "k", "cause"),
    [
        ([], None, "no texts"),
        (["a b", "a b"], None, "2 different texts"),
        (["1 2", "3 4"], None, "no words"),
        (GERMAN, 9, "rows differ"),
        ("one string", None, "list of texts"),
    ],
)
def test_bad_texts_name_their_cause(given, k, cause):
    with pytest.raises(InputError, match=cause):
        cluster_documents(given, k)


def test_a_failed_download_says_so_and_words_still_work(monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(InputError, match="could not be downloaded"):
        cluster_documents(GERMAN, 2, by="meaning")
    assert cluster_documents(GERMAN, 2).k == 2


def test_by_meaning_links_texts_that_share_no_word(monkeypatch, tmp_path):
    try:
        files = meaning.download()
    except InputError:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip("The model cannot be downloaded here.")
    given = [
        "My puppy barks",
        "Kittens love milk",
        "The hamster escaped",
        "Stocks fell sharply",
        "Investors fear inflation",
        "Banks raise interest rates",
    ]
    labels = cluster_documents(given, 2, by="meaning").labels
    assert normalized_mutual_info_score([0, 0, 0, 1, 1, 1], labels) == 1

    monkeypatch.setenv(meaning.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="must hold"):
        meaning.is_downloaded()
    monkeypatch.setenv(meaning.FOLDER_VARIABLE, files[1].removesuffix("tokenizer.json"))
    assert cluster_documents(given, 2, by="meaning").labels.equals(labels)


def test_one_word_does_not_make_texts_french():
    cars = [f"car {word}" for word in ("insurance", "wash", "rental", "repair")]
    apples = [f"apple {word}" for word in ("pie", "juice", "tree", "cake")]
    assert {words[0] for words in cluster_documents(cars + apples, 2).keywords.values()} == {
        "car",
        "apple",
    }
