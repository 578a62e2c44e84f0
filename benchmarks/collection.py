"""A collection of large photos, against Pillow's defaults: python -m benchmarks.collection"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image

from benchmarks.timing import clock, heads, line, run, seconds
from kmeans_core import cluster_images

PHOTOS, DIFFERENT, FOR_PILLOW = 1_000, 8, 100


def _photo(number: int) -> Image.Image:
    """No installed package has a 12-megapixel photo, so parts of two are enlarged, with grain."""
    small = load_sample_image(("china.jpg", "flower.jpg")[number % 2])[:, 40 * number :]
    large = np.asarray(Image.fromarray(small).resize((4000, 3000)), np.int16)
    grain = np.random.default_rng(number).integers(-7, 8, (3000, 4000, 1), np.int16)
    return Image.fromarray((large + grain).clip(0, 255).astype(np.uint8))


def _peak() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3


def photos() -> None:
    with tempfile.TemporaryDirectory() as folder:
        saved = [Path(folder, f"{number}.jpg") for number in range(DIFFERENT)]
        for number, path in enumerate(saved):
            _photo(number).save(path, quality=90)
        paths = [saved[number % DIFFERENT] for number in range(PHOTOS)]
        Path("/proc/self/clear_refs").write_text("5")  # Linux then counts the peak afresh.
        before, ours = _peak(), clock(lambda: cluster_images(paths))
        grown = _peak() - before
        theirs = clock(lambda: [Image.open(path).resize((96, 96)) for path in paths[:FOR_PILLOW]])
        theirs *= PHOTOS / FOR_PILLOW
        megabytes = np.mean([path.stat().st_size for path in saved]) / 1e6
    heads(f"{PHOTOS:,} photos", "Ours", f"Pillow, from {FOR_PILLOW}", "Ratio", "Our memory grew by")
    line(
        f"{megabytes:.1f} MB each",
        seconds(ours),
        seconds(theirs),
        f"{theirs / ours:.1f}",
        f"{grown:.0f} MB",
    )


if __name__ == "__main__":
    run(photos=photos)
