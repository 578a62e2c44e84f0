"""A generated collection: small scenes of five kinds, in several sizes and some turned."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

# The top and the foot of the sky, the ground, and the things that stand on it
_SCENES = {
    "sea": ("#4f9be0", "#bfe0f7", "#145ea8", "#ffffff"),
    "forest": ("#cfe6c0", "#8fbf73", "#2f6b2a", "#17441d"),
    "sunset": ("#c9352b", "#ffb03a", "#5a1f1a", "#2a1210"),
    "snow": ("#d9dde3", "#f4f5f7", "#ffffff", "#6d7278"),
    "night": ("#0b0b22", "#3b2470", "#08080f", "#f2df6b"),
}


@cache
def sample_pictures() -> list[tuple[str, bytes]]:
    rng, found = np.random.default_rng(2), []
    kinds = rng.permutation(np.repeat([*_SCENES], [16, 14, 12, 10, 8]))
    for number, kind in enumerate(kinds, 1):
        colors = np.array([[*bytes.fromhex(code[1:])] for code in _SCENES[kind]])
        top, foot, ground, thing = (colors + rng.normal(0, 7, (4, 3))).clip(0, 255)
        width, height = rng.integers(160, 420, 2).tolist()
        horizon = int(height * rng.uniform(0.45, 0.7))
        lines = np.vstack([np.linspace(top, foot, horizon), [ground] * (height - horizon)])
        image = Image.fromarray(lines.astype(np.uint8)[:, None]).resize((width, height))
        for x, y, size in rng.uniform([0, horizon, 12], [width, height, 34], (5, 3)).tolist():
            corners = [(x - size / 2, y), (x + size / 2, y), (x, y - 1.8 * size)]
            ImageDraw.Draw(image).polygon(corners, tuple(thing.astype(int).tolist()))
        image.rotate(90 * (number % 9 == 0), expand=True).save(out := io.BytesIO(), "JPEG")
        found.append((f"IMG_{number:04}.jpg", out.getvalue()))
    return found
