"""Documents: texts become topics, each with its keywords."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.export.delimited import formula_notices
from kmeans_core.project import Project
from kmeans_core.stages import is_lines
from kmeans_core.uses import meaning, texts
from kmeans_core.uses.documents import By, Corpus
from pages.shared.downloads import show_downloads
from pages.shared.embedded import show_groups
from pages.shared.intake import paste_box, show_reading, show_refused, uploader
from pages.shared.outcome import outcome_picker, show_profile
from pages.shared.state.session import SAMPLE_TEXTS, current_session
from pages.shared.widgets import (
    PageEnds,
    ask_for_file_again,
    choice,
    control,
    lead,
    next_page,
    show_chart,
    show_notices,
    way_back,
)


def choose(project: Project, **changes: Any) -> None:
    workspace.propose(
        lambda _: replace(project, texts=replace(project.texts, **changes), fitted=None)
    )


def group_by(by: By) -> None:
    try:
        st.session_state["asks_for_model"] = by == "meaning" and not meaning.is_downloaded()
    except InputError:
        st.session_state["asks_for_model"] = False  # Trying it will say what is wrong.
    if not st.session_state["asks_for_model"]:
        choose(project, by=by)


def lines_toggle(project: Project, *_: object) -> None:
    if len(project.files) == 1 and project.name != texts.PASTED_LINES and not project.inside:
        control(
            st.toggle,
            "Each line is one text",
            is_lines(project),
            lambda on: choose(project, as_lines=on),
        )


def show_settings(corpus: Corpus) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice(
            "Group by",
            corpus.by,
            {"words": "Words", "meaning": "Meaning"},
            group_by,
            help="**Words** works in any language written with spaces. **Meaning** also links "
            "texts that say the same in other words, in English only.",
        )
        if len(columns := texts.text_columns(corpus.table)) > 1:
            control(
                st.selectbox,
                "Column",
                corpus.column,
                lambda name: choose(project, column=name),
                options=columns,
                width=220,
            )
        lines_toggle(project)
        if corpus.are_short and corpus.by == "words":
            st.caption("For short English texts like these, **Meaning** often does better.")
    if st.session_state.get("asks_for_model") and corpus.by == "words":
        st.info(
            f"Grouping by meaning is for English. It needs a model of {meaning.MEGABYTES} MB, "
            "downloaded once from huggingface.co. Your texts stay on the computer that runs "
            "this app."
        )
        st.button(
            f"Download the model ({meaning.MEGABYTES} MB)",
            type="primary",
            on_click=partial(choose, project, by="meaning"),
        )


session = current_session()
workspace = session.texts
project, take = workspace.project, partial(session.take, workspace)

st.title("Documents", anchor=False)
way_back(workspace)
if workspace.lost:
    ask_for_file_again(workspace.lost)
uploader("Upload a table with a column of text, or several text files", "texts", take, many=True)
with st.container(horizontal=True):
    paste_box("Paste lines", "One text on each line", texts.PASTED_LINES, take)
    if project.files:
        st.button(
            "Back to the sample",
            on_click=session.open,
            args=(workspace, Project("texts", SAMPLE_TEXTS)),
        )
if show_refused(workspace, lines_toggle):
    raise PageEnds

corpus, result = workspace.stages.corpus(project), workspace.analysis()
lead(f"{corpus.table.title}: {result.exhibits.headline()}")
show_settings(corpus)
show_reading(workspace, project, corpus.table)
finish = show_groups(workspace, result)
if result.exhibits.ranked_columns():
    with (others := st.expander("The other columns, by topic", key="by_topic", on_change="rerun")):
        if others.open:
            outcome_picker(workspace, result)
            if chart := result.exhibits.outcome_chart():
                show_chart(chart)
            show_profile(workspace, result)
st.subheader("Export", anchor=False)
show_downloads(workspace, result)
show_notices(formula_notices(corpus.table))
next_page("uses/images", "Images")
finish()
