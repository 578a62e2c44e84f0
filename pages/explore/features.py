"""Features: which columns the clusters are based on, and how they are made comparable."""

import streamlit as st

from kmeans_core.base.wording import count, listing, some_of
from kmeans_core.features.shares import what_scaling_does
from kmeans_core.recipe import SCALINGS
from kmeans_core.shape.usable import waiting_choices
from pages.explore.parts import column_table, feature_settings, findings, reshaping, row_settings
from pages.explore.parts.suggestions import show_suggestions
from pages.shared.state.session import current_workspace
from pages.shared.text import plain
from pages.shared.widgets import choice, heading, lead, next_page, show_open_folds

workspace = current_workspace()
recipe = workspace.recipe
prepared = workspace.prepared() if recipe.columns != () else None

heading("Features", workspace)
if prepared:
    titles = [*map(prepared.title, prepared.encoder.features)]
    features = count(len(titles), "feature")
    lead(f"{prepared.extent} are compared by {features}: {some_of(titles, 110)}.")
else:
    lead("Tick at least one column to compare the rows by.")
if waiting := waiting_choices(workspace.project.recipe, recipe):
    st.caption(plain(f"Set aside until their columns are back: {listing(waiting)}."))

with st.container(horizontal=True, gap="large"):
    choice(
        "Scaling",
        recipe.scaling,
        SCALINGS,
        lambda scaling: workspace.change(scaling=scaling),
        help="Without scaling, the column with the biggest numbers decides everything. "
        "**Standard** gives each the same spread; **min-max** the same range; **robust** the same "
        "middle half. **Learned** fits the distance to the clusters' own shape, for groups that "
        "are stretched or tilted.",
    )
    choice(
        "Compare by",
        recipe.compare,
        {"level": "Level", "pattern": "Pattern"},
        lambda way: workspace.change(compare=way),
        help="**Level** tells high from low. **Pattern** takes out each row's own level (its mean "
        "for ratings, its total for amounts), and groups rows by what stands out for them.",
    )
if prepared:
    said = what_scaling_does(prepared.shares)
    if prepared.encoder.mixing:
        said = (
            f"The scaling was learned for {prepared.recipe.learned_k} clusters, and stays so. It "
            "mixes the features, so each share is that of the mix most like the feature."
        )
    st.caption(plain(said))
column_table.show_columns(workspace, prepared)
if prepared:
    findings.show_findings(workspace, prepared)
views = st.container()

st.subheader("More settings", anchor=False)
parts = {
    "Filter rows": row_settings.filters,
    "One row per…, or spread a long table": reshaping.one_row_per_key,
    "Add a column": reshaping.add_a_column,
    "Put answers in order": feature_settings.order_answers,
    "Blank cells and outliers": feature_settings.blanks_and_outliers,
    "Distance and seed": feature_settings.distance_and_seed,
}
if "text" not in workspace.rows().table.kinds.values():
    del parts["Put answers in order"]
show_open_folds(parts, workspace)
next_page("explore/choose_k", "Choose k", ("explore/step_through", "Or watch k-means step by step"))
if prepared:
    with views:
        show_suggestions(workspace)
