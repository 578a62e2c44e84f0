"""Damaged input gives a result or an InputError, and never anything else."""

import gzip
import io
import json
import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyreadstat
import pytest
from made_up import csv, every_kind, people
from PIL import Image

from kmeans_core import InputError, Model, Recipe, analyze, read_table, restore, segment_image
from kmeans_core.teach.experiments import DOZEN
from kmeans_core.teach.setup import Setup

ROUNDS = int(os.environ.get("MUTATION_ROUNDS", "60"))
FIXTURES = Path(__file__).parent / "fixtures"
SIGNS = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\t",
    b"\0",
    b"\xff",
    b"-",
    b"e999",
    b"9" * 30,
    b" ",
    b".",
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.integers(1, 6)):
        at, size = rng.integers(len(data) + 1), rng.choice([0, 1, 1, 5, 200])
        data[at : at + size] = [b"", SIGNS[rng.integers(len(SIGNS))], rng.bytes(size)][
            rng.integers(3)
        ]
    return bytes(data)


def variants(data, rng):
    """The first is undamaged."""
    return [data, *(mutated(data, rng) for _ in range(ROUNDS))]


@contextmanager
def counted(outcomes):
    try:
        yield
        outcomes.append("result")
    except InputError as error:
        outcomes.append(str(error))


def saved_as(kind, folder):
    frame, out = people(sizes=(6, 5, 4)).assign(day="25/03/2026"), io.BytesIO()
    if kind in ("xlsx", "parquet"):
        (frame.to_excel if kind == "xlsx" else frame.to_parquet)(out)
        return out.getvalue()
    if kind in ("sav", "dta"):
        getattr(pyreadstat, f"write_{kind}")(frame, path := folder / f"table.{kind}")
        return path.read_bytes()
    if kind == "zip":
        frame.to_csv(out, compression={"method": "zip", "archive_name": "table.csv"})
        return out.getvalue()
    if kind in ("json", "html"):
        return (frame.to_json(orient="records") if kind == "json" else frame.to_html()).encode()
    text = (
        frame.to_string().encode()
        if kind == "aligned"
        else csv(frame, sep=";", decimal=",", quoting=2)
    )
    return gzip.compress(text) if kind == "gzip" else text


@pytest.mark.parametrize(
    "kind", ["csv", "aligned", "gzip", "xlsx", "parquet", "zip", "json", "html", "sav", "dta"]
)
def test_mutated_tables(kind, tmp_path):
    rng, data, outcomes = np.random.default_rng(0), saved_as(kind, tmp_path), []
    for variant in variants(data, rng):
        with counted(outcomes):
            result = analyze(read_table(variant), Recipe(k=2))
            assert result.to_csv().count(b"\r\n") > len(result.labels)
    assert outcomes[0] == "result"


@pytest.mark.parametrize("version", [1, 2])
def test_mutated_models(version):
    rng, outcomes = np.random.default_rng(0), []
    table, text = (
        read_table(FIXTURES / "model_v1_table.csv"),
        (FIXTURES / "model_v1.json").read_text(),
    )
    if version == 2:
        table = read_table(csv(every_kind()))
        text = analyze(table, Recipe([*table.kinds], "learned", 3)).model.to_json()
    odd = [None, 0, -1, 1e308, 1e-320, "", "age", [], [0], [[]], {}, True, 2**70]
    for _ in range(3 * ROUNDS // version**3):
        node = saved = json.loads(text)
        while True:
            key = rng.choice([*node]) if isinstance(node, dict) else rng.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = odd[rng.integers(len(odd))]
        with counted(outcomes):
            model = Model.from_json(json.dumps(saved))
            assert model.predict(table).dropna().between(1, model.k).all()
            assert model.to_sql("t", "sqlite").startswith("SELECT")
            assert restore(model, table).exhibits.cards()
    assert {"result"} < {*outcomes}


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_mutated_pictures(kind):
    rng, out, outcomes = np.random.default_rng(0), io.BytesIO(), []
    Image.fromarray(rng.integers(256, size=(12, 12, 3), dtype=np.uint8)).save(out, kind)
    for variant in variants(out.getvalue(), rng):
        with counted(outcomes):
            assert len(segment_image(variant, 2).palette) == 2
    assert outcomes[0] == "result"


def test_mutated_links():
    rng, outcomes = np.random.default_rng(0), []
    for variant in variants(DOZEN.to_link().encode(), rng):
        with counted(outcomes):
            assert Setup.from_link(variant.decode("latin-1")) == DOZEN
    assert outcomes[0] == "result"
