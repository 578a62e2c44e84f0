"""A collection of pictures, in groups by their colors."""

from functools import partial

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.export.file_names import file_stem
from kmeans_core.export.html import part
from kmeans_core.uses.collection import Collection, PictureGroups
from pages.shared.embedded import show_groups
from pages.shared.state.workspace import Workspace
from pages.shared.widgets import download, lead

_ON_A_CARD = 12


def _contact_sheet(collection: Collection, result: Analysis, group: int) -> None:
    pictures = collection.contact_sheet(result, group, _ON_A_CARD)
    st.html(part("contact_sheet", collection.palette(result, group), pictures))


def show_collection(workspace: Workspace) -> None:
    result = workspace.analysis()
    collection, table = result.describer, workspace.table()
    assert isinstance(collection, Collection)
    lead(f"{table.title}: " * (len(workspace.project.files) < 2) + result.exhibits.headline())
    st.caption("This sees color, and not subject: a red car goes with a red apple.")
    groups, stem = PictureGroups(result, collection), file_stem(table.name)
    with st.container(horizontal=True):
        download("A folder for each group", groups.to_zip, f"{stem} groups.zip", type="primary")
        download("CSV", groups.to_csv, f"{stem} groups.csv")
    show_groups(workspace, result, partial(_contact_sheet, collection, result))()
