"""Expert settings for the features."""

import streamlit as st

from kmeans_core.explain.rows import rows_frame
from kmeans_core.features.overview import edited_settings, settings_table
from kmeans_core.figures import features as figures
from kmeans_core.recipe import METRICS
from pages.shared.widgets import choice, control, show_chart
from pages.shared.workspace import Workspace

_BLANKS = {"median": "Median", "mean": "Mean", "drop": "Leave the row out"}
_OUTLIERS = {
    "wild": "Set aside only wild values",
    "keep": "Keep all",
    "cap": "Cap them",
    "set_aside": "Set all aside",
}


def each_column(workspace: Workspace) -> None:
    recipe, columns = workspace.recipe, workspace.columns()
    filled = workspace.prepared().recipe if recipe.columns != () else recipe
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input("Show columns whose name contains", width=260).casefold()
        shown = [name for name in columns if search in name.casefold()]
        others = [name for name in filled.columns or () if search not in name.casefold()]
        suitable = [name for name in shown if not columns[name].reason]
        st.button(
            "Use all suitable", on_click=workspace.change, kwargs={"columns": others + suitable}
        )
        st.button("Use none", on_click=workspace.change, kwargs={"columns": others})
        defaults: dict[str, object] = {"columns": None, "log": {}, "weights": {}, "categories": {}}
        st.button("Back to the defaults", on_click=workspace.change, kwargs=defaults)

    key = f"columns_{hash((recipe, search, workspace.table_id))}"

    def edited() -> None:
        edits = {
            shown[int(row)]: cells for row, cells in st.session_state[key]["edited_rows"].items()
        }
        workspace.change(**edited_settings(recipe, filled, edits))

    config = st.column_config
    st.data_editor(
        settings_table(columns, filled, shown),
        key=key,
        on_change=edited,
        hide_index=True,
        disabled=["Column", "Note"],
        column_config={
            "Use": config.CheckboxColumn(width=50),
            "Note": config.TextColumn(width="large"),
            "Log": config.CheckboxColumn(width=50, help="Pulls in a long tail of large values."),
            "Code": config.CheckboxColumn(
                width=55, help="Its values name kinds, so 3 is not more than 2."
            ),
            "Weight": config.NumberColumn(
                width=70,
                min_value=0.01,
                max_value=100,
                required=True,
                help="2 counts as two features.",
            ),
        },
    )


def blanks_and_outliers(workspace: Workspace) -> None:
    recipe, change = workspace.recipe, workspace.change
    choice("Blank cells", recipe.blanks, _BLANKS, lambda blanks: change(blanks=blanks))
    control(
        st.checkbox,
        "Cluster rows that have over half of their features blank",
        recipe.keep_sparse_rows,
        lambda keep: change(keep_sparse_rows=keep),
        disabled=recipe.blanks == "drop",
    )
    control(
        st.checkbox,
        "Count stand-ins such as -999 as blank",
        recipe.stand_ins,
        lambda on: change(stand_ins=on),
    )
    choice(
        "Outliers",
        recipe.outliers,
        _OUTLIERS,
        lambda outliers: change(outliers=outliers),
        help="A row that is set aside is flagged and gets its nearest cluster, but shapes nothing. "
        "A wild value is one so far out that it would flatten the scale, such as an age of 9999.",
    )
    if recipe.columns == () or not (numbers := workspace.prepared().encoder.numbers):
        return
    prepared = workspace.prepared()
    by_name = {feature.column: feature for feature in numbers}
    feature = by_name[st.selectbox("Look at", by_name, width=300)]
    left, right = st.columns(2)
    with left:
        show_chart(figures.distribution(prepared, feature))
    if len(rows := prepared.outlying_rows(feature)):
        right.dataframe(rows_frame(prepared, rows[:200], first=feature.column), height=300)


def distance_and_seed(workspace: Workspace) -> None:
    recipe, change = workspace.recipe, workspace.change
    choice("Distance", recipe.metric, METRICS, lambda metric: change(metric=metric))
    st.caption(
        "Euclidean is the straight line between two rows. Manhattan adds up their differences and "
        "uses medians, so outliers pull less. Cosine compares directions and ignores size."
    )
    control(
        st.number_input,
        "Seed",
        recipe.seed,
        lambda seed: change(seed=seed),
        min_value=0,
        max_value=2**31,
        width=180,
        help="The search uses chance. The same seed always gives the same result.",
    )
