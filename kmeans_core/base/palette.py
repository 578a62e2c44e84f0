"""One color and one marker for each cluster, on every page and in every file."""

from math import ceil, floor

# Built on Okabe and Ito's colorblind-safe set, and mid-toned so as to show on light and dark.
_COLORS = (
    "#2f7fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00",
    "#56b4e9", "#8b6fd6", "#a8a030", "#a9744f", "#5c9ba3",
)  # fmt: skip
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star")
_GLYPHS = "●■▲◆▼✚★"

# For coloring by a column. None is a cluster's, since a color means one thing everywhere.
OTHERS = ("#9448b0", "#7fb800", "#f03b6e", "#1f4e9e", "#8c510a", "#00c2c7", "#d9c400", "#f4a6c8")
_RAMP = ("#5e3c99", "#3b6aa0", "#21918c", "#5ec962", "#d4c81e")

FAINT = "#c3c8cf"
GRAY = "#8a919c"
ACCENT = "#0e8a8a"


def color(cluster: int) -> str:
    return _COLORS[cluster % len(_COLORS)]


def marker(cluster: int) -> str:
    """Seven markers and ten colors: no two of the first 70 clusters share both."""
    return _MARKERS[cluster % len(_MARKERS)]


def glyph(cluster: int) -> str:
    return _GLYPHS[cluster % len(_GLYPHS)]


def ramp(steps: int) -> list[str]:
    """From dark for low to light for high."""
    colors = []
    for step in range(steps):
        place = step * (len(_RAMP) - 1) / max(steps - 1, 1)
        low, high = (bytes.fromhex(_RAMP[end][1:]) for end in (floor(place), ceil(place)))
        mixed = (round(a + (b - a) * (place % 1)) for a, b in zip(low, high, strict=True))
        colors.append(f"#{bytes(mixed).hex()}")
    return colors
