"""The verdict on k, the control to take another, and the two main charts."""

from collections.abc import Callable

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.base.limits import MAX_K
from kmeans_core.choose.sweep import Sweep
from kmeans_core.figures.chart import Chart
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import choice, control, lead, show_chart

_ALL_UP_TO = 10
_TONES = {"groups": st.success, "segments": st.info, "none": st.warning}


def show_verdict(sweep: Sweep, more: str = "") -> None:
    verdict = sweep.verdict
    lead(f"{verdict.suggestion} {verdict.alternative}", "lead_verdict")
    _TONES[verdict.kind](f"**{verdict.title}.** {verdict.meaning} {plain(more)}")


def k_picker(
    sweep: Sweep, k: int, choose: Callable[[int | None], None], what: str = "clusters"
) -> None:
    """Picking the suggested k goes back to "automatic"."""

    def pick(value: int) -> None:
        choose(None if value == sweep.best_k else value)

    offered = {each for each in sweep.silhouettes if each <= _ALL_UP_TO or abs(each - k) == 1}
    ks = sorted({*offered, k, sweep.best_k, sweep.verdict.runner_up or k})
    names = {each: f"{each} (suggested)" if each == sweep.best_k else str(each) for each in ks}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice(f"Number of {what} (k)", k, names, pick)
        with st.popover("Another"):
            control(st.number_input, "Any k", k, pick, min_value=2, max_value=MAX_K)


def show_curves(elbow: Chart, silhouette: Chart) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(elbow)
    with right:
        show_chart(silhouette)


def show_cautions(workspace: Workspace, result: Analysis) -> None:
    for caution in result.cautions:
        if caution.topic == "level":
            with st.container(border=True, gap="xsmall"):
                st.markdown(plain(caution.text))
                st.button(
                    "Compare by pattern", on_click=workspace.change, kwargs={"compare": "pattern"}
                )
        else:
            st.warning(plain(caution.text))
