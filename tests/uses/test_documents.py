import io
import os
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from kmeans_core import InputError, cluster_documents
from kmeans_core.explain.rows import left_out_rows, similar_rows
from kmeans_core.project import File, Project
from kmeans_core.stages import Stages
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
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(InputError, match="could not be downloaded"):
        cluster_documents(GERMAN, 2, by="meaning")
    assert cluster_documents(GERMAN, 2).k == 2


def test_by_meaning_links_texts_that_share_no_word(monkeypatch, tmp_path):
    monkeypatch.setattr(meaning, "_PATIENCE", 300)  # A mirror may have to fetch it first.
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


def test_the_model_is_asked_for_by_revision_with_no_token_and_a_silent_server_is_given_up(tmp_path):
    script = (
        "from kmeans_core.uses import meaning; meaning._PATIENCE = 1.5; "
        "import huggingface_hub as h; h.hf_hub_download; h.get_session(); meaning.download()"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "hf_secret",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        ran = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=60,
        )
        silent.settimeout(5)
        with silent.accept()[0] as connection:
            asked = connection.recv(9_999).decode()
    assert "could not be downloaded" in ran.stderr
    assert meaning.REVISION in asked
    assert "hf_secret" not in asked


def test_a_short_text_gets_a_topic_by_a_like_word_and_the_rest_are_listed():
    given = ["prices too high", "high prices", "slow delivery", "delivery was slow"] * 8
    odd = ["ok", "ok", "ok", "nothing", "slowworm"]
    topics = cluster_documents([*given, "Pricey!", "never delivered", "zebra", "", *odd], 2)
    assert [*topics.labels[32:34]] == [topics.labels[0], topics.labels[2]]
    listed = left_out_rows(topics.analysis)
    assert [*listed["text"]] == ["zebra", "", *odd]
    causes = ["Too few", "empty", *["Too few"] * 3, "common words", "Too few"]
    assert all(cause in why for cause, why in zip(causes, listed["Why"], strict=True))
    assert max(topics.analysis.describer.typical(topics.analysis, c, 1)[0] for c in (0, 1)) < 32


def test_no_more_topics_are_suggested_than_a_person_would_read():
    rng = np.random.default_rng(0)
    words = [[f"{a}{b}{c}word" for b in "abc" for c in "xy"] for a in "abcdefghijklmnopqrstuvwxy"]
    assert cluster_documents([" ".join(rng.choice(own, 4)) for own in words * 12]).k <= 20


def test_other_columns_are_profiled_by_topic():
    frame = sample_texts().frame[["text"]]
    frame = frame.assign(
        stars=np.where(frame["text"].str.contains("refund"), 1.5, 4 + frame.index % 3 / 2)
    )
    stages, project = (
        Stages(),
        Project("texts", files=(File("t.csv", frame.to_csv(index=False).encode()),)),
    )
    result = stages.analysis(replace(project, outcome="stars"))
    assert [each.variable.column for each in result.exhibits.ranked_columns()] == ["stars"]
    assert [*result.exhibits.outcome().values] == pytest.approx(
        [*frame["stars"].groupby(result.labels).mean()]
    )
