"""What a teacher hands out: worksheets, files that play anywhere, a class set, and links."""

from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from kmeans_core.recipe import METRICS
from kmeans_core.teach import class_set, worksheet
from kmeans_core.teach.practice import as_on_paper, can_practice, exercise_of, practice_of, run_of
from kmeans_core.teach.run import PlayerRun
from kmeans_core.teach.setup import MOST_SEED
from kmeans_core.teach.standalone import practice_file, run_file
from pages.shared.canvas.component import bundle
from pages.shared.player.player_state import WEB, PlayerState
from pages.shared.presenting import is_student
from pages.shared.widgets import choice, control, download


def on_paper(show: PlayerRun | None) -> None:
    if show and worksheet.fits_on_paper(show):
        download(
            "Worksheet", lambda: worksheet.worksheets([as_on_paper(show)], False), "worksheet.html"
        )
        if not is_student():
            download(
                "Answer key",
                lambda: worksheet.worksheets([as_on_paper(show)], True),
                "answer key.html",
            )


def as_files(show: PlayerRun, has_own_rows: bool) -> None:
    about = "One HTML file that works offline, or on a course site."
    rows = ", with your table's rows" * has_own_rows
    build = partial(run_file, show, bundle(WEB, "player"))
    download(f"This run as a file{rows}", build, "k-means run.html", help=about)
    if can_practice(show):
        download(
            f"Practice file{rows}",
            lambda: practice_file(practice_of(run_of(exercise_of(show))), bundle(WEB, "practice")),
            "k-means practice.html",
            help=about,
        )


def set_for_the_class(player: PlayerState) -> None:
    chosen = player.class_set

    def sets(name: str) -> Any:
        return lambda value: setattr(
            player, "class_set", replace(player.class_set, **{name: value})
        )

    def number(label: str, name: str, least: int, most: int, **more: Any) -> None:
        ends: dict[str, Any] = {"min_value": least, "max_value": most}
        control(
            st.number_input, label, getattr(chosen, name), sets(name), width=140, **ends, **more
        )

    st.caption(
        "Numbered variants with small whole coordinates, no ties, and equally many iterations. "
        "The zip has the worksheets and practice files, and apart from them your keys."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number("Variants", "variants", 1, class_set.MOST_VARIANTS)
        number("Points in each", "points", class_set.POINTS[0], class_set.POINTS[-1])
        choice("Clusters in each", chosen.k, {k: str(k) for k in class_set.CLUSTERS}, sets("k"))
        choice(
            "Iterations in each",
            chosen.iterations,
            {n: str(n) for n in class_set.ITERATIONS},
            sets("iterations"),
            help="The last is the one in which no point changes cluster.",
        )
        metrics = {name: METRICS[name] for name in ("euclidean", "manhattan")}
        choice("Their distance", chosen.metric, metrics, sets("metric"))
        number("Set number", "seed", 1, MOST_SEED, help="The same settings give the same set.")
    build = partial(chosen.to_zip, bundle(WEB, "practice"))
    download("The set, as a zip", build, f"k-means homework {chosen.seed}.zip", type="primary")


def share_link(practice: PlayerRun | None = None) -> None:
    """Students get no answer key, and make their own prediction."""
    if is_student():
        return
    query = {name: value for name, value in st.query_params.items() if name != "guess"}
    with st.popover("Link for a class", icon=":material/link:"):
        links = {"This opens what you see, from its start.": query | {"for": "watching"}}
        if practice and can_practice(practice):
            setup = exercise_of(practice).to_link()
            links["This opens it as practice."] = {"setup": setup, "for": "practice"}
        for about, parts in links.items():
            st.caption(about)
            st.code(f"{st.context.url or ''}?{urlencode(parts)}", language=None)
        st.caption("A link needs this app to be running where the class can reach it.")
