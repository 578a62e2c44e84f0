"""The verdict on k, the control to take another, and the two main charts."""

from collections.abc import Callable, Hashable

import streamlit as st

from kmeans_core.base.limits import MAX_K
from kmeans_core.choose.sweep import Sweep
from kmeans_core.figures import choosing
from kmeans_core.figures.chart import Chart
from pages.shared.widgets import choice, control, lead, show_chart

Remember = Callable[[Hashable, Callable[[], Chart]], Chart]

_MOST_BUTTONS = 9
_TONES = {"groups": st.success, "segments": st.info, "none": st.warning}


def show_verdict(sweep: Sweep) -> None:
    verdict = sweep.verdict
    lead(f"{verdict.suggestion} {verdict.alternative}", "lead_verdict")
    _TONES[verdict.kind](f"**{verdict.title}.** {verdict.meaning}")


def k_picker(
    sweep: Sweep, k: int, choose: Callable[[int | None], None], what: str = "clusters"
) -> None:
    """Picking the suggested k goes back to "automatic"."""

    def pick(value: int) -> None:
        choose(None if value == sweep.best_k else value)

    offered = {*sweep.silhouettes}
    if len(offered) > _MOST_BUTTONS:
        offered &= {3, 5, 10, 20, k - 1, k + 1}
    ks = sorted({*offered, k, sweep.best_k, sweep.verdict.runner_up or k})
    names = {each: f"{each} (suggested)" if each == sweep.best_k else str(each) for each in ks}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice(f"Number of {what} (k)", k, names, pick)
        with st.popover("Another"):
            control(st.number_input, "Any k", k, pick, min_value=2, max_value=MAX_K)


def show_curves(sweep: Sweep, k: int, remember: Remember) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(remember(("elbow", k), lambda: choosing.elbow(sweep, k)))
    with right:
        show_chart(remember(("silhouette", k), lambda: choosing.silhouette_by_k(sweep, k)))
