"""Step through: watch k-means assign the rows and move the centroids, one step at a time."""

from dataclasses import replace

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.project import File, Project
from kmeans_core.teach.run import Show
from kmeans_core.teach.setup import MOST_CLUSTERS, Source
from kmeans_core.teach.stage import Stage, as_file, stage_of, usual_k
from pages.shared.player import settings
from pages.shared.player.desk import Desk
from pages.shared.state.session import current_session, current_workspace
from pages.shared.state.visitor import visitor_state
from pages.shared.text import plain
from pages.shared.widgets import ask_for_table_again, control, next_page

workspace = current_workspace()
desk = visitor_state(Desk)
desk.follow_link()
desk.follow_table(workspace.features_digest(), bool(workspace.project.files))
desk.sync_with_tab()
setup, on_table = desk.setup, desk.setup.source == "table"


def table_stage() -> Stage:
    return workspace.stages.features(workspace.project).player.get(
        (setup.metric, setup.view, workspace.prepared()),
        lambda: stage_of(workspace.prepared(), workspace.study(), setup.view, setup.metric),
    )


def keep(show: Show) -> None:
    def keeping(project: Project) -> Project:
        if not on_table:
            project = Project(
                files=(File(*as_file(show.stage)),), recipe=show.stage.prepared.recipe
            )
        return project.changed(
            k=show.k, metric=show.stage.points.metric, centroids=show.final.centroids
        )

    workspace.propose(keeping)
    current_session().page_to_open = "explore/clusters"


def switch(source: Source) -> None:
    st.session_state.pop("typed_points", None)
    desk.switch(source)


def view_controls(stage: Stage) -> None:
    names = [feature.column for feature in stage.prepared.encoder.numbers]
    if stage.prepared.encoder.width <= 2 or len(names) < 2:
        return
    shown = [axis.feature.column for axis in stage.view.axes if axis.feature]
    control(
        st.toggle,
        "Show two features",
        bool(shown),
        lambda on: desk.look_at(names[:2] if on else None),
    )
    if shown:
        control(
            st.selectbox,
            "Across",
            shown[0],
            lambda name: desk.look_at([name, shown[1]]),
            options=[n for n in names if n != shown[1]],
            format_func=stage.prepared.label,
            width=200,
        )
        control(
            st.selectbox,
            "Up",
            shown[1],
            lambda name: desk.look_at([shown[0], name]),
            options=[n for n in names if n != shown[0]],
            format_func=stage.prepared.label,
            width=200,
        )


st.title("Step through", anchor=False)
if on_table and workspace.lost:
    ask_for_table_again(workspace.lost, "Step through")
table = workspace.table()
sources = {
    "table": table.title,
    "generated": "Generated points",
    "typed": "Typed points",
    "drawn": "Drawn points",
}
if setup.source == "sample":
    sources["sample"] = f"{setup.sample} (from the link)"
stage = table_stage if on_table else desk.own_stage
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    control(
        st.selectbox,
        "Data",
        setup.source,
        switch,
        options=[*sources],
        format_func=sources.get,
        width=210,
    )
with st.container():
    if setup.source == "generated":
        settings.generator_controls(desk)
    elif setup.source == "typed":
        settings.typed_points(desk)
    desk.show_problem()

try:
    k = min(
        setup.k
        or (
            workspace.stages.known_k(workspace.project) or workspace.study().sweep.best_k
            if on_table
            else usual_k(setup)
        ),
        MOST_CLUSTERS,
    )
    with bar:
        settings.start_controls(desk, k)
        if setup.source == "drawn":
            st.button("Clear", on_click=desk.change, kwargs={"points": (), "placed": ()})
        if setup.source != "drawn" or setup.points:
            with st.popover("Method"):
                settings.method_controls(desk, stage())
    # Keeping other points would replace the table, so that is offered only in place of a sample.
    can_keep = k > 1 and (on_table or table.is_sample)
    show = desk.play(
        stage,
        k,
        keep if can_keep else None,
        workspace.stages.features(workspace.project).movie if on_table else None,
    )
except InputError as error:
    st.error(plain(error))
else:
    shared = setup if not on_table else None
    if on_table and table.is_sample:
        shared = replace(
            setup, source="sample", sample=table.name, recipe=workspace.prepared().recipe, k=k
        )
    desk.write_link(shared)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if show:
            view_controls(show.stage)
        settings.worksheets(show)
        if shared:
            settings.share_link()
next_page("explore/choose_k", "Choose k")
