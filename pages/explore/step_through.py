"""Step through: watch k-means assign the rows and move the centroids, one step at a time."""

from dataclasses import replace

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.project import File, Project
from kmeans_core.teach.player_data import PlayerData, as_file, player_data_of, usual_k
from kmeans_core.teach.run import PlayerRun
from kmeans_core.teach.setup import MOST_CLUSTERS, Source
from pages.shared.player import settings
from pages.shared.player.player_state import PlayerState
from pages.shared.state.session import current_session, current_workspace
from pages.shared.state.visitor import visitor_state
from pages.shared.text import plain
from pages.shared.widgets import ask_for_table_again, control, next_page

workspace = current_workspace()
player = visitor_state(PlayerState)
player.follow_link()
player.follow_table(workspace.features_digest(), bool(workspace.project.files))
player.sync_with_tab()
setup, on_table = player.setup, player.setup.source == "table"


def table_player_data() -> PlayerData:
    return workspace.stages.features(workspace.project).player.get(
        (setup.metric, setup.view, workspace.prepared()),
        lambda: player_data_of(workspace.prepared(), workspace.study(), setup.view, setup.metric),
    )


def keep(show: PlayerRun) -> None:
    def keeping(project: Project) -> Project:
        if not on_table:
            project = Project(
                files=(File(*as_file(show.player_data)),), recipe=show.player_data.prepared.recipe
            )
        return project.changed(
            k=show.k, metric=show.player_data.points.metric, centroids=show.final.centroids
        )

    workspace.propose(keeping)
    current_session().page_to_open = "explore/clusters"


def switch(source: Source) -> None:
    st.session_state.pop("typed_points", None)
    player.switch(source)


def view_controls(player_data: PlayerData) -> None:
    names = [feature.column for feature in player_data.prepared.encoder.numbers]
    if player_data.prepared.encoder.width <= 2 or len(names) < 2:
        return
    shown = [axis.feature.column for axis in player_data.view.axes if axis.feature]
    control(
        st.toggle,
        "Show two features",
        bool(shown),
        lambda on: player.look_at(names[:2] if on else None),
    )
    if shown:
        control(
            st.selectbox,
            "Across",
            shown[0],
            lambda name: player.look_at([name, shown[1]]),
            options=[n for n in names if n != shown[1]],
            format_func=player_data.prepared.label,
            width=200,
        )
        control(
            st.selectbox,
            "Up",
            shown[1],
            lambda name: player.look_at([shown[0], name]),
            options=[n for n in names if n != shown[0]],
            format_func=player_data.prepared.label,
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
player_data = table_player_data if on_table else player.own_player_data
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
        settings.generator_controls(player)
    elif setup.source == "typed":
        settings.typed_points(player)
    player.show_problem()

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
        settings.start_controls(player, k)
        if setup.source == "drawn":
            st.button("Clear", on_click=player.change, kwargs={"points": (), "placed": ()})
        if setup.source != "drawn" or setup.points:
            with st.popover("Method"):
                settings.method_controls(player, player_data())
    # Keeping other points would replace the table, so that is offered only in place of a sample.
    can_keep = k > 1 and (on_table or table.is_sample)
    show = player.play(
        player_data,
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
    player.write_link(shared)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if show:
            view_controls(show.player_data)
        settings.worksheets(show)
        if shared:
            settings.share_link()
next_page("explore/choose_k", "Choose k")
