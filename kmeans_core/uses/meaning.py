"""Texts as vectors of their meaning, from a small sentence model that runs on this machine."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.progress import report

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MEGABYTES = 24
FOLDER_VARIABLE = "KMEANS_MODEL_DIR"

_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_PATIENCE = 20.0  # seconds in which nothing arrives
_BATCH = 128
_CHARACTERS = 2_000  # The model reads only the first 128 word pieces.

# Both libraries report on their use unless told not to before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def _local_files() -> tuple[str, ...] | None:
    if folder := os.environ.get(FOLDER_VARIABLE):
        paths = [Path(folder, name) for name in _FILES]
        if not all(path.is_file() for path in paths):
            raise InputError(f"The folder in {FOLDER_VARIABLE} must hold {' and '.join(_FILES)}.")
        return tuple(map(str, paths))
    from huggingface_hub import try_to_load_from_cache

    found = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in _FILES]
    return tuple(map(str, found)) if all(isinstance(path, str) for path in found) else None


def check_installed() -> None:
    if not find_spec("onnxruntime"):
        raise InputError(
            "Grouping by meaning needs the package onnxruntime, which is not installed. On a Mac "
            "it comes with the app under Python 3.11 to 3.13. Grouping by words works without it."
        )


def is_downloaded() -> bool:
    return _local_files() is not None


def download() -> tuple[str, ...]:
    """The library's own timeouts can be set to hours, and it retries; so it is watched."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    arrived: SimpleQueue[int | tuple[str, ...] | Exception] = SimpleQueue()

    class Counter(tqdm):
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            arrived.put(int(n or 0))

    def fetch() -> None:
        options: dict[str, Any] = {"revision": REVISION, "token": False, "tqdm_class": Counter}
        try:
            arrived.put(tuple(hf_hub_download(MODEL, name, **options) for name in _FILES))
        except Exception as error:
            arrived.put(error)

    Thread(target=fetch, daemon=True).start()
    news: int | tuple[str, ...] | Exception
    size = news = 0
    with suppress(Empty):
        while isinstance(news, int):
            size += news
            report(min(size / 1e6 / MEGABYTES, 1), f"Downloading the model ({MEGABYTES} MB)")
            news = arrived.get(timeout=_PATIENCE)
    if isinstance(news, tuple):
        return news
    raise InputError(
        "The model could not be downloaded from huggingface.co. Check the connection and try "
        "again; grouping by words works without it."
    ) from (news if isinstance(news, Exception) else None)


@cache
def _load(model: str, tokenizer: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Texts are spread over the threads instead.
    try:
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        return session, Tokenizer.from_file(tokenizer).compile()
    except Exception as error:
        raise InputError(
            "The model's files are damaged. Delete them and download them again; grouping by "
            "words works without them."
        ) from error


def embed(texts: Sequence[str]) -> Floats:
    """(texts, 384). An empty text is all NaN."""
    check_installed()
    session, tokenizer = _load(*(_local_files() or download()))

    def one(text: str) -> Floats:
        # One text at a time: the model's quantization would let a batch's texts sway each other.
        ids = np.array([tokenizer.encode(text[:_CHARACTERS], padding=None).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(session.run(None, inputs)[0][0].mean(axis=0))

    distinct = [*dict.fromkeys(filter(None, texts))]
    vectors: dict[str, Floats] = {}
    for start in range(0, len(distinct), _BATCH):
        report(start / len(distinct), f"Reading {len(distinct):,} texts for their meaning")
        batch = distinct[start : start + _BATCH]
        vectors.update(zip(batch, parallel_map(one, batch), strict=True))
    blank = np.full(len(vectors[distinct[0]]), np.nan)
    return np.array([vectors.get(text, blank) for text in texts], dtype=np.float64)
