"""One color and one marker for each cluster, on every page and in every file."""

# Built on Okabe and Ito's colorblind-safe set, and mid-toned so as to show on light and dark.
_COLORS = (
    "#2f7fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00",
    "#56b4e9", "#8b6fd6", "#a8a030", "#a9744f", "#5c9ba3",
)  # fmt: skip
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star")
_GLYPHS = "●■▲◆▼✚★"

GRAY = "#8a919c"
ACCENT = "#0e8a8a"


def color(cluster: int) -> str:
    return _COLORS[cluster % len(_COLORS)]


def marker(cluster: int) -> str:
    """Seven markers and ten colors: no two of the first 70 clusters share both."""
    return _MARKERS[cluster % len(_MARKERS)]


def glyph(cluster: int) -> str:
    return _GLYPHS[cluster % len(_GLYPHS)]
