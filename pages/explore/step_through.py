"""Step through: watch k-means assign the rows and move the centroids, one step at a time."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.project import File, Project
from kmeans_core.teach.player_data import PlayerData, as_file, player_data_of, usual_k
from kmeans_core.teach.practice import can_practice
from kmeans_core.teach.run import PlayerRun, renumbering
from kmeans_core.teach.setup import MOST_CLUSTERS, Setup, Source
from pages.shared.player import handouts, settings
from pages.shared.player.player_state import PlayerState
from pages.shared.presenting import is_student, presenting_toggle
from pages.shared.state.session import current_session, current_workspace
from pages.shared.state.visitor import visitor_state
from pages.shared.text import plain
from pages.shared.widgets import PageEnds, ask_for_table_again, control, next_page, show_open_folds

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
        workspace.news = renumbering(show)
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


def practice(on: bool) -> None:
    player.is_practicing = on


def for_a_class(show: PlayerRun | None, has_link: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if show and can_practice(show):
            st.button(
                "Practice this by hand", on_click=practice, args=(True,), icon=":material/edit:"
            )
        handouts.on_paper(show)
        if show and show.steps and not is_student():
            handouts.as_files(show, on_table and not table.is_sample)
        if has_link:
            handouts.share_link(show)
    if show and can_practice(show) and (setup.update, setup.stop) != ("pass", "no_change"):
        st.caption("Practice always uses Lloyd's method, and runs until no point changes cluster.")
    if not is_student():
        show_open_folds({"Homework: a set for the class": handouts.set_for_the_class}, player)


with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Practice" if player.is_practicing else "Step through", anchor=False)
    presenting_toggle()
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
movies = workspace.stages.features(workspace.project).movie if on_table else None


def chosen_k() -> int:
    if on_table and not setup.k:
        suggested = workspace.stages.known_k(workspace.project) or workspace.study().sweep.best_k
        return min(suggested, MOST_CLUSTERS)
    return setup.k or usual_k(setup)


def link_to_share(k: int) -> Setup | None:
    """An uploaded table never goes into a link."""
    if on_table and table.is_sample:
        recipe = workspace.prepared().recipe
        return replace(setup, source="sample", sample=table.name, recipe=recipe, k=k)
    return None if on_table else setup


if player.is_practicing:
    player.show_problem()
    with suppress(InputError):
        run, _ = player.run(player_data, chosen_k(), movies)
        if run and can_practice(run) and not player.problem:
            player.practice(run)
            player.write_link(link_to_share(run.k))
    st.button("Watch it in the player", on_click=practice, args=(False,))
    raise PageEnds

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
    k = chosen_k()
    with bar:
        settings.start_controls(player, k)
        if setup.source != "drawn" or setup.points:
            with st.popover("Method"):
                settings.method_controls(player, player_data())
        if setup.source == "drawn":
            st.button("Clear", on_click=player.change, kwargs={"points": (), "placed": ()})
    # Keeping other points would replace the table, so that is offered only in place of a sample.
    can_keep = k > 1 and (on_table or table.is_sample)
    show = player.play(player_data, k, keep if can_keep else None, movies)
except InputError as error:
    st.error(plain(error))
else:
    player.write_link(shared := link_to_share(k))
    if show:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            view_controls(show.player_data)
    for_a_class(show, shared is not None)
next_page("explore/choose_k", "Choose k")
