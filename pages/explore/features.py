"""Features: which columns the clusters are based on, and how they are made comparable."""

import streamlit as st

from kmeans_core.base.wording import count, listing
from kmeans_core.features.overview import not_chosen
from kmeans_core.figures import features as figures
from kmeans_core.recipe import SCALINGS
from pages.explore.parts import feature_settings, findings, row_settings
from pages.shared.text import plain
from pages.shared.widgets import choice, control, heading, lead, next_page, show_chart
from pages.shared.workspace import current_workspace

MOST_IN_A_LIST = 40

workspace = current_workspace()
columns = workspace.columns()
prepared = workspace.prepared() if workspace.recipe.columns != () else None
chosen = tuple(prepared.recipe.columns or ()) if prepared else ()

heading("Features", workspace)
if chosen:
    lead(f"Rows are compared by {count(len(chosen), 'feature')}: {listing(chosen, 5)}.")
else:
    lead("Choose at least one column to compare the rows by.")

left, right = st.columns(2, gap="large")
with left:
    if len(chosen) <= MOST_IN_A_LIST:
        control(
            st.multiselect,
            "Features",
            [*chosen],
            lambda names: workspace.change(columns=names),
            options=[*columns],
            wrap=True,
            help="The columns that k-means looks at. The rest come along in the export.",
        )
    else:
        st.markdown("With this many features, pick them under **Each column** below.")
    if reasons := not_chosen(columns, chosen):
        st.caption(
            plain(f"Not used: {listing([f'{name} ({why})' for name, why in reasons.items()], 5)}.")
        )
    choice(
        "Scaling",
        workspace.recipe.scaling,
        SCALINGS,
        lambda scaling: workspace.change(scaling=scaling),
        help=(
            "Without scaling, the column with the biggest numbers decides everything. **Standard** "
            "gives each the same spread; **min-max** the same range; **robust** the same middle "
            "half."
        ),
    )
    findings.show_findings(workspace, prepared)
if prepared:
    with right:
        show_chart(
            workspace.remembered(
                "shares", lambda: figures.distance_shares(workspace.prepared().shares)
            )
        )

st.subheader("More settings", anchor=False)
parts = {
    "Each column: log, weight, code or amount": feature_settings.each_column,
    "Blank cells and outliers": feature_settings.blanks_and_outliers,
    "Filter rows": row_settings.filters,
    "One row per…": row_settings.one_row_per,
    "Distance and seed": feature_settings.distance_and_seed,
}
with st.container(gap="xsmall"):
    for title, show in parts.items():
        with (part := st.expander(title, key=show.__name__, on_change="rerun")):
            if part.open:
                show(workspace)
next_page("explore/step_through", "Step through")
