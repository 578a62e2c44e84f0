"""Users' text in places where Streamlit reads Markdown."""

import re
from collections.abc import Sequence

from kmeans_core.base import palette

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit turns :smile:, www.x.org, a@b.org, -> and -- into something else even when they
# are escaped. An invisible word joiner keeps them as typed.
_REWRITTEN = re.compile(
    r"(:(?=[\w+-]+:|//|material)|[wW](?=[wW]{2}\.)|@(?=\w)|-(?=[->])|<(?=[-=])|[>~](?==))"
)


def plain(text: object) -> str:
    """Markdown that shows `text` exactly."""
    joined = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", joined)


def marked(titles: Sequence[str], cluster: int) -> str:
    """A cluster's title, after its marker in its color."""
    mark = f':color[{palette.glyph(cluster)}]{{foreground="{palette.color(cluster)}"}}'
    return f"{mark} {plain(titles[cluster])}"
