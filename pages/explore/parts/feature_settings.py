"""Expert settings for the features."""

import streamlit as st

from kmeans_core.base.wording import count
from kmeans_core.columns.ordered import all_answers, default_order
from kmeans_core.columns.survey import as_chosen
from kmeans_core.explain.rows import rows_frame
from kmeans_core.features.edits import in_order
from kmeans_core.features.overview import orderable
from kmeans_core.figures import features as figures
from kmeans_core.recipe import METRICS
from pages.shared.state.workspace import Workspace
from pages.shared.widgets import choice, control, show_chart, show_refusal_near

_BLANKS = {"median": "Median", "mean": "Mean", "drop": "Leave the row out"}
_OUTLIERS = {
    "wild": "Set aside only wild values",
    "keep": "Keep all",
    "cap": "Cap them",
    "set_aside": "Set all aside",
}


def order_answers(workspace: Workspace) -> None:
    table, recipe = workspace.rows().table, workspace.project.recipe
    columns, labels = as_chosen(table, recipe), workspace.stages.labels(workspace.project)
    names = orderable(table, columns)
    if not names:
        st.caption("This table has no column of worded answers.")
        return
    about = columns[st.selectbox("Column", names, format_func=labels.__getitem__, width=420)]
    current = recipe.orders.get(about.name) or default_order(table, about)
    with st.form(f"order_{about.name}_{current}", border=False):
        order = st.multiselect(
            "Pick the answers from lowest to highest. Any that you leave out count as blank.",
            dict.fromkeys([*current, *all_answers(table, about)]),
            current if about.ranks or about.name in recipe.orders else None,
            wrap=True,
        )
        others = len(about.battery) - 1
        whole = others > 0 and st.checkbox(
            f"Also for the {count(others, 'other column')} with these answers", True
        )
        if st.form_submit_button("Use this order"):
            chosen = workspace.prepared().recipe.columns if recipe.columns != () else ()
            names = [*about.battery] if whole else [about.name]
            workspace.change("order", **in_order(recipe, chosen or (), names, order))
            st.rerun()
    show_refusal_near(workspace, "order")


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
    feature = by_name[st.selectbox("Look at", by_name, format_func=prepared.label, width=300)]
    left, right = st.columns(2)
    with left:
        show_chart(figures.distribution(prepared, feature))
    if len(rows := prepared.outlying_rows(feature)):
        right.dataframe(
            rows_frame(
                prepared, rows[:200], [feature.column, *(prepared.recipe.columns or ())][:30]
            ),
            height=300,
        )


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
