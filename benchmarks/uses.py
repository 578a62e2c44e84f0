"""Customers, documents and images: python -m benchmarks.uses [part ...]"""

import io
from functools import partial

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score as nmi

from benchmarks.timing import DATA, heads, line, run, seconds, timed
from kmeans_core import cluster_documents, rfm, segment_image


def _by_hand(log: pd.DataFrame) -> pd.DataFrame:
    table = log.groupby("customer").agg(
        recency=("date", "max"), frequency=("order", "nunique"), monetary=("amount", "sum")
    )
    return table.assign(recency=(log["date"].max() - table["recency"]).dt.days)


def customers() -> None:
    rng, lines = np.random.default_rng(5), 5_000_000
    order = np.sort(rng.integers(1_500_000, size=lines))
    log = pd.DataFrame(
        {
            "order": order,
            "customer": rng.integers(300_000, size=1_500_000)[order],
            "date": np.datetime64("2024-01-01", "s") + (order // 2_000).astype("timedelta64[D]"),
            "amount": rng.gamma(2, 20, lines).round(2),
        }
    )
    as_text = log.assign(
        order="A" + log["order"].astype(str), customer="C" + log["customer"].astype(str)
    )
    heads("5,000,000 lines", "Ours", "pandas", "Ratio")
    for name, table in (("IDs as numbers", log), ("IDs as text", as_text)):
        ours = timed(
            partial(rfm, table, customer="customer", date="date", amount="amount", order="order")
        )[0]
        theirs = timed(partial(_by_hand, table))[0]
        line(name, seconds(ours), seconds(theirs), f"{theirs / ours:.1f}")


def documents() -> None:
    heads(
        "Set", "Texts", "By words", "Time", "By meaning", "Time", "TF-IDF, scikit-learn, 10 starts"
    )
    for path in sorted((DATA / "text").glob("*.csv.gz")):
        texts = pd.read_csv(path)
        k, cells = texts["label"].nunique(), []
        for by in ("words", "meaning"):
            time, topics = timed(partial(cluster_documents, texts["text"], k, by=by), 1)
            cells += [f"{nmi(texts['label'], topics.labels.fillna(0)):.3f}", seconds(time)]
        weights = TfidfVectorizer(stop_words="english").fit_transform(texts["text"])
        plain = KMeans(k, n_init=10, random_state=0).fit_predict(weights)
        line(
            path.name.removesuffix(".csv.gz"),
            f"{len(texts):,}",
            *cells,
            f"{nmi(texts['label'], plain):.3f}",
        )


def _squared_error(image: Image.Image, pixels: np.ndarray) -> float:
    return ((np.asarray(image.convert("RGB")).reshape(-1, 3) - pixels) ** 2).sum()


def images() -> None:
    """No installed package has a 12-megapixel photo, so two small ones are enlarged, with grain."""
    heads("Photo", "Peer", "Ours", "Its time", "Ratio", "Our squared error ÷ its")
    for name in ("china.jpg", "flower.jpg"):
        large = np.asarray(
            Image.fromarray(load_sample_image(name)).resize((4000, 3000), Image.Resampling.BICUBIC)
        )
        grainy = (
            (large + np.random.default_rng(0).normal(0, 5, large.shape))
            .clip(0, 255)
            .astype(np.uint8)
        )
        Image.fromarray(grainy).save(saved := io.BytesIO(), "JPEG", quality=95)
        photo = Image.open(saved).convert("RGB")
        pixels = np.asarray(photo, float).reshape(-1, 3)
        ours, image = timed(lambda photo=photo: segment_image(photo, 16).image)
        theirs, model = timed(partial(KMeans(16, random_state=0).fit, pixels))
        peers = {"scikit-learn": (theirs, model.inertia_)}
        for method in (Image.Quantize.MEDIANCUT, Image.Quantize.FASTOCTREE):
            time, reduced = timed(partial(photo.quantize, 16, method))
            peers[f"Pillow, {method.name}"] = time, _squared_error(reduced, pixels)
        our_error = _squared_error(image, pixels)
        for peer, (time, error) in peers.items():
            against = f"{our_error / error:.3f}"
            line(name, peer, seconds(ours), seconds(time), f"{time / ours:.1f}", against)


if __name__ == "__main__":
    run(customers=customers, documents=documents, images=images)
